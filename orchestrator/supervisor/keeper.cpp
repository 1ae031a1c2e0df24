#include "orchestrator/supervisor/keeper.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <numeric>
#include <sstream>
#include <thread>

#include "model/text.hpp"
#include "orchestrator/supervisor/command.hpp"
#include "orchestrator/supervisor/stop.hpp"

namespace shakedown::supervisor {
namespace {

/// `srun` and `mpirun` need a moment after SIGTERM to end their tasks on other nodes.
constexpr double command_grace_s = 4;
constexpr double orphan_grace_s = 2;

std::vector<pid_t> own_children() {
    std::vector<pid_t> children;
    std::error_code error;
    for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
         entry.increment(error)) {
        // PID (NAME) STATE PARENT, where the name may hold anything.
        const std::string line = first_line(entry->path() / "stat");
        std::istringstream after_name(line.substr(line.rfind(')') + 1));
        char state = 0;
        pid_t parent = 0;
        if (after_name >> state >> parent && parent == getpid())
            children.push_back(std::stoi(line));
    }
    return children;
}

/// Reaps the children that have ended, up to the command itself.
void reap_orphans(pid_t command) {
    for (;;) {
        siginfo_t ended{};
        waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid == 0 || ended.si_pid == command) return;
        waitpid(ended.si_pid, nullptr, 0);
    }
}

/// Each that dies hands its own children up. One that hangs in a driver outlives any signal.
void end_orphans(int signal, pid_t command) {
    for (const Deadline deadline = deadline_in(orphan_grace_s); Clock::now() < deadline;) {
        std::vector<pid_t> orphans = own_children();
        std::erase(orphans, command);
        if (orphans.empty()) return;
        for (const pid_t orphan : orphans)
            if (waitpid(orphan, nullptr, WNOHANG) == 0) kill(orphan, signal);
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

int run_to_its_end(const std::vector<std::string>& words, const Stop& stop) {
    RunningCommand command({words, {}, Stream::to_output, Stream::to_errors});
    std::fputs(command.outcome().errors.c_str(), stderr);  // why it could not start
    while (!command.wait_until(deadline_in(0.05)) && !stop.requested()) reap_orphans(command.id());
    const int status = command.outcome().status.value_or(128 + stop.cause());
    command.signal_group(SIGTERM);
    command.wait_until(deadline_in(command_grace_s));
    end_orphans(SIGTERM, command.id());
    return status;
}

}  // namespace

int keep(const std::vector<std::string>& command) {
    Stop stop;
    stop.catch_signals();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    // A launcher may have bound the rank to one core. The kernel keeps us within the job's.
    Cpus all(8192);
    std::iota(all.begin(), all.end(), 0U);
    pin_this_thread(all);

    const int status = run_to_its_end(command, stop);
    end_orphans(SIGKILL, 0);
    return status;
}

}  // namespace shakedown::supervisor
