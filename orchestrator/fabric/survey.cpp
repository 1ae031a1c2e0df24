#include "orchestrator/fabric/survey.hpp"

#include <algorithm>
#include <tuple>

namespace shakedown::fabric {
namespace {

/// Half of what a verdict allows by default.
constexpr Leeway rate_leeway{.tolerance = 0.05, .distance = 2.5};
constexpr double latency_leeway = 0.125;

/// One direction of a pair in one round.
struct Direction {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    FabricRound round;
    bool got_through = false;  // both ways, since a transfer needs its acknowledgements
    const Outcome* outcome = nullptr;
};

std::vector<Direction> directions_in(std::span<const Round> done) {
    std::vector<Direction> all;
    for (std::size_t i = 0; i < done.size(); ++i)
        for (const Pair& pair : done[i].pairs) {
            const FabricRound round{0, static_cast<std::uint16_t>(i), pair.flows, done[i].purpose};
            const bool got_through = !pair.from_a.broke_off && !pair.from_b.broke_off;
            all.push_back({pair.a, pair.b, round, got_through, &pair.from_a});
            all.push_back({pair.b, pair.a, round, got_through, &pair.from_b});
        }
    // One that was not taken at all says nothing.
    std::erase_if(all, [](const Direction& each) {
        const auto& [broke_off, bandwidth, device_bandwidth, latency] = *each.outcome;
        return each.got_through && !has_value(bandwidth) && !has_value(device_bandwidth) &&
               !has_value(latency);
    });
    return all;
}

/// Marks the ends that a diagnosis names. `fault` is what their tries show, if they count.
void mark(std::vector<Survey::Standing>& ends, const Diagnosis& found,
          bool Survey::Standing::* fault, std::size_t wanted) {
    for (const auto* cases : {&found.culprits, &found.suspects, &found.unproven})
        for (const auto& [end, against] : *cases) {
            Survey::Standing& standing = ends[end];
            standing.is_sound = false;
            standing.*fault |= against.repeats > 0;
            standing.needs_witness |= against.witnessed < wanted;
            standing.needs_repeat |= against.repeats < wanted;
            standing.repeats = std::max(standing.repeats, against.repeats);
        }
}

class Surveyor {
public:
    Surveyor(const Layout& layout, std::span<const Round> done, Survey& survey)
        : layout_(layout), directions_(directions_in(done)), survey_(survey) {}

    void survey_contact() {
        std::vector<Try> tries;
        for (const Direction& each : directions_) {
            tries.push_back(try_of_contact(each.from, each.to, each.round.number, each.got_through,
                                           each.round.is_alone()));
            for (const std::uint32_t port : {each.from, each.to})
                survey_.ports[port].has_worked |= each.got_through;
        }
        judge(tries, &Survey::Standing::is_silent, tries_when_silent, 0);
    }

    void survey_speed(double Outcome::* figure, Better better) {
        const double sign = better == Better::higher ? 1 : -1;
        const double leeway = better == Better::higher ? rate_leeway.tolerance : latency_leeway;
        const std::vector<double> best = second_bests_of(figure, sign);
        std::vector<double> usual;
        for (const PortList& kind : layout_.kinds) {
            std::vector<double> values;
            for (const std::uint32_t port : kind) values.push_back(best[port]);
            usual.push_back(usual_of(std::move(values)));
        }

        std::vector<Try> tries;
        for (const Direction& each : directions_) {
            if (each.round.purpose == Purpose::uplinks) continue;
            const double peers = std::min(usual[layout_.places[each.from].kind],
                                          usual[layout_.places[each.to].kind]);
            const Try next{each.from, each.to, sign * (each.outcome->*figure),
                           peers * (1 - (sign * leeway)), each.round.is_alone()};
            if (better == Better::higher || !next.is_bad() ||
                layout_.has_known_latency(each.from, each.to))
                tries.push_back(next);
        }
        judge(tries, &Survey::Standing::is_slow, tries_when_slow, leeway);
    }

    void survey_uplinks() {
        const std::vector<double> cables = bests_of(&Outcome::bandwidth, 1);
        std::vector<Flow> flows;
        for (const Direction& each : directions_)
            if (each.round.purpose == Purpose::uplinks)
                flows.push_back({layout_.places[each.from].leaf, layout_.places[each.to].leaf,
                                 each.round.number, each.round.flows, each.outcome->bandwidth,
                                 std::min(cables[each.from], cables[each.to])});
        std::vector<Load> loads = loads_of(flows);
        for (const Load& load : loads) survey_.uplinks[load.from].partners.push_back(load.to);
        mark(survey_.uplinks, diagnose(tries_of_contact(loads), layout_.leaves.size()),
             &Survey::Standing::is_silent, tries_when_silent);
        mark(survey_.uplinks,
             diagnose(tries_of_rate(loads, layout_.uplinks, rate_leeway), layout_.leaves.size()),
             &Survey::Standing::is_slow, tries_when_slow);
    }

    void list_odd_pairs() {
        std::ranges::sort(odd_);
        for (const auto& [rank, repeats, share, from, to] : odd_)
            if (!layout_.crosses(from, to) || (has_way_out(from) && has_way_out(to)))
                survey_.odd_pairs.push_back({from, to});
    }

private:
    bool has_way_out(std::uint32_t port) const {
        return survey_.uplinks[layout_.places[port].leaf].is_sound;
    }

    /// By port, with `sign` making higher better.
    std::vector<double> bests_of(double Outcome::* figure, double sign) const {
        std::vector<double> best(layout_.ports.size(), no_value);
        for (const Direction& each : directions_)
            for (const std::uint32_t port : {each.from, each.to})
                best[port] = std::fmax(best[port], sign * (each.outcome->*figure));
        return best;
    }

    /// One good partner gives two good figures. The best of all would rise with every retest, and
    /// so call for more of them.
    std::vector<double> second_bests_of(double Outcome::* figure, double sign) const {
        std::vector<double> best(layout_.ports.size(), no_value);
        std::vector<double> second = best;
        for (const Direction& each : directions_)
            if (const double value = sign * (each.outcome->*figure); has_value(value))
                for (const std::uint32_t port : {each.from, each.to}) {
                    second[port] = std::fmax(second[port], std::min(best[port], value));
                    best[port] = std::fmax(best[port], value);
                }
        return second;
    }

    /// Among many pairs some always miss by a little, so an odd pair gets `more_leeway`.
    void judge(const std::vector<Try>& tries, bool Survey::Standing::* fault, std::size_t wanted,
               double more_leeway) {
        const Diagnosis found = diagnose(tries, layout_.ports.size());
        mark(survey_.ports, found, fault, wanted);
        for (const auto& [pair, against] : found.pairs) {
            double least_miss = 1;
            for (const std::size_t i : against.tries)
                least_miss =
                    std::min(least_miss, std::abs(1 - (tries[i].reached / tries[i].needed)));
            if (against.repeats < wanted && least_miss >= more_leeway)
                odd_.emplace_back(wanted, wanted - against.repeats, -least_miss, pair.first,
                                  pair.second);
        }
    }

    const Layout& layout_;
    const std::vector<Direction> directions_;
    Survey& survey_;
    /// In order: the silent, those that are nearly settled, the slowest.
    std::vector<std::tuple<std::size_t, std::size_t, double, std::uint32_t, std::uint32_t>> odd_;
};

}  // namespace

Survey::Survey(const Layout& layout, std::span<const Round> done)
    : ports(layout.ports.size()), uplinks(layout.leaves.size()) {
    for (const Round& round : done)
        if (round.purpose == Purpose::cables)
            for (const Pair& pair : round.pairs) {
                ports[pair.a].partners.push_back(pair.b);
                ports[pair.b].partners.push_back(pair.a);
            }
    Surveyor surveyor(layout, done, *this);
    surveyor.survey_contact();
    surveyor.survey_speed(&Outcome::bandwidth, Better::higher);
    surveyor.survey_speed(&Outcome::device_bandwidth, Better::higher);
    surveyor.survey_speed(&Outcome::latency, Better::lower);
    surveyor.survey_uplinks();
    surveyor.list_odd_pairs();
    for (Standing& port : ports) {
        port.is_sound &= port.has_worked;
        // Two tries, so that even a port without like partners has a second chance.
        if (port.partners.size() < (port.is_sound ? 1 : 2))
            port.needs_witness = port.needs_repeat = true;
    }
}

}  // namespace shakedown::fabric
