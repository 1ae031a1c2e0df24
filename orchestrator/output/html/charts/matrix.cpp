#include "orchestrator/output/html/charts/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "orchestrator/output/html/charts/drawing.hpp"
#include "orchestrator/output/html/wording.hpp"

namespace shakedown::html {
namespace {

using MatrixCell = LinkMatrix::Cell;

/// Along a side of a map, so that a cell is still a few pixels wide.
constexpr std::size_t most_bands = 72;
/// A sound cell has a tooltip only in a map of so few: tooltips are most of its bytes.
constexpr std::size_t most_tooltips = 150;
constexpr std::size_t most_band_labels = 18;

/// From best to worst.
enum class Tint { unjudged, sound, near, slow, very_slow, missing, broken };
constexpr auto names_of(Tint) {
    return words("unjudged", "s1", "near", "s2", "s3", "incomplete", "fail");
}

Tint tint_of(const MatrixCell& cell, const LinkMatrix& matrix, const PageData& page) {
    if (cell.link->status == Status::not_run) return Tint::missing;
    if (!cell.has_figure()) return Tint::broken;
    if (!has_value(cell.loss)) return Tint::unjudged;
    const double tolerances = cell.loss / page.assessment.rules.tolerance_of(*matrix.metric);
    if (tolerances < 1) return tolerances < 0.5 ? Tint::sound : Tint::near;
    return tolerances < 2 ? Tint::slow : Tint::very_slow;
}

std::string cell_in_words(const MatrixCell& cell, const LinkMatrix& matrix, const Fleet& fleet) {
    const fleet::Link& link = *cell.link;
    const std::string pair =
        name_of_end(matrix, cell.row, fleet) + " → " + name_of_end(matrix, cell.column, fleet);
    if (!cell.has_figure())
        return dotted({pair, heading_from(name_of(link.status)),
                       shortened(fleet.link_reasons[link.reason], 120)});
    return dotted({pair, amount(link.value, matrix.metric->unit),
                   link.round.flows > 1 ? fmt::format("one of {} at once", link.round.flows) : "",
                   has_value(cell.loss) ? against_reference(cell.loss) : ""});
}

/// The ends that share a row and a column of a map.
struct Bands {
    std::vector<std::size_t> of_end;
    std::vector<std::string> labels;  // a leaf's name at its first band, or else the first node's
    std::vector<std::size_t> starts;  // of the leaves that have several bands, and the last's end
};

Bands bands_of(const LinkMatrix& matrix, const Fleet& fleet) {
    const std::size_t ends = matrix.ends.size();
    std::vector<std::string> leaves;
    std::vector<std::size_t> leaf_of_end;
    for (const std::uint32_t end : matrix.ends) {
        std::string leaf = output::leaf_of(fleet, end);
        if (leaves.empty() || leaves.back() != leaf) leaves.push_back(std::move(leaf));
        leaf_of_end.push_back(leaves.size() - 1);
    }
    const bool by_leaf = ends > most_bands && leaves.size() > 1;
    const std::size_t each = ((by_leaf ? leaves.size() : ends) + most_bands - 1) / most_bands;

    Bands bands;
    for (std::size_t end = 0; end < ends; ++end) {
        const std::size_t band = (by_leaf ? leaf_of_end[end] : end) / each;
        bands.of_end.push_back(band);
        if (band < bands.labels.size()) continue;
        const bool begins_leaf = end == 0 || leaf_of_end[end] != leaf_of_end[end - 1];
        if (leaves.size() == 1)
            bands.labels.push_back(name_of_end(matrix, end, fleet));
        else
            bands.labels.push_back(begins_leaf ? leaves[leaf_of_end[end]] : "");
        if (begins_leaf && !by_leaf) bands.starts.push_back(band);
    }
    bands.starts.push_back(bands.labels.size());
    return bands;
}

using Place = std::pair<std::size_t, std::size_t>;

/// One path for each tint, in which a run of cells along a row is one stroke.
Markup strokes(const std::map<Place, Tint>& tints) {
    std::map<Tint, std::string> steps;
    for (auto first = tints.begin(); first != tints.end();) {
        const auto [row, column] = first->first;
        const Tint tint = first->second;
        std::size_t length = 0;
        for (; first != tints.end() && first->first == Place(row, column + length) &&
               first->second == tint;
             ++first)
            ++length;
        steps[tint] += fmt::format("M{} {}.5h{}", column, row, length);
    }
    Markup paths;
    for (const auto& [tint, path] : steps)
        paths += tag("path").add_class(name_of(tint)).set("d", path);
    return paths;
}

/// As many as have room; those of the bands that are `urgent` first.
Markup band_labels(const Bands& bands, const std::vector<std::size_t>& urgent, double step) {
    const std::size_t apart = (bands.labels.size() + most_band_labels - 1) / most_band_labels;
    std::vector<std::size_t> chosen;
    const auto choose = [&](std::size_t band) {
        if (!bands.labels[band].empty() && std::ranges::all_of(chosen, [&](std::size_t other) {
                return std::max(band, other) - std::min(band, other) >= apart;
            }))
            chosen.push_back(band);
    };
    std::ranges::for_each(urgent, choose);
    for (std::size_t band = 0; band < bands.labels.size(); ++band) choose(band);

    Markup labels;
    for (const std::size_t band : chosen) {
        const double middle = ((static_cast<double>(band) + 0.5) * step) + 3.5;
        const std::string name = shortened(bands.labels[band], 12);
        labels += lettering("end small", {-5, middle}, name);
        labels += lettering("small", {5, middle}, name).set("transform", "rotate(-90)");
    }
    return labels;
}

/// The rows with the most trouble come first.
std::vector<std::size_t> troubled_bands(const std::map<Place, Tint>& tints) {
    std::map<std::size_t, int> counts;
    for (const auto& [place, tint] : tints)
        if (tint >= Tint::slow)
            for (const std::size_t band : {place.first, place.second}) ++counts[band];
    std::vector<std::size_t> bands;
    bands.reserve(counts.size());
    for (const auto& [band, count] : counts) bands.push_back(band);
    std::ranges::stable_sort(bands, std::greater{}, [&](std::size_t band) { return counts[band]; });
    return bands;
}

Element square(Literal selector, Place corner, std::size_t side) {
    return tag(selector)
        .set("x", std::to_string(corner.second))
        .set("y", std::to_string(corner.first))
        .set("width", std::to_string(side))
        .set("height", std::to_string(side));
}

/// The verdict's sign stands beside an end that is blamed.
Element end_heading(const LinkMatrix& matrix, std::size_t end, const PageData& page) {
    const std::string name = name_of_end(matrix, end, page.fleet);
    const Grade grade = page.verdict.of(matrix.ends[end]).grade;
    return grade == Grade::pass ? tag("th", name) : tag("th", name).add_class(name_of(grade));
}

Markup leaf_headings(const LinkMatrix& matrix, const Fleet& fleet) {
    std::vector<std::pair<std::string, std::size_t>> leaves;
    for (const std::uint32_t end : matrix.ends) {
        std::string leaf = output::leaf_of(fleet, end);
        if (leaves.empty() || leaves.back().first != leaf) leaves.emplace_back(std::move(leaf), 0);
        ++leaves.back().second;
    }
    if (leaves.size() < 2) return {};
    Element row = tag("tr.leaves", tag("td"));
    for (const auto& [leaf, ends] : leaves)
        row.add(tag("th", leaf).set("colspan", std::to_string(ends)));
    return row;
}

}  // namespace

Markup matrix_table(const LinkMatrix& matrix, const PageData& page) {
    Element heading = tag("tr", tag("td"));
    Markup rows;
    for (std::size_t end = 0; end < matrix.ends.size(); ++end) {
        heading.add(tag("th", name_of_end(matrix, end, page.fleet)));
        Element row = tag("tr", end_heading(matrix, end, page));
        for (std::size_t column = 0; column < matrix.ends.size(); ++column) {
            const MatrixCell* cell = matrix.at(end, column);
            Element box("td");
            if (cell != nullptr) {
                box.add_class(name_of(tint_of(*cell, matrix, page)));
                box.set("title", cell_in_words(*cell, matrix, page.fleet));
                if (cell->has_figure())
                    box.add(text::figure_in(cell->link->value, matrix.metric->unit));
                if (const std::string mark = matrix.mark_of(*cell, page.fleet); !mark.empty())
                    box.add(tag("sup", mark));
            }
            row.add(box);
        }
        rows += row;
    }
    return tag("div.scroll", tag("table.matrix", leaf_headings(matrix, page.fleet), heading, rows));
}

Markup matrix_map(const LinkMatrix& matrix, const PageData& page) {
    const Bands bands = bands_of(matrix, page.fleet);
    std::map<Place, const MatrixCell*> worst;
    for (const MatrixCell& cell : matrix.cells)
        if (const MatrixCell*& known = worst[{bands.of_end[cell.row], bands.of_end[cell.column]}];
            known == nullptr || cell.is_worse_than(*known))
            known = &cell;

    std::map<Place, Tint> tints;
    Markup tooltips;
    std::size_t left = most_tooltips;
    for (const auto& [place, cell] : worst) {
        const Tint tint = tints[place] = tint_of(*cell, matrix, page);
        if (left == 0 || (tint < Tint::slow && worst.size() > most_tooltips)) continue;
        --left;
        tooltips += square("rect", place, 1).add(tooltip(cell_in_words(*cell, matrix, page.fleet)));
    }
    Markup frames = square("rect.leaf", {0, 0}, bands.labels.size());
    for (std::size_t leaf = 0; leaf + 1 < bands.starts.size(); ++leaf)
        frames += square("rect.leaf", {bands.starts[leaf], bands.starts[leaf]},
                         bands.starts[leaf + 1] - bands.starts[leaf]);

    constexpr double side = 288, margin = 64;
    const double step = side / static_cast<double>(bands.labels.size());
    const Markup grid = tag("g", strokes(tints), frames, tooltips)
                            .set("transform", fmt::format("scale({:.4f})", step));
    return canvas(margin + side + 1, margin + side + 1, "A matrix of the links on " + matrix.place)
        .add_class("matrix")
        .add(tag("g", grid, band_labels(bands, troubled_bands(tints), step))
                 .set("transform", fmt::format("translate({0} {0})", margin)));
}

Markup matrix_thumbnail(std::span<const LinkMatrix> matrices, const PageData& page) {
    std::map<std::uint32_t, std::size_t> places;
    for (const LinkMatrix& matrix : matrices)
        for (const std::uint32_t end : matrix.ends) places[end] = 0;
    std::size_t size = 0;
    for (auto& [end, place] : places) place = size++;

    std::map<Place, Tint> tints;
    for (const LinkMatrix& matrix : matrices)
        for (const MatrixCell& cell : matrix.cells) {
            Tint& known = tints[{places[cell.link->from], places[cell.link->to]}];
            known = std::max(known, tint_of(cell, matrix, page));
        }
    return tag("svg.matrix", strokes(tints)).set("viewBox", fmt::format("0 0 {0} {0}", size));
}

bool has_trouble(const LinkMatrix& matrix, const PageData& page) {
    return std::ranges::any_of(matrix.cells, [&](const MatrixCell& cell) {
        return tint_of(cell, matrix, page) >= Tint::slow;
    });
}

Markup matrix_legend() {
    Element legend("ul.legend.matrix");
    for (const auto& [tint, meaning] : {std::pair(Tint::sound, "well within tolerance"),
                                        {Tint::near, "within tolerance"},
                                        {Tint::slow, "beyond tolerance"},
                                        {Tint::very_slow, "over twice the tolerance"},
                                        {Tint::broken, "aborted, or corrupted data"},
                                        {Tint::missing, "not measured"},
                                        {Tint::unjudged, "not judged"}})
        legend.add(tag("li", tag("i").add_class(name_of(tint)), meaning));
    return legend;
}

}  // namespace shakedown::html
