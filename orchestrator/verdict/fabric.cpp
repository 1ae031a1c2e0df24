#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "orchestrator/verdict/cables.hpp"

namespace shakedown::verdict {
namespace {

/// Over TCP the hosts may be what limits a port, so that its rate proves nothing.
void note_shares_over_tcp(const FabricRecord& record, const Context& context) {
    std::map<std::string_view, std::vector<double>> by_rail;
    for (std::uint32_t i = 0; i < record.layout().ports.size(); ++i) {
        const Device& port = context.fleet.subject(record.subject_of(i));
        const double rate = numeric_fact(port.facts, port_fact::rate_gbit_s) / 8;
        if (record.layout().ports[i].has_rdma || !has_value(rate)) continue;
        for (const Figure& figure : port.figures)
            if (figure.of_links && is_plain_rate(context.fleet.quantities[figure.quantity]))
                by_rail[port.subject.port].push_back(figure.value / rate);
    }
    for (const auto& [rail, shares] : by_rail) {
        const auto percent = static_cast<std::uint64_t>(std::lround(100 * median(shares)));
        context.notes[{.topic = Topic::share_over_tcp, .found = percent}].names.emplace(rail);
    }
}

/// The best that it sent from host memory, or null.
const Figure* plain_rate_of(const Device& port, const Fleet& fleet) {
    const auto rate = std::ranges::find_if(port.figures, [&](const Figure& figure) {
        return figure.of_links && figure.judged && is_plain_rate(fleet.quantities[figure.quantity]);
    });
    return rate == port.figures.end() ? nullptr : &*rate;
}

/// The best among its node's ports that are built as it is.
double rate_on_like_rails(const Device& port, const Figure& own, const Fleet& fleet) {
    constexpr std::array build{port_fact::adapter, port_fact::rate_gbit_s, port_fact::link_layer,
                               device_fact::pcie_width, device_fact::pcie_generation};
    double best = own.value;
    for (const Device& other : others_of_node(port.node, fleet)) {
        const auto is_alike = [&](const char* name) {
            return fact(other.facts, name) == fact(port.facts, name);
        };
        if (const Figure* rate = plain_rate_of(other, fleet);
            rate != nullptr && rate->work == own.work && std::ranges::all_of(build, is_alike))
            best = std::max(best, rate->value);
    }
    return best;
}

/// Two ports that have only each other are equally slow, whichever has the bad cable. The other
/// rails can show it, but only warn: rails may differ by design.
void check_rails_of_two(Cables& cables, const Context& context) {
    const Fleet& fleet = context.fleet;
    const fabric::Layout& layout = cables.record().layout();
    for (const fabric::PortList& rail : layout.rails) {
        if (rail.size() != 2) continue;
        for (const auto& [end, partner] :
             {std::pair(rail[0], rail[1]), std::pair(rail[1], rail[0])}) {
            const Device& port = cables.device_of(end);
            const Figure* own = plain_rate_of(port, fleet);
            if (own == nullptr || !cables.verdict_of(end).findings.empty()) continue;
            const double usual = rate_on_like_rails(port, *own, fleet);
            if (own->value >=
                usual * (1 - context.rules.tolerance_of(fleet.metric_of(own->quantity))))
                continue;
            const LinkFault fault{.owner = layout.ports[end].node,
                                  .rails = {layout.ports[end].name},
                                  .partners = {layout.ports[partner].node},
                                  .or_partners = true,
                                  .by_other_rails = true};
            cables.verdict_of(end).findings.push_back(
                {.rule = rule::peers,
                 .level = Grade::warn,
                 .against = Against::peers,
                 .run_id = fleet.runs[port.visit_of(*own).run].id,
                 .figure = fleet.quantities[own->quantity],
                 .value = own->value,
                 .reference = usual,
                 .detail = OffReference{},
                 .cause = cause_of(fault, false),
                 .link = fault});
        }
    }
}

}  // namespace

void check_fabric(const Peers& peers, const Context& context, Verdict& verdict) {
    check_port_health(context, verdict);
    const FabricRecord record(context.fleet);
    Cables cables(record, check_uplinks(record, context, verdict), context.fleet, verdict);
    check_dead_cables(cables, context);
    for (const Link* example : record.examples())
        check_slow_cables(cables, *example, peers, context);
    check_rails_of_two(cables, context);
    check_ports_are_measured(context, verdict);

    note_shares_over_tcp(record, context);
    for (const fabric::PortList& rail : record.layout().rails)
        if (rail.size() > 2 && record.layout().ports[rail.back()].switches.empty())
            context.notes[{Topic::no_topology}];
}

}  // namespace shakedown::verdict
