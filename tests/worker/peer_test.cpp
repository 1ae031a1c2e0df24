#include <array>
#include <condition_variable>
#include <future>
#include <mutex>

#include "kernels/catalog.hpp"
#include "kernels/device/peer_access.hpp"
#include "kernels/memory/patterns.hpp"
#include "tests/worker/on_device.hpp"
#include "tests/worker/sick_device.hpp"

namespace shakedown::worker {
namespace {

using namespace kernels;

/// A stand-in for two GPUs with an NVLink: one real device, which lends its buffers to itself.
class LinkedDevice : public SickDevice, private PeerAccess {
public:
    explicit LinkedDevice(Device& real) : SickDevice(real) {
        tamper = [this](KernelCall& call) {
            for (Argument& argument : call.arguments)
                if (dynamic_cast<const Loan*>(argument.buffer) != nullptr) argument.buffer = lent_;
        };
    }

    bool loses_bytes = false;

    PeerAccess* peer_access() override { return this; }

private:
    struct Loan : Buffer {
        std::uint64_t bytes() const override { return 0; }
        void fill(std::uint8_t /*byte*/) override {}
        void write_bytes(std::span<const std::byte> /*source*/) override {}
        void read_bytes(std::span<std::byte> /*target*/) const override {}
    };

    std::string pci_address() const override { return "0000:3b:00.0"; }
    Wiring wiring_to(const std::string& /*address*/) const override {
        return {Wiring::Kind::nvlink};
    }
    std::string lend(const Buffer& buffer) override {
        lent_ = const_cast<Buffer*>(&buffer);
        if (loses_bytes) lent_->fill(0xEE);
        return "a handle";
    }
    std::unique_ptr<Buffer> borrow(const std::string& loan, std::uint64_t bytes) override {
        EXPECT_EQ(loan, "a handle");
        EXPECT_EQ(bytes, lent_->bytes());
        return std::make_unique<Loan>();
    }
    std::unique_ptr<Work> bind_copy(Buffer& /*target*/, const Buffer& source) override {
        if (loses_bytes) return bind({.program = "launch", .kernel = "empty_0"});
        return memory::bind_copy(*this, *lent_, source);
    }
    using SickDevice::bind_copy;

    Buffer* lent_ = nullptr;
};

/// Both ends, on threads of which only one runs at a time.
class TwoEnds {
public:
    /// The sender's result, or the receiver's if that is a failure.
    Result measure(Device& device, const Task& task) {
        const auto run_end = [&](std::size_t member) {
            End end(*this, member);
            const protocol::Measure request{.task = task,
                                            .technique = {.repeats = 3, .sample_time_s = 0},
                                            .member = member,
                                            .members = 2};
            Bench::run(find_benchmark(task.benchmark), request, {&device, "", end, false, &end});
            has_ended_ = true;
            turn_.notify_all();
            return end.result;
        };
        auto receiver = std::async(std::launch::async, run_end, 1);
        const Result sent = run_end(0);
        const Result received = receiver.get();
        return sent.status == Status::ok && received.status != Status::ok ? received : sent;
    }

private:
    struct End : Reporter, Coordinator {
        End(TwoEnds& both, std::size_t place) : pair(both), member(place), lock(both.mutex_) {}

        void started(const Result& /*point*/, double /*planned_s*/) override {}
        void finished(const Result& last) override { result = last; }
        protocol::Round ask(const protocol::NextRound& /*next*/) override { return {}; }
        protocol::Offers ask(const protocol::Offer& own) override {
            auto& [first, second] = pair.offers_;
            const std::size_t at = pair.offers_.at(member).size();
            pair.offers_.at(member).push_back(own.bytes);
            pair.turn_.notify_all();
            const auto& other = pair.offers_.at(1 - member);
            pair.turn_.wait(lock, [&] { return other.size() > at || pair.has_ended_; });
            return {{first.at(at), second.at(at)}};
        }

        TwoEnds& pair;
        std::size_t member;
        std::unique_lock<std::mutex> lock;
        Result result;
    };

    std::mutex mutex_;
    std::condition_variable turn_;
    std::array<std::vector<std::string>, 2> offers_;
    bool has_ended_ = false;
};

using DirectPair = OnDevice;

TEST_P(DirectPair, IsJudgedByItsPathAndNeverPassesOnLostBytes) {
    for (const Task& task : {Task{"peer.bandwidth", {{"bytes", {"1MiB"}}}}, Task{"peer.latency"}}) {
        LinkedDevice linked(*device);
        const Result sound = TwoEnds().measure(linked, task);
        EXPECT_EQ(sound.status, Status::ok) << sound.reason;
        EXPECT_EQ(sound.params, "path=nvlink");
        EXPECT_TRUE(sound.judged);
        EXPECT_GT(sound.value(), 0);

        linked.loses_bytes = true;
        EXPECT_EQ(TwoEnds().measure(linked, task).status, Status::wrong_answer) << task.benchmark;
    }
}

INSTANTIATE_TEST_SUITE_P(On, DirectPair, each_backend(), backend_name);

}  // namespace
}  // namespace shakedown::worker
