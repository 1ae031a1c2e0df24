#include "orchestrator/exchange/export_columns.hpp"

#include <array>

#include "orchestrator/store/report_file.hpp"

namespace shakedown::exchange {
namespace {

template <std::string Result::* member>
ExportValue text_of(const ExportRow& row) {
    return row.result.*member;
}

template <std::string Subject::* member>
ExportValue subject_of(const ExportRow& row) {
    return row.result.subject.*member;
}

template <double Summary::* member>
ExportValue figure_of(const ExportRow& row) {
    return row.result.status == Status::ok ? row.result.summary.*member : no_value;
}

/// An imported summary may have come without its count.
ExportValue count_of(const ExportRow& row) {
    const std::uint64_t n = row.result.summary.n;
    if (row.result.status != Status::ok) return 0.0;
    return n == 0 ? no_value : static_cast<double>(n);
}

ExportValue known_fact(const Facts& facts, const char* name) {
    const std::string_view value = fact(facts, name);
    return value == unavailable ? "" : value;
}

using Row = const ExportRow&;

constexpr auto all_columns = std::to_array<ExportColumn>({
    {"node", [](Row row) -> ExportValue { return row.report.node.name; }},
    {"device", text_of<&Result::device>},
    {"model", [](Row row) -> ExportValue { return row.device.model; }},
    {"backend", text_of<&Result::backend>},
    {"benchmark", [](Row row) -> ExportValue { return store::benchmark_of(row.result); }},
    {"metric", text_of<&Result::metric>},
    {"params", text_of<&Result::params>},
    {"unit", text_of<&Result::unit>},
    {"better", [](Row row) -> ExportValue { return name_of(row.result.better); }},
    {"status", [](Row row) -> ExportValue { return name_of(row.result.status); }},
    {"reason", text_of<&Result::reason>},
    {"value", figure_of<&Summary::median>},
    {"n", count_of},
    {"mean", figure_of<&Summary::mean>},
    {"stddev", figure_of<&Summary::stddev>},
    {"min", figure_of<&Summary::min>},
    {"p99", figure_of<&Summary::p99>},
    {"max", figure_of<&Summary::max>},
    {"run_id", [](Row row) -> ExportValue { return row.report.run.id; }},
    {"timer", text_of<&Result::timer>},
    {"method", text_of<&Result::method>},
    {"mode", [](Row row) -> ExportValue { return name_of(row.result.mode); }},
    {"p999", figure_of<&Summary::p999>},
    {"precision", figure_of<&Summary::precision>},
    {"task", text_of<&Result::task>},
    {"details", text_of<&Result::details>},
    // The rest is what `check` needs to find a result's peers and to judge it.
    {"headline", [](Row row) -> ExportValue { return row.result.headline; }},
    {"judged", [](Row row) -> ExportValue { return row.result.judged; }},
    {"side", [](Row row) -> ExportValue { return name_of(row.metric.side); }},
    {"tolerance",
     [](Row row) -> ExportValue {
         return row.metric.tolerance > 0 ? row.metric.tolerance : no_value;
     }},
    {"sample_order", [](Row row) -> ExportValue { return name_of(row.metric.order); }},
    {"device_type", [](Row row) -> ExportValue { return name_of(row.device.type); }},
    {"mig_profile", [](Row row) { return known_fact(row.device.facts, device_fact::mig_profile); }},
    {"driver", [](Row row) { return known_fact(row.device.facts, device_fact::driver); }},
    {"host_cpu", [](Row row) { return known_fact(row.report.host, host_fact::cpu); }},
    {"run_started", [](Row row) -> ExportValue { return row.report.run.started; }},
    {"subject", [](Row row) -> ExportValue { return name_of(subject_kind(row.result)); }},
    {"port", subject_of<&Subject::port>},
    {"peer_node", subject_of<&Subject::peer_node>},
    {"peer", subject_of<&Subject::peer>},
    {"members", subject_of<&Subject::members>},
    {"slurm_cluster",
     [](Row row) { return known_fact(row.report.host, host_fact::slurm_cluster); }},
});

}  // namespace

std::span<const ExportColumn> export_columns() {
    return all_columns;
}

}  // namespace shakedown::exchange
