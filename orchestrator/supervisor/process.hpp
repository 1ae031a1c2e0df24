#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace shakedown::supervisor {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

Deadline deadline_in(double seconds);

/// The system's numbers of some CPUs. None means wherever the starting thread may run.
using Cpus = std::vector<unsigned>;

/// Variables of a child's environment that are to differ from ours.
using Variables = std::map<std::string, std::string, std::less<>>;

/// A child process. Nothing here waits without a deadline, since a process that hangs in a driver
/// survives even SIGKILL.
class Process {
public:
    struct Ending {
        int signal = 0;  // 0: it exited
        int status = 0;
    };

    /// Starts `program` with `socket` on the protocol's descriptor, `output` as its standard output
    /// and error, no other descriptor, and none of MPI's variables. The kernel kills it when the
    /// calling *thread* ends. Throws std::system_error if it cannot start.
    Process(const std::filesystem::path& program, int socket, int output, const Cpus& cpus,
            const Variables& variables = {});
    /// The same for a program that is not ours to talk to. It keeps MPI's variables.
    Process(std::vector<std::string> words, int output, int errors, const Variables& variables,
            bool inherits_variables);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t id() const { return id_; }

    /// Moves every thread, a driver's too.
    void pin(const Cpus& cpus) const;

    /// Sends SIGKILL to it and to what it has started.
    void kill() const;

    /// How it ended, or nothing if it is still there at the deadline.
    std::optional<Ending> wait_until(Deadline deadline) const;

private:
    pid_t id_ = -1;
};

void pin_this_thread(const Cpus& cpus);

/// Waits for the processes that were killed and had not yet ended when their Process went.
void reap_until(Deadline deadline);

}  // namespace shakedown::supervisor
