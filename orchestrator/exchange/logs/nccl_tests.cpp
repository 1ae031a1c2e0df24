#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <string>

#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/exchange/logs/readers.hpp"

namespace shakedown::exchange {
namespace {

using Cells = std::vector<std::string_view>;

Metric over_sizes(const char* name, const char* title, const char* unit, Better better) {
    return {.name = name,
            .title = title,
            .unit = unit,
            .better = better,
            .axis = "bytes",
            .log_axis = true};
}

/// The columns differ by collective and version, so the header says where the figures are.
class SweepTable {
public:
    SweepTable(Cells header, Params params, ToolLog& log)
        : names_(std::ranges::find(header, "time"), header.end()),
          first_(header.size() - names_.size()),
          has_op_(header.size() > 3 && header[3].ends_with("op")),
          params_(std::move(params)),
          to_us_(header.at(0) == "bytes" ? 1000 : 1),
          log_(log) {
        if (names_.back() == "timestamp") names_.emplace_back("time of day");
    }

    void add(std::string_view line) {
        Cells cells = words_in(line);
        if (has_op_ && cells.size() > 3 && to_number(cells[3]))  // some versions leave it blank
            cells.insert(cells.begin() + 3, "none");
        if (first_ < 3 || cells.size() != first_ + names_.size() || !add_figures(cells))
            log_.fail(Status::error, "a row cannot be read: " + std::string(line));
    }

private:
    bool add_figures(const Cells& cells) {
        Params params = params_;
        params["bytes"] = cells[0];
        params["type"] = cells[2];
        if (has_op_ && cells[3] != "none") params["op"] = cells[3];

        std::size_t times = 0;
        for (std::size_t i = 0; i < names_.size(); ++i) {
            const std::string_view name = names_[i];
            const std::optional<double> value = to_number(cells[first_ + i]);
            if (name == "#wrong" && value > 0)
                log_.fail(Status::wrong_answer,
                          fmt::format("{} values were wrong at {} bytes", *value, cells[0]));
            if (name != "time" && name != "busbw") continue;
            if (!value) return false;
            times += name == "time" ? 1 : 0;
            if (cells[0] == "0" || (name == "time" && times > 1)) continue;
            log_.rows.push_back({metric_of(name, times > 1),
                                 params,
                                 {name == "time" ? *value * to_us_ : *value},
                                 false});
        }
        return true;
    }

    static Metric metric_of(std::string_view column, bool in_place) {
        if (column == "time") return over_sizes("time", "time", "us", Better::lower);
        if (!in_place) return over_sizes("busbw", "bus bandwidth", "GB/s", Better::higher);
        return over_sizes("busbw_in_place", "bus bandwidth in place", "GB/s", Better::higher);
    }

    Cells names_;  // from the first `time` on
    std::size_t first_;
    bool has_op_;
    Params params_;
    double to_us_;
    ToolLog& log_;
};

/// Small messages scatter too much to fail by.
void judge_largest_size(std::vector<LogRow>& rows) {
    const auto size_of = [](const LogRow& row) { return to_number(row.params.at("bytes")); };
    if (rows.empty()) return;
    const auto largest = size_of(std::ranges::max(rows, {}, size_of));
    for (LogRow& row : rows) row.judged = row.metric.name == "busbw" && size_of(row) == largest;
}

ToolLog read_nccl_run(std::string_view text) {
    static const Pattern name(R"(Collective test starting: (\w+?)(?:_perf\w*+)?$)");
    static const Pattern rank(R"(^#?\h++Rank\h++\d++ .*?\bon\h++(\S++) device)");
    static const Pattern header(R"(^#\h++((?:size\h++count|bytes\h++N)\h.*\btime\h.*))");
    static const Pattern row(R"(^\h*+\d++\h++\d++\h++[a-z]\w++.*)");
    static const Pattern wrong(R"(Out of bounds values\h*+: (?:[1-9]|.*FAILED))");
    static const Pattern failed(
        R"(Test (?:NCCL |CUDA )?failure|Test timeout|Avg bus bandwidth.*FAILED)");
    static const Pattern end(R"(Avg bus bandwidth\h*+:.*\n)");

    ToolLog log;
    const std::vector<Pattern::Match> ranks = rank.find_all(text);
    for (const Pattern::Match& each : ranks)
        if (each[1] != "localhost") log.nodes.insert(as_reason(each[1]));
    Params params{{"ranks", std::to_string(ranks.size())}};
    if (const Pattern::Match test = name.find(text); !test.empty()) params["test"] = test[1];

    const std::vector<Pattern::Match> ends = end.find_all(text);
    const std::vector<Pattern::Match> headers = header.find_all(text);
    if (ends.size() != 1 || headers.size() > 1) log.fail(Status::error, cut_short);
    if (!headers.empty()) {
        const Cells names = words_in(headers[0][1]);
        if (std::ranges::count(names, "time") == 0) throw InputError("the table has no `time`");
        SweepTable table(names, params, log);
        for (const Pattern::Match& line : row.find_all(header.parts_of(text).front()))
            table.add(line[0]);
    }
    fail_on(wrong, text, Status::wrong_answer, log);
    fail_on(failed, text, Status::failed, log);
    if (log.status != Status::ok) log.rows.clear();
    judge_largest_size(log.rows);
    return log;
}

}  // namespace

std::vector<ToolLog> read_nccl_tests(std::string_view text) {
    // NCCL_DEBUG's lines land in the middle of rows.
    static const Pattern debug(
        R"((?<![A-Za-z_.])[A-Za-z][\w.-]{0,99}+:\d++:\d++ \[\d++\] NCCL INFO .*+\n?|NCCL version \d.*+\n?)");
    static const Pattern named_start("^# Collective test starting");
    static const Pattern start(R"(^#? ?nThread \d++ nGpus)");
    static const Pattern any_part("# Using devices|Avg bus bandwidth|Test (?:NCCL|CUDA) failure");
    const std::string own = debug.erase_from(text);
    if (named_start.is_in(own)) return read_each(own, named_start, read_nccl_run);
    if (start.is_in(own)) return read_each(own, start, read_nccl_run);
    if (any_part.is_in(own)) return {read_nccl_run(own)};
    return {};
}

}  // namespace shakedown::exchange
