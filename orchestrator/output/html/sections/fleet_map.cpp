#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/headline.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

/// Past this many devices, a cell is too small for its figure.
constexpr std::size_t most_roomy_cells = 400;

/// Of one node: a slip of the finger in an inventory must not fill the page.
constexpr std::size_t most_missing_cells = 64;

struct Shade {
    double below;  // in tolerances, so that a noisy host-side figure does not tint the whole map
    const char* name;
    const char* meaning;
};

constexpr std::array shades{Shade{0.5, "s0", "well within tolerance"},
                            Shade{1, "s1", "within tolerance"}, Shade{2, "s2", "beyond tolerance"},
                            Shade{HUGE_VAL, "s3", "over twice the tolerance"}};

const char* shade_of(const PageData& page, const Deviation* worst) {
    if (worst == nullptr) return "unjudged";
    const double tolerances = worst->worse_by / page.verdict.groups[worst->group].tolerance;
    for (const Shade& shade : shades)
        if (tolerances < shade.below) return shade.name;
    return shades.back().name;
}

Markup map_cell(const PageData& page, std::size_t device, bool roomy) {
    const Grade grade = page.verdict.of(device).grade;
    const Deviation* worst = page.worst_of(device);
    Element cell = link_to_device(device).add_class(shade_of(page, worst));
    if (grade != Grade::pass) cell.add_class(name_of(grade));
    // In a dense map, the script takes the tooltip from the inventory.
    if (!roomy) return cell;
    const std::string figure = worst ? label_of(page.fleet.quantities[worst->quantity]) : "";
    cell.set("title", dotted({page.name_of_device(device), page.fleet.subject(device).model,
                              name_of(grade), page.cause_of(device), figure}));
    // Beside the sign of a fault, a sound figure would be taken for its cause.
    const bool explains = worst != nullptr && (grade == Grade::pass || worst->grade != Grade::pass);
    return cell.add(explains ? against_reference(worst->worse_by) : "");
}

using NodeCells = std::map<std::string, std::vector<Markup>, hostlist::NaturalOrder>;

NodeCells cells_by_node(const PageData& page, bool roomy) {
    NodeCells nodes;
    for (std::size_t device = 0; device < page.fleet.devices.size(); ++device)
        nodes[page.verdict.devices[device].node].push_back(map_cell(page, device, roomy));
    std::map<std::string, std::string> why;
    for (const verdict::Gap& missing : page.verdict.missing)
        if (!missing.node.empty()) why.try_emplace(missing.node, text::sentence(missing.what));
    for (const verdict::MissingGpus& gpus : page.missing_gpus) {
        const Markup cell =
            tag("i.incomplete.missing")
                .set("title", dotted({gpus.node, why[gpus.node], text::slots_of(gpus)}));
        std::vector<Markup>& cells = nodes[gpus.node];
        cells.insert(cells.end(), std::min(gpus.count, most_missing_cells), cell);
        why.erase(gpus.node);
    }
    for (const auto& [node, sentence] : why)
        nodes[node].push_back(tag("i.incomplete").set("title", dotted({node, sentence})));
    return nodes;
}

/// A rail keeps its place in every node, unless the nodes name their ports in too many ways.
NodeCells ports_by_node(const PageData& page, const std::vector<std::size_t>& ports, bool roomy) {
    constexpr std::size_t most_rails = 24;
    std::set<std::string, hostlist::NaturalOrder> rails;
    for (const std::size_t port : ports) rails.insert(page.verdict.of(port).subject.port);
    if (rails.size() > most_rails) rails.clear();
    NodeCells nodes;
    for (const std::size_t port : ports) {
        const SubjectVerdict& own = page.verdict.of(port);
        std::vector<Markup>& cells =
            nodes.try_emplace(own.node, rails.size(), Markup(tag("i"))).first->second;
        Markup& cell = rails.empty()
                           ? cells.emplace_back()
                           : *std::next(cells.begin(),
                                        std::distance(rails.begin(), rails.find(own.subject.port)));
        cell = map_cell(page, port, roomy);
    }
    return nodes;
}

Markup strung(const std::vector<Markup>& cells) {
    Element string("p");
    for (const Markup& cell : cells) string.add(cell);
    return string;
}

Markup roomy_map(const NodeCells& nodes) {
    std::size_t longest_name = 0;
    std::size_t most_cells = 0;
    Element map("div.map.roomy");
    for (const auto& [name, cells] : nodes) {
        longest_name = std::max(longest_name, name.size());
        most_cells = std::max(most_cells, cells.size());
        map.add(tag("div", tag("span", name), strung(cells)));
    }
    return map.set("style", fmt::format("--letters:{};--cells:{}", longest_name, most_cells));
}

/// A node is a column, and twenty nodes make a block that bears the name of its first.
Markup dense_map(const NodeCells& nodes) {
    constexpr std::size_t block_size = 20;
    Element map = tag("div.map.dense").add_class(nodes.size() > 320 ? "vast" : "");
    for (auto node = nodes.begin(); node != nodes.end();) {
        const Markup name = tag("span", node->first);
        Element columns("div");
        for (std::size_t i = 0; i < block_size && node != nodes.end(); ++i, ++node)
            columns.add(strung(node->second));
        map.add(tag("div", name, columns));
    }
    return map;
}

Markup map_legend() {
    Element legend("ul.legend.map");
    for (const Shade& shade : shades)
        legend.add(tag("li", tag("i").add_class(shade.name), shade.meaning));
    legend.add(tag("li", tag("i.unjudged"), "nothing to judge by"));
    legend.add(tag("li", tag("i.warn"), "warning"));
    legend.add(tag("li", tag("i.fail"), "failed"));
    return legend.add(tag("li", tag("i.incomplete"), "incomplete or missing"));
}

std::string how_to_read_map(const PageData& page, bool roomy, bool has_gpus, bool has_ports) {
    std::vector<std::string> cells;
    if (has_gpus) cells.emplace_back("its GPUs in PCI order with anything missing last");
    if (has_ports) cells.emplace_back("its ports by name");
    const std::string share = text::share_missing(page.missing_gpus, page.fleet.devices.size());
    return fmt::format(
        "A {} is a node: {}. Each is shaded by the figure that comes nearest to failing, against "
        "its peers or the baseline.{}{}",
        roomy ? "row" : "column", text::join(cells, ", or "), roomy ? " Minus is worse." : "",
        share.empty() ? "" : " " + capitalised(page.device_noun) + "s: " + share + ".");
}

}  // namespace

Section fleet_map_section(const PageData& page) {
    const std::size_t gpus = page.fleet.devices.size() + total_of(page.missing_gpus);
    const std::size_t cells = gpus + page.verdict.missing.size();
    std::vector<std::size_t> ports;
    for (std::size_t i = page.fleet.devices.size(); i < page.fleet.subject_count(); ++i)
        if (page.verdict.of(i).kind() == SubjectKind::port && page.verdict.of(i).is_listed())
            ports.push_back(i);
    const bool roomy = std::max(cells, ports.size()) <= most_roomy_cells;
    const auto draw = roomy ? roomy_map : dense_map;
    Markup maps;
    if (gpus > 0 && cells > 1)
        maps += tag("div", tag("h4", ports.empty() ? "" : capitalised(page.device_noun) + "s"),
                    draw(cells_by_node(page, roomy)));
    if (ports.size() > 1)
        maps += tag("div", tag("h4", "Network ports"), draw(ports_by_node(page, ports, roomy)));
    if (maps.empty()) return {};
    const std::string lead = how_to_read_map(page, roomy, gpus > 0, !ports.empty());
    return {"map", "Fleet map", lead, tag("div.card.maps", map_legend(), maps)};
}

}  // namespace shakedown::html
