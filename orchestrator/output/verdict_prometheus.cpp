#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "orchestrator/exchange/prometheus.hpp"
#include "orchestrator/output/formats.hpp"
#include "orchestrator/verdict/missing_gpus.hpp"

namespace shakedown::output {
namespace {

using verdict::Grade;

/// Two parts may go by the same labels, and no series may come twice: the greater value stands.
class Gauge {
public:
    Gauge(const char* name, const char* help) : name_(name), help_(help) {}

    void set(const std::string& labels, double value) {
        if (!std::isfinite(value)) return;
        double& kept = values_.try_emplace(labels, value).first->second;
        kept = std::max(kept, value);
    }

    std::string text() const {
        std::string lines = exchange::gauge_header(name_, help_);
        for (const auto& [labels, value] : values_)
            lines += fmt::format("{}{{{}}} {}\n", name_, labels, value);
        return lines;
    }

private:
    const char* name_;
    const char* help_;
    std::map<std::string, double> values_;
};

/// The higher the worse, so that `max by (node)` gives a node's.
double level_of(Grade grade) {
    if (grade == Grade::fail) return 3;
    if (grade == Grade::incomplete) return 2;
    return grade == Grade::warn ? 1 : 0;
}

std::string series_labels(const verdict::SubjectVerdict& own, std::string_view model = {}) {
    std::string labels = "kind=" + exchange::label_value(name_of(own.kind()));
    const auto add = [&](const char* name, std::string_view value) {
        if (!value.empty()) labels += fmt::format(",{}={}", name, exchange::label_value(value));
    };
    if (own.kind() != SubjectKind::group) add("node", own.node);
    add("device", own.device);
    add("model", model);
    add("port", own.subject.port);
    add("switch", own.network_switch);
    add("peer_node", own.subject.peer_node);
    add("peer", own.subject.peer);
    add("members", own.subject.members);
    return labels;
}

double last_measured(const fleet::Device& part, const fleet::Fleet& fleet) {
    double time = no_value;
    for (const fleet::Visit& visit : part.visits)
        if (visit.measured) time = std::fmax(time, fleet.runs[visit.run].started);
    return time;
}

}  // namespace

std::string to_prometheus(const verdict::Assessment& assessment) {
    const fleet::Fleet& fleet = assessment.fleet;
    const verdict::Verdict& verdict = assessment.verdict;
    Gauge grades("shakedown_verdict", "0 pass, 1 warning, 2 incomplete, 3 fail.");
    Gauge findings("shakedown_findings", "The failures and warnings of a part.");
    Gauge worst("shakedown_worst_shortfall_ratio",
                "How far a part's worst figure is behind its reference; 0.1 is 10% worse.");
    Gauge times("shakedown_measured_timestamp_seconds",
                "The start of the latest run that measured a part.");
    Gauge absent("shakedown_missing_gpus", "The GPUs that a node should have and no run found.");

    const std::string whole = R"(kind="cluster")";
    grades.set(whole, level_of(verdict.grade));
    for (std::size_t i = 0; i < verdict.size(); ++i) {
        const verdict::SubjectVerdict& own = verdict.of(i);
        if (!own.is_listed()) continue;
        const std::string labels =
            series_labels(own, i < fleet.devices.size() ? fleet.devices[i].model : "");
        // A GPU that a health check left alone has earned no pass.
        if (!own.left_alone || own.grade != Grade::pass) grades.set(labels, level_of(own.grade));
        findings.set(labels, static_cast<double>(own.findings.size()));
        for (const verdict::Deviation& figure : own.deviations) worst.set(labels, figure.worse_by);
        if (i >= fleet.subject_count()) continue;
        const double time = last_measured(fleet.subject(i), fleet);
        times.set(labels, time);
        times.set(whole, time);
    }
    for (const verdict::Gap& gap : verdict.missing)
        if (!gap.node.empty())
            grades.set(series_labels({.node = gap.node}), level_of(Grade::incomplete));
    for (const verdict::MissingGpus& gpus : missing_gpus(assessment))
        absent.set(series_labels({.node = gpus.node}), static_cast<double>(gpus.count));
    return grades.text() + findings.text() + worst.text() + times.text() + absent.text();
}

}  // namespace shakedown::output
