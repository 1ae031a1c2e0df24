#include "orchestrator/fleet/peer_gaps.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace shakedown::fleet {
namespace {

/// For each quantity, the first with its metric, params and back end. A result that was never taken
/// may have no timer or method, so its whole key need not match a figure's.
std::vector<QuantityId> first_namesakes(const std::vector<Quantity>& quantities) {
    const auto name = [&](QuantityId id) {
        return std::tie(quantities[id].metric, quantities[id].params, quantities[id].backend);
    };
    std::vector<QuantityId> rows(quantities.size());
    for (QuantityId id = 1; id < rows.size(); ++id)
        rows[id] = name(id) == name(id - 1) ? rows[id - 1] : id;
    return rows;
}

std::vector<QuantityId> unsupported_on(const Device& device) {
    std::vector<QuantityId> ids;
    for (const Shortfall& shortfall : device.shortfalls)
        if (shortfall.status == Status::unsupported && !shortfall.made_up)
            ids.insert(ids.end(), shortfall.quantities.begin(), shortfall.quantities.end());
    std::ranges::sort(ids);
    return ids;
}

/// How many GPUs of one kind use each back end, and how many have each judged figure.
class RowCensus {
public:
    RowCensus(const Fleet& fleet, const std::vector<QuantityId>& rows)
        : fleet_(fleet), rows_(rows), holders_(rows.size()) {}

    void count(const Device& device) {
        std::set<std::string_view> backends;
        for (const QuantityId row : judged_rows(device)) {
            ++holders_[row];
            backends.insert(backend_of(row));
        }
        for (const QuantityId id : unsupported_on(device)) backends.insert(backend_of(id));
        for (const std::string_view backend : backends) ++users_[backend];
    }

    /// Of a device that was counted.
    std::vector<QuantityId> oddities_of(const Device& device) const {
        std::vector<QuantityId> odd = unsupported_on(device);
        std::erase_if(odd, [&](QuantityId id) {
            const std::size_t peers = users_.at(backend_of(id)) - 1;
            return 2 * holders_[rows_[id]] <= peers;
        });
        return odd;
    }

private:
    std::string_view backend_of(QuantityId id) const { return fleet_.quantities[id].backend; }

    /// Sorted, as the figures are.
    std::vector<QuantityId> judged_rows(const Device& device) const {
        std::vector<QuantityId> own;
        for (const Figure* figure : device.standing())
            if (figure->judged) own.push_back(rows_[figure->quantity]);
        own.erase(std::ranges::unique(own).begin(), own.end());
        return own;
    }

    const Fleet& fleet_;
    const std::vector<QuantityId>& rows_;
    std::vector<std::size_t> holders_;  // by row
    std::map<std::string_view, std::size_t> users_;
};

bool is_imported(const Visit& visit, const Fleet& fleet) {
    return fleet.runs[visit.run].origin == Origin::imported;
}

/// `subjects` are the imported ones of one kind.
void find_absent_rows(std::vector<PeerGaps>& gaps, const std::vector<std::size_t>& subjects,
                      const std::vector<QuantityId>& rows, const Fleet& fleet) {
    const auto rows_with_figures = [&](const Device& device) {
        std::set<QuantityId> own;
        for (const Figure* figure : device.standing())
            if (figure->judged && !figure->of_links && is_imported(device.visit_of(*figure), fleet))
                own.insert(rows[figure->quantity]);
        return own;
    };
    std::map<QuantityId, std::size_t> holders;
    for (const std::size_t i : subjects)
        for (const QuantityId row : rows_with_figures(fleet.subject(i))) ++holders[row];
    std::erase_if(holders, [&](const auto& entry) { return 2 * entry.second < subjects.size(); });

    for (const std::size_t i : subjects) {
        std::set<QuantityId> own = rows_with_figures(fleet.subject(i));
        for (const Shortfall& shortfall : fleet.subject(i).shortfalls)
            for (const QuantityId id : shortfall.quantities) own.insert(rows[id]);
        std::set<std::string_view> backends;
        for (const QuantityId row : own) backends.insert(fleet.quantities[row].backend);
        for (const auto& [row, count] : holders)
            if (!own.contains(row) && backends.contains(fleet.quantities[row].backend))
                gaps[i].no_rows.push_back(row);
    }
}

}  // namespace

std::vector<PeerGaps> gaps_beside_peers(const Fleet& fleet) {
    std::map<std::string, std::vector<std::size_t>> gpus_by_kind;
    std::map<std::string, std::vector<std::size_t>> imported_by_kind;
    for (std::size_t i = 0; i < fleet.subject_count(); ++i) {
        const Device& subject = fleet.subject(i);
        if (subject.type != DeviceType::cpu) gpus_by_kind[kind_of(subject)].push_back(i);
        if (const Visit& first = subject.visits.front(); is_imported(first, fleet))
            imported_by_kind[first.kind].push_back(i);
    }

    const std::vector<QuantityId> rows = first_namesakes(fleet.quantities);
    std::vector<PeerGaps> gaps(fleet.subject_count());
    for (const auto& [kind, gpus] : gpus_by_kind) {
        RowCensus census(fleet, rows);
        for (const std::size_t i : gpus) census.count(fleet.subject(i));
        for (const std::size_t i : gpus) gaps[i].unsupported = census.oddities_of(fleet.subject(i));
    }
    for (const auto& [kind, subjects] : imported_by_kind)
        find_absent_rows(gaps, subjects, rows, fleet);
    return gaps;
}

std::vector<bool> oddly_unsupported_links(const Fleet& fleet) {
    std::vector<bool> odd(fleet.links.size());
    if (std::ranges::count(fleet.links, Status::unsupported, &Link::status) == 0) return odd;
    const std::vector<std::string> gpus_of_node = gpu_kind_by_node(fleet);
    std::map<std::array<std::string_view, 5>, std::ptrdiff_t> majority;
    const auto votes_on = [&](const Link& link) -> std::ptrdiff_t& {
        const Quantity& quantity = fleet.quantities[link.quantity];
        const Device& sender = fleet.subject(link.from);
        // Between GPUs the parameters tell the path, which a pair that has none cannot.
        if (!link.round) return majority[{quantity.metric, sender.model}];
        // Whether two ports can use GPU memory depends on the GPUs behind both.
        return majority[{quantity.metric, sender.model, quantity.params, gpus_of_node[sender.node],
                         gpus_of_node[fleet.subject(link.to).node]}];
    };
    for (const Link& link : fleet.links) {
        if (link.status == Status::ok && link.judged) ++votes_on(link);
        if (link.status == Status::unsupported) --votes_on(link);
    }
    for (std::size_t i = 0; i < odd.size(); ++i)
        odd[i] = fleet.links[i].status == Status::unsupported && votes_on(fleet.links[i]) > 0;
    return odd;
}

}  // namespace shakedown::fleet
