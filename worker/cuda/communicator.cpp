#include "worker/cuda/communicator.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "model/nccl.hpp"
#include "worker/cuda/memory.hpp"

namespace shakedown::worker::cuda {
namespace {

/// The little of nccl.h that is used, so that the build does not need it.
namespace nccl {
constexpr int success = 0, unhandled_cuda_error = 1;
constexpr int float32 = 7, sum = 0;

struct UniqueId {
    std::array<char, 128> bytes;
};
}  // namespace nccl

/// CUDA's words where NCCL was built for other GPUs, or for a newer driver.
constexpr auto nccl_misfits =
    words("no kernel image", "named symbol not found", "invalid device function",
          "driver version is insufficient", "unsupported toolchain");

/// Arguments must have the very types that the library declares.
class Nccl {
public:
    Nccl() : file_(load_nccl()) {
        if (!file_)
            throw kernels::Unsupported(fmt::format("no NCCL was found; {}", how_to_get_nccl));
    }

    std::string version() const { return file_->version(); }

    template <class Function>
    Function* find(const char* name) const {
        void* function = dlsym(file_->module.get(), name);
        if (function == nullptr)
            throw kernels::Unsupported(fmt::format("NCCL {} lacks {}", version(), name));
        return reinterpret_cast<Function*>(function);
    }

    template <class Answer = int, class... Arguments>
    Answer ask(const char* name, Arguments... arguments) const {
        return find<Answer(Arguments...)>(name)(arguments...);
    }

    template <class... Arguments>
    void call(const char* name, Arguments... arguments) const {
        require_success(ask(name, arguments...), name);
    }

    void require_success(int status, std::string_view what) const {
        if (status == nccl::success) return;
        const std::string cause = cause_of(status);
        const auto is_named = [&](std::string_view misfit) {
            return cause.find(misfit) != std::string::npos;
        };
        if (status == nccl::unhandled_cuda_error && std::ranges::any_of(nccl_misfits, is_named))
            throw kernels::Unsupported(
                fmt::format("NCCL {} is not built for this GPU and driver: {}", version(), cause));
        throw kernels::DeviceError(fmt::format("{} of NCCL {}: {}", what, version(), cause));
    }

private:
    std::string cause_of(int status) const {
        constexpr int keeps_its_warning = 21'300;
        const std::string warning =
            file_->code >= keeps_its_warning
                ? ask<const char*>("ncclGetLastError", static_cast<void*>(nullptr))
                : "";
        return warning.empty() ? ask<const char*>("ncclGetErrorString", status) : warning;
    }

    std::optional<NcclFile> file_;
};

/// While it lives, this thread has all its rank's CPUs. NCCL's threads inherit them, and would
/// otherwise have to drive the network from the one core on which the worker waits.
class RanksCpus {
public:
    RanksCpus() {
        Mask ranks{};
        is_widened_ = sched_getaffinity(0, sizeof own_, own_.data()) == 0 &&
                      sched_getaffinity(getppid(), sizeof ranks, ranks.data()) == 0 &&
                      sched_setaffinity(0, sizeof ranks, ranks.data()) == 0;
    }
    RanksCpus(const RanksCpus&) = delete;
    RanksCpus& operator=(const RanksCpus&) = delete;
    ~RanksCpus() {
        if (is_widened_) sched_setaffinity(0, sizeof own_, own_.data());
    }

private:
    using Mask = std::array<cpu_set_t, 8>;  // of 1,024 CPUs each

    Mask own_{};
    bool is_widened_ = false;
};

class NcclCommunicator final : public kernels::Communicator {
public:
    explicit NcclCommunicator(const kernels::Membership& membership) {
        const RanksCpus cpus;
        nccl::UniqueId id{};
        std::string offer;
        if (membership.member == 0) {
            nccl_.call("ncclGetUniqueId", &id);
            offer.assign(id.bytes.begin(), id.bytes.end());
        }
        membership.from_first(offer).copy(id.bytes.data(), id.bytes.size());
        nccl_.call("ncclCommInitRank", &handle_, static_cast<int>(membership.members), id,
                   static_cast<int>(membership.member));
    }
    NcclCommunicator(const NcclCommunicator&) = delete;
    NcclCommunicator& operator=(const NcclCommunicator&) = delete;
    ~NcclCommunicator() override { destroy_(handle_); }

    std::string version() const override { return nccl_.version(); }

    std::unique_ptr<kernels::Work> bind_allreduce(const kernels::Buffer& terms,
                                                  kernels::Buffer& sums) override {
        return std::make_unique<Allreduce>(*this, terms, sums);
    }

private:
    class Allreduce final : public kernels::Work {
    public:
        Allreduce(NcclCommunicator& group, const kernels::Buffer& terms, kernels::Buffer& sums)
            : group_(group), terms_(terms), sums_(sums) {}

        void enqueue() override {
            group_.nccl_.call("ncclAllReduce", static_cast<const void*>(address_of(terms_)),
                              address_of(sums_), std::size_t{sums_.bytes() / sizeof(float)},
                              nccl::float32, nccl::sum, group_.handle_, group_.stream_.get());
        }
        void wait() override { group_.await_stream(); }

    private:
        NcclCommunicator& group_;
        const kernels::Buffer& terms_;
        kernels::Buffer& sums_;
    };

    /// After an error in the network only NCCL knows of it, and its kernel spins until it is
    /// aborted. Until then, freeing a buffer would hang.
    void await_stream() {
        cudaError_t state = cudaErrorNotReady;
        while ((state = cudaStreamQuery(stream_.get())) == cudaErrorNotReady) {
            int status = nccl::success;
            nccl_.call("ncclCommGetAsyncError", handle_, &status);
            try {
                nccl_.require_success(status, "an all-reduce");
            } catch (...) {
                nccl_.ask("ncclCommAbort", std::exchange(handle_, nullptr));
                throw;
            }
            sched_yield();
        }
        check(state, "an all-reduce of NCCL");
    }

    Nccl nccl_;
    int (*destroy_)(void*) = nccl_.find<int(void*)>("ncclCommDestroy");
    Stream stream_ = create<Stream>("cudaStreamCreateWithFlags", cudaStreamCreateWithFlags,
                                    unsigned{cudaStreamNonBlocking});
    void* handle_ = nullptr;
};

}  // namespace

std::unique_ptr<kernels::Communicator> make_communicator(const kernels::Membership& membership) {
    return std::make_unique<NcclCommunicator>(membership);
}

}  // namespace shakedown::worker::cuda
