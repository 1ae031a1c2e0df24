#include "orchestrator/campaign/port_link.hpp"

#include <fmt/format.h>

#include <utility>

#include "orchestrator/placement/launch.hpp"

namespace shakedown::campaign {

PortLink::PortLink(std::optional<std::filesystem::path> program, std::string port, std::string gpu,
                   ChildTerms terms)
    : program_(std::move(program)),
      port_(std::move(port)),
      gpu_(std::move(gpu)),
      terms_(std::move(terms)) {
    if (!program_)
        obstacle_ = {DeviceState::not_compiled,
                     "no shakedown-fabric is beside shakedown; a build makes it where it finds "
                     "UCX's headers"};
}

void PortLink::start() {
    if (worker_ || obstacle_) return;
    try {
        worker_ = std::make_unique<supervisor::Worker>(
            *program_, terms_.cpus, terms_.stop,
            supervisor::Variables{{placement::visibility_variable, gpu_}});
        worker_->send(protocol::Open{terms_.node, port_}, terms_.allowance());
    } catch (const supervisor::ChildLost& lost) {
        fail_to_open({DeviceState::broken, lost.what()});
    }
}

PortNews PortLink::take_news() {
    while (address_.empty() && !obstacle_) {
        start();
        if (worker_) await_address();
    }
    return {port_, std::exchange(results_, {}), address_, obstacle_.value_or(protocol::Opened{})};
}

void PortLink::await_address() {
    try {
        const supervisor::Allowance allowance = terms_.allowance();
        auto opened = worker_->expect<protocol::Opened>(allowance);
        if (opened.state != DeviceState::ready) return fail_to_open(std::move(opened));
        address_ = worker_->expect<protocol::Offer>(allowance).bytes;
        if (address_.empty()) reject("an empty address");
    } catch (const supervisor::ChildLost& lost) {
        fail_to_open({DeviceState::broken, lost.what()});
    }
}

/// A sick GPU must not cost the port, so there is a second try without it.
void PortLink::fail_to_open(protocol::Opened why) {
    worker_.reset();
    if (std::exchange(gpu_, {}).empty()) obstacle_ = std::move(why);
}

void PortLink::measure(const Suite& suite, const PlannedTask& planned, const port::End& end) {
    end_ = end;
    FailureCounts failures;
    TaskRun(*this, failures, suite, planned, {}, [&](const Result& result) {
        results_.push_back(result);
    }).measure();
    if (std::exchange(is_spoilt_, false)) worker_.reset();
    if (!worker_) address_.clear();
}

void PortLink::begin(const protocol::Measure& request, supervisor::Allowance allowance) {
    protocol::Measure own = request;
    own.member = end_.sends ? 0 : 1;
    own.members = size();
    worker_->send(protocol::Offers{{end_.peer_address}}, allowance);
    worker_->send(own, allowance);
}

protocol::WorkerReply PortLink::receive(supervisor::Allowance allowance) {
    protocol::WorkerReply reply = worker_->receive(allowance);
    // No successor goes on with the task: the other end does not know its address.
    if (auto* finished = std::get_if<protocol::Finished>(&reply))
        is_spoilt_ = std::exchange(finished->poisoned, false);
    return reply;
}

/// Only a worker that has crashed or hung gets here.
void PortLink::close(double /*grace_s*/) {
    worker_.reset();
    gpu_.clear();  // which may be the cause
    if (++losses_ < FailureCounts::most) return;
    obstacle_ = {DeviceState::broken,
                 fmt::format("the port was given up after {} workers were lost; the last: {}",
                             losses_, results_.back().reason)};
}

}  // namespace shakedown::campaign
