#include "orchestrator/campaign/device_log.hpp"

#include <fmt/format.h>

#include "model/params.hpp"
#include "orchestrator/campaign/console.hpp"
#include "orchestrator/campaign/event_now.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::campaign {
namespace {

/// A GPU in distress can raise Xid events without end. Its counter has the full number.
constexpr std::size_t most_xids = 200;
/// A job's log is no place for hundreds; the summary has them all.
constexpr std::size_t most_complaints = 5;

}  // namespace

void ResultLog::add(const Result& result) {
    recorder_.add(result);
    if (result.details.find(detail_key::caveat) != std::string::npos) {
        const std::string note = fmt::format("{} is not held against peers: {}", result.metric,
                                             split_params(result.details)[detail_key::caveat]);
        if (caveats_.insert(note).second) recorder_.add(event_now(EventKind::note, note));
    }
    if (exit_status_of(result.status) == ExitStatus::done || ++complaints_ > most_complaints)
        return;
    std::string subject = result.device.empty() ? "" : text::short_id(result.device);
    if (!result.subject.peer.empty()) subject += " to " + text::short_id(result.subject.peer);
    const std::string group = result.subject.members.empty() ? "" : "in " + result.subject.members;
    std::vector<std::string> names{node_,          subject,       group,
                                   result.backend, result.metric, result.params};
    std::erase(names, "");
    say(fmt::format("{}: {}: {}", text::join(names, " "), name_of(result.status), result.reason));
}

DeviceLog::DeviceLog(Recorder& recorder, std::string node, DeviceRecord device)
    : recorder_(recorder), results_(recorder, std::move(node)), device_(std::move(device)) {}

void DeviceLog::save() {
    recorder_.add(device_);
}

void DeviceLog::learn(const Facts& facts) {
    merge_facts(device_.facts, facts);
}

void DeviceLog::add(protocol::Inspection inspection) {
    learn(inspection.facts);
    device_.counters = std::move(inspection.counters);
    save();
    if (!inspection.fault.empty()) set_state(DeviceState::broken, inspection.fault);
    add(std::move(inspection.events));
}

void DeviceLog::add(std::vector<Event> events) {
    for (Event& event : events) {
        event.device = device_.id;
        if (event.kind != EventKind::xid || ++xids_ <= most_xids) recorder_.add(std::move(event));
    }
}

void DeviceLog::note(std::string message) {
    recorder_.add(event_now(EventKind::note, std::move(message), device_.id));
}

void DeviceLog::set_state(DeviceState state, const std::string& reason) {
    if (state == DeviceState::ready) return;
    if (device_.state != DeviceState::ready && state != DeviceState::wrong_answer) return;
    device_.state = state;
    device_.reason = reason;
    save();
}

}  // namespace shakedown::campaign
