#include "orchestrator/output/terminal/show.hpp"

#include <algorithm>
#include <set>

#include "orchestrator/fleet/load.hpp"
#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/output/terminal/details.hpp"
#include "orchestrator/output/terminal/headlines.hpp"
#include "orchestrator/output/terminal/run_summary.hpp"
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
    const Fleet fleet = load_headlines(run);
    fleet::require_matches(patterns, fleet);

    print_opening(printer, fleet);
    std::set<std::filesystem::path> printed;
    bool any_result = false;
    for (std::size_t i = 0; i < fleet.subject_count(); ++i)
        for (const fleet::Visit& visit : fleet.subject(i).visits) {
            if (visit.report.empty() || !printed.insert(visit.report).second) continue;
            const NodeReport report = read_for_details(printer, visit.report, patterns);
            if (report.results.empty()) continue;
            if (visit.run > 0) printer.heading("The retest of " + visit.node);
            print_details(printer, report);
            any_result = true;
        }
    if (!any_result)
        printer.heading("This run has no results of " + text::in_words(patterns) + ".");
    return print_closing(printer, fleet);
}

}  // namespace shakedown::output
