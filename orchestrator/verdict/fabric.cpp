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

}  // namespace

void check_fabric(const Peers& peers, const Context& context, Verdict& verdict) {
    check_port_health(context, verdict);
    const FabricRecord record(context.fleet);
    Cables cables(record, check_uplinks(record, context, verdict), context.fleet, verdict);
    check_dead_cables(cables, context);
    for (const Link* example : record.examples())
        check_slow_cables(cables, *example, peers, context);
    check_ports_are_measured(context, verdict);

    note_shares_over_tcp(record, context);
    for (const fabric::PortList& rail : record.layout().rails)
        if (rail.size() > 2 && record.layout().ports[rail.back()].switches.empty())
            context.notes[{Topic::no_topology}];
}

}  // namespace shakedown::verdict
