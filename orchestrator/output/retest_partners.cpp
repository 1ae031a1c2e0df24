#include "orchestrator/output/retest_partners.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include "model/collective.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::output {
namespace {

/// So that a healthy pair shows what the suspect should reach.
constexpr std::size_t partners_of_a_node = 2;

/// Those that have had their ports measured, and nothing is left to prove of them.
std::set<std::string_view> nodes_with_good_ports(const verdict::Verdict& verdict) {
    std::set<std::string_view> nodes;
    for (const verdict::SubjectVerdict& own : verdict.subjects)
        if (own.kind() == SubjectKind::port && own.measured) nodes.insert(own.node);
    for (const verdict::SubjectVerdict& own : verdict.subjects)
        if (own.grade > verdict::Grade::warn && own.is_in_node()) nodes.erase(own.node);
    for (const verdict::Gap& gap : verdict.missing) nodes.erase(gap.node);
    return nodes;
}

/// All but those that are blamed for their groups, which it takes a group to clear.
std::set<std::string_view> nodes_with_good_groups(const verdict::Assessment& assessment) {
    std::set<std::string_view> nodes;
    for (const fleet::Node& node : assessment.fleet.nodes) nodes.insert(node.name);
    const auto is_of_groups = [](const auto& fault) {
        return collective::library_in(fault.figure.params).has_value();
    };
    for (const verdict::SubjectVerdict& own : assessment.verdict.subjects)
        if (own.kind() == SubjectKind::node && (std::ranges::any_of(own.findings, is_of_groups) ||
                                                std::ranges::any_of(own.lacks, is_of_groups)))
            nodes.erase(own.node);
    return nodes;
}

}  // namespace

std::vector<std::string> with_partners(const verdict::Assessment& assessment,
                                       const std::vector<std::string>& nodes) {
    const fleet::Fleet& fleet = assessment.fleet;
    const bool has_rounds =
        std::ranges::any_of(fleet.links, [](const fleet::Link& link) { return bool(link.round); });
    const std::set<std::string_view> good =
        has_rounds ? nodes_with_good_ports(assessment.verdict) : nodes_with_good_groups(assessment);
    if (!has_rounds && good.size() == fleet.nodes.size()) return nodes;
    const std::vector<std::string>& excluded = assessment.verdict.exclude;
    const std::string cluster = fleet.address_of(nodes.front()).cluster;

    std::map<std::string_view, std::string_view> leaves;
    std::vector<std::string_view> healthy;
    for (const fleet::Node& node : fleet.nodes) {
        leaves[node.name] = fact(node.host, host_fact::switches);
        if (good.contains(node.name) && fleet.address_of(node.name).cluster == cluster &&
            !std::ranges::binary_search(excluded, node.name, hostlist::NaturalOrder{}))
            healthy.push_back(node.name);
    }

    std::set<std::string_view> all(nodes.begin(), nodes.end());
    std::vector<std::string_view> partners(std::min(healthy.size(), partners_of_a_node));
    for (const std::string& node : nodes) {
        if (good.contains(node)) continue;
        // Those under the same leaf first, and of equals those that come along anyway.
        const auto rank = [&](std::string_view other) {
            return std::tuple(leaves[other] != leaves[node], !all.contains(other), other);
        };
        std::ranges::partial_sort_copy(healthy, partners, {}, rank, rank);
        all.insert(partners.begin(), partners.end());
    }
    return {all.begin(), all.end()};
}

}  // namespace shakedown::output
