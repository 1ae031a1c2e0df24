#pragma once

#include "tests/verdict/made_up.hpp"

/// Made-up nodes whose GPUs have slots and serial numbers, and their repairs.
namespace shakedown::made_up {

/// Node 2's GPUs are GPU-00020000 and on, with the serial numbers 0200 and on.
inline NodeReport racked(int number, const std::vector<double>& values = {100, 100, 100, 100}) {
    NodeReport report = node(values, bandwidth, number);
    report.run.suite.tasks = {{.benchmark = bandwidth.name}};
    for (std::size_t gpu = 0; gpu < values.size(); ++gpu)
        report.devices[gpu].facts = {
            {device_fact::pci_address, fmt::format("0000:{:02x}:00.0", 0x18 + gpu)},
            {device_fact::serial, fmt::format("{:02}{:02}", number, gpu)}};
    return report;
}

/// With another GPU in that slot.
inline NodeReport refitted(NodeReport report, std::size_t slot, const std::string& id,
                           const std::string& serial = "9000") {
    report.devices[slot].id = report.results[slot].device = report.measurements[slot].device = id;
    report.devices[slot].facts[device_fact::serial] = serial;
    return report;
}

inline NodeReport in_run(int run, NodeReport report) {
    report.run.id = fmt::format("run{}", run);
    report.run.started += 600 * run;
    return report;
}

/// As `assess` does it.
inline verdict::Assessment assessed(const std::vector<NodeReport>& reports, verdict::Rules rules) {
    verdict::Assessment assessment{.fleet = fleet_of(reports), .rules = std::move(rules)};
    auto replacements = take_out_replaced(assessment.fleet, assessment.rules);
    assessment.verdict = judge(assessment.fleet, assessment.rules, {}, std::move(replacements));
    return assessment;
}

inline verdict::Assessment assessed(const std::vector<NodeReport>& reports,
                                    const std::string& rules) {
    return assessed(reports, rules_of(rules));
}

/// The message, or nothing.
inline std::string refusal_by(const auto& read) {
    try {
        read();
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

}  // namespace shakedown::made_up
