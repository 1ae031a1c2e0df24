#include "worker/serve.hpp"

#include <cstdio>

#include "kernels/catalog.hpp"
#include "kernels/harness/basic.hpp"
#include "kernels/harness/bench.hpp"
#include "model/codec.hpp"
#include "model/parent_link.hpp"
#include "model/version.hpp"
#include "worker/core_sharing.hpp"
#include "worker/driver_variables.hpp"
#include "worker/pcie_uplink.hpp"

namespace shakedown::worker {
namespace {

/// A pause this short lowers no clock, so the next task needs no warm-up.
constexpr double clocks_hold_s = 0.05;

class Server : private kernels::Reporter, private kernels::Coordinator {
public:
    explicit Server(Backend& backend) : backend_(backend), link_(protocol::socket_descriptor) {}

    void run() {
        while (const auto payload = link_.receive())
            std::visit([this](const auto& request) { send(answer(request)); },
                       decode<protocol::WorkerRequest>(*payload));
    }

private:
    protocol::Description answer(const protocol::Describe& request) {
        protocol::Description description{.version = std::string(version()),
                                          .backend = backend_.name()};
        try {
            description.devices = backend_.devices(request.node);
        } catch (const kernels::DeviceError& error) {
            description.problem = error.what();
            description.problem_kind = error.state;
        }
        if (const std::string variables = driver_variables(); !variables.empty())
            for (DeviceRecord& device : description.devices)
                device.facts[device_fact::driver_variables] = variables;
        for (DeviceRecord& device : description.devices)
            if (auto uplink = pcie_uplink(fact(device.facts, device_fact::pci_address));
                !uplink.empty())
                device.facts[device_fact::pcie_uplink] = std::move(uplink);
        return description;
    }

    protocol::Opened answer(const protocol::Open& request) {
        opened_ = request;
        try {
            device_ = backend_.open(request.node, request.device);
            kernels::run_trial(*device_);
            return {};
        } catch (const kernels::DeviceError& error) {
            return {error.state, error.what()};
        } catch (const kernels::WrongAnswer& wrong) {
            return {DeviceState::wrong_answer, wrong.what()};
        } catch (const kernels::Unsupported& limit) {
            return {DeviceState::not_compiled, limit.what()};
        }
    }

    protocol::Finished answer(const protocol::Measure& request) {
        if (!device_ && backend_.host() == nullptr)
            throw std::logic_error("asked to measure before a device was open");
        const CoreWatch core;
        const bool is_warm = idle_ && idle_->seconds() < clocks_hold_s;
        const kernels::Rig rig{device_.get(), opened_.device, *this,          opened_.profile,
                               this,          is_warm,        backend_.host()};
        const bool sound =
            kernels::Bench::run(kernels::find_benchmark(request.task.benchmark), request, rig);
        if (has_figure_) idle_.emplace();
        return {.poisoned = !sound, .core = core.so_far()};
    }

    /// The coordinator's answers, where nothing was asked.
    static protocol::Finished answer(const auto& /*request*/) {
        throw std::logic_error("a request out of turn");
    }

    protocol::Offers ask(const protocol::Offer& own) override {
        return ask_for<protocol::Offers>(own);
    }
    protocol::Round ask(const protocol::NextRound& next) override {
        return ask_for<protocol::Round>(next);
    }

    template <class Answer>
    Answer ask_for(const protocol::WorkerReply& question) {
        send(question);
        const auto payload = link_.receive();
        if (!payload) throw std::runtime_error("the task was called off");
        return std::get<Answer>(decode<protocol::WorkerRequest>(*payload));
    }

    void started(const Result& point, double planned_s) override {
        send(protocol::Started{point, planned_s});
    }
    void finished(const Result& result) override {
        has_figure_ |= result.status == Status::ok;
        send(result);
    }
    void send(const protocol::WorkerReply& reply) const { link_.send(encode(reply)); }

    Backend& backend_;
    ParentLink link_;
    protocol::Open opened_;
    std::unique_ptr<kernels::Device> device_;
    bool has_figure_ = false;
    std::optional<kernels::Stopwatch> idle_;  // since the last task
};

}  // namespace

int serve(Backend& backend) {
    try {
        clear_tuning_variables();
        Server(backend).run();
        return static_cast<int>(ExitStatus::done);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s worker: %s\n", backend.name().c_str(), error.what());
        return static_cast<int>(ExitStatus::bad_input);
    }
}

}  // namespace shakedown::worker
