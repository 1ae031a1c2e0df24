#include "orchestrator/exchange/tool_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/codec.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/exchange/encoding.hpp"
#include "orchestrator/exchange/import.hpp"
#include "orchestrator/exchange/logs/readers.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown::exchange {
namespace {

/// Without colours, and with a line for each time that a progress line was drawn.
std::string plain_lines(std::string_view text) {
    static const Pattern colour(R"(\x1b\[[0-9;?]*+[A-Za-z])");
    std::string lines = replace_each(text, "\r\n", "\n");
    std::ranges::replace(lines, '\r', '\n');
    return colour.erase_from(lines);
}

/// A table's rows, for a command that prints one about its subject.
ToolLog read_own_table(std::string_view text) {
    const ImportedTable table =
        import_table(std::string(text), {.constants = {"node=this", "subject=node", "run_id="}});
    const NodeReport& report = table.runs.front().front();
    ToolLog log;
    for (const Result& result : report.results)
        log.rows.push_back({*std::ranges::find(report.metrics, result.metric, &Metric::name),
                            split_params(result.params),
                            result.samples.empty() ? std::vector{result.value()} : result.samples,
                            result.judged, result.status, result.reason});
    return log;
}

std::vector<ToolLog> read_runs(ImportFormat format, std::string_view text) {
    switch (format) {
        case ImportFormat::nccl_tests: return read_nccl_tests(text);
        case ImportFormat::nvbandwidth: return read_nvbandwidth(text);
        case ImportFormat::dcgmi: return read_dcgmi(text);
        case ImportFormat::hpl: return read_hpl(text);
        case ImportFormat::gpu_burn: return read_gpu_burn(text);
        case ImportFormat::csv: break;
    }
    return {};
}

std::vector<double> numbers_found(const FigurePattern& figure, std::string_view text) {
    std::vector<double> numbers;
    for (const Pattern::Match& match : Pattern(figure.pattern).find_all(text)) {
        const std::optional<double> number = to_number(trim(match.at(1)));
        if (!number) throw InputError(quoted_briefly(match[1]) + " is not a number");
        numbers.push_back(*number);
    }
    if (numbers.empty()) throw InputError("its pattern matches nothing in the output");
    return numbers;
}

}  // namespace

int gravity_of(Status status) {
    switch (status) {
        case Status::unsupported: return 0;
        case Status::ok: return 1;
        case Status::failed: return 3;
        case Status::wrong_answer: return 4;
        default: return 2;
    }
}

void ToolLog::fail(Status how, std::string_view why) {
    if (gravity_of(how) <= gravity_of(status)) return;
    status = how;
    reason = as_reason(why);
}

std::set<std::size_t> ToolLog::tested_gpus() const {
    std::set<std::size_t> tested;
    for (const LogRow& row : rows)
        for (const auto& gpu : {row.gpu, row.peer})
            if (gpu) tested.insert(*gpu);
    return tested;
}

std::vector<ToolLog> read_logs(ImportFormat format, std::string_view text) {
    if (format == ImportFormat::csv) return {read_own_table(text)};
    // Of `srun --label` and `mpirun --tag-output`.
    static const Pattern label(R"(^(?: *+\d++: |\[\d++,\d++\]<std(?:out|err)>:))");
    std::vector<ToolLog> logs = read_runs(format, label.erase_from(plain_lines(text)));
    if (logs.empty())
        throw InputError(fmt::format("not the output of {}{}", name_of(format),
                                     format == ImportFormat::dcgmi ? " diag --json" : ""));
    for (ToolLog& log : logs) {
        const auto was_skipped = [](const LogRow& row) {
            return row.status == Status::unsupported;
        };
        if (std::ranges::all_of(log.rows, was_skipped))
            log.fail(Status::error, "the log has no result");
    }
    return logs;
}

ToolLog read_figures(const std::vector<FigurePattern>& figures, std::string_view text, Side side) {
    const std::string lines = plain_lines(text);
    ToolLog log;
    for (const FigurePattern& figure : figures) {
        LogRow& row = log.rows.emplace_back();
        row.metric = {
            .name = figure.metric, .unit = figure.unit, .better = figure.better, .side = side};
        try {
            row.samples = numbers_found(figure, lines);
        } catch (const InputError& error) {
            row.status = Status::error;
            row.reason = error.what();
        }
    }
    return log;
}

void LogResults::add(const ToolLog& log, const Result& whose, const std::string& node,
                     const std::map<std::size_t, std::string>& devices) {
    for (const LogRow& row : log.rows) {
        Result result{.device = whose.device,
                      .task = whose.task,
                      .metric = whose.task + '.' + row.metric.name,
                      .unit = row.metric.unit,
                      .better = row.metric.better,
                      .status = row.status,
                      .reason = row.reason,
                      .mode = whose.mode,
                      .headline = row.judged,
                      .judged = row.judged && row.metric.better != Better::neither,
                      .samples = row.samples,
                      .subject = whose.subject};
        Params params = row.params;
        if (row.gpu && devices.contains(*row.gpu) && (!row.peer || devices.contains(*row.peer))) {
            result.device = devices.at(*row.gpu);
            result.subject = {};
            if (row.peer) result.subject = {.peer_node = node, .peer = devices.at(*row.peer)};
        } else if (row.gpu) {
            params["gpu"] = std::to_string(*row.gpu);
            if (row.peer) params["to_gpu"] = std::to_string(*row.peer);
        }
        result.params = join_params(params);

        Metric metric = row.metric;
        metric.name = result.metric;
        metric.title = fmt::format("{}: {}", whose.task.substr(site_prefix.size()),
                                   metric.title.empty() ? row.metric.name : metric.title);
        add(metric, std::move(result));
    }
}

void LogResults::add(const Metric& metric, Result result) {
    metrics_.try_emplace(result.metric, metric);
    const std::string point =
        encode(result.subject) + result.device + '\0' + result.metric + '\0' + result.params;
    const auto [place, is_new] = places_.try_emplace(point, results_.size());
    if (is_new) return results_.push_back(std::move(result));

    Result& known = results_[place->second];
    if (gravity_of(result.status) > gravity_of(known.status))
        known = std::move(result);
    else
        known.samples.insert(known.samples.end(), result.samples.begin(), result.samples.end());
}

std::vector<Metric> LogResults::metrics() const {
    std::vector<Metric> all;
    all.reserve(metrics_.size());
    for (const auto& [name, metric] : metrics_) all.push_back(metric);
    return all;
}

std::vector<Result> LogResults::results() const {
    std::vector<Result> all = results_;
    for (Result& result : all) {
        if (result.status == Status::ok)
            set_samples(result, std::move(result.samples));
        else
            set_failure(result, result.status, result.reason);
    }
    return all;
}

}  // namespace shakedown::exchange
