#include "orchestrator/fabric/uplinks.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace shakedown::fabric {
namespace {

/// Up to so many leaves, one or two slow uplinks can spoil every load of a rail.
constexpr std::size_t few_leaves = 4;

/// Rails whose cables differ by less are taken to be built alike.
constexpr double like_rates = 0.1;

/// What an uplink has shown in one direction.
struct Record {
    const Load* best = nullptr;
    std::size_t most_flows = 0;
};

/// What the uplinks of one rail have shown.
class RailRecords {
public:
    void add(const Load& load, std::span<const Uplink> uplinks) {
        for (const auto& [end, sends] : {std::pair(load.from, true), std::pair(load.to, false)}) {
            Record& record = records_[{uplinks[end].switches, sends}];
            if (record.best == nullptr || load.carried > record.best->carried) record.best = &load;
            record.most_flows = std::max(record.most_flows, load.flows);
        }
    }

    bool has_few_leaves() const { return records_.size() <= 2 * few_leaves; }

    double share() const {
        return usual_of(of_bests([](const Load& best) { return best.carried / best.offered; }));
    }

    double cable_rate() const {
        return usual_of(of_bests(
            [](const Load& best) { return best.offered / static_cast<double>(best.flows); }));
    }

    /// A leaf with fewer flows may have had more to give, so it can only raise what is usual.
    double carried_with(std::size_t flows) const {
        double most = no_value;
        for (std::size_t least = 1; least <= flows; ++least) {
            std::vector<double> totals;
            for (const auto& [side, record] : records_)
                if (record.most_flows >= least) totals.push_back(record.best->carried);
            most = std::fmax(most, usual_of(std::move(totals)));
        }
        return most;
    }

    /// As a share of what was expected. It is wide where routes collide by chance.
    double scatter() const {
        if (has_few_leaves()) return 0;
        return mad_to_sigma * median_absolute_deviation(of_bests(
                                  [](const Load& best) { return best.carried / best.expected; }));
    }

    double carried_between(std::string_view from, std::string_view to) const {
        const auto sender = records_.find({from, true});
        const auto receiver = records_.find({to, false});
        if (sender == records_.end() || receiver == records_.end()) return no_value;
        return std::min(sender->second.best->carried, receiver->second.best->carried);
    }

private:
    std::vector<double> of_bests(const auto& figure) const {
        std::vector<double> values;
        values.reserve(records_.size());
        for (const auto& [side, record] : records_) values.push_back(figure(*record.best));
        return values;
    }

    std::map<std::pair<std::string_view, bool>, Record> records_;
};

using Rails = std::map<std::uint32_t, RailRecords>;

Rails rails_of(std::span<const Load> loads, std::span<const Uplink> uplinks) {
    Rails rails;
    for (const Load& load : loads)
        if (load.flows > 0) rails[uplinks[load.from].rail].add(load, uplinks);
    return rails;
}

/// Leaves may have uplinks of one size, or in proportion to their own. Either way is no fault.
void expect_by_own_rail(std::span<Load> loads, std::span<const Uplink> uplinks,
                        const Rails& rails) {
    std::map<std::pair<std::uint32_t, std::size_t>, std::pair<double, double>> usual;
    for (Load& load : loads) {
        if (load.flows == 0) continue;
        const std::uint32_t rail = uplinks[load.from].rail;
        const auto [known, is_new] = usual.try_emplace({rail, load.flows});
        if (is_new)
            known->second = {rails.at(rail).carried_with(load.flows), rails.at(rail).share()};
        const auto [total, share] = known->second;
        load.expected = std::min(total, std::min(share, 1.0) * load.offered);
    }
}

void expect_by_other_rails(Load& load, std::span<const Uplink> uplinks, const Rails& rails) {
    const RailRecords& own = rails.at(uplinks[load.from].rail);
    std::vector<double> totals;
    for (const auto& [number, other] : rails)
        if (&other != &own && std::abs((other.cable_rate() / own.cable_rate()) - 1) < like_rates)
            totals.push_back(
                other.carried_between(uplinks[load.from].switches, uplinks[load.to].switches));
    if (const double total = std::min(usual_of(totals), load.offered); total > load.expected) {
        load.expected = total;
        load.by_other_rails = true;
    }
}

}  // namespace

std::vector<Load> loads_of(std::span<const Flow> flows) {
    std::map<std::tuple<std::size_t, std::uint32_t, std::uint32_t>, std::vector<std::size_t>>
        groups;
    for (std::size_t i = 0; i < flows.size(); ++i)
        groups[{flows[i].round, flows[i].from, flows[i].to}].push_back(i);

    std::vector<Load> loads;
    for (auto& [key, members] : groups) {
        const Flow& first = flows[members.front()];
        Load& load =
            loads.emplace_back(Load{first.from, first.to, first.round, std::move(members)});
        std::size_t found = 0;
        double carried = 0;
        double offered = 0;
        for (const std::size_t i : load.members) {
            if (!has_value(flows[i].rate)) continue;
            ++found;
            carried += flows[i].rate;
            offered += std::fmax(flows[i].cables, flows[i].rate);
        }
        if (!(carried > 0)) continue;
        // A flow whose report is lost took its share all the same.
        load.flows = found + std::max(first.flows, load.members.size()) - load.members.size();
        const double whole = static_cast<double>(load.flows) / static_cast<double>(found);
        load.carried = whole * carried;
        load.offered = whole * offered;
    }
    return loads;
}

std::vector<Try> tries_of_rate(std::span<Load> loads, std::span<const Uplink> uplinks,
                               Leeway leeway) {
    constexpr double widest_margin = 0.5;
    const Rails rails = rails_of(loads, uplinks);
    expect_by_own_rail(loads, uplinks, rails);
    std::map<std::uint32_t, double> margins;
    for (const auto& [number, rail] : rails)
        margins[number] =
            std::max(leeway.tolerance, std::min(leeway.distance * rail.scatter(), widest_margin));
    const auto as_expected = [&] {
        std::vector<Try> tries;
        tries.reserve(loads.size());
        for (const Load& load : loads)
            tries.push_back({load.from, load.to, load.carried,
                             load.expected * (1 - margins[uplinks[load.from].rail])});
        return tries;
    };

    std::set<std::uint32_t> explained;
    for (const auto& [end, against] : diagnose(as_expected(), uplinks.size()).culprits)
        explained.insert(uplinks[end].rail);
    for (Load& load : loads)
        if (const std::uint32_t rail = uplinks[load.from].rail;
            load.flows > 0 && rails.at(rail).has_few_leaves() && !explained.contains(rail))
            expect_by_other_rails(load, uplinks, rails);
    return as_expected();
}

std::vector<Try> tries_of_contact(std::span<const Load> loads) {
    std::vector<Try> tries;
    tries.reserve(loads.size());
    for (const Load& load : loads)
        tries.push_back(try_of_contact(load.from, load.to, load.round, load.flows > 0));
    return tries;
}

std::map<std::uint32_t, double> usual_shares(std::span<const Load> loads,
                                             std::span<const Uplink> uplinks) {
    std::map<std::uint32_t, double> shares;
    for (const auto& [number, rail] : rails_of(loads, uplinks)) shares[number] = rail.share();
    return shares;
}

}  // namespace shakedown::fabric
