#include "orchestrator/site/step_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <list>
#include <set>
#include <thread>

#include "model/clock.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/text/message.hpp"

namespace shakedown::site {
namespace {

using supervisor::Clock;
using supervisor::deadline_in;
using supervisor::Stream;

constexpr std::chrono::milliseconds poll_interval{50};

/// Sees which journals and reports are written from now on.
class Writings {
public:
    explicit Writings(std::filesystem::path run) : run_(std::move(run)), before_(list()) {}

    std::set<std::string> new_names() const {
        std::set<std::string> names;
        for (const auto& file : list())
            if (!before_.contains(file)) names.insert(file.first);
        return names;
    }

private:
    using Files = std::set<std::pair<std::string, std::filesystem::file_time_type>>;

    Files list() const {
        Files files;
        std::error_code error;
        std::error_code gone;
        for (const char* folder : {store::layout::journal_folder, store::layout::nodes_folder})
            for (std::filesystem::directory_iterator entry(run_ / folder, error), end;
                 !error && entry != end; entry.increment(error))
                files.emplace(entry->path().filename(), entry->last_write_time(gone));
        return files;
    }

    std::filesystem::path run_;
    Files before_;
};

bool has_file_of(const std::set<std::string>& names, const std::string& node) {
    const std::string start = store::safe_file_name(node) + '.';
    const auto next = names.lower_bound(start);
    return next != names.end() && next->starts_with(start);
}

/// One srun. All that it writes to standard error reaches ours.
class Srun {
public:
    Srun(const Step& step, const StepWork& work, Stream output, Stream errors)
        : nodes_(step.nodes),
          start_by_(deadline_in(work.patience_s)),
          command_({.words = step.srun + work.command, .output = output, .errors = errors}) {}

    const std::vector<std::string>& nodes() const { return nodes_; }
    const std::string& errors() const { return command_.outcome().errors; }
    std::optional<int> status() const { return command_.outcome().status; }
    void signal(int number) const { command_.signal(number); }

    bool has_ended() {
        const bool ended = command_.wait_until(Clock::now());
        passed_on_ +=
            std::fwrite(errors().data() + passed_on_, 1, errors().size() - passed_on_, stderr);
        return ended;
    }

    /// True once, when its time to start is over.
    bool is_due() {
        if (Clock::now() < start_by_) return false;
        start_by_ = supervisor::Deadline::max();
        return true;
    }

    /// srun kills its tasks, whose journals stay. On a dead node it would wait for them for ever.
    void cancel() {
        signal(SIGTERM);
        gone_by_ = std::min(gone_by_, deadline_in(5));
    }

    bool is_over() { return has_ended() || Clock::now() > gone_by_; }

private:
    std::vector<std::string> nodes_;
    supervisor::Deadline start_by_;
    supervisor::Deadline gone_by_ = supervisor::Deadline::max();
    supervisor::RunningCommand command_;
    std::size_t passed_on_ = 0;
};

/// False once all are over.
bool wait_a_moment(std::list<Srun>& sruns) {
    std::this_thread::sleep_for(poll_interval);
    sruns.remove_if([](Srun& srun) { return srun.is_over(); });
    return !sruns.empty();
}

void cancel_all(std::list<Srun>& sruns) {
    std::ranges::for_each(sruns, &Srun::cancel);
    while (wait_a_moment(sruns)) {
    }
}

/// srun passes SIGUSR1 on, and the ranks write what they have.
void wind_up(std::list<Srun>& sruns, const JobClock& clock) {
    text::say("stopping, because " + clock.reason());
    double nodes = 0;
    for (const Srun& srun : sruns) {
        srun.signal(SIGUSR1);
        nodes += static_cast<double>(srun.nodes().size());
    }
    const auto deadline = deadline_in(10 + nodes / 10);
    while (wait_a_moment(sruns) && Clock::now() < deadline) {
    }
    cancel_all(sruns);
}

}  // namespace

JobClock::JobClock(std::optional<double> stop_time,
                   std::function<std::optional<double>()> ask_stop_time)
    : stop_time_(stop_time), ask_stop_time_(std::move(ask_stop_time)) {
    signals_.catch_signals();
}

bool JobClock::must_stop() {
    if (reason_.empty() && signals_.requested()) reason_ = "the job got a signal";
    if (reason_.empty() && stop_time_ && wall_time() >= *stop_time_) {
        stop_time_ = ask_stop_time_().value_or(*stop_time_);
        if (wall_time() >= *stop_time_) reason_ = "the time limit is near";
    }
    return !reason_.empty();
}

bool JobClock::has_time_for(double seconds) {
    return !must_stop() && (!stop_time_ || wall_time() + seconds <= *stop_time_);
}

MpiOutcome run_mpi_step(const Step& step, const StepWork& work, JobClock& clock) {
    using enum MpiOutcome::Kind;
    const Writings writings(work.run);
    std::list<Srun> sruns;
    Srun& srun = sruns.emplace_back(step, work, Stream::to_output, Stream::kept);
    MpiOutcome outcome;
    for (std::size_t heard = 0;; std::this_thread::sleep_for(poll_interval)) {
        const bool ended = srun.has_ended();
        const bool is_due = srun.is_due();
        bool is_hit = ended && srun.status() != 0;
        // The other ranks would wait in MPI's start for one that has died there.
        if (outcome.loss.empty() && heard < srun.errors().size()) {
            heard = srun.errors().size();
            outcome.loss = first_lost_task(srun.errors());
            is_hit = is_hit || !outcome.loss.empty();
        }
        if ((is_hit || is_due) && writings.new_names().empty()) {
            if (outcome.loss.empty()) outcome.loss = supervisor::last_line(srun.errors());
            outcome.kind = is_due ? never_started : died_at_start;
            cancel_all(sruns);
            return outcome;
        }
        if (is_hit && work.needs_every_task) cancel_all(sruns);
        if (ended || sruns.empty()) return outcome;
        if (clock.must_stop()) {
            wind_up(sruns, clock);
            return outcome;
        }
    }
}

std::vector<std::string> run_node_steps(const std::vector<Step>& steps, std::size_t at_once,
                                        const StepWork& work, JobClock& clock) {
    const Writings writings(work.run);
    std::list<Srun> sruns;
    auto next = steps.begin();
    while (!clock.must_stop()) {
        // Their summaries are dropped, since `collect` sums up all nodes at once.
        while (next != steps.end() && sruns.size() < at_once)
            sruns.emplace_back(*next++, work, Stream::dropped, Stream::to_errors);
        if (!wait_a_moment(sruns) && next == steps.end()) break;

        std::optional<std::set<std::string>> written;
        for (Srun& srun : sruns) {
            if (!srun.is_due()) continue;
            if (!written) written = writings.new_names();
            const auto has_started = [&](auto& node) { return has_file_of(*written, node); };
            if (std::ranges::all_of(srun.nodes(), has_started)) continue;
            text::say(fmt::format("the step on {} has not started within {:g} s; cancelling it",
                                  hostlist::compress(srun.nodes()), work.patience_s));
            srun.cancel();
        }
    }
    if (!sruns.empty()) wind_up(sruns, clock);

    const std::set<std::string> written = writings.new_names();
    std::vector<std::string> lifeless;
    for (const Step& step : steps)
        for (const std::string& node : step.nodes)
            if (!has_file_of(written, node)) lifeless.push_back(node);
    return lifeless;
}

}  // namespace shakedown::site
