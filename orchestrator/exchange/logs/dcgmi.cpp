#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <string>

#include "model/text.hpp"
#include "orchestrator/exchange/logs/readers.hpp"

namespace shakedown::exchange {
namespace {

using nlohmann::json;

/// `page_retirement_row_remap` for `Page Retirement/Row Remap`.
std::string metric_of_test(const std::string& name) {
    std::string metric = lower_case(as_reason(name));
    std::ranges::replace_if(
        metric, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
    return metric.empty() ? "test" : metric;
}

/// One text in DCGM 2; later a list, whose key has been both `warning` and `warnings`.
std::string warnings_of(const json& result) {
    std::string all;
    for (const json& each : member(result, "warnings"))
        all += (all.empty() ? "" : "; ") + as_text(each) + as_text(member(each, "warning")) +
               as_text(member(each, "warnings"));
    return as_reason(all);
}

/// None where the result is of the node, a CPU or a switch.
std::vector<std::optional<std::size_t>> gpus_of(const json& result) {
    std::string ids = as_text(member(result, "gpu_id")) + as_text(member(result, "gpu_ids"));
    if (member(result, "entity_group") == "GPU") ids = as_text(member(result, "entity_id"));
    std::vector<std::optional<std::size_t>> gpus;
    for (const std::string_view id : split(ids, ',')) gpus.push_back(to_index(trim(id)));
    if (gpus.empty()) gpus.emplace_back();
    return gpus;
}

LogRow test_row(const std::string& name, const json& result) {
    const std::string word = lower_case(as_text(member(result, "status")));
    LogRow row{.metric = {.name = metric_of_test(name),
                          .title = as_reason(name) + " passed",
                          .unit = "count"},
               .samples = {1},
               .judged = false,
               .reason = warnings_of(result)};
    if (word == "fail")
        row.status = Status::failed;
    else if (word == "skip")
        row.status = Status::unsupported;
    else if (word != "pass" && word != "warn")
        row.status = Status::error;
    if (row.reason.empty() && word != "pass") row.reason = "DCGM says `" + as_reason(word) + "`";
    return row;
}

void add_test(const json& test, ToolLog& log) {
    const std::string name = as_text(member(test, "name"));
    bool has_failed = false;
    for (const json& result : member(test, "results")) {
        if (result.is_null()) continue;  // a GPU on which it was not run
        LogRow row = test_row(name, result);
        has_failed |= row.status == Status::failed;
        if (row.status == Status::ok && !row.reason.empty())
            log.notes.push_back(
                fmt::format("DCGM's test {} warns: {}", as_reason(name), row.reason));
        for (const auto& gpu : gpus_of(result)) {
            row.gpu = gpu;
            log.rows.push_back(row);
        }
    }
    // DCGM 4 can fail a test, and name no GPU.
    if (const LogRow whole = test_row(name, member(test, "test_summary"));
        whole.status == Status::failed && !has_failed)
        log.rows.push_back(whole);
}

void add_gpu(std::optional<std::size_t> index, const json& device_id, const json& serial,
             ToolLog& log) {
    if (!index) return;
    LogGpu& gpu = log.gpus[*index];
    if (!as_text(device_id).empty()) gpu.model = "NVIDIA device " + as_reason(as_text(device_id));
    if (const std::string number = as_reason(as_text(serial)); !number.empty() && number[0] != '<')
        gpu.serial = number;
}

void add_gpus(const json& run, ToolLog& log) {
    for (const json& group : member(run, "entity_groups"))
        for (const json& entity : member(group, "entities"))
            if (member(group, "entity_group") == "GPU")
                add_gpu(to_index(as_text(member(entity, "entity_id"))), member(entity, "device_id"),
                        member(entity, "serial_num"), log);
    // DCGM 3 lists the tested GPUs' device ids in their order.
    const json& ids = member(run, "GPU Device IDs");
    std::size_t place = 0;
    for (const std::size_t gpu : log.tested_gpus())
        if (ids.is_array() && place < ids.size())
            add_gpu(gpu, ids[place++],
                    member(member(run, "GPU Device Serials"), std::to_string(gpu).c_str()), log);
}

void add_diagnostic(const json& run, ToolLog& log) {
    for (const char* key : {"DCGM GPU Diagnostic", "DCGM Diagnostic"}) {
        const json& diagnostic = member(run, key);
        for (const json& category : member(diagnostic, "test_categories"))
            for (const json& test : member(category, "tests")) add_test(test, log);
        if (const json& error = member(diagnostic, "runtime_error"); !error.is_null())
            log.fail(Status::error, "DCGM could not run: " + as_text(error));
    }
    add_gpus(run, log);
}

ToolLog read_diagnostic(std::string_view text) {
    ToolLog log;
    const json run = json_in(text);
    if (run.is_null()) log.fail(Status::error, cut_short);
    add_diagnostic(run, log);
    for (const json& iteration : member(run, "iterations")) add_diagnostic(iteration, log);
    if (member(run, "Overall Result") == "Fail" &&
        std::ranges::count(log.rows, Status::failed, &LogRow::status) == 0)
        log.fail(Status::failed,
                 "DCGM's overall result is Fail " + as_text(member(run, "Warning")));
    return log;
}

}  // namespace

std::vector<ToolLog> read_dcgmi(std::string_view text) {
    static const Pattern mark(R"re("DCGM (?:GPU )?Diagnostic"|"Overall Result")re");
    static const Pattern start(R"(^\{)");
    return mark.is_in(text) ? read_each(text, start, read_diagnostic) : std::vector<ToolLog>();
}

}  // namespace shakedown::exchange
