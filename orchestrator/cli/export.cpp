#include "orchestrator/exchange/export.hpp"

#include <algorithm>
#include <iostream>

#include "orchestrator/cli/commands.hpp"
#include "orchestrator/store/signoff.hpp"
#include "orchestrator/text/message.hpp"
#include "orchestrator/text/printer.hpp"

namespace shakedown::cli {
namespace {

class ExportCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        constexpr auto formats = names_of(exchange::ExportFormat{});
        arguments.add("RUN", runs_, "Run folders or single reports", Need::required);
        arguments.add_choice("--format", format_, {formats.begin(), formats.end()},
                             "The form of the output");
        arguments.add("--only", options_.only, "Only the metrics that match; repeatable");
        arguments.add_flag("--samples", options_.samples, "A row for each raw sample");
        arguments.add_examples(
            "  shakedown export results/1234 --only launch.roundtrip --samples > launches.csv\n"
            "  shakedown export results/1234 > results.csv\n"
            "  shakedown export results/1234 --format prometheus > shakedown.prom\n");
    }

    ExitStatus run() override {
        const std::vector<std::string> paths = store::with_signed_runs(runs_);
        std::vector<store::StoredRun> runs(paths.size());
        std::ranges::transform(paths, runs.begin(), store::open_run);
        options_.format = *from_name<exchange::ExportFormat>(format_);
        const exchange::ExportOmissions omissions =
            exchange::export_runs(runs, options_, std::cout);
        for (const auto* lines : {&omissions.missing, &omissions.unreadable})
            for (const std::string& line : *lines) text::say(line);
        return omissions.unreadable.empty() ? ExitStatus::done : ExitStatus::bad_input;
    }

private:
    std::vector<std::string> runs_;
    std::string format_ = "csv";
    exchange::ExportOptions options_;
};

}  // namespace

std::unique_ptr<Command> export_command() {
    return std::make_unique<ExportCommand>();
}

}  // namespace shakedown::cli
