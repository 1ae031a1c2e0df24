#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "orchestrator/output/html/charts/matrix.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"

namespace shakedown::html {
namespace {

/// The matrices of one rail, or of one node.
using Matrices = std::span<const LinkMatrix>;

constexpr std::size_t most_ends_in_a_table = 16;
constexpr std::size_t most_nodes_in_full = 8;
constexpr std::size_t most_blamed_under_a_rail = 5;

std::vector<Matrices> by_place(Matrices all) {
    std::vector<Matrices> places;
    while (!all.empty()) {
        const auto other = std::ranges::find_if(
            all, [&](const LinkMatrix& matrix) { return matrix.place != all.front().place; });
        places.emplace_back(all.begin(), other);
        all = {other, all.end()};
    }
    return places;
}

/// `Transfers from one node's port to another's · UCX · host memory`.
std::string about(const LinkMatrix& matrix) {
    return dotted({title_of(*matrix.metric),
                   variant_of({.params = matrix.params, .backend = matrix.backend})});
}

/// `median 48.1 GB/s, from 38.2 to 48.9`.
std::string range_in(const LinkMatrix& matrix) {
    std::vector<double> values;
    for (const LinkMatrix::Cell& cell : matrix.cells)
        if (cell.has_figure()) values.push_back(cell.link->value);
    const auto [least, most] = std::ranges::minmax(values);
    const std::string& unit = matrix.metric->unit;
    return fmt::format("median {}, from {} to {}", amount(median(values), unit),
                       text::figure_in(least, unit), text::figure_in(most, unit));
}

Element matrix_card(const LinkMatrix& matrix, std::string_view subtitle, const Markup& below,
                    const PageData& page) {
    const bool is_small = matrix.ends.size() <= most_ends_in_a_table;
    Markup body = is_small ? matrix_table(matrix, page) : matrix_map(matrix, page);
    body += below;
    return card(matrix.place.empty() ? "Between nodes" : matrix.place, subtitle, body,
                matrix.key_to_marks());
}

/// A node is, where it is blamed for all its ports.
bool is_on_rail(const SubjectVerdict& own, const std::string& rail) {
    return own.subject.port == rail ||
           std::ranges::any_of(own.findings, [&](const Finding& finding) {
               return finding.link && std::ranges::count(finding.link->rails, rail) > 0;
           });
}

/// The matrix shows the links, and this whom the verdict blames for them.
Markup blamed_on(const std::string& rail, const PageData& page) {
    std::vector<std::size_t> blamed;
    for (std::size_t i = page.verdict.devices.size(); i < page.verdict.size(); ++i)
        if (const SubjectVerdict& own = page.verdict.of(i);
            own.grade != Grade::pass && !rail.empty() && is_on_rail(own, rail))
            blamed.push_back(i);
    if (blamed.empty()) return {};
    std::ranges::stable_sort(blamed, std::greater{},
                             [&](std::size_t i) { return page.verdict.of(i).grade; });
    Element list("ul.blamed");
    for (const std::size_t i :
         std::span(blamed).first(std::min(blamed.size(), most_blamed_under_a_rail))) {
        const Grade grade = page.verdict.of(i).grade;
        const std::string name = page.name_of_device(i);
        list.add(tag("li", badge(grade), " ",
                     grade == Grade::fail ? Markup(link_to_device(i).add(name)) : name));
    }
    if (blamed.size() > most_blamed_under_a_rail)
        list.add(tag("li.muted", "and ", whole(blamed.size() - most_blamed_under_a_rail), " more"));
    return list;
}

/// One row of cards for each figure. The first is open, and any other that shows trouble.
Markup rails_of(Matrices rails, const PageData& page) {
    // Backwards, so that host memory, which every port has, comes before a device's.
    const auto in_order = [](const auto& a, const auto& b) {
        return std::tie(a.first, b.second) < std::tie(b.first, a.second);
    };
    std::map<std::pair<std::size_t, std::string>, std::vector<const LinkMatrix*>,
             decltype(in_order)>
        by_figure;
    for (const LinkMatrix& matrix : rails)
        by_figure[{page.place_of(*matrix.metric), about(matrix)}].push_back(&matrix);

    Markup folds;
    for (const auto& [figure, matrices] : by_figure) {
        const bool is_first = folds.empty();
        bool is_open = is_first;
        Element cards("div.matrices");
        for (const LinkMatrix* matrix : matrices) {
            is_open = is_open || has_trouble(*matrix, page);
            cards.add(matrix_card(*matrix, range_in(*matrix),
                                  is_first ? blamed_on(matrix->place, page) : Markup(), page));
        }
        folds += fold(figure.second, cards, is_open);
    }
    return folds;
}

/// Each node has a thumbnail, unless all are shown in full. Those in trouble are shown first.
Markup nodes_of(Matrices all, const PageData& page) {
    const std::vector<Matrices> nodes = by_place(all);
    if (nodes.empty()) return {};
    std::vector<Matrices> in_full = nodes;
    const auto sound = std::ranges::stable_partition(in_full, [&](Matrices node) {
        return std::ranges::any_of(node,
                                   [&](const LinkMatrix& each) { return has_trouble(each, page); });
    });
    // Of many, one sound node is enough to show what is usual.
    if (nodes.size() > most_nodes_in_full)
        in_full.resize(std::min(nodes.size() - sound.size() + 1, most_nodes_in_full));

    Element cards("div.matrices.pairs");
    for (const Matrices node : in_full)
        for (const LinkMatrix& matrix : node)
            cards.add(matrix_card(matrix, dotted({about(matrix), unit_name(matrix.metric->unit)}),
                                  {}, page));
    Markup body = fold("Inside the nodes", cards, true);
    if (in_full.size() == nodes.size()) return body;

    Element thumbnails("div.card.thumbnails");
    for (const Matrices node : nodes)
        thumbnails.add(tag("div", matrix_thumbnail(node, page), node.front().place));
    return body +=
           fold(fmt::format("All {} nodes, by the worst figure of each link", whole(nodes.size())),
                thumbnails, nodes.size() <= 100);
}

}  // namespace

Section links_section(const PageData& page) {
    const std::vector<LinkMatrix> all = output::link_matrices(page.fleet);
    if (all.empty()) return {};
    const auto in_nodes = std::ranges::find_if(all, &LinkMatrix::is_in_node);
    Markup body = matrix_legend();
    body += rails_of({all.begin(), in_nodes}, page);
    body += nodes_of({in_nodes, all.end()}, page);
    return {"links", "Links",
            "A row sends and a column receives. Each link is shaded by how far it falls short of "
            "like links, and a pair that was not tested is blank. A slow port or GPU shows as its "
            "row and column; a slow uplink as its leaf's, outside the leaf's own square. In a "
            "large fabric a cell holds many links, and shows the worst.",
            body};
}

}  // namespace shakedown::html
