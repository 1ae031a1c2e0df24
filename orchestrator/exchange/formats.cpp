#include "orchestrator/exchange/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "model/params.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/exchange/csv_cell.hpp"
#include "orchestrator/exchange/prometheus.hpp"
#include "orchestrator/store/report_file.hpp"

namespace shakedown::exchange {
namespace {

template <class Text>
std::string joined_columns(const Text& text_for) {
    std::vector<std::string> texts;
    texts.reserve(export_columns().size());
    for (const ExportColumn& column : export_columns()) texts.emplace_back(text_for(column));
    return fmt::to_string(fmt::join(texts, ","));
}

struct AsCsv {
    std::string operator()(std::string_view text) const { return text_cell(text); }
    std::string operator()(double number) const { return number_cell(number); }
    // A spreadsheet would turn `true` into the word of its own language.
    std::string operator()(bool flag) const { return flag ? "yes" : "no"; }
};

std::string csv_line(const ExportRow& row) {
    return joined_columns([&](auto& column) { return std::visit(AsCsv{}, column.of(row)); }) + '\n';
}

struct AsJson {
    std::string operator()(std::string_view text) const {
        return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    std::string operator()(double number) const {
        return std::isfinite(number) ? number_cell(number) : "null";
    }
    std::string operator()(bool flag) const { return flag ? "true" : "false"; }
};

std::string json_object(const ExportRow& row) {
    return fmt::format("\n{{{}}}", joined_columns([&](const ExportColumn& column) {
                           return fmt::format("\"{}\":{}", column.name,
                                              std::visit(AsJson{}, column.of(row)));
                       }));
}

std::string labels_of(const ExportRow& row) {
    const auto value = label_value;
    const Result& result = row.result;
    std::string labels =
        fmt::format("node={},device={},model={},backend={},metric={},params={},unit={},run_id={}",
                    value(row.report.node.name), value(result.device), value(row.device.model),
                    value(result.backend), value(result.metric), value(result.params),
                    value(result.unit), value(row.report.run.id));
    // A device's series keep the names by which dashboards know them.
    if (const SubjectKind kind = subject_kind(result); kind != SubjectKind::device)
        labels +=
            fmt::format(",subject={},port={},peer_node={},peer={},members={}", value(name_of(kind)),
                        value(result.subject.port), value(result.subject.peer_node),
                        value(result.subject.peer), value(result.subject.members));
    if (const auto cluster = fact(row.report.host, host_fact::slurm_cluster);
        cluster != unavailable)
        labels += ",slurm_cluster=" + value(cluster);
    return labels;
}

std::string value_sample(const ExportRow& row) {
    if (row.result.status != Status::ok || !std::isfinite(row.result.value())) return {};
    return fmt::format("shakedown_result{{{}}} {}\n", labels_of(row), row.result.value());
}

std::string status_sample(const ExportRow& row) {
    return fmt::format("shakedown_result_ok{{{},status=\"{}\"}} {:d}\n", labels_of(row),
                       name_of(row.result.status), row.result.status == Status::ok);
}

auto at_most_one(std::string (*entry_of)(const ExportRow&)) {
    return [entry_of](const ExportRow& row, const EntrySink& take) {
        if (const std::string entry = entry_of(row); !entry.empty()) take(entry);
    };
}

Section gauge(std::string_view name, std::string_view help,
              std::string (*sample)(const ExportRow&)) {
    return {.opening = gauge_header(name, help),
            .entries = at_most_one(sample),
            .unique_part = [](std::string_view line) { return line.substr(0, line.rfind(' ')); }};
}

/// Those columns of a result that say whose samples they are, and of what.
constexpr auto identity_columns = std::to_array<std::string_view>(
    {"node", "device", "model", "backend", "metric", "unit", "run_id", "timer", "method", "mode",
     "subject", "port", "peer_node", "peer", "members", "slurm_cluster"});
constexpr auto sample_columns = std::to_array<std::string_view>({"burst", "sample", "value"});

/// An imported table may call a parameter `mode`, or anything else.
std::string column_for_parameter(const std::string& name) {
    const bool is_taken = std::ranges::count(identity_columns, name) > 0 ||
                          std::ranges::count(sample_columns, name) > 0 || name.empty() ||
                          name.starts_with("param_");
    return is_taken ? "param_" + name : name;
}

ExportValue parameter_value(const Params& params, const std::string& name) {
    const auto found = params.find(name);
    if (found == params.end()) return no_value;
    const std::string& text = found->second;
    // Text such as `007` names something, and is no number.
    if (const auto number = to_number(text); number && number_cell(*number) == text) return *number;
    try {
        if (name.ends_with("bytes")) return static_cast<double>(parse_bytes(text));
    } catch (const InputError&) {
        return text;
    }
    return text;
}

class SampleRows {
public:
    SampleRows(bool as_json, const std::set<std::string>& parameters)
        : as_json_(as_json), parameters_(parameters.begin(), parameters.end()) {}

    std::string header() const {
        std::vector<std::string> names(identity_columns.begin(), identity_columns.end());
        for (const std::string& name : parameters_)
            names.push_back(text_cell(column_for_parameter(name)));
        return fmt::format("{},{}\n", fmt::join(names, ","), fmt::join(sample_columns, ","));
    }

    void operator()(const ExportRow& row, const EntrySink& take) const {
        std::string line = as_json_ ? "\n{" : "";
        for (const std::string_view name : identity_columns)
            line += cell(name,
                         std::ranges::find(export_columns(), name, &ExportColumn::name)->of(row)) +
                    ',';
        const Params params = split_params(row.result.params);
        for (const std::string& name : parameters_)
            line += cell(column_for_parameter(name), parameter_value(params, name)) + ',';

        const std::size_t shared = line.size();
        const std::uint64_t burst_size = store::burst_size_of(row.result);
        for (std::size_t i = 0; i < row.result.samples.size(); ++i) {
            const std::string burst =
                burst_size > 0 ? std::to_string(i / burst_size) : cell({}, no_value);
            const std::string value = cell({}, row.result.samples[i]);
            line.resize(shared);
            line += as_json_
                        ? fmt::format(R"("burst":{},"sample":{},"value":{}}})", burst, i, value)
                        : fmt::format("{},{},{}\n", burst, i, value);
            take(line);
        }
    }

private:
    /// In JSON, after its name if it has one.
    std::string cell(std::string_view name, const ExportValue& value) const {
        if (!as_json_) return std::visit(AsCsv{}, value);
        return (name.empty() ? "" : AsJson{}(name) + ':') + std::visit(AsJson{}, value);
    }

    bool as_json_;
    std::vector<std::string> parameters_;
};

}  // namespace

Section sample_section(ExportFormat format, const std::set<std::string>& parameters) {
    const SampleRows rows(format == ExportFormat::json, parameters);
    if (format == ExportFormat::json) return {"[", rows, ",", "\n]\n"};
    return {rows.header(), rows};
}

std::vector<Section> sections_of(ExportFormat format) {
    if (format == ExportFormat::csv)
        return {{joined_columns([](auto& column) { return column.name; }) + '\n',
                 at_most_one(csv_line)}};
    if (format == ExportFormat::json) return {{"[", at_most_one(json_object), ",", "\n]\n"}};
    // Prometheus wants the lines of each of its metrics together.
    return {gauge("shakedown_result", "The median of a result, in the unit that its label names.",
                  value_sample),
            gauge("shakedown_result_ok", "1 if a result has a value; if not, its status says why.",
                  status_sample)};
}

}  // namespace shakedown::exchange
