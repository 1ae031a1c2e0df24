#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/descriptor.hpp"
#include "orchestrator/supervisor/process.hpp"

namespace shakedown::supervisor {

/// Where a command's standard output or error goes.
enum class Stream { kept, dropped, to_output, to_errors };

/// Another program, such as `srun`. No shell sees its words, and it has no input.
struct Command {
    std::vector<std::string> words;  // the first is looked for on PATH
    Variables variables;
    Stream output = Stream::kept;
    Stream errors = Stream::kept;
    bool inherits_variables = true;  // or else `variables` are all that it gets
    /// Of a stream that is kept. Beyond it, the middle may be dropped.
    std::size_t most_bytes = std::numeric_limits<std::size_t>::max();
};

struct Outcome {
    /// As a shell gives it: 127 if it could not start, 128 + N after signal N. None while it runs.
    std::optional<int> status;
    std::string output;
    std::string errors;
    std::uint64_t output_bytes = 0;  // with those that were dropped
    std::uint64_t error_bytes = 0;
};

/// A command under way, which is killed when this goes.
class RunningCommand {
public:
    explicit RunningCommand(const Command& command);

    /// Takes in what it prints until it ends or the deadline comes. True if it has ended.
    bool wait_until(Deadline deadline);

    const Outcome& outcome() const { return outcome_; }
    pid_t id() const { return process_ ? process_->id() : 0; }
    void signal(int number) const;
    void signal_group(int number) const;

private:
    std::size_t most_bytes_;
    Outcome outcome_;
    Descriptor output_;
    Descriptor errors_;
    std::optional<Process> process_;
};

/// Waits for the command, and kills it after that many seconds.
Outcome run_command(const Command& command, double seconds = 1e9);

/// The last line that is not empty.
std::string last_line(std::string_view text);

}  // namespace shakedown::supervisor
