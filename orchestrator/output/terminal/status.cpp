#include "orchestrator/output/terminal/status.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

std::string whole_seconds(double seconds) {
    return text::duration(std::max(1.0, std::round(seconds)));
}

bool is_finished(const fleet::RunProgress& run) {
    return run.nodes_done == run.nodes;
}

text::Text state_of(const fleet::Progress& progress, double now) {
    const fleet::RunProgress& last = progress.runs.back();
    if (!progress.attempt) {
        if (std::ranges::all_of(progress.runs, is_finished)) return {"ENDED", text::Style::strong};
        return {"ENDED before all was measured", text::Style::warning};
    }
    std::string line = "RUNNING for " + whole_seconds(now - progress.attempt->began) + "; ";
    double left = no_value;
    for (const fleet::RunProgress& run : progress.runs) left = std::fmax(left, run.seconds_left);
    if (has_value(left))
        line += "about " + whole_seconds(left) + " left";
    else
        line += is_finished(last) ? "the reports are being written and judged"
                                  : "too early to tell the time left";
    if (progress.attempt->stop_time)
        line += "; the time limit stops it in " + whole_seconds(*progress.attempt->stop_time - now);
    return {line, text::Style::strong};
}

void print_progress(text::Printer& printer, const fleet::RunProgress& run, bool is_running) {
    const auto row = [&](const char* label, const text::Text& words) {
        printer.item({fmt::format("  {:<12}", label), text::Style::faint}, words);
    };
    row("nodes", fmt::format("{} of {} done", text::whole(run.nodes_done), text::whole(run.nodes)));
    if (!run.silent_nodes.empty())
        row(is_running ? "no word yet" : "no word", hostlist::compress(run.silent_nodes));
    row("benchmarks", fmt::format("{} of {} done", text::whole(run.tasks_done),
                                  text::whole(run.tasks_done + run.tasks_left)));
    row("results", text::whole(run.results));
    if (run.failures > 0) row("FAILED", {text::counted(run.failures, "result"), text::Style::bad});
    const char* label = "running";
    for (const auto& [activity, nodes] : run.under_way)
        row(std::exchange(label, ""),
            fmt::format("{}{} on {}", activity.task,
                        activity.backend.empty() ? "" : " (" + activity.backend + ")",
                        hostlist::compress(nodes)));
}

}  // namespace

void print_status(text::Printer& printer, const fleet::Progress& progress,
                  const std::string& folder, double now) {
    printer.paragraph(state_of(progress, now));
    for (const fleet::RunProgress& each : progress.runs) {
        const RunInfo& run = each.run;
        printer.heading(fmt::format("{} {}{}{}", each.is_retest ? "Retest" : "Run", run.id,
                                    run.suite.name.empty() ? "" : ", suite " + run.suite.name,
                                    run.job_id.empty() ? "" : ", job " + run.job_id));
        print_progress(printer, each, progress.attempt.has_value());
    }
    if (progress.attempt) return;
    printer.gap();
    const std::string name = text::shell_word(folder);
    if (progress.has_journals)
        printer.line("`shakedown collect " + name + "` puts its journals into the reports.");
    printer.line("`shakedown check " + name + "` gives the verdict.");
}

}  // namespace shakedown::output
