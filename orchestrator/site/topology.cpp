#include "orchestrator/site/topology.hpp"

#include <algorithm>
#include <set>

#include "model/environment.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/site/slurm.hpp"

namespace shakedown::site {

TopologyAnswer find_topology() {
    const std::string job_nodes = environment("SLURM_JOB_NODELIST");
    if (job_nodes.empty()) return {};
    const ScopedVariable whole_lines("SLURM_TOPO_LEN", std::nullopt);
    const Answer answer = ask_slurm({"scontrol", "show", "topology"});
    return {read_topology(answer.text, hostlist::expand(job_nodes)), answer.problem};
}

Topology read_topology(std::string_view listing, const std::vector<std::string>& job_nodes) {
    const std::set<std::string> held(job_nodes.begin(), job_nodes.end());
    std::map<std::string, std::map<double, Position>> levels_by_node;
    for (const std::string_view line : split(listing, '\n')) {
        std::string_view name = field(line, "SwitchName=");
        if (name.empty()) name = field(line, "BlockName=");
        if (name.empty()) continue;
        const std::vector<std::string> nodes = hostlist::expand(field(line, "Nodes="));
        const auto is_held = [&](const std::string& node) { return held.contains(node); };
        const Position here{replace_each(name, ".", "_"), std::ranges::all_of(nodes, is_held)};
        const double level = to_number(field(line, "Level=")).value_or(0);
        // Of several switches at one level, as in a fat tree, the first stands for all.
        for (const std::string& node : nodes)
            if (is_held(node)) levels_by_node[node].try_emplace(level, here);
    }

    Topology topology;
    for (const auto& [node, levels] : levels_by_node) {
        Position& position = topology[node] = levels.begin()->second;
        for (auto above = std::next(levels.begin()); above != levels.end(); ++above)
            position.switches.insert(0, above->second.switches + '.');
    }
    return topology;
}

}  // namespace shakedown::site
