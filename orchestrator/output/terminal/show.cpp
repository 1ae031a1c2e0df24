#include "orchestrator/output/terminal/show.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "model/text.hpp"
#include "orchestrator/fleet/load.hpp"
#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/output/terminal/details.hpp"
#include "orchestrator/output/terminal/headlines.hpp"
#include "orchestrator/output/terminal/matrices.hpp"
#include "orchestrator/output/terminal/run_summary.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"
#include "orchestrator/verdict/hardware.hpp"

namespace shakedown::output {
namespace {

Fleet load_headlines(const std::string& run) {
    return fleet::load_fleet(
        {run}, fleet::every_figure, {.results = [](const store::ResultGlance& result) {
            return result.headline || verdict::tells_of_hardware(result.metric);
        }});
}

void print_output(Printer& printer, const std::string& node, const CommandOutput& output) {
    printer.heading(fmt::format("{} on {}, {}, {}", output.task,
                                fleet::label_of(node, output.device, output.subject),
                                text::date_and_time(output.started), name_of(output.stream)));
    if (output.printed_bytes > output.text.size())
        printer.paragraph(
            fmt::format("Its middle, {}, was not kept.",
                        text::counted(output.printed_bytes - output.text.size(), "byte")));
    std::string lines = replace_each(replace_each(output.text, "\r\n", "\n"), "\r", "\n");
    if (lines.ends_with('\n')) lines.pop_back();
    for (const std::string_view line : split(lines, '\n')) printer.line(std::string(line));
}

}  // namespace

ExitStatus show_run(Printer& printer, const std::string& run) {
    const Fleet fleet = load_headlines(run);
    const ExitStatus status = shows_headlines_only(fleet)
                                  ? print_summary(printer, fleet)
                                  : print_summary(printer, fleet::load_fleet({run}));
    if (status != ExitStatus::done && !fleet.missing.is_running() &&
        std::ranges::count(fleet.missing.notes, fleet::Absence::Kind::journals,
                           &fleet::Absence::kind) > 0)
        printer.paragraph(
            "The run has journals: `shakedown collect` may find more results in them.");
    return status;
}

ExitStatus show_results(Printer& printer, const std::string& run,
                        const std::vector<std::string>& patterns) {
    Fleet fleet = load_headlines(run);
    fleet::require_matches(patterns, fleet);
    std::erase_if(fleet.missing.notes, [&](const fleet::Absence& note) {
        return !note.quantities.empty() &&
               std::ranges::none_of(note.quantities, [&](QuantityId id) {
                   return fleet::any_selects(patterns, fleet.quantities[id].metric);
               });
    });

    print_opening(printer, fleet);
    std::set<std::filesystem::path> printed;
    bool any_result = false;
    for (std::size_t i = 0; i < fleet.subject_count(); ++i)
        for (const fleet::Visit& visit : fleet.subject(i).visits) {
            if (visit.report.empty() || !printed.insert(visit.report).second) continue;
            const NodeReport report = read_for_details(printer, visit.report, patterns);
            if (report.results.empty()) continue;
            if (fleet.retests.contains(visit.run))
                printer.heading("The retest of " + visit.node);
            else if (fleet.runs.size() > fleet.retests.size() + 1)
                printer.heading(visit.node + " in run " + fleet.runs[visit.run].id);
            print_details(printer, report);
            any_result = true;
        }
    print_matrices(printer, fleet, patterns, SIZE_MAX);
    if (!any_result)
        printer.heading("This run has no results of " + text::in_words(patterns) + ".");
    return print_closing(printer, fleet);
}

ExitStatus show_command_output(Printer& printer, const std::string& run,
                               const std::vector<std::string>& patterns) {
    const Fleet fleet = load_headlines(run);
    fleet::require_matches(patterns, fleet);
    bool any_output = false;
    for (const fleet::Node& node : fleet.nodes)
        for (const fleet::Node::Report& report : node.reports)
            for (const CommandOutput& output :
                 store::read_report(report.file, {.results = nullptr, .outputs = true}).outputs) {
                if (!fleet::any_selects(patterns, output.task)) continue;
                print_output(printer, node.name, output);
                any_output = true;
            }
    if (!any_output) printer.heading("No command of this run printed anything.");
    return fleet.missing.exit_status();
}

}  // namespace shakedown::output
