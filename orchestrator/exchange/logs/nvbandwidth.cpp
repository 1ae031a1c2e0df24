#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <string>

#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/exchange/logs/readers.hpp"

namespace shakedown::exchange {
namespace {

/// A column for each GPU; a row for the CPU, or for each GPU.
struct Matrix {
    std::string test;
    std::string description;
    std::vector<std::vector<std::string>> rows;

    bool says(std::string_view part) const { return description.find(part) != std::string::npos; }
};

/// The other tests contend for the host or a switch: in them, one healthy node's GPUs can differ by
/// half.
bool is_judged(const Matrix& matrix) {
    constexpr auto steady =
        words("host_to_device_memcpy_ce", "device_to_host_memcpy_ce", "device_local_copy");
    return matrix.says("GPU(row)") || std::ranges::count(steady, matrix.test) > 0;
}

LogRow row_for(const Matrix& matrix, std::size_t row, std::size_t column, double value) {
    if (std::max(row, column) >= most_gpus) throw InputError("it has too many GPUs for a node");
    const bool is_time = matrix.says("(ns)");
    LogRow figure{.metric = {.name = as_reason(matrix.test),
                             .unit = is_time ? "ns" : "GB/s",
                             .better = is_time ? Better::lower : Better::higher,
                             .side = matrix.says("CPU") ? Side::host : Side::device},
                  .samples = {value},
                  .judged = is_judged(matrix),
                  .gpu = column};
    if (!matrix.says("GPU(row)")) return figure;
    figure.peer = row;
    // In a test of reads the data go from the column to the row, whatever its arrow shows.
    if (matrix.test.find("_read_") == std::string::npos) std::swap(figure.gpu, figure.peer);
    return figure;
}

void add_matrix(const Matrix& matrix, ToolLog& log) {
    for (std::size_t row = 0; row < matrix.rows.size(); ++row) {
        for (std::size_t column = 0; column < matrix.rows[row].size(); ++column) {
            const std::string& cell = matrix.rows[row][column];
            if (cell == "N/A" || (row == column && matrix.says("GPU(row)"))) continue;
            const std::optional<double> value = to_number(cell);
            if (!value) return log.fail(Status::error, matrix.test + " has the figure " + cell);
            log.rows.push_back(row_for(matrix, row, column, *value));
        }
    }
}

/// `0: NVIDIA H100 (00000000:18:00)`, where old versions have no address, and JSON adds the node.
void add_listed_gpu(std::string_view entry, ToolLog& log) {
    static const Pattern parts(
        R"(^(\d++): (.+?)(?: \(\w*?(\w{4}:\w\w:\w\w)\))?(?:: \((\S+)\))?\h*+$)");
    const Pattern::Match match = parts.find(entry);
    const std::optional<std::size_t> gpu = match.empty() ? std::nullopt : to_index(match[1]);
    if (!gpu) return;
    log.gpus[*gpu] = {.model = as_reason(match[2]),
                      .pci_address = match[3].empty() ? "" : lower_case(match[3]) + ".0"};
    if (!match[4].empty()) log.nodes.insert(as_reason(match[4]));
}

void add_faults(std::string_view text, ToolLog& log) {
    static const Pattern wrong("Invalid value when checking the pattern|h_errorFlag == 0");
    static const Pattern failed(" in expression |^(?:ERROR|Error): ");
    static const Pattern many_nodes(R"(^Process\h++\d++ \(|multinode_\w++\.\n(?!\n))");
    if (many_nodes.is_in(text)) throw InputError("nvbandwidth's tests across nodes cannot be read");
    fail_on(wrong, text, Status::wrong_answer, log);
    fail_on(failed, text, Status::failed, log);
}

/// A test in both directions prints each, and last their total, which is the one that is kept.
Matrix last_matrix(std::string_view test, std::string_view text) {
    static const Pattern matrix(
        R"(^(.*\((?:GB/s|ns)\))\h*+\n.*+\n((?:\h*+\d++\h.*+\n)++)\s*+.*SUM )");
    const std::vector<Pattern::Match> found = matrix.find_all(text);
    if (found.empty()) return {};
    Matrix last{std::string(test), std::string(found.back()[1])};
    for (const std::string_view line : split(trim(found.back()[2]), '\n')) {
        const std::vector<std::string_view> cells = words_in(line);
        if (!cells.empty()) last.rows.emplace_back(cells.begin() + 1, cells.end());
    }
    return last;
}

ToolLog read_bandwidth_text(std::string_view text) {
    static const Pattern node(R"(^([A-Za-z0-9][\w.-]*+)\nDevice 0: )");
    static const Pattern gpu(R"(^Device (\d++: .++))");
    static const Pattern test(R"(^Running (\w++)\.)");
    static const Pattern early_version(R"(nvbandwidth Version: v0\.[0-5]\b)");
    static const Pattern end("^NOTE: The reported results may not reflect");

    ToolLog log;
    if (const Pattern::Match name = node.find(text); !name.empty())
        log.nodes.insert(as_reason(name[1]));
    for (const Pattern::Match& each : gpu.find_all(text)) add_listed_gpu(each[1], log);
    add_faults(text, log);

    std::string_view rest = text;
    for (const std::string_view part : test.parts_of(text)) {
        rest = part;
        const std::string_view name = test.find(part).at(1);
        const Matrix matrix = last_matrix(name, part);
        if (matrix.rows.empty()) log.fail(Status::error, fmt::format("{} has no figures", name));
        // Its total was cut off.
        if (!matrix.says("1 bandwidth") && !matrix.says("2 bandwidth")) add_matrix(matrix, log);
    }
    log.has_no_end_mark = early_version.is_in(text);
    if (!log.has_no_end_mark && !end.is_in(rest)) log.fail(Status::error, cut_short);
    return log;
}

Matrix matrix_of(const nlohmann::json& test) {
    Matrix matrix{as_text(member(test, "name")), as_text(member(test, "bandwidth_description"))};
    for (const nlohmann::json& cells : member(test, "bandwidth_matrix")) {
        std::vector<std::string>& row = matrix.rows.emplace_back();
        for (const nlohmann::json& cell : cells) row.push_back(as_text(cell));
    }
    // The rows of each direction stand above those of the total.
    if (matrix.says(" Total ") && matrix.rows.size() % 3 == 0)
        matrix.rows.erase(matrix.rows.begin(), matrix.rows.end() - (std::ssize(matrix.rows) / 3));
    return matrix;
}

ToolLog read_bandwidth_json(std::string_view text) {
    ToolLog log;
    const nlohmann::json document = json_in(text);
    const nlohmann::json& run = member(document, "nvbandwidth");
    add_faults(text, log);
    if (run.is_null()) log.fail(Status::error, cut_short);
    if (const auto& error = member(run, "error"); !error.is_null())
        log.fail(Status::failed, as_text(error));
    for (const nlohmann::json& gpu : member(run, "GPU Device list"))
        add_listed_gpu(as_text(gpu), log);
    for (const nlohmann::json& test : member(run, "testcases")) {
        const Matrix matrix = matrix_of(test);
        const std::string status = as_text(member(test, "status"));
        if (matrix.test.starts_with("multinode") && status != "Waived")
            throw InputError("nvbandwidth's tests across nodes cannot be read");
        if (status == "Passed")
            add_matrix(matrix, log);
        else if (status != "Waived")
            log.fail(lower_case(status) == "error" ? Status::failed : Status::error,
                     fmt::format("{} has the status {}", matrix.test, status));
    }
    return log;
}

}  // namespace

std::vector<ToolLog> read_nvbandwidth(std::string_view text) {
    static const Pattern json_mark(R"re("nvbandwidth"\h*+:)re");
    static const Pattern json_start(R"(^\{)");
    static const Pattern start("^nvbandwidth Version: ");
    return json_mark.is_in(text) ? read_each(text, json_start, read_bandwidth_json)
                                 : read_each(text, start, read_bandwidth_text);
}

}  // namespace shakedown::exchange
