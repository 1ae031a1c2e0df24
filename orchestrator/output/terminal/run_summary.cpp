#include "orchestrator/output/terminal/run_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "orchestrator/output/terminal/details.hpp"
#include "orchestrator/output/terminal/hardware_shares.hpp"
#include "orchestrator/output/terminal/headlines.hpp"
#include "orchestrator/output/terminal/inventory.hpp"
#include "orchestrator/output/terminal/matrices.hpp"
#include "orchestrator/output/terminal/missing.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/origin.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

constexpr std::size_t most_device_columns = 16;
constexpr std::size_t most_matrices = 16;

std::string run_in_words(const RunInfo& run) {
    std::vector<std::string> parts;
    if (run.origin != Origin::imported) {
        parts.push_back("suite " + run.suite.name);
        if (!run.suite.only.empty()) parts.push_back("only " + text::in_words(run.suite.only));
        parts.emplace_back(name_of(run.suite.mode));
    }
    if (run.started > 0) parts.push_back(text::date_and_time(run.started));
    if (!run.job_id.empty()) parts.push_back("job " + run.job_id);
    return fmt::format("{} ({})", run.id, text::join(parts, ", "));
}

bool gave_a_wrong_answer(const Device& device) {
    return device.state == DeviceState::wrong_answer ||
           std::ranges::count(device.shortfalls, Status::wrong_answer, &fleet::Shortfall::status) >
               0;
}

Text conclusion_of(const Fleet& fleet, ExitStatus status) {
    std::string extent = text::counted(fleet.nodes.size(), "node");
    if (!fleet.devices.empty() || fleet.others.empty())
        extent = text::counted(fleet.devices.size(), "device") + " on " + extent;
    if (std::ranges::count(fleet.missing.gaps, Status::wrong_answer, &fleet::Absence::status) ==
            0 &&
        status == ExitStatus::failed)
        return {"FAILED: a site's own test failed.", Style::bad};
    if (status == ExitStatus::failed && std::ranges::none_of(fleet.devices, gave_a_wrong_answer))
        return {"FAILED: a link, a node or a group returned incorrect results.", Style::bad};
    if (status == ExitStatus::failed)
        return {fmt::format("FAILED: {} of {} returned incorrect results.",
                            text::whole(std::ranges::count_if(fleet.devices, gave_a_wrong_answer)),
                            text::counted(fleet.devices.size(), "device")),
                Style::bad};
    if (fleet.missing.is_running())
        return {fmt::format("INCOMPLETE: still running; {} reported so far.", extent),
                Style::warning};
    if (status == ExitStatus::incomplete)
        return {fmt::format("INCOMPLETE: {} reported, and not all was measured.", extent),
                Style::warning};
    return {fmt::format("Complete: {}. `shakedown check` judges the figures.", extent),
            Style::good};
}

/// One device stands for each model: `show --only` draws them all.
void draw_first_of_each_kind(Printer& printer, const Fleet& fleet) {
    for (const auto& [kind, devices] : fleet::kinds_among(fleet.devices)) {
        const auto first = std::ranges::find_if(devices, &Device::measured);
        if (first == devices.end()) continue;
        const fleet::Visit& visit = (*first)->visits.back();
        try {
            const NodeReport report = read_for_details(printer, visit.report, {});
            draw_charts(
                printer, report, (*first)->id,
                fmt::format("Charts of {} {}, {}", visit.node, text::short_id((*first)->id), kind));
        } catch (const InputError&) {
            continue;  // a report that could not be written is named elsewhere
        }
    }
}

}  // namespace

void print_opening(Printer& printer, const Fleet& fleet) {
    for (std::size_t run = 0; run < fleet.runs.size(); ++run)
        printer.item({fleet.retests.contains(run) ? "Retest " : "Run ", Style::strong},
                     run_in_words(fleet.runs[run]));
    if (const std::string warning = text::origin_warning(fleet.runs); !warning.empty())
        printer.paragraph({warning, Style::warning});
}

ExitStatus print_closing(Printer& printer, const Fleet& fleet) {
    const ExitStatus status = fleet.missing.exit_status();
    print_missing(printer, fleet);
    printer.gap();
    printer.paragraph(conclusion_of(fleet, status));
    return status;
}

ExitStatus print_summary(Printer& printer, const Fleet& fleet) {
    print_opening(printer, fleet);
    print_kinds(printer, fleet);
    if (fleet.devices.size() <= most_device_columns || fleet.nodes.size() == 1) {
        print_devices(printer, fleet);
        print_headlines_by_device(printer, fleet);
    } else {
        print_headlines_by_model(printer, fleet, fleet.devices);
        printer.gap();
        printer.paragraph(
            {"# counts the devices found in a node, from 0 by PCI address. `shakedown show "
             "RUN/nodes/NODE.h5` gives their addresses and figures.",
             Style::faint});
    }
    print_headlines_by_model(printer, fleet, fleet.others);
    if (is_microbenchmark(fleet)) print_matrices(printer, fleet, {}, most_matrices);
    print_hardware_shares(printer, fleet);
    if (printer.is_terminal() && is_microbenchmark(fleet)) draw_first_of_each_kind(printer, fleet);
    return print_closing(printer, fleet);
}

void print_run_summary(const Fleet& fleet) {
    Printer printer = text::standard_output();
    print_summary(printer, fleet);
    std::fflush(stdout);  // a launcher may end the step while the ranks part
}

}  // namespace shakedown::output
