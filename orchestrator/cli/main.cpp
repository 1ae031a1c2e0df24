#include <array>
#include <cstdio>
#include <exception>
#include <iostream>

#include "orchestrator/cli/command_line.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/supervisor/keeper.hpp"
#include "orchestrator/text/message.hpp"
#include "orchestrator/text/printer.hpp"

namespace shakedown::cli {
namespace {

constexpr auto command_table = std::to_array<CommandEntry>({
    {"run", run_command, "Measure every device and write one report per node"},
    {"job", job_command, "Inside a Slurm job: measure, retest the suspects and judge"},
    {"health-check", health_check_command, "Check this node's free GPUs, and answer in one line"},
    {"doctor", doctor_command, "Say whether the job can run here, and what to do if not"},
    {"devices", devices_command, "List each device and the worker that serves it"},
    {"list", list_command, "List the benchmarks, or explain those that match"},
    {"status", status_command, "Say how far a run has come, and the time left"},
    {"show", show_command, "Print the figures of a run"},
    {"check", check_command, "Give the acceptance verdict"},
    {"report", report_command, "Write one self-contained HTML page"},
    {"signoff", signoff_command, "Seal runs, rules, verdict and a page to sign in one folder"},
    {"compare", compare_command, "Set runs or groups of devices side by side"},
    {"baseline", baseline_command, "Write reference values for each GPU model"},
    {"runs", runs_command, "List the runs in an archive"},
    {"history", history_command, "Follow each GPU across an archive of runs"},
    {"export", export_command, "Print all results as CSV, JSON or Prometheus text"},
    {"import", import_command, "Make a run from a table, or from another tool's output"},
    {"collect", collect_command, "Build an interrupted run's reports from its journals"},
    {"verify", verify_command, "Check runs, or a folder of them, against their checksums"},
});

ExitStatus complain(const std::string& message, ExitStatus status) {
    text::say(message);
    return status;
}

ExitStatus run_program(int argc, char** argv) {
    try {
        const auto command = parse_command_line(command_table, argc, argv);
        const ExitStatus status = command ? command->run() : ExitStatus::done;
        // A verdict that was cut off by a full disk must not read as a pass.
        if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            return complain("cannot write to standard output",
                            worse(status, ExitStatus::incomplete));
        return status;
    } catch (const InputError& error) {
        return complain(error.what(), ExitStatus::bad_input);
    } catch (const std::exception& error) {
        return complain(error.what(), ExitStatus::incomplete);
    }
}

}  // namespace
}  // namespace shakedown::cli

int main(int argc, char** argv) {
    if (argc > 2 && argv[1] == shakedown::supervisor::keeper_argument)
        return shakedown::supervisor::keep({argv + 2, argv + argc});
    return static_cast<int>(shakedown::cli::run_program(argc, argv));
}
