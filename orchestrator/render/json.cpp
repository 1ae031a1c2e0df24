#include <nlohmann/json.hpp>

#include "orchestrator/render/formats.hpp"
#include "orchestrator/render/next_steps.hpp"
#include "orchestrator/render/suite_changes.hpp"
#include "orchestrator/render/wording.hpp"
#include "orchestrator/terminal/format.hpp"

namespace shakedown::render {
namespace {

/// It writes no_value as null.
using Json = nlohmann::ordered_json;

Json json_of(const analysis::Finding& finding) {
    return {{"level", name_of(finding.level)},
            {"metric", finding.metric},
            {"params", finding.params},
            {"value", finding.value},
            {"reference", finding.reference},
            {"against", name_of(finding.against)},
            {"message", finding.message},
            {"cause", finding.cause},
            {"evidence", finding.evidence},
            {"backend", finding.backend},
            {"unit", finding.unit},
            {"earlier", finding.earlier},
            {"also", finding.also}};
}

Json json_of(const RunInfo& run, std::span<const BenchmarkInfo> catalog) {
    return {{"id", run.id},
            {"origin", name_of(run.origin)},
            {"suite", run.suite.name},
            {"suite_changes", departures_of(run, catalog)},
            {"job_id", run.job_id},
            {"started", terminal::iso_time(run.started)}};
}

Json array_of(const std::vector<analysis::Finding>& findings) {
    Json array = Json::array();
    for (const analysis::Finding& finding : findings) array.push_back(json_of(finding));
    return array;
}

}  // namespace

std::string to_json(const analysis::Assessment& assessment) {
    const analysis::Fleet& fleet = assessment.fleet;
    const analysis::Verdict& verdict = assessment.verdict;
    Json runs = Json::array();
    for (const RunInfo& run : fleet.runs) runs.push_back(json_of(run, assessment.inputs.catalog));
    Json devices = Json::array();
    Json missing = Json::array();
    for (const analysis::Missing& gap : verdict.missing)
        missing.push_back({{"node", gap.node}, {"message", gap.message}, {"device", ""}});
    for (std::size_t i = 0; i < fleet.devices.size(); ++i) {
        const analysis::Device& device = fleet.devices[i];
        const analysis::DeviceVerdict& own = verdict.devices[i];
        const std::string& node = fleet.node_of(device).name;
        devices.push_back({{"node", node},
                           {"device", device.id},
                           {"model", device.model},
                           {"verdict", name_of(own.grade)},
                           {"findings", array_of(own.findings)},
                           {"cleared", array_of(own.cleared)},
                           {"type", name_of(device.type)},
                           {"measured", device.measured}});
        for (const std::string& lack : own.lacks)
            missing.push_back(
                {{"node", node}, {"message", device.id + ": " + lack}, {"device", device.id}});
    }
    const Json document = {{"verdict", name_of(verdict.grade)},
                           {"summary", headline(assessment)},
                           {"runs", std::move(runs)},
                           {"devices", std::move(devices)},
                           {"missing", std::move(missing)},
                           {"notes", verdict.unjudged},
                           {"exclude", host_list(verdict.exclude)},
                           {"suspects", host_list(verdict.suspects)}};
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace shakedown::render
