#include "orchestrator/verdict/named_faults.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace shakedown::verdict {
namespace {

void raise_to(NamedFaults::Fault& known, NamedFaults::Fault fault) {
    known = std::max(known, fault);
}

}  // namespace

NamedFaults::NamedFaults(const Verdict& verdict) {
    for (std::size_t i = 0; i < verdict.size(); ++i) {
        const SubjectVerdict& own = verdict.of(i);
        if (own.findings.empty() && own.lacks.empty() && own.cleared.empty()) continue;
        const bool is_waived = std::ranges::any_of(own.findings, &Finding::is_waived);
        const bool is_uplink = own.kind() == SubjectKind::network_switch;
        Fault fault = Fault::none;
        if (is_waived || !own.cleared.empty() || (is_uplink && !own.findings.empty()))
            fault = Fault::tolerated;
        if (has_failure(own.findings)) fault = Fault::failing;
        if (is_uplink) raise_to(uplinks_[own.network_switch], fault);
        if (own.kind() == SubjectKind::group || is_uplink) continue;

        for (const std::string& name : own.nodes_behind()) {
            OfNode& node = nodes_[name];
            raise_to(own.device.empty() ? node.of_host : node.of_gpus, fault);
            node.is_waived |= is_waived && own.device.empty();
            node.is_incomplete |= !own.lacks.empty();
            node.corrupts |=
                std::ranges::count(own.findings, rule::wrong_answer, &Finding::rule) > 0;
        }
    }
    for (const Gap& gap : verdict.missing) nodes_[gap.node].is_incomplete = true;
    for (const Replacement& replaced : verdict.replacements)
        raise_to(nodes_[replaced.node].of_gpus, Fault::tolerated);
}

NamedFaults::OfNode NamedFaults::of_node(const std::string& name) const {
    const auto known = nodes_.find(name);
    return known == nodes_.end() ? OfNode{} : known->second;
}

NamedFaults::Fault NamedFaults::between(std::span<const std::string_view> switches) const {
    Fault worst = Fault::none;
    for (const auto& uplink : uplinks_) {
        const auto is_under = [&](std::string_view path) {
            return std::ranges::count(split(path, '.'), uplink.first) > 0;
        };
        if (std::ranges::any_of(switches, is_under) && !std::ranges::all_of(switches, is_under))
            raise_to(worst, uplink.second);
    }
    return worst;
}

}  // namespace shakedown::verdict
