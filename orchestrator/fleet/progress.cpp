#include "orchestrator/fleet/progress.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "model/clock.hpp"
#include "model/suite_commands.hpp"
#include "orchestrator/store/assembly.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/store/work_so_far.hpp"

namespace shakedown::fleet {
namespace {

bool is_owed(const Result& row) {
    // Not every resume takes a command up, so its row does not say that it was interrupted.
    const WhyNotRun waits = is_of_command(row) ? WhyNotRun::none : WhyNotRun::interrupted;
    return row.status == Status::not_run && row.why_not_run == waits;
}

std::optional<NodeReport> read_or_name(const std::filesystem::path& file, Progress& whole) try {
    return store::read_report(file, {.readings = false});
} catch (const InputError& error) {
    whole.unreadable.emplace_back(error.what());
    return std::nullopt;
}

RunProgress progress_of(const store::StoredRun& run, Progress& whole) {
    std::map<std::string, std::filesystem::path> files;
    for (const std::filesystem::path& file : run.reports) files[file.stem()] = file;
    const auto take_report = [&](const ExpectedNode& node) {
        const auto file = files.extract(store::safe_file_name(node.name));
        return file ? read_or_name(file.mapped(), whole) : std::nullopt;
    };

    ProgressCounter counter(run.manifest, whole.attempt, wall_time());
    store::for_each_journalled_node(run, [&](const ExpectedNode& node, auto records) {
        counter.add(take_report(node).value_or(NodeReport{.node = node}), std::move(records));
    });
    for (const ExpectedNode& node : run.manifest.nodes)
        if (auto report = take_report(node)) counter.add(std::move(*report));
    return std::move(counter).finish();
}

/// They may be of several runs, and a report may be there twice.
Progress progress_of_loose_reports(const store::StoredRun& folder) {
    Progress whole{.unreadable = {store::loose_reports_note(folder.path)}};
    std::map<std::string, ProgressCounter> counters;
    std::map<std::string, std::set<std::string>> nodes;
    for (const std::filesystem::path& file : folder.reports)
        if (auto report = read_or_name(file, whole);
            report && nodes[report->run.id].insert(report->node.name).second)
            counters.try_emplace(report->run.id, Manifest{report->run}, std::nullopt, wall_time())
                .first->second.add(std::move(*report));
    if (counters.empty()) throw InputError(whole.unreadable.back());
    for (auto& [id, counter] : counters)
        whole.runs.emplace_back(std::move(counter).finish()).nodes = nodes[id].size();
    return whole;
}

}  // namespace

ProgressCounter::ProgressCounter(const Manifest& manifest, std::optional<store::Liveness> attempt,
                                 double now)
    : progress_{.run = manifest.run, .nodes = manifest.nodes.size()},
      attempt_(std::move(attempt)),
      now_(now) {
    for (const ExpectedNode& node : manifest.nodes) progress_.silent_nodes.push_back(node.name);
}

void ProgressCounter::add(NodeReport report, std::vector<store::Record> records) {
    const bool is_at_work = attempt_ && !records.empty();
    if (!records.empty()) report = store::assemble(std::move(report), std::move(records));
    std::erase(progress_.silent_nodes, report.node.name);
    progress_.results += std::ranges::count(report.results, Status::ok, &Result::status);
    progress_.failures += std::ranges::count_if(report.results, [](const Result& row) {
        return exit_status_of(row.status) == ExitStatus::failed;
    });

    // A node's links, pairs and own tests wait for its devices, and share one queue.
    const auto queue_name = [](const auto& row) {
        return row.subject == Subject{} ? row.device : std::string();
    };
    std::map<std::string, Queue> queues;
    std::set<store::TaskKey> owed;
    for (const Result& row : report.results)
        if (is_owed(row) && owed.insert(store::task_of(row)).second)
            queues[queue_name(row)].tasks.push_back({row.task, row.backend});
    const Suite& suite = progress_.run.suite;
    const bool in_turn = suite.mode == Mode::isolated;
    double last_news = std::max(progress_.run.started, attempt_ ? attempt_->began : 0);
    std::set<store::TaskKey> done;
    for (const Measurement& end : report.measurements) {
        if (!owed.contains(store::task_of(end))) done.insert(store::task_of(end));
        for (Durations* sum : {&durations_[{end.task, end.backend}], &all_durations_})
            *sum = {sum->seconds + end.seconds, sum->count + 1};
        // A soak's clock runs on through all of a device's tasks.
        if (suite.duration_s == 0 || (in_turn && !queues.contains(end.device)))
            last_news = std::max(last_news, end.started + end.seconds);
    }
    progress_.tasks_done += done.size();
    progress_.tasks_left += owed.size();
    if (owed.empty()) ++progress_.nodes_done;
    if (is_at_work && !owed.empty()) add_at_work(report, std::move(queues), last_news);
}

void ProgressCounter::add_at_work(const NodeReport& report, std::map<std::string, Queue> queues,
                                  double last_news) {
    const bool in_turn = progress_.run.suite.mode == Mode::isolated;
    std::vector<Queue>& node = nodes_at_work_.emplace_back();
    // The node's own queue, which has no name, comes last.
    std::vector<std::string> order(report.devices.size() + 1);
    std::ranges::transform(report.devices, order.begin(), &DeviceRecord::id);
    for (const std::string& name : order) {
        if (!queues.contains(name)) continue;
        const bool waits = !node.empty() && (in_turn || name.empty());
        node.push_back({std::move(queues[name].tasks), !name.empty(), waits ? now_ : last_news});
        if (!waits) progress_.under_way[node.back().tasks.front()].push_back(report.node.name);
    }
}

/// A task takes what it took elsewhere in the run, or else what the average one did.
double ProgressCounter::seconds_for(const Queue& queue) const {
    const auto usual = [&](const Activity& task) {
        const auto known = durations_.find(task);
        if (known == durations_.end() && is_site_metric(task.task))
            return no_value;  // seconds or hours
        const Durations& sum = known == durations_.end() ? all_durations_ : known->second;
        return sum.count > 0 ? sum.seconds / sum.count : no_value;
    };
    const double spent = now_ - queue.last_news;
    if (const double soak_s = progress_.run.suite.duration_s; soak_s > 0 && queue.of_device)
        return std::max(0.0, soak_s - spent);
    double seconds = -std::min(spent, usual(queue.tasks.front()));
    for (const Activity& task : queue.tasks) seconds += usual(task);
    return seconds;
}

double ProgressCounter::seconds_for(const std::vector<Queue>& node) const {
    double in_turn = 0;
    double at_once = 0;
    for (const Queue& queue : node) {
        const double seconds = seconds_for(queue);
        if (!has_value(seconds)) {
            if (queue.of_device || node.size() == 1) return no_value;
        } else if (queue.of_device && progress_.run.suite.mode == Mode::concurrent) {
            at_once = std::max(at_once, seconds);
        } else {
            in_turn += seconds;
        }
    }
    return at_once + in_turn;
}

double ProgressCounter::seconds_left() const {
    double longest = no_value;
    for (const std::vector<Queue>& node : nodes_at_work_)
        longest = std::fmax(longest, seconds_for(node));
    if (has_value(longest) && attempt_ && attempt_->stop_time)
        return std::clamp(*attempt_->stop_time - now_, 0.0, longest);
    return longest;
}

RunProgress ProgressCounter::finish() && {
    progress_.seconds_left = seconds_left();
    return std::move(progress_);
}

Progress read_progress(const std::filesystem::path& folder) {
    const store::StoredRun first = store::open_run(folder);
    if (first.is_loose) return progress_of_loose_reports(first);
    if (!first.is_whole) throw InputError(folder.string() + ": not a run's folder");
    Progress progress{.attempt = store::liveness_of(first.path)};
    for (const store::StoredRun* run = &first; run != nullptr; run = run->retest.get()) {
        progress.runs.push_back(progress_of(*run, progress));
        progress.runs.back().is_retest = run != &first;
        progress.has_journals |= run->has_journals;
        if (!run->manifest_damage.empty()) progress.unreadable.push_back(run->manifest_damage);
    }
    return progress;
}

}  // namespace shakedown::fleet
