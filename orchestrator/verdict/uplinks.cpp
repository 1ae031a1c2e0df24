#include "orchestrator/verdict/uplinks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "orchestrator/verdict/charges.hpp"
#include "orchestrator/verdict/completeness.hpp"
#include "orchestrator/verdict/fabric_checks.hpp"

namespace shakedown::verdict {
namespace {

using fabric::Load;

/// The loaded rounds of one phase.
struct LoadedRounds {
    const Link* rate = nullptr;            // any figure of them; null if there is none
    std::vector<const Transfer*> sources;  // by flow
    std::vector<Load> loads;
};

/// What it takes to clear an uplink: a retest with half the nodes loads it only by half.
struct Owed {
    double carried = 0;
    double divisor = 1;  // from what is carried to its finding's figure
};

class UplinkCheck {
public:
    UplinkCheck(const FabricRecord& record, const Fleet& fleet, const Rules& rules, Notes& notes)
        : record_(record), layout_(record.layout()), fleet_(fleet), rules_(rules), notes_(notes) {}

    void check(const FabricPhase& phase) {
        LoadedRounds rounds = loaded_rounds(phase);
        check_contact(rounds);
        if (rounds.rate == nullptr) return;
        check_rate(rounds);
        for (const Limit& limit : rules_.limits)
            if (limit.model.empty() && has_value(limit.min) &&
                limit.applies_to(fleet_.quantities[rounds.rate->quantity]))
                check_limit(limit, rounds);
        note_design(std::move(rounds));
    }

    std::set<std::uint32_t> finish(Verdict& verdict) && {
        std::map<std::uint32_t, SubjectVerdict> by_leaf;
        for (auto& [leaf, charges] : dead_) charges.move_into(by_leaf[leaf]);
        for (auto& [limit, slow] : slow_)
            for (auto& [leaf, charges] : slow.charges) charges.move_into(by_leaf[leaf]);
        for (auto& [leaf, own] : by_leaf) {
            own.network_switch = record_.name_of_leaf(leaf);
            own.subject.port = rail_of(leaf);
            if (!own.findings.empty() || !own.cleared.empty() || !own.lacks.empty())
                verdict.subjects.push_back(std::move(own));
        }
        return std::move(faulty_);
    }

private:
    struct Slowness {
        ChargesByEnd charges;
        std::map<std::uint32_t, Owed> owed;
    };

    const std::string& rail_of(std::uint32_t leaf) const {
        return layout_.ports[layout_.leaves[leaf].ports.front()].name;
    }

    double tolerance_of(const LoadedRounds& rounds) const {
        return rules_.tolerance_of(fleet_.metric_of(rounds.rate->quantity));
    }

    const Link* rate_in(const FabricPhase& phase) const {
        for (const Link* example : record_.examples())
            if (is_plain_rate(fleet_.quantities[example->quantity]))
                for (const Transfer& each : phase.transfers)
                    if (each.round.purpose == Purpose::uplinks && each.like(*example) != nullptr)
                        return each.like(*example);
        return nullptr;
    }

    LoadedRounds loaded_rounds(const FabricPhase& phase) const {
        LoadedRounds rounds{rate_in(phase)};
        const auto rate_of = [&](const Transfer& each) {
            const Link* link = rounds.rate == nullptr ? nullptr : each.like(*rounds.rate);
            return link == nullptr ? no_value : link->value;
        };
        std::vector<double> cables(layout_.ports.size(), no_value);
        for (const Transfer& each : phase.transfers)
            for (const std::uint32_t port : {each.from, each.to})
                cables[port] = std::fmax(cables[port], rate_of(each));

        std::vector<fabric::Flow> flows;
        for (const Transfer& each : phase.transfers) {
            if (each.round.purpose != Purpose::uplinks || !layout_.crosses(each.from, each.to) ||
                (!has_value(rate_of(each)) && each.break_off == nullptr))
                continue;
            rounds.sources.push_back(&each);
            flows.push_back({record_.leaf_of(each.from), record_.leaf_of(each.to),
                             each.round.number, each.round.flows, rate_of(each),
                             std::min(cables[each.from], cables[each.to])});
        }
        rounds.loads = loads_of(flows);
        return rounds;
    }

    LinkFault fault_of(const Accused& accused) const {
        LinkFault fault{.part = LinkFault::Part::uplink,
                        .owner = record_.name_of_leaf(accused.end),
                        .rails = {rail_of(accused.end)},
                        .tries = accused.against.repeats,
                        .way = accused.way,
                        .or_partners = accused.or_partners};
        for (const std::uint32_t leaf : accused.partners)
            fault.partners.push_back(record_.name_of_leaf(leaf));
        return fault;
    }

    void check_contact(const LoadedRounds& rounds) {
        const std::vector<fabric::Try> tries = tries_of_contact(rounds.loads);
        fabric::Diagnosis found = diagnose(tries, layout_.leaves.size());
        const std::vector<Accused> all = accused_in(found, tries, dead_);
        const std::vector<double> proven = proven_by(tries, layout_.leaves.size());
        for (auto& [leaf, charges] : dead_)
            if (proven[leaf] >= 0 && !found.blames(leaf)) charges.clear();
        for (const Accused& accused : all) {
            const Link* link = rounds.sources[rounds.loads[accused.telling].members[0]]->break_off;
            if (link == nullptr) continue;
            faulty_.insert(accused.end);
            if (is_dead(*link, accused.against))
                dead_[accused.end].findings = {dead_link(*link, fault_of(accused), fleet_)};
            else
                dead_[accused.end].lacks = {note_on(*link, fleet_)};
        }
    }

    /// Whether the job held every node under the leaf, so that no other job loaded its uplink.
    bool was_held(std::uint32_t leaf, std::size_t run) const {
        return std::ranges::any_of(layout_.leaves[leaf].ports, [&](std::uint32_t port) {
            return std::ranges::any_of(
                fleet_.subject(record_.subject_of(port)).visits, [&](const Visit& visit) {
                    return visit.run == run && fact(*visit.host, host_fact::holds_leaf) == "yes";
                });
        });
    }

    /// Without its figures.
    Finding slow_uplink(const Accused& accused, const LoadedRounds& rounds) const {
        const Load& load = rounds.loads[accused.telling];
        const auto is_held = [&](std::uint32_t leaf) { return was_held(leaf, rounds.rate->run); };
        LinkFault fault = fault_of(accused);
        fault.flows = load.flows;
        fault.is_shared = !is_held(accused.end) ||
                          (accused.or_partners && !std::ranges::all_of(accused.partners, is_held));
        return {.level = fault.is_shared ? Grade::warn : Grade::fail,
                .run_id = fleet_.runs[rounds.rate->run].id,
                .figure = fleet_.quantities[rounds.rate->quantity],
                .detail = OffReference{},
                .cause = cause_of(fault, false),
                .link = std::move(fault)};
    }

    /// There is a try for each load. Clears what they make up for, and gives those now at fault.
    std::vector<Accused> settle(Slowness& slow, const std::vector<fabric::Try>& tries) {
        fabric::Diagnosis found = diagnose(tries, layout_.leaves.size());
        const std::vector<Accused> all = accused_in(found, tries, slow.charges);
        const std::vector<double> proven = proven_by(tries, layout_.leaves.size());
        for (auto& [leaf, charges] : slow.charges)
            if (const Owed& owed = slow.owed[leaf]; proven[leaf] >= owed.carried)
                charges.clear(proven[leaf] / owed.divisor);
        for (const Accused& accused : all) faulty_.insert(accused.end);
        return all;
    }

    /// What only warns does not take the place of a failure.
    static void charge(Slowness& slow, std::uint32_t leaf, Finding finding, Owed owed) {
        if (finding.level != Grade::fail && has_failure(slow.charges[leaf].findings)) return;
        slow.charges[leaf].findings = {std::move(finding)};
        slow.owed[leaf] = owed;
    }

    void check_rate(LoadedRounds& rounds) {
        const std::vector<fabric::Try> tries =
            tries_of_rate(rounds.loads, layout_.uplinks, {tolerance_of(rounds), rules_.distance});
        Slowness& slow = slow_[nullptr];
        for (const Accused& accused : settle(slow, tries)) {
            const Load& load = rounds.loads[accused.telling];
            Finding finding = slow_uplink(accused, rounds);
            finding.rule = rule::peers;
            finding.against = Against::peers;
            finding.value = load.carried;
            finding.reference = load.expected;
            finding.link->by_other_rails = load.by_other_rails;
            // Three leaves or more that are all alike may be a rail that was built that way.
            const bool may_be_design =
                load.by_other_rails && accused.or_partners && accused.partners.size() > 1;
            if (may_be_design || accused.against.repeats < 2) finding.level = Grade::warn;
            // With all ports at work the hosts are busiest, and the reference is a best try too.
            allow_for_scatter(finding, 2 * accused.scatter, tolerance_of(rounds));
            charge(slow, accused.end, std::move(finding), {tries[accused.telling].needed});
        }
    }

    /// It holds for the mean of the flows. Cables that miss it by themselves excuse the uplink.
    void check_limit(const Limit& limit, const LoadedRounds& rounds) {
        std::vector<fabric::Try> tries;
        tries.reserve(rounds.loads.size());
        for (const Load& load : rounds.loads) {
            const double needed = limit.min * static_cast<double>(load.flows);
            const bool cables_can = load.offered >= needed &&
                                    load.carried < (1 - (tolerance_of(rounds) / 2)) * load.offered;
            tries.push_back({load.from, load.to, load.carried, cables_can ? needed : 0});
        }
        Slowness& slow = slow_[&limit];
        for (const Accused& accused : settle(slow, tries)) {
            const Load& load = rounds.loads[accused.telling];
            const auto flows = static_cast<double>(load.flows);
            Finding finding = slow_uplink(accused, rounds);
            finding.rule = rule::limit;
            finding.against = Against::limit;
            finding.value = load.carried / flows;
            finding.reference = limit.min;
            finding.clause = limit.name;
            charge(slow, accused.end, std::move(finding), {limit.min * flows, flows});
        }
    }

    void note_design(LoadedRounds rounds) const {
        std::erase_if(rounds.loads, [&](const Load& load) {
            return faulty_.contains(load.from) || faulty_.contains(load.to);
        });
        for (const auto& [rail, share] : usual_shares(rounds.loads, layout_.uplinks)) {
            if (share >= 1 - tolerance_of(rounds)) continue;
            const auto tenths = static_cast<std::uint64_t>(std::lround(10 / share));
            notes_[{.topic = Topic::oversubscribed, .found = tenths}].names.insert(
                layout_.ports[layout_.kinds[rail].front()].name);
        }
    }

    const FabricRecord& record_;
    const fabric::Layout& layout_;
    const Fleet& fleet_;
    const Rules& rules_;
    Notes& notes_;
    ChargesByEnd dead_;
    std::map<const Limit*, Slowness> slow_;  // under null, against other leaves
    std::set<std::uint32_t> faulty_;
};

}  // namespace

std::set<std::uint32_t> check_uplinks(const FabricRecord& record, const Context& context,
                                      Verdict& verdict) {
    UplinkCheck check(record, context.fleet, context.rules, context.notes);
    for (const FabricPhase& phase : record.phases()) check.check(phase);
    return std::move(check).finish(verdict);
}

std::vector<UplinkInRun> faulty_uplinks_by_run(const Fleet& fleet, const Rules& rules) {
    std::map<std::size_t, std::vector<const Link*>> by_run;
    for (const Link& link : fleet.links)
        if (link.round) by_run[link.run].push_back(&link);
    std::vector<UplinkInRun> faulty;
    for (const auto& [run, links] : by_run) {
        const FabricRecord record(fleet, links, run);
        Verdict alone;
        UplinkCheck check(record, fleet, rules, alone.notes);
        for (const FabricPhase& phase : record.phases()) check.check(phase);
        std::move(check).finish(alone);
        conclude(alone);
        const Node& node = fleet.node_of(fleet.subject(links.front()->from));
        for (SubjectVerdict& uplink : alone.subjects) {
            if (uplink.findings.empty() || uplink.network_switch.empty()) continue;
            if (fleet.clusters.size() > 1)
                uplink.network_switch =
                    fleet::NodeAddress{fleet.address_of(node.name).cluster, uplink.network_switch}
                        .full_name();
            faulty.push_back({run, std::move(uplink)});
        }
    }
    return faulty;
}

}  // namespace shakedown::verdict
