#include "orchestrator/compare/hosts.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace shakedown::compare {
namespace {

std::size_t devices_in(const SourcesByGroup& sources, std::size_t group) {
    const auto own = sources.find(group);
    return own == sources.end() ? 0 : own->second.size();
}

}  // namespace

HostKinds::HostKinds(const SourcesByGroup& sources) {
    const auto cpu_of = [](const Source& source) -> const std::string& {
        return source.device->visit_of(*source.figure).cpu;
    };
    std::map<const fleet::Node*, std::set<std::size_t>> groups_in_node;
    for (const auto& [group, own] : sources)
        for (const Source& source : own)
            if (cpu_of(source).empty())
                groups_in_node[&source.fleet->node_of(*source.device)].insert(group);
    for (const auto& [group, own] : sources) {
        devices_[group] = own.size();
        for (const Source& source : own) {
            const bool is_shared_node =
                cpu_of(source).empty() &&
                groups_in_node[&source.fleet->node_of(*source.device)].size() == sources.size();
            by_kind_[is_shared_node ? "shared nodes" : cpu_of(source)][group].push_back(source);
        }
    }
}

Hosts HostKinds::between(std::size_t group, std::size_t reference) const {
    Hosts hosts = Hosts::like;
    for (const auto& [kind, sources] : by_kind_) {
        const std::size_t own = devices_in(sources, group);
        const std::size_t theirs = devices_in(sources, reference);
        if (kind.empty() && own + theirs > 0) return Hosts::unknown;
        if (own * devices_.at(reference) != theirs * devices_.at(group)) hosts = Hosts::unlike;
    }
    return hosts;
}

std::vector<std::pair<std::string, SourcesByGroup>> HostKinds::shared() const {
    std::vector<std::pair<std::string, SourcesByGroup>> kinds;
    for (const auto& [kind, sources] : by_kind_)
        if (!kind.empty() && sources.size() > 1) kinds.emplace_back(kind, sources);
    std::ranges::stable_sort(kinds, std::greater{}, [this](const auto& kind) {
        std::size_t fewest = std::numeric_limits<std::size_t>::max();
        for (const auto& [group, own] : kind.second) fewest = std::min(fewest, own.size());
        return std::tuple(kind.second.size(), kind.second.contains(devices_.begin()->first),
                          fewest);
    });
    return kinds;
}

}  // namespace shakedown::compare
