#include "orchestrator/campaign/worker_link.hpp"

#include <fmt/format.h>

#include "model/backends.hpp"
#include "model/text.hpp"
#include "orchestrator/placement/launch.hpp"

namespace shakedown::campaign {
namespace {

/// The driver then starts faster, and a hung neighbour cannot hang this worker too. Its own comes
/// first, since CUDA stops reading at a GPU that a cgroup keeps from this rank.
supervisor::Variables hide_other_gpus(const std::string& device,
                                      const std::vector<std::string>& partners) {
    if (!has_nvidia_prefix(device)) return {};
    std::string visible = device;
    for (const std::string& partner : partners)
        if (has_nvidia_prefix(partner)) visible += ',' + partner;
    return {{placement::visibility_variable, visible}};
}

}  // namespace

WorkerLink::WorkerLink(Backend backend, DeviceRecord device, ChildTerms terms, bool profile)
    : backend_(std::move(backend)),
      device_(std::move(device)),
      terms_(std::move(terms)),
      profile_(profile) {}

void WorkerLink::open() {
    std::optional<protocol::Opened> obstacle;
    while (!is_open_) {
        if (!backend_.discovery)
            finish_discovery(backend_, terms_,
                             has_nvidia_prefix(device_.id) ? GpuNames{device_.id} : GpuNames{});
        const protocol::Opened opened = try_first_worker();
        if (opened.state == DeviceState::ready) {
            is_open_ = true;
            served_by_ = backend_.workers.front().name;
            break;
        }
        close(0);
        // An older toolkit may get by where the driver's setup fails a newer one.
        const bool is_setup = opened.state == DeviceState::misconfigured;
        if (opened.state != DeviceState::not_compiled && !is_setup)
            throw Refusal(opened.state, opened.reason);
        if (!obstacle || is_setup) obstacle = opened;
        if (backend_.workers.size() <= 1) {
            const bool lacks_toolkit = backend_can(backend(), &BackendInfo::precompiles) &&
                                       obstacle->state == DeviceState::not_compiled;
            throw Refusal(obstacle->state,
                          obstacle->reason + (lacks_toolkit ? toolkit_advice(device_.facts) : ""));
        }
        backend_.workers.erase(backend_.workers.begin());
        backend_.discovery.reset();
    }
}

void WorkerLink::open_with(std::vector<std::string> partners) {
    if (partners != partners_) close(0);
    partners_ = std::move(partners);
    open();
}

protocol::Opened WorkerLink::try_first_worker() {
    const Discovery& discovery = *backend_.discovery;
    const DeviceRecord* listed = discovery.find(device_.id);
    if (listed == nullptr)
        return {discovery.problem_kind,
                discovery.problem.empty() ? fmt::format("{} does not offer this device", backend())
                                          : discovery.problem};
    merge_facts(facts_, listed->facts);
    if (listed->state == DeviceState::broken) return {listed->state, listed->reason};

    if (backend_.process && partners_.empty())
        backend_.process->pin(terms_.cpus);
    else
        backend_.process = std::make_unique<supervisor::Worker>(
            backend_.workers.front().path, terms_.cpus, terms_.stop,
            hide_other_gpus(device_.id, partners_));
    return backend_.process->ask<protocol::Opened>(
        protocol::Open{terms_.node, device_.id, profile_}, terms_.allowance());
}

void WorkerLink::close(double grace_s) {
    if (backend_.process && !backend_.process->dismiss(grace_s)) ++stuck_workers_;
    backend_.process.reset();
    is_open_ = false;
}

std::string toolkit_advice(const Facts& device) {
    const double capability = numeric_fact(device, device_fact::compute_capability);
    if (!has_value(capability)) return "";
    const char* toolkit = capability < 5      ? "11"
                          : capability < 7.5  ? "11 or 12"
                          : capability <= 9.0 ? "11.8 or newer"
                                              : "12.8 or newer";
    return fmt::format("; for compute capability {}, build a worker with CUDA {}",
                       fact(device, device_fact::compute_capability), toolkit);
}

}  // namespace shakedown::campaign
