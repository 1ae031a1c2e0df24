#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "orchestrator/compare/members.hpp"
#include "orchestrator/fleet/suite_settings.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::compare {
namespace {

enum class Topic { host, device, software, settings };
constexpr auto names_of(Topic) {
    return words("host", "device", "software", "settings");
}

/// These only tell one node or device from the next.
constexpr auto identifying_facts = std::to_array<std::string_view>(
    {host_fact::hostname, host_fact::slurm_job, device_fact::serial, device_fact::pci_address,
     device_fact::numa_node, device_fact::cpu_binding, host_fact::switches, host_fact::holds_leaf,
     port_fact::interface});

constexpr auto software_facts = std::to_array<std::string_view>(
    {device_fact::driver, device_fact::vbios, device_fact::workers, device_fact::cuda_toolkit,
     device_fact::cuda_driver, device_fact::opencl_platform, device_fact::opencl_driver,
     device_fact::driver_variables});

using FactValues = std::set<std::string, hostlist::NaturalOrder>;
using Circumstances = std::map<std::pair<Topic, std::string>, FactValues>;

void note_facts(Circumstances& known, Topic topic, const Facts& facts) {
    for (const auto& [name, value] : facts) {
        if (value == unavailable || std::ranges::count(identifying_facts, name) > 0) continue;
        const bool is_software = std::ranges::count(software_facts, name) > 0;
        // Rounded, as no two hosts report quite the same memory size.
        known[{is_software ? Topic::software : topic, name}].insert(
            text::readable_fact(name, value));
    }
}

Facts settings_of(const RunInfo& run) {
    Facts settings = {{"origin", std::string(name_of(run.origin))}};
    if (run.origin == Origin::imported) return settings;
    settings.merge(fleet::settings_of(run.suite, " "));
    settings["suite"] = run.suite.name;
    settings["only"] = run.suite.only.empty() ? "*" : text::join(run.suite.only, " ");
    return settings;
}

Circumstances circumstances_of(const MemberList& list) {
    Circumstances known;
    std::set<const fleet::Node*> nodes;
    std::set<const RunInfo*> runs;
    for (const auto& [fleet, device, node, is_earlier] : list.members) {
        note_facts(known, Topic::device, device->facts);
        nodes.insert(&fleet->node_of(*device));
        for (const fleet::Visit& visit : device->visits) runs.insert(&fleet->runs[visit.run]);
    }
    for (const fleet::Node* node : nodes) note_facts(known, Topic::host, node->host);
    for (const RunInfo* run : runs) {
        note_facts(known, Topic::software, run->software);
        note_facts(known, Topic::settings, settings_of(*run));
    }
    return known;
}

}  // namespace

std::vector<Difference> differences_of(const std::vector<MemberList>& lists) {
    std::map<Circumstances::key_type, std::vector<std::vector<std::string>>> all;
    for (std::size_t i = 0; i < lists.size(); ++i)
        for (const auto& [key, values] : circumstances_of(lists[i]))
            all.try_emplace(key, lists.size())
                .first->second[i]
                .assign(values.begin(), values.end());

    std::vector<Difference> differences;
    for (auto& [key, values] : all) {
        // What a group does not know is no difference.
        std::set<std::vector<std::string>> distinct(values.begin(), values.end());
        distinct.erase(std::vector<std::string>());
        if (distinct.size() > 1)
            differences.push_back({std::string(name_of(key.first)), key.second, std::move(values)});
    }
    return differences;
}

}  // namespace shakedown::compare
