#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/params.hpp"
#include "orchestrator/compare/cell.hpp"
#include "orchestrator/compare/hosts.hpp"
#include "orchestrator/compare/members.hpp"
#include "orchestrator/compare/variability.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/text/outline.hpp"

namespace shakedown::compare {
namespace {

using fleet::Fleet;
using fleet::Key;
using fleet::Quantity;

/// What is measured, whichever way.
struct RowKey {
    std::string metric;
    std::string params;
    std::string backend;

    auto operator<=>(const RowKey&) const = default;
};

/// One group's figures of one quantity.
struct Offer {
    const Quantity* quantity = nullptr;
    std::vector<Source> sources;
};

/// What each group has of a row: an offer for each technique that it was taken with.
struct Offers {
    const Metric* metric = nullptr;
    std::map<std::size_t, std::vector<Offer>> by_group;
    std::map<std::size_t, Status> failures;
};
using OffersByRow = std::map<RowKey, Offers>;

RowKey row_key_of(const MemberList& list, const Key& key) {
    return {key.metric, key.params, list.backend ? "" : key.backend};
}

void gather_figures(OffersByRow& by_row, const MemberList& list, std::size_t index) {
    struct Found : Offer {
        std::size_t last_device = 0;
    };
    std::map<Key, Found> by_key;
    // Each fleet numbers its quantities its own way: go by number first, as that is cheap.
    std::map<const Fleet*, std::vector<Found*>> by_number;
    std::size_t devices = 0;
    for (const auto& [fleet, device, node, is_earlier] : list.members) {
        devices += is_earlier ? 0 : 1;
        auto& own = by_number.try_emplace(fleet, fleet->quantities.size()).first->second;
        for (const fleet::Figure& figure : device->figures) {
            const Quantity& quantity = fleet->quantities[figure.quantity];
            if (!list.counts(quantity)) continue;
            Found*& found = own[figure.quantity];
            if (found == nullptr)
                found = &by_key.try_emplace(quantity, Found{{&quantity}}).first->second;
            if (std::exchange(found->last_device, devices) != devices)
                found->sources.push_back({fleet, device, &figure});
        }
    }
    for (auto& [key, found] : by_key) {
        Offers& offers = by_row[row_key_of(list, key)];
        const Source& first = found.sources.front();
        if (offers.metric == nullptr)
            offers.metric = &first.fleet->metric_of(first.figure->quantity);
        offers.by_group[index].push_back({found.quantity, std::move(found.sources)});
    }
}

void gather_failures(OffersByRow& by_row, const MemberList& list, std::size_t index) {
    for (const auto& [fleet, device, node, is_earlier] : list.members)
        for (const fleet::Shortfall& shortfall : device->shortfalls)
            for (const fleet::QuantityId id : shortfall.quantities) {
                if (!list.counts(fleet->quantities[id])) continue;
                const auto known = by_row.find(row_key_of(list, fleet->quantities[id]));
                if (known != by_row.end()) known->second.failures[index] = shortfall.status;
            }
}

/// A back end with one way to do a thing gives its own name as the parameter's value, such as
/// `api=opencl`. That figure is set against each value that other back ends have there.
void pair_across_backends(OffersByRow& by_row, const MemberList& list, std::size_t index) {
    for (auto own = by_row.begin(); own != by_row.end();) {
        const Params params = split_params(own->first.params);
        const auto named = std::ranges::find_if(
            params, [&](const auto& pair) { return pair.second == list.backend; });
        const auto offer = own->second.by_group.find(index);
        bool paired = false;
        if (named != params.end() && offer != own->second.by_group.end()) {
            const std::string rest = text::other_params(own->first.params, named->first);
            for (auto& [row_key, offers] : by_row)
                if (row_key.metric == own->first.metric && !offers.by_group.contains(index) &&
                    text::other_params(row_key.params, named->first) == rest) {
                    offers.by_group.insert(*offer);
                    paired = true;
                }
        }
        own = paired && own->second.by_group.size() == 1 ? by_row.erase(own) : std::next(own);
    }
}

/// Back ends cannot help having their own timers and methods; the output says where they do.
bool comparable(const Key& a, const Key& b, const Question& question) {
    if (a.unit != b.unit || a.better != b.better) return false;
    if (a.backend != b.backend) return question.unlike || a.mode == b.mode;
    return question.unlike ? a.method == b.method : same_technique(a, b);
}

/// The technique that most groups have, and of those the one that most devices have.
const Quantity* usual_technique(const Offers& offers) {
    std::map<Key, std::tuple<std::size_t, std::size_t, const Quantity*>> votes;
    for (const auto& [group, own] : offers.by_group)
        for (const Offer& offer : own) {
            auto& [groups, devices, quantity] = votes[*offer.quantity];
            ++groups;
            devices += offer.sources.size();
            quantity = offer.quantity;
        }
    if (votes.empty()) return nullptr;
    const auto most = std::ranges::max_element(votes, {}, [](const auto& vote) {
        return std::pair(std::get<0>(vote.second), std::get<1>(vote.second));
    });
    return std::get<2>(most->second);
}

std::string params_of(const std::vector<Cell>& cells) {
    Params merged;
    std::set<std::string> seen;
    for (const Cell& cell : cells) {
        if (cell.quantity == nullptr || !seen.insert(cell.quantity->params).second) continue;
        for (const auto& [key, value] : split_params(cell.quantity->params))
            if (const auto [known, is_new] = merged.try_emplace(key, value); known->second != value)
                known->second += "/" + value;
    }
    return seen.size() == 1 ? *seen.begin() : join_params(merged);
}

/// Sets the first of the groups as the reference, and the others against it.
void weigh_groups(Row& row, const SourcesByGroup& sources) {
    row.reference = sources.begin()->first;
    Cell& reference = row.cells[row.reference];
    for (const auto& [group, own] : sources) weigh(row.cells[group], reference);
    reference.outcome = Outcome::reference;
    reference.ratio = 1;
}

struct SourcedRow {
    Row row;
    SourcesByGroup sources;  // of the cells that are compared
};

/// Takes one offer from each group: in the usual technique, or else whatever it has.
SourcedRow take_row(Row row, Offers& offers, const Quantity& usual, const Question& question) {
    row.metric.unit = usual.unit;
    row.metric.better = usual.better;
    for (const auto& [group, status] : offers.failures) row.cells[group].failure = status;

    SourcesByGroup sources;
    for (auto& [group, own] : offers.by_group) {
        if (own.empty()) continue;
        const auto best = std::ranges::max_element(own, {}, [&](const Offer& offer) {
            return std::tuple(comparable(*offer.quantity, usual, question),
                              same_technique(*offer.quantity, usual), offer.sources.size());
        });
        row.cells[group] = cell_of(*best->quantity, best->sources);
        row.headline |= best->quantity->headline;
        if (comparable(*best->quantity, usual, question))
            sources[group] = std::move(best->sources);
        else
            row.cells[group].outcome = Outcome::not_comparable;
        own.erase(best);
    }
    weigh_groups(row, sources);
    row.params = params_of(row.cells);
    return {std::move(row), std::move(sources)};
}

Row on_one_kind_of_host(const Row& all, const std::string& host, const SourcesByGroup& sources) {
    Row row = all;
    row.host = host;
    row.cells.assign(all.cells.size(), {});
    for (const auto& [group, own] : sources) {
        row.cells[group] = cell_of(*all.cells[group].quantity, own);
        row.cells[group].hosts = Hosts::like;
    }
    weigh_groups(row, sources);
    row.cells[row.reference].hosts = Hosts::irrelevant;
    return row;
}

/// Adds the row, and before it one for each kind of host if there are several. Even in like
/// proportions, the gap between two kinds would pass for spread, and hide any difference.
void add_by_host(std::vector<Row>& rows, SourcedRow sourced) {
    Row& row = sourced.row;
    if (row.metric.side == Side::host) {
        const HostKinds kinds(sourced.sources);
        for (const auto& [group, own] : sourced.sources)
            if (group != row.reference)
                row.cells[group].hosts = kinds.between(group, row.reference);
        if (kinds.size() > 1)
            for (const auto& [host, sources] : kinds.shared())
                rows.push_back(on_one_kind_of_host(row, host, sources));
    }
    rows.push_back(std::move(row));
}

/// The metric under a name that sorts `.p99` before `.max`.
Metric for_sorting(Metric metric) {
    const std::string whole(derived_from(metric.name));
    if (whole.empty()) return metric;
    const std::vector<std::string> all = variability_of(whole);
    metric.name = whole + "." + std::to_string(std::ranges::find(all, metric.name) - all.begin());
    return metric;
}

std::vector<Row> in_reading_order(std::vector<Row> rows, const std::vector<MemberList>& lists) {
    text::ReadingOrder order;
    for (const MemberList& list : lists)
        if (!list.members.empty())
            for (const RunInfo& run : list.members.front().fleet->runs) order.learn(run.suite);

    std::multimap<std::string, Row*, hostlist::NaturalOrder> sorted;
    for (Row& row : rows) {
        const std::string& task = row.cells[row.reference].quantity->task;
        const Metric metric = for_sorting(row.metric);
        sorted.emplace(row.backend + "\t" + order.key_of(task, {&metric, row.params}), &row);
    }
    std::vector<Row> ordered;
    ordered.reserve(rows.size());
    for (const auto& [key, row] : sorted) {
        row->place = ordered.size();
        ordered.push_back(std::move(*row));
    }
    std::ranges::stable_partition(ordered, &Row::headline);
    return ordered;
}

}  // namespace

std::vector<Row> rows_of(const std::vector<MemberList>& lists, const Question& question) {
    OffersByRow by_row;
    for (std::size_t i = 0; i < lists.size(); ++i) gather_figures(by_row, lists[i], i);
    for (std::size_t i = 0; i < lists.size(); ++i) {
        gather_failures(by_row, lists[i], i);
        if (lists[i].backend) pair_across_backends(by_row, lists[i], i);
    }
    std::vector<Row> rows;
    for (auto& [row_key, offers] : by_row)
        while (const Quantity* usual = usual_technique(offers)) {
            Row blank = {.metric = *offers.metric,
                         .backend = row_key.backend,
                         .cells = std::vector<Cell>(lists.size())};
            add_by_host(rows, take_row(std::move(blank), offers, *usual, question));
        }
    return in_reading_order(std::move(rows), lists);
}

}  // namespace shakedown::compare
