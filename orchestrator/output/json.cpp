#include <nlohmann/json.hpp>

#include "orchestrator/output/formats.hpp"
#include "orchestrator/output/next_steps.hpp"
#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/headline.hpp"
#include "orchestrator/text/words.hpp"
#include "orchestrator/verdict/hardware.hpp"

namespace shakedown::output {
namespace {

/// It writes no_value as null.
using Json = nlohmann::ordered_json;

Json json_of(const std::optional<verdict::Waived>& waiver) {
    if (!waiver) return nullptr;
    return {{"reason", waiver->reason},
            {"until", text::date(waiver->until)},
            {"ended", waiver->has_ended}};
}

Json json_of(const verdict::Finding& finding, const fleet::Fleet& fleet) {
    const auto label = [&](fleet::QuantityId id) { return label_of(fleet.quantities[id]); };
    return {{"rule", finding.rule.name},
            {"run_id", finding.run_id},
            {"level", name_of(finding.level)},
            {"metric", finding.figure.metric},
            {"params", finding.figure.params},
            {"value", finding.value},
            {"reference", finding.reference},
            {"against", name_of(finding.against)},
            {"message", text::sentence(finding)},
            {"cause", text::phrase(finding.cause)},
            {"evidence", text::evidence_of(finding)},
            {"backend", finding.figure.backend},
            {"unit", finding.figure.unit},
            {"earlier", finding.earlier},
            {"also", text::each_of(finding.also, label)},
            {"limit", finding.clause},
            {"waiver", json_of(finding.waiver)}};
}

Json json_of(const RunInfo& run, std::span<const BenchmarkInfo> catalog) {
    return {{"id", run.id},
            {"origin", name_of(run.origin)},
            {"suite", run.suite.name},
            {"suite_changes", departures_of(run, catalog)},
            {"job_id", run.job_id},
            {"started", text::iso_time(run.started)}};
}

Json shares_of(const fleet::Fleet& fleet) {
    Json array = Json::array();
    for (const verdict::HardwareShare& each : verdict::hardware_shares(fleet)) {
        const fleet::Key& key = fleet.quantities[each.quantity];
        const fleet::Device& lowest = fleet.devices[each.lowest];
        array.push_back({{"model", each.kind},
                         {"metric", key.metric},
                         {"params", key.params},
                         {"backend", key.backend},
                         {"unit", key.unit},
                         {"devices", each.devices},
                         {"value", each.value},
                         {"limit", each.limit},
                         {"share", each.share},
                         {"lowest_share", each.lowest_share},
                         {"lowest_node", fleet.node_of(lowest).name},
                         {"lowest_device", lowest.id}});
    }
    return array;
}

Json array_of(const std::vector<verdict::Finding>& findings, const fleet::Fleet& fleet) {
    Json array = Json::array();
    for (const verdict::Finding& finding : findings) array.push_back(json_of(finding, fleet));
    return array;
}

Json replaced_in(const verdict::Assessment& assessment) {
    Json array = Json::array();
    for (const verdict::Replacement& each : assessment.verdict.replacements)
        array.push_back({{"node", each.node},
                         {"pci_address", each.pci_address},
                         {"device", each.device},
                         {"serial", each.serial},
                         {"reason", each.reason},
                         {"successor", each.successor},
                         {"successor_serial", each.successor_serial},
                         {"findings", array_of(each.findings, assessment.fleet)},
                         {"missing", text::sentences(each.lacks)}});
    return array;
}

Json json_of(const std::optional<verdict::Signing>& signing) {
    if (!signing) return nullptr;
    return {{"signed", text::iso_time(signing->time)}, {"fingerprint", signing->fingerprint}};
}

}  // namespace

std::string to_json(const verdict::Assessment& assessment) {
    const fleet::Fleet& fleet = assessment.fleet;
    const verdict::Verdict& verdict = assessment.verdict;
    Json runs = Json::array();
    for (const RunInfo& run : fleet.runs) runs.push_back(json_of(run, assessment.inputs.catalog));
    Json devices = Json::array();
    Json missing = Json::array();
    for (const verdict::Gap& gap : verdict.missing)
        missing.push_back(
            {{"node", gap.node}, {"message", text::sentence(gap.what)}, {"device", ""}});
    for (std::size_t i = 0; i < fleet.devices.size(); ++i) {
        const fleet::Device& device = fleet.devices[i];
        const verdict::SubjectVerdict& own = verdict.devices[i];
        const std::string& node = fleet.node_of(device).name;
        devices.push_back({{"node", node},
                           {"device", device.id},
                           {"model", device.model},
                           {"verdict", name_of(own.grade)},
                           {"findings", array_of(own.findings, fleet)},
                           {"cleared", array_of(own.cleared, fleet)},
                           {"type", name_of(device.type)},
                           {"measured", device.measured},
                           {"cluster", fleet.address_of(node).cluster}});
        for (const std::string& lack : text::sentences(own.lacks))
            missing.push_back(
                {{"node", node}, {"message", device.id + ": " + lack}, {"device", device.id}});
    }
    Json subjects = Json::array();
    for (const verdict::SubjectVerdict& own : verdict.subjects) {
        if (!own.is_listed()) continue;
        const std::string node = own.kind() == SubjectKind::group ? "" : own.node;
        subjects.push_back({{"kind", name_of(own.kind())},
                            {"node", node},
                            {"port", own.subject.port},
                            {"switch", own.network_switch},
                            {"device", own.device},
                            {"peer_node", own.subject.peer_node},
                            {"peer", own.subject.peer},
                            {"members", own.subject.members},
                            {"verdict", name_of(own.grade)},
                            {"findings", array_of(own.findings, fleet)},
                            {"cleared", array_of(own.cleared, fleet)}});
        for (const std::string& lack : text::sentences(own.lacks))
            missing.push_back(
                {{"node", node}, {"message", own.label() + ": " + lack}, {"device", own.device}});
    }
    const Json document = {{"verdict", name_of(verdict.grade)},
                           {"summary", text::headline(assessment)},
                           {"runs", std::move(runs)},
                           {"devices", std::move(devices)},
                           {"subjects", std::move(subjects)},
                           {"replaced", replaced_in(assessment)},
                           {"signoff", json_of(assessment.inputs.signing)},
                           {"hardware", shares_of(fleet)},
                           {"missing", std::move(missing)},
                           {"notes", text::sentences(verdict.notes)},
                           {"exclude", host_list(verdict.exclude, fleet)},
                           {"suspects", host_list(verdict.suspects, fleet)}};
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace shakedown::output
