#include "orchestrator/exchange/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "model/codec.hpp"
#include "orchestrator/exchange/encoding.hpp"
#include "orchestrator/exchange/import_row.hpp"
#include "orchestrator/exchange/placeholders.hpp"
#include "orchestrator/exchange/tool_log.hpp"

namespace shakedown::exchange {
namespace {

constexpr std::size_t most_reports = 100'000;

bool has_own_statistics(const Summary& summary) {
    const std::array figures = {summary.mean, summary.stddev, summary.min,      summary.p99,
                                summary.p999, summary.max,    summary.precision};
    return summary.n > 0 || std::ranges::any_of(figures, has_value);
}

/// Of rows that are `ok`, one with a figure speaks for the result.
std::pair<int, bool> weight_of(const Result& row) {
    return {gravity_of(row.status), !row.samples.empty()};
}

/// Two rows that must agree, since they are of the same device, result or metric.
struct RowPair {
    std::size_t line;
    std::size_t earlier_line;
    std::string_view of_same;

    void require_same(std::string_view column, std::string_view here,
                      std::string_view earlier) const {
        if (here != earlier)
            throw LineError(line, fmt::format("{} is {}, but {} in line {}, of the same {}", column,
                                              quoted_briefly(here), quoted_briefly(earlier),
                                              earlier_line, of_same));
    }
};

/// A row in seconds among rows in milliseconds would have no peers, and nothing to fail against.
class PeerAgreement {
public:
    void require(const ImportRow& row) {
        const Result& result = row.result;
        if (!has_value(result.value())) return;
        const Kind here{row.line,       row.run_id,   result.unit,  result.better,
                        result.backend, result.timer, result.method};
        const std::string key = row.device.model + '\0' + result.metric + '\0' + result.params;
        const Kind& first = kinds_.try_emplace(key, here).first->second;
        const RowPair pair{row.line, first.line, "metric and model"};
        pair.require_same("unit", here.unit, first.unit);
        pair.require_same("better", name_of(here.better), name_of(first.better));
        if (here.run_id != first.run_id) return;
        // These may well differ, but one that is left out is a slip.
        for (const auto& [column, text] : {std::pair("backend", &Kind::backend),
                                           {"timer", &Kind::timer},
                                           {"method", &Kind::method}})
            if ((here.*text).empty() || (first.*text).empty())
                pair.require_same(column, here.*text, first.*text);
    }

private:
    struct Kind {
        std::size_t line;
        std::string run_id;
        std::string unit;
        Better better;
        std::string backend;
        std::string timer;
        std::string method;
    };
    std::unordered_map<std::string, Kind> kinds_;
};

/// Gathers the rows of one node in one run.
class ReportBuilder {
public:
    void add(ImportRow row, Notes& notes) {
        report_.host.merge(row.host);
        if (!row.device.id.empty()) add_device(std::move(row.device), row.line);
        // A row without a figure often says little of its metric.
        if (has_value(row.result.value()))
            metrics_.insert_or_assign(row.result.metric, std::move(row.metric));
        else
            metrics_.try_emplace(row.result.metric, std::move(row.metric));
        add_result(row, notes);
    }

    NodeReport finish(const RunInfo& run, const std::string& node) {
        report_.run = run;
        report_.node.name = node;
        for (auto& entry : metrics_) report_.metrics.push_back(std::move(entry.second));
        for (Result& result : report_.results) settle(result);
        return std::move(report_);
    }

private:
    struct Place {
        std::size_t index;
        std::size_t line;
        std::size_t spelling = 0;
    };

    void add_device(DeviceRecord device, std::size_t line) {
        const auto [place, is_new] =
            devices_.try_emplace(device.id, Place{report_.devices.size(), line});
        if (is_new) report_.devices.push_back({.id = device.id, .type = device.type});
        DeviceRecord& known = report_.devices[place->second.index];
        known.facts.merge(device.facts);
        if (known.model.empty()) {
            known.model = device.model;
            place->second.line = line;
        }
        if (!device.model.empty())
            RowPair{line, place->second.line, "device"}.require_same("model", device.model,
                                                                     known.model);
    }

    void add_result(ImportRow& row, Notes& notes) {
        Result& added = row.result;
        if (has_value(added.value())) added.samples = {added.value()};
        if (added.status == Status::ok && added.samples.empty())
            notes.add(row.line, "no value; a result with none in any row is missing");

        // No cell holds a NUL.
        const std::string point = encode(added.subject) + added.device + '\0' + added.backend +
                                  '\0' + added.metric + '\0' + added.params;
        const auto [entry, is_new] =
            results_.try_emplace(point, Place{report_.results.size(), row.line, row.spelling});
        if (is_new) {
            report_.results.push_back(std::move(added));
            return;
        }
        Place& place = entry->second;
        Result& result = report_.results[place.index];
        if (row.spelling != place.spelling)
            throw LineError(row.line, fmt::format("only its spelling tells this metric from the "
                                                  "device's other one in line {}; spell them alike "
                                                  "or rename one",
                                                  place.line));
        if (row.may_be_other_device)
            notes.add(row.line,
                      "has an earlier row's node, device and metric, so it is a sample of the same "
                      "GPU; if not, tell them apart, as with --map node=cabinet+node");
        if (!added.samples.empty() && !result.samples.empty()) {
            require_same_kind(added, result, {row.line, place.line, "result"});
            if (added.summary.n > 1 || result.summary.n > 1)
                notes.add(row.line,
                          "repeats an earlier row's result, so its statistics are those of the "
                          "rows' values");
            result.samples.push_back(added.value());
        } else if (added.status != result.status) {
            notes.add(row.line, "its result has rows of another status, and the gravest stands");
        }
        if (weight_of(added) > weight_of(result)) {
            result = std::move(added);
            place.line = row.line;
        }
    }

    static void require_same_kind(const Result& row, const Result& earlier, const RowPair& pair) {
        pair.require_same("benchmark", row.task, earlier.task);
        pair.require_same("timer", row.timer, earlier.timer);
        pair.require_same("method", row.method, earlier.method);
        pair.require_same("mode", name_of(row.mode), name_of(earlier.mode));
    }

    static void settle(Result& result) {
        if (result.status != Status::ok) return;
        if (result.samples.empty())
            set_failure(result, Status::not_run,
                        result.reason.empty() ? "the table has no value" : result.reason);
        else if (result.samples.size() > 1 || !has_own_statistics(result.summary))
            result.summary = summarize(result.samples);
        else if (result.summary.n != 1)
            result.samples.clear();  // a median is none of them
    }

    NodeReport report_;
    std::map<std::string, Metric> metrics_;
    std::unordered_map<std::string, Place> devices_;
    std::unordered_map<std::string, Place> results_;
};

struct RunBuilder {
    RunInfo info;
    std::map<std::string, ReportBuilder> nodes;
};

RunInfo run_of(const ImportRow& row, RunInfo run, std::size_t runs_before) {
    run.origin = Origin::imported;
    if (!row.run_id.empty()) run.id = row.run_id;
    // Without times of their own, the runs keep the table's order.
    run.started = has_value(row.run_started)
                      ? row.run_started
                      : run.started + 0.001 * static_cast<double>(runs_before);
    return run;
}

std::vector<RunBuilder> gather_rows(RowReader rows, const RunInfo& defaults, Notes& notes) {
    std::vector<RunBuilder> runs;
    std::map<std::string, std::size_t> places;
    std::size_t reports = 0;
    PeerAgreement agreement;
    while (std::optional<ImportRow> row = rows.next()) {
        agreement.require(*row);
        const auto [place, is_new_run] = places.try_emplace(row->run_id, runs.size());
        if (is_new_run) runs.push_back({run_of(*row, defaults, runs.size())});
        const auto [node, is_new_node] = runs[place->second].nodes.try_emplace(row->node);
        if (is_new_node && ++reports > most_reports)
            throw LineError(row->line, fmt::format("more than {} nodes; are `node` and `run_id` "
                                                   "the right columns?",
                                                   most_reports));
        node->second.add(std::move(*row), notes);
    }
    return runs;
}

}  // namespace

ImportedTable import_table(std::string bytes, const ImportOptions& options) {
    const std::string text = decode_table(std::exchange(bytes, {}), options.encoding);
    Notes notes;
    std::vector<RunBuilder> runs = gather_rows(
        {find_header(text, options, notes), options.decimal, notes}, options.run, notes);
    if (runs.empty()) throw InputError("the table has a header and no rows");

    ImportedTable table{.notes = notes.sentences()};
    for (RunBuilder& run : runs) {
        std::vector<NodeReport>& reports = table.runs.emplace_back();
        for (auto& [node, builder] : run.nodes) reports.push_back(builder.finish(run.info, node));
    }
    set_aside_placeholders(table);
    return table;
}

}  // namespace shakedown::exchange
