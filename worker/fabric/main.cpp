#include <cstdio>
#include <optional>

#include "model/codec.hpp"
#include "model/parent_link.hpp"
#include "model/port.hpp"
#include "model/version.hpp"
#include "worker/core_sharing.hpp"
#include "worker/driver_variables.hpp"
#include "worker/fabric/pair_end.hpp"

namespace shakedown::worker::fabric {
namespace {

/// The worker for one network port; model/protocol.hpp has its dialogue.
class PortServer : private kernels::Reporter {
public:
    void run() {
        while (const auto payload = rank_.receive())
            std::visit([this](const auto& request) { this->answer(request); },
                       decode<protocol::WorkerRequest>(*payload));
    }

private:
    void answer(const protocol::Describe& /*request*/) const {
        protocol::Description description{.version = std::string(version()),
                                          .backend = port_backend};
        try {
            description.library = ucx().description();
        } catch (const kernels::Unsupported& absence) {
            description.problem = absence.what();
            description.problem_kind = DeviceState::not_compiled;
        }
        reply(description);
    }

    void answer(const protocol::Open& request) {
        reply(open(request.device));
        if (end_) reply(protocol::Offer{end_->address()});
    }

    void answer(const protocol::Offers& offers) { partner_ = offers.bytes.at(0); }

    void answer(const protocol::Measure& request) {
        if (!end_ || partner_.empty())
            throw std::logic_error("asked to measure without a port and a partner");
        const CoreWatch core;
        const bool is_sound = end_->measure(request, partner_);
        reply(protocol::Finished{.poisoned = !is_sound, .core = core.so_far()});
    }

    static void answer(const auto& /*request*/) { throw std::logic_error("a request out of turn"); }

    protocol::Opened open(const std::string& name) {
        auto files = find_port_files(name);
        if (!files) return {DeviceState::broken, "there is no port " + name};
        try {
            end_.emplace(std::move(*files), static_cast<kernels::Reporter&>(*this));
            return {};
        } catch (const kernels::Unsupported& absence) {
            return {DeviceState::not_compiled, absence.what()};
        } catch (const std::runtime_error& error) {
            return {DeviceState::misconfigured, error.what()};
        }
    }

    void started(const Result& point, double planned_s) override {
        reply(protocol::Started{point, planned_s});
    }
    void finished(const Result& result) override { reply(result); }
    void reply(const protocol::WorkerReply& message) const { rank_.send(encode(message)); }

    ParentLink rank_{protocol::socket_descriptor};
    std::optional<PairEnd> end_;
    std::string partner_;
};

}  // namespace
}  // namespace shakedown::worker::fabric

int main() {
    using namespace shakedown;
    try {
        worker::clear_tuning_variables();
        worker::fabric::PortServer().run();
        return static_cast<int>(ExitStatus::done);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "shakedown-fabric: %s\n", error.what());
        return static_cast<int>(ExitStatus::bad_input);
    }
}
