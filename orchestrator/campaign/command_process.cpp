#include "orchestrator/campaign/command_process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "model/clock.hpp"
#include "model/environment.hpp"
#include "model/units.hpp"
#include "orchestrator/site/steps.hpp"
#include "orchestrator/supervisor/keeper.hpp"
#include "orchestrator/text/words.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown::campaign {
namespace {

supervisor::Variables users_environment(CommandScope scope) {
    // As at the start: what a rank has set since keeps its own MPI away from GPUs.
    Facts variables = variables_of(getpid());
    if (variables.empty()) variables = process_variables();
    // mpirun passes its own state among the user's OMPI_MCA_ settings.
    const bool under_mpirun = variables.contains("OMPI_COMM_WORLD_SIZE");
    // Or its own srun would wait for our step.
    if (variables.contains("SLURM_STEP_ID")) variables["SLURM_OVERLAP"] = "1";
    std::erase_if(variables, [&](const auto& each) {
        return site::misleads_steps(each.first) ||
               (under_mpirun && each.first.starts_with("OMPI_"));
    });
    // With these, every node's mpirun would start its ranks on the job's first node.
    if (scope != CommandScope::cluster)
        for (const char* name : {"SLURM_JOBID", "SLURM_NODELIST", "SLURM_JOB_NODELIST"})
            variables.erase(name);
    return variables;
}

std::string ending_in_words(int status) {
    const bool is_signal = status > 128 && status < 128 + SIGSYS;
    return fmt::format("exit status {}{}", status,
                       is_signal ? ", as after " + supervisor::signal_name(status - 128) : "");
}

std::string last_words_of(const supervisor::Outcome& printed) {
    std::string line = supervisor::last_line(printed.errors);
    if (line.empty()) line = supervisor::last_line(printed.output);
    return text::harmless(unicode::first_bytes(line, 200));
}

/// Slurm signals every process of a step, and the command may hear of it before the rank does.
bool was_stopped(int status, const supervisor::Stop& stop) {
    pollfd request{stop.descriptor(), POLLIN, 0};
    if (supervisor::Stop::is_stop_signal(status - 128)) poll(&request, 1, 2000);
    return status != 0 && stop.requested();
}

}  // namespace

CommandEnding execute(const SiteCommand& command, const supervisor::Variables& variables,
                      const supervisor::Stop& stop) {
    supervisor::Command kept{.words = {"/proc/self/exe", std::string(supervisor::keeper_argument)},
                             .variables = variables,
                             .inherits_variables = false,
                             .most_bytes = most_searched_bytes};
    kept.words.insert(kept.words.end(), command.run.begin(), command.run.end());
    kept.variables.merge(users_environment(command.scope));

    CommandEnding ending{.started = wall_time()};
    const auto began = supervisor::Clock::now();
    const supervisor::Deadline deadline = supervisor::deadline_in(command.timeout_s);
    supervisor::RunningCommand running(kept);
    while (!running.wait_until(std::min(deadline, supervisor::deadline_in(0.1))) &&
           supervisor::Clock::now() < deadline && !stop.requested()) {
    }
    ending.seconds = seconds_since(began);
    const std::optional<int> status = running.outcome().status;
    running.signal(SIGTERM);
    running.wait_until(supervisor::deadline_in(supervisor::keeper_patience_s));
    ending.printed = running.outcome();

    if (was_stopped(status.value_or(-1), stop)) {
        ending.status = Status::not_run;
        ending.reason = stop.reason();
    } else if (!status) {
        ending.status = Status::timeout;
        ending.reason = "it had not ended after " + format_seconds(command.timeout_s);
    } else if (*status != 0) {
        // A program that is not there says nothing about the hardware.
        ending.status = *status == 126 || *status == 127 ? Status::error : Status::failed;
        ending.reason = text::with_reason(ending_in_words(*status), last_words_of(ending.printed));
    }
    return ending;
}

}  // namespace shakedown::campaign
