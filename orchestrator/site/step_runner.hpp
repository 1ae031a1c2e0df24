#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/site/program.hpp"
#include "orchestrator/site/steps.hpp"
#include "orchestrator/supervisor/stop.hpp"

namespace shakedown::site {

/// Says when the job must stop measuring: after a signal, or ahead of its time limit.
class JobClock {
public:
    /// `ask_stop_time` is asked again when the time has come, since a limit can be raised.
    JobClock(std::optional<double> stop_time, std::function<std::optional<double>()> ask_stop_time);

    bool must_stop();
    bool has_time_for(double seconds);

    /// Why measuring was stopped; empty if it was not.
    const std::string& reason() const { return reason_; }

private:
    supervisor::Stop signals_;
    std::optional<double> stop_time_;
    std::function<std::optional<double>()> ask_stop_time_;
    std::string reason_;
};

/// What steps are to do.
struct StepWork {
    Words command;
    std::filesystem::path run;  // a rank's first act is to write there, which shows it has started
    double patience_s = 0;      // for that
    bool needs_every_task = false;
};

struct MpiOutcome {
    enum class Kind { ran, died_at_start, never_started };
    Kind kind = Kind::ran;
    std::string loss;  // srun's word on the first task that was lost
};

/// Each returns when its steps have ended or have been given up.
MpiOutcome run_mpi_step(const Step& step, const StepWork& work, JobClock& clock);
/// Gives the nodes that showed no sign of life.
std::vector<std::string> run_node_steps(const std::vector<Step>& steps, std::size_t at_once,
                                        const StepWork& work, JobClock& clock);

}  // namespace shakedown::site
