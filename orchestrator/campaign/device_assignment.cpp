#include "orchestrator/campaign/device_assignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/backends.hpp"
#include "orchestrator/campaign/event_now.hpp"
#include "orchestrator/campaign/worker_link.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::campaign {
namespace {

/// Why this node should have a GPU; empty if nothing says so.
std::string sign_of_gpu(std::span<const RankDiscovery> ranks, const Expectation& expected) {
    if (expected.gpus.value_or(0) > 0)
        return "the run expects " + text::counted(*expected.gpus, "GPU");
    if (!expected.pci_gpus.empty())
        return "the PCI bus has " + text::counted(expected.pci_gpus.size(), "GPU");
    if (!expected.surveyed.empty())
        return "NVML lists " + text::counted(expected.surveyed.size(), "GPU");
    if (!expected.survey_problem.empty()) return "NVML knows of one";
    for (const RankDiscovery& rank : ranks) {
        for (const Discovery& discovery : rank.backends) {
            if (discovery.is_fault())
                return fmt::format("the {} driver does not start", discovery.backend);
            if (std::ranges::count(discovery.devices, DeviceType::gpu, &DeviceRecord::type) > 0)
                return discovery.backend + " sees a GPU";
        }
    }
    return "";
}

std::string with_address(const DeviceRecord& gpu) {
    const std::string_view address = fact(gpu.facts, device_fact::pci_address);
    return address == unavailable ? gpu.id : fmt::format("{} at {}", gpu.id, address);
}

class Assigner {
public:
    Assigner(std::span<const RankDiscovery> ranks, const Expectation& expected)
        : ranks_(ranks), expected_(expected), gpu_sign_(sign_of_gpu(ranks, expected)) {
        const bool wants_cpu = expected.choice == DeviceChoice::cpu ||
                               (expected.choice == DeviceChoice::automatic && gpu_sign_.empty() &&
                                !expected.needs_no_device);
        type_ = wants_cpu ? DeviceType::cpu : DeviceType::gpu;
    }

    DeviceAssignment assign(const placement::Topology& topology) {
        placement::Placement placed = placement::place(views(), topology);
        for (const std::string& note : placed.notes) tell(EventKind::note, note);
        if (expected_.needs_no_device && chosen_.empty() && gpu_sign_.empty()) return {};
        for (const RankDiscovery& rank : ranks_)
            for (const Discovery& discovery : rank.backends) account_for(discovery);
        for (const placement::Binding& binding : placed.bindings) name_lacking_backends(binding);
        tell_survey_problem();
        if (chosen_.empty())
            tell(EventKind::gap, why_no_device());
        else
            name_unseen_gpus();
        tell_of_other_slices();
        return {std::move(placed.bindings), std::move(events_), team_backend()};
    }

private:
    using Ids = std::set<std::string>;
    using Chosen = std::pair<const std::string, Facts>;

    std::vector<placement::RankView> views() {
        std::vector<placement::RankView> views;
        for (const RankDiscovery& rank : ranks_) {
            placement::RankView& view = views.emplace_back(placement::RankView{{}, rank.allowed});
            for (const Discovery& discovery : rank.backends) {
                for (const DeviceRecord& device : discovery.devices) {
                    passed_over_cpu_ |= device.type == DeviceType::cpu && type_ != device.type;
                    if (device.type != type_) continue;
                    view.devices.push_back(device);
                    merge_facts(chosen_[device.id], device.facts);
                    served_[discovery.backend].insert(device.id);
                    ids_by_model_[device.model].insert(device.id);
                }
            }
        }
        return views;
    }

    std::string team_backend() {
        const std::vector<Discovery>& asked = ranks_.front().backends;
        const auto most = std::ranges::max_element(
            asked, {}, [&](const Discovery& each) { return served_[each.backend].size(); });
        return most == asked.end() ? "" : most->backend;
    }

    void account_for(const Discovery& discovery) {
        const bool serves = std::ranges::count(discovery.devices, type_, &DeviceRecord::type) > 0;
        if (discovery.is_fault()) {
            tell(EventKind::gap, fmt::format("{}: {}", discovery.backend, discovery.problem));
        } else if (serves || served_.contains(discovery.backend)) {
            if (!discovery.problem.empty())
                tell(EventKind::note, fmt::format("{}: {}", discovery.backend, discovery.problem));
        } else if (expected_.every_backend || type_ == DeviceType::gpu || chosen_.empty()) {
            std::string why =
                discovery.problem.empty() ? "it offers no device here" : discovery.problem;
            if (backend_can(discovery.backend, &BackendInfo::precompiles) && !chosen_.empty())
                why += toolkit_advice(chosen_.begin()->second);
            tell(EventKind::note, fmt::format("{} is left out: {}", discovery.backend, why));
        }
    }

    /// Only its own rank's back ends can measure a device, but any rank's show what they can serve.
    void name_lacking_backends(const placement::Binding& binding) {
        for (const Discovery& discovery : ranks_[binding.rank].backends) {
            if (discovery.find(binding.device) != nullptr || !served_.contains(discovery.backend))
                continue;
            const bool has_twin = serves_same_model(discovery.backend, binding.device);
            tell(has_twin && expected_.every_backend ? EventKind::gap : EventKind::note,
                 fmt::format("{} does not list {}{}", discovery.backend, binding.device,
                             has_twin ? ", though it lists another of that model" : ""));
        }
    }

    bool serves_same_model(const std::string& backend, const std::string& device) const {
        return std::ranges::any_of(ids_by_model_, [&](const auto& model) {
            const Ids& ids = model.second;
            return ids.contains(device) &&
                   std::ranges::find_first_of(ids, served_.at(backend)) != ids.end();
        });
    }

    /// With no count and nothing that hides a GPU, NVML says which ones the node owes. The PCI bus
    /// does not: a container shows the host's.
    bool owes_every_surveyed_gpu() const {
        return !count_decides() && expected_.visibility_hint.empty() && type_ != DeviceType::cpu &&
               !expected_.idle_only;
    }

    bool has_count() const { return expected_.gpus.value_or(0) > 0; }

    /// Slices that nobody has chosen are so many that they would meet a count of boards.
    bool count_decides() const {
        return has_count() &&
               (expected_.idle_only || !expected_.visibility_hint.empty() ||
                std::ranges::none_of(expected_.surveyed, is_mig_slice, &DeviceRecord::id));
    }

    /// A health check's count is of whole GPUs, and of the slices that it was told to check.
    bool counts(const std::string& id) const {
        const auto names_it = [&](const std::string& name) { return names_device(name, id); };
        return !expected_.idle_only || !is_mig_slice(id) ||
               std::ranges::any_of(ranks_, [&](const RankDiscovery& rank) {
                   return std::ranges::any_of(rank.named, names_it);
               });
    }

    void tell_of_other_slices() {
        if (!expected_.visibility_hint.empty() ||
            std::ranges::none_of(chosen_, is_mig_slice, &Chosen::first))
            return;
        const auto left_out = std::ranges::count_if(expected_.surveyed, [&](const auto& gpu) {
            return is_mig_slice(gpu.id) && !chosen_.contains(gpu.id);
        });
        if (expected_.surveyed.empty())
            tell(owes_every_surveyed_gpu() ? EventKind::gap : EventKind::note,
                 "a MIG slice hides all other slices and GPUs, and NVML does not list them; name "
                 "them in CUDA_VISIBLE_DEVICES");
        else if (expected_.idle_only && left_out > 0)
            tell(EventKind::note,
                 fmt::format("--idle-only takes one MIG slice of each board, and leaves out {}",
                             left_out));
    }

    void tell_survey_problem() {
        if (expected_.survey_problem.empty()) return;
        const auto answering = std::ranges::count_if(
            expected_.surveyed, [&](const DeviceRecord& gpu) { return is_seen(gpu); });
        const bool may_be_measured = std::cmp_less(answering, chosen_.size());
        tell(owes_every_surveyed_gpu() && !may_be_measured ? EventKind::gap : EventKind::note,
             "NVML: " + expected_.survey_problem);
    }

    /// By address too, for a back end without UUIDs. Slices share theirs, and only in a health
    /// check does one stand for the others.
    bool is_seen(const DeviceRecord& gpu) const {
        if (chosen_.contains(gpu.id)) return true;
        if (is_mig_slice(gpu.id) && !expected_.idle_only) return false;
        const std::string_view address = fact(gpu.facts, device_fact::pci_address);
        return std::ranges::any_of(chosen_, [&](const auto& each) {
            return address != unavailable && fact(each.second, device_fact::pci_address) == address;
        });
    }

    std::string why_no_device() const {
        if (expected_.choice == DeviceChoice::cpu)
            return "no CPU device was found; it takes an OpenCL driver such as PoCL";
        std::string why = type_ == DeviceType::gpu ? "no GPU was found" : "no device was found";
        if (!gpu_sign_.empty()) why += ", though " + gpu_sign_;
        for (const Discovery& discovery : ranks_.front().backends)
            if (!discovery.problem.empty() && !discovery.is_fault())  // a fault is a gap of its own
                why += fmt::format("; {}: {}", discovery.backend, discovery.problem);
        if (!expected_.visibility_hint.empty()) why += "; " + expected_.visibility_hint;
        if (passed_over_cpu_) why += "; the CPU is measured only with --device-type cpu";
        return why;
    }

    /// Where there is a count, it decides whether the node is complete, and this helps to find the
    /// GPU.
    void name_unseen_gpus() {
        const std::size_t found =
            std::ranges::count_if(chosen_, [&](const Chosen& gpu) { return counts(gpu.first); });
        const bool is_short = found < expected_.gpus.value_or(0);
        const std::vector<std::string> named = unseen_named_gpus();
        const bool lacks_named = !named.empty() && (expected_.idle_only || !has_count());
        const std::vector<std::string> unseen = named.empty() ? unseen_gpus() : named;
        // Where the count is met, the others belong to other jobs.
        if (!is_short && !lacks_named && (count_decides() || unseen.empty())) return;

        std::vector<std::string> clauses;
        if (is_short)
            clauses.push_back(fmt::format("found {} of {}{}", found, *expected_.gpus,
                                          found < chosen_.size() ? ", MIG slices aside" : ""));
        if (!unseen.empty()) clauses.push_back("no back end sees " + text::in_words(unseen, 8));
        if (!expected_.visibility_hint.empty() && named.empty())
            clauses.push_back(expected_.visibility_hint);
        const bool lacks_surveyed = !std::ranges::all_of(
            expected_.surveyed, [&](const DeviceRecord& gpu) { return is_seen(gpu); });
        const bool is_gap = lacks_named || (is_short ? expected_.idle_only
                                                     : lacks_surveyed && owes_every_surveyed_gpu());
        tell(is_gap ? EventKind::gap : EventKind::note, "GPUs: " + text::join(clauses, "; "));
    }

    /// Those that CUDA_VISIBLE_DEVICES names by UUID. AMD's HIP reads it too, with other UUIDs.
    std::vector<std::string> unseen_named_gpus() const {
        if (std::ranges::none_of(chosen_, has_nvidia_prefix, &Chosen::first)) return {};
        std::set<std::string> unseen;
        for (const RankDiscovery& rank : ranks_) {
            for (const std::string& name : rank.named) {
                const auto is_it = [&](const std::string& id) { return names_device(name, id); };
                if (!is_uuid_name(name) || std::ranges::any_of(chosen_, is_it, &Chosen::first))
                    continue;
                const auto gpu = std::ranges::find_if(expected_.surveyed, is_it, &DeviceRecord::id);
                unseen.insert(gpu == expected_.surveyed.end() ? name : with_address(*gpu));
            }
        }
        return {unseen.begin(), unseen.end()};
    }

    std::vector<std::string> unseen_gpus() const {
        if (type_ == DeviceType::cpu) return {};
        std::set<std::string> addresses(expected_.pci_gpus.begin(), expected_.pci_gpus.end());
        for (const auto& [id, facts] : chosen_)
            addresses.erase(std::string(fact(facts, device_fact::pci_address)));
        std::vector<std::string> names;
        for (const DeviceRecord& gpu : expected_.surveyed) {
            if (is_seen(gpu)) continue;
            addresses.erase(std::string(fact(gpu.facts, device_fact::pci_address)));
            names.push_back(with_address(gpu));
        }
        names.insert(names.end(), addresses.begin(), addresses.end());
        return names;
    }

    void tell(EventKind kind, const std::string& message) {
        if (expected_.needs_no_device) kind = EventKind::note;
        if (std::ranges::count(events_, message, &Event::message) == 0)
            events_.push_back(event_now(kind, message));
    }

    std::span<const RankDiscovery> ranks_;
    const Expectation& expected_;
    std::string gpu_sign_;
    DeviceType type_;
    bool passed_over_cpu_ = false;
    std::map<std::string, Facts> chosen_;
    std::map<std::string, Ids> served_;        // by back end
    std::map<std::string, Ids> ids_by_model_;  // under each name that a back end gives it
    std::vector<Event> events_;
};

}  // namespace

DeviceAssignment assign_devices(std::span<const RankDiscovery> ranks, const Expectation& expected,
                                const placement::Topology& topology) {
    return Assigner(ranks, expected).assign(topology);
}

}  // namespace shakedown::campaign
