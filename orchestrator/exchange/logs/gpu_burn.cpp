#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "model/text.hpp"
#include "model/units.hpp"
#include "model/uuid.hpp"
#include "orchestrator/exchange/logs/readers.hpp"
#include "orchestrator/exchange/placeholders.hpp"

namespace shakedown::exchange {
namespace {

/// One GPU, over the progress lines.
struct Burn {
    double products = 0;
    double last_progress = 0;  // percent of the run, when `products` last rose
    std::vector<double> rates;
    bool has_errors = false;
    bool died = false;
    bool has_verdict = false;
};

using Burns = std::map<std::size_t, Burn>;

/// `12 (6311 Gflop/s) - 0 (0 Gflop/s)`
void add_rates(std::string_view part, double percent, Burns& burns) {
    const std::vector<std::string_view> cells = words_in(part);
    for (std::size_t at = 0; at + 2 < cells.size() && at / 4 < most_gpus; at += 4) {
        Burn& burn = burns[at / 4];
        const std::optional<double> products = to_number(cells[at]);
        const std::optional<double> rate = to_number(cells[at + 1].substr(1));
        burn.died |= products == -1;
        // The line is drawn again whenever any GPU reports.
        if (!rate || !(products > burn.products)) continue;
        burn.products = *products;
        burn.last_progress = percent;
        burn.rates.push_back(*rate);
    }
}

/// `0 - 17  (WARNING!)- 0`
void add_errors(std::string_view part, Burns& burns) {
    std::size_t counts = 0;
    for (const std::string_view cell : words_in(part)) {
        counts += to_number(cell) ? 1 : 0;
        if (cell.starts_with("(WARNING!)") && burns.contains(counts - 1))
            burns[counts - 1].has_errors = true;
    }
}

/// gpu-burn ends with status 0, and says OK of a GPU that never began or that hung.
LogRow burn_row(const Burn& burn, bool could_not_start) {
    LogRow row{.metric = {.name = "rate", .unit = "Gflop/s", .better = Better::higher},
               .samples = burn.rates,
               .judged = burn.rates.size() > 1};
    // The first rate holds the start of the process, and is half the others or less.
    if (row.judged) row.samples.erase(row.samples.begin());
    const auto fail = [&](Status status, std::string reason) {
        row.status = status;
        row.reason = std::move(reason);
        return row;
    };
    const double usual_pause =
        burn.last_progress / static_cast<double>(std::max<std::size_t>(burn.rates.size(), 1));
    // The count of errors of a dead process is whatever lay in memory.
    if (burn.has_errors) return fail(Status::wrong_answer, "gpu-burn found its products to differ");
    if (burn.died && !(could_not_start && burn.rates.empty()))
        return fail(Status::failed, "gpu-burn's process on it died");
    if (!burn.has_verdict) return fail(Status::error, std::string(cut_short));
    if (burn.rates.empty()) return fail(Status::error, "gpu-burn did no work on it");
    if (100 - burn.last_progress > std::max(20.0, 5 * usual_pause))
        return fail(Status::error,
                    fmt::format("it did no work after {}% of the run", burn.last_progress));
    return row;
}

/// The list is nvidia-smi's, which heeds neither CUDA_VISIBLE_DEVICES nor CUDA's order: the fastest
/// first. So its UUIDs fit only where all GPUs are alike, and all were tested.
void name_gpus(std::string_view text, std::size_t tested, ToolLog& log) {
    static const Pattern listed(R"(^GPU \d++: (.+) \(UUID: (\S+)\))");
    const std::vector<Pattern::Match> gpus = listed.find_all(text, most_gpus);
    const auto is_like_first = [&](const Pattern::Match& gpu) { return gpu[1] == gpus[0][1]; };
    if (gpus.empty() || !std::ranges::all_of(gpus, is_like_first)) return;
    for (const std::size_t gpu : log.tested_gpus()) {
        log.gpus[gpu].model = as_reason(gpus[0][1]);
        if (gpus.size() == tested && gpu < tested && has_uuid(gpus[gpu][2]) &&
            !means_no_name(gpus[gpu][2]))
            log.gpus[gpu].uuid = as_reason(gpus[gpu][2]);
    }
}

Burns burns_in(std::string_view text) {
    static const Pattern progress(R"((\d{1,3}+\.\d)%\h++proc'd:([^e\n]*+)errors:([^t\n]*+))");
    static const Pattern verdict(R"(^\h*+GPU (\d++): (OK|FAULTY))");
    Burns burns;
    for (const Pattern::Match& line : progress.find_all(text)) {
        add_rates(line[2], to_number(line[1]).value_or(0), burns);
        add_errors(line[3], burns);
    }
    for (const Pattern::Match& line : verdict.find_all(text)) {
        const std::optional<std::size_t> gpu = to_index(line[1]);
        if (!gpu) continue;
        Burn& burn = burns[*gpu];
        burn.has_verdict = true;
        burn.has_errors |= line[2] == "FAULTY" && !burn.died;
    }
    return burns;
}

ToolLog read_burn(std::string_view text) {
    static const Pattern setup(
        R"(Initialized device (\d++) .*using (DOUBLES|FLOATS)(, using Tensor)?)");
    static const Pattern end(R"(^Tested (\d++) GPUs:)");
    static const Pattern no_start("Couldn't init|No CUDA devices");

    ToolLog log;
    const Burns burns = burns_in(text);
    const Pattern::Match first = setup.find(text);
    const bool could_not_start = no_start.is_in(text);
    for (const auto& [gpu, burn] : burns) {
        LogRow& row = log.rows.emplace_back(burn_row(burn, could_not_start));
        row.gpu = gpu;
        if (first.empty()) continue;
        row.params = {{"type", first[2] == "FLOATS" ? "f32" : "f64"},
                      {"tensor_cores", first[3].empty() ? "no" : "yes"}};
        // After `-i 3`, that GPU is called 0 everywhere but here.
        if (burns.size() == 1) row.gpu = to_index(first[1]).value_or(gpu);
    }
    name_gpus(text, burns.size(), log);

    fail_on(no_start, text, Status::error, log);
    const std::vector<Pattern::Match> ends = end.find_all(text);
    if (ends.size() > 1) log.fail(Status::error, "nothing parts the log's several runs");
    if (ends.empty() || to_index(ends[0][1]) != burns.size()) log.fail(Status::error, cut_short);
    return log;
}

}  // namespace

std::vector<ToolLog> read_gpu_burn(std::string_view text) {
    static const Pattern start(R"(^GPU 0: .*\(UUID: )");
    static const Pattern any_part(R"(proc'd:|Burning for \d|^Tested \d++ GPUs:)");
    if (start.is_in(text)) return read_each(text, start, read_burn);
    if (any_part.is_in(text)) return {read_burn(text)};
    return {};
}

}  // namespace shakedown::exchange
