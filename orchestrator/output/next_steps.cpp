#include "orchestrator/output/next_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/text.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

bool is_host_name(const std::string& name) {
    return text::consists_of(name, "._-") && lower_case(name) != "all";
}

bool is_ambiguous(const std::string& node, const fleet::Fleet& fleet) {
    return fleet.ambiguous_nodes.contains(node) ||
           (fleet.clusters.size() > 1 && fleet.address_of(node).cluster.empty());
}

bool can_be_named(const std::string& node, const fleet::Fleet& fleet) {
    const auto [cluster, name] = fleet.address_of(node);
    return is_host_name(name) && (fleet.clusters.size() < 2 || is_host_name(cluster));
}

std::vector<std::string> drain_commands(const verdict::Assessment& assessment,
                                        const std::vector<std::string>& nodes) {
    std::map<std::string, std::string> failures;
    for (std::size_t i = 0; i < assessment.verdict.size(); ++i)
        if (const auto& own = assessment.verdict.of(i);
            own.grade == verdict::Grade::fail && own.is_in_node())
            failures.try_emplace(
                own.node,
                (own.subject.port.empty() ? "" : own.subject.port + ": ") + text::complaint(own));

    std::map<std::string, std::vector<std::string>> by_reason;
    // That the contract has a node and these runs do not says nothing against it.
    for (const std::string& node : nodes)
        if (failures.contains(node) || assessment.fleet.runs_of_node.contains(node))
            by_reason[failures.contains(node) ? failures[node] : "not fully measured"].push_back(
                node);

    return text::each_of(by_reason, [&](const auto& each) {
        const auto [cluster_option, list] = slurm_nodes(each.second, assessment.fleet);
        return fmt::format("scontrol {}update NodeName={} State=DRAIN Reason={}", cluster_option,
                           list, text::shell_word("shakedown: " + each.first));
    });
}

}  // namespace

std::string host_list(std::vector<std::string> nodes, const fleet::Fleet& fleet) {
    std::erase_if(nodes, [&](const std::string& node) {
        return is_ambiguous(node, fleet) || !can_be_named(node, fleet);
    });
    return hostlist::compress(std::move(nodes));
}

SlurmNodes slurm_nodes(const std::vector<std::string>& nodes, const fleet::Fleet& fleet) {
    const auto name = [&](const std::string& node) { return fleet.address_of(node).name; };
    const std::string cluster = fleet.address_of(nodes.front()).cluster;
    return {fleet.clusters.size() > 1 ? "--clusters=" + cluster + " " : "",
            text::shell_word(hostlist::compress(text::each_of(nodes, name)))};
}

NextSteps next_steps(const verdict::Assessment& assessment) {
    const fleet::Fleet& fleet = assessment.fleet;
    NextSteps steps;
    std::map<std::string, std::vector<std::string>> by_cluster;
    for (const std::string& node : assessment.verdict.exclude) {
        if (is_ambiguous(node, fleet))
            steps.ambiguous.push_back(node);
        else if (!can_be_named(node, fleet))
            steps.unusable.push_back(node);
        else
            by_cluster[fleet.clusters.size() > 1 ? fleet.address_of(node).cluster : ""].push_back(
                node);
    }
    std::vector<std::string> retests;
    for (const auto& [cluster, nodes] : by_cluster) {
        const auto [cluster_option, list] = slurm_nodes(nodes, fleet);
        steps.exclude.push_back(fmt::format("{}--exclude={}", cluster_option, list));
        std::ranges::move(drain_commands(assessment, nodes), std::back_inserter(steps.drain));
        std::ranges::move(retest_commands(assessment, nodes), std::back_inserter(retests));
    }
    if (fleet.clusters.size() == 1) steps.cluster = fleet.clusters.front();
    steps.retest = text::join(retests, "; ");
    return steps;
}

}  // namespace shakedown::output
