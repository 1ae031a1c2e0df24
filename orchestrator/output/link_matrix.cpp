#include "orchestrator/output/link_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/terminal/inventory.hpp"
#include "orchestrator/text/outline.hpp"
#include "orchestrator/text/words.hpp"
#include "orchestrator/verdict/scale.hpp"

namespace shakedown::output {
namespace {

using fleet::Link;
using Cell = LinkMatrix::Cell;

std::string_view switches_above(const Fleet& fleet, std::uint32_t subject) {
    const std::string_view path =
        fact(fleet.node_of(fleet.subject(subject)).host, host_fact::switches);
    return path == unavailable ? "" : path;
}

/// How many pairs shared the link's path by design; 0 if it had that to itself.
std::uint16_t load_on(const Link& link) {
    return link.round.flows > 1 ? link.round.flows : 0;
}

/// What like links reach: their better quartile, since one slow uplink of three spoils most of the
/// links that cross any.
class UsualFigures {
public:
    explicit UsualFigures(const Fleet& fleet) : fleet_(fleet) {
        std::map<std::string_view, std::size_t> numbers;
        const auto number_of = [&](std::string_view name) {
            return numbers.try_emplace(name, numbers.size()).first->second;
        };
        for (std::uint32_t i = 0; i < fleet.subject_count(); ++i) {
            kinds_.push_back(number_of(fleet.subject(i).visits.back().kind));
            leaves_.push_back(number_of(switches_above(fleet, i)));
        }
        std::map<Likeness, std::vector<double>> values;
        std::map<Bundle, std::vector<double>> bundles;
        for (const Link& link : fleet.links)
            if (link.status == Status::ok)
                (load_on(link) > 0 ? bundles[bundle_of(link)] : values[likeness_of(link)])
                    .push_back(link.value);
        for (auto& [bundle, flows] : bundles)
            values[std::get<Likeness>(bundle)].push_back(medians_[bundle] =
                                                             median(std::move(flows)));
        for (auto& [likeness, all] : values) {
            std::ranges::sort(all);
            const bool lower = fleet.quantities[std::get<0>(likeness)].better == Better::lower;
            usual_[likeness] = quantile_of_sorted(all, lower ? 0.25 : 0.75);
        }
    }

    double loss_of(const Link& link) const {
        if (link.status != Status::ok || !link.judged) return no_value;
        const double value = load_on(link) > 0 ? medians_.at(bundle_of(link)) : link.value;
        return verdict::worse_by(value, usual_.at(likeness_of(link)),
                                 fleet_.quantities[link.quantity].better);
    }

private:
    using Likeness = std::tuple<QuantityId, std::size_t, std::size_t, bool, std::uint16_t>;

    Likeness likeness_of(const Link& link) const {
        return {link.quantity, kinds_[link.from], kinds_[link.to],
                leaves_[link.from] == leaves_[link.to], load_on(link)};
    }

    /// The flows from one leaf to another on a rail. They share an uplink unevenly, and so count
    /// only by their median.
    using Bundle = std::tuple<Likeness, std::string_view, std::size_t, std::size_t>;

    Bundle bundle_of(const Link& link) const {
        return {likeness_of(link), fleet_.subject(link.from).subject.port, leaves_[link.from],
                leaves_[link.to]};
    }

    const Fleet& fleet_;
    std::vector<std::size_t> kinds_;  // this and the next: by subject
    std::vector<std::size_t> leaves_;
    std::map<Likeness, double> usual_;
    std::map<Bundle, double> medians_;
};

/// A failed result may not know its timer or method, and still belongs with the others.
using FigureName = std::tuple<std::string_view, std::string_view, Mode, std::string_view>;

FigureName name_of_figure(const Quantity& quantity) {
    return {quantity.metric, quantity.backend, quantity.mode, quantity.params};
}

bool is_better_try(const Link& link, const Link& known, Better better) {
    if (link.status == Status::wrong_answer || known.status == Status::wrong_answer)
        return link.status == Status::wrong_answer;
    if (link.status != Status::ok || known.status != Status::ok) return link.status == Status::ok;
    return !(verdict::worse_by(link.value, known.value, better) > 0);
}

/// `tries` are all the links of one pair.
std::map<FigureName, Cell> cells_of(std::span<const Link> tries, const UsualFigures& usual,
                                    const Fleet& fleet) {
    std::map<std::pair<FigureName, std::uint16_t>, const Link*> best;
    for (const Link& link : tries) {
        if (link.status == Status::unsupported) continue;
        const Quantity& quantity = fleet.quantities[link.quantity];
        const Link*& known = best[{name_of_figure(quantity), load_on(link)}];
        if (known == nullptr || is_better_try(link, *known, quantity.better)) known = &link;
    }
    std::map<FigureName, Cell> cells;
    for (const auto& [key, link] : best) {
        const Cell cell{.link = link, .loss = usual.loss_of(*link)};
        if (Cell& known = cells.try_emplace(key.first, cell).first->second;
            cell.is_worse_than(known))
            known = cell;
    }
    return cells;
}

void place_cells(LinkMatrix& matrix, const Fleet& fleet) {
    std::map<std::uint32_t, std::uint32_t> places;
    for (const Cell& cell : matrix.cells) places.insert({{cell.link->from, 0}, {cell.link->to, 0}});
    for (const auto& [end, place] : places) matrix.ends.push_back(end);
    std::ranges::stable_sort(matrix.ends, hostlist::NaturalOrder{},
                             [&](std::uint32_t end) { return switches_above(fleet, end); });
    for (std::uint32_t place = 0; place < matrix.ends.size(); ++place)
        places[matrix.ends[place]] = place;
    for (Cell& cell : matrix.cells) {
        cell.row = places[cell.link->from];
        cell.column = places[cell.link->to];
    }
    std::ranges::sort(matrix.cells, {},
                      [](const Cell& cell) { return std::pair(cell.row, cell.column); });
}

void name_paths(LinkMatrix& matrix, const Fleet& fleet) {
    std::set<std::string_view> distinct;
    for (const Cell& cell : matrix.cells)
        if (cell.has_figure()) distinct.insert(fleet.quantities[cell.link->quantity].params);
    matrix.params = text::shared_params({distinct.begin(), distinct.end()});
    if (distinct.size() < 2) return;
    for (const std::string_view params : distinct)
        matrix.paths.push_back(text::other_params(params, matrix.params));
    std::ranges::sort(matrix.paths);
}

std::string mark_at(std::size_t place) {
    return place < 26 ? std::string(1, static_cast<char>('a' + place)) : "*";
}

}  // namespace

bool LinkMatrix::Cell::is_worse_than(const Cell& other) const {
    const auto rank = [](const Cell& cell) {
        return std::tuple(cell.link->status == Status::wrong_answer, !cell.has_figure(),
                          has_value(cell.loss) ? cell.loss : -HUGE_VAL);
    };
    return rank(*this) > rank(other);
}

const Cell* LinkMatrix::at(std::size_t row, std::size_t column) const {
    const auto spot = [](const Cell& cell) {
        return std::pair<std::size_t, std::size_t>(cell.row, cell.column);
    };
    const auto found = std::ranges::lower_bound(cells, std::pair(row, column), {}, spot);
    return found != cells.end() && spot(*found) == std::pair(row, column) ? &*found : nullptr;
}

std::string LinkMatrix::mark_of(const Cell& cell, const Fleet& fleet) const {
    if (paths.empty() || !cell.has_figure()) return {};
    const std::string own =
        text::other_params(fleet.quantities[cell.link->quantity].params, params);
    return mark_at(std::ranges::find(paths, own) - paths.begin());
}

std::string LinkMatrix::key_to_marks() const {
    std::vector<std::string> entries;
    entries.reserve(paths.size());
    for (const std::string& path : paths)
        entries.push_back(mark_at(entries.size()) + ": " + (path.empty() ? params : path));
    return text::join(entries, "; ");
}

std::vector<LinkMatrix> link_matrices(const Fleet& fleet) {
    const UsualFigures usual(fleet);
    // In a node, pairs on different paths share a matrix. A pair's second figure starts another.
    using Key = std::tuple<bool, std::size_t, std::string_view, FigureName, std::size_t>;
    std::map<Key, std::vector<Cell>> gathered;
    for (auto first = fleet.links.begin(); first != fleet.links.end();) {
        const auto last = std::find_if(first, fleet.links.end(), [&](const Link& link) {
            return link.from != first->from || link.to != first->to;
        });
        const Device& sender = fleet.subject(first->from);
        const bool is_in_node = !sender.id.empty() && sender.node == fleet.subject(first->to).node;
        std::map<FigureName, std::size_t> layers;
        for (const auto& [figure, cell] : cells_of({first, last}, usual, fleet)) {
            FigureName name = figure;
            if (is_in_node) std::get<3>(name) = {};
            gathered[{is_in_node, is_in_node ? sender.node : 0, sender.subject.port, name,
                      layers[name]++}]
                .push_back(cell);
        }
        first = last;
    }

    std::vector<LinkMatrix> matrices;
    for (auto& [key, cells] : gathered) {
        const auto example = std::ranges::find_if(cells, &Cell::has_figure);
        if (example == cells.end()) continue;
        const auto& [is_in_node, node, port, name, layer] = key;
        const QuantityId quantity = example->link->quantity;
        LinkMatrix& matrix = matrices.emplace_back(
            LinkMatrix{.is_in_node = is_in_node,
                       .place = is_in_node ? fleet.nodes[node].name : std::string(port),
                       .metric = &fleet.metric_of(quantity),
                       .backend = fleet.quantities[quantity].backend,
                       .cells = std::move(cells)});
        place_cells(matrix, fleet);
        name_paths(matrix, fleet);
    }
    const auto rails = std::ranges::find_if(matrices, &LinkMatrix::is_in_node);
    std::ranges::stable_sort(matrices.begin(), rails, hostlist::NaturalOrder{}, &LinkMatrix::place);
    return matrices;
}

std::string leaf_of(const Fleet& fleet, std::uint32_t subject) {
    const std::string_view path = switches_above(fleet, subject);
    return std::string(path.substr(path.rfind('.') + 1));
}

std::string name_of_end(const LinkMatrix& matrix, std::size_t end, const Fleet& fleet) {
    const Device& subject = fleet.subject(matrix.ends[end]);
    if (subject.id.empty()) return fleet.node_of(subject).name;
    return fmt::format("{}#{}", matrix.is_in_node ? "" : fleet.node_of(subject).name + " ",
                       number_in_node(fleet, subject));
}

}  // namespace shakedown::output
