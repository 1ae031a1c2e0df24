#include "orchestrator/text/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/text/format.hpp"
#include "orchestrator/text/origin.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::text {

using verdict::Grade;

std::string device_noun(const fleet::Fleet& fleet) {
    std::set<std::string_view> nouns;
    for (const fleet::Device& device : fleet.devices) {
        const bool is_slice = fact(device.facts, device_fact::mig_profile) != unavailable;
        const char* gpu = is_slice ? "MIG slice" : "GPU";
        nouns.insert(device.type == DeviceType::cpu ? "CPU device" : gpu);
    }
    if (nouns.size() > 1) return "device";
    return nouns.empty() ? "GPU" : std::string(*nouns.begin());
}

std::string noun_of(SubjectKind kind) {
    if (kind == SubjectKind::network_switch) return "uplink";
    return std::string(kind == SubjectKind::pair ? "link" : name_of(kind));
}

std::vector<std::string> provenance(const fleet::Fleet& fleet) {
    std::vector<std::string> sentences;
    if (std::string origin = origin_warning(fleet.runs); !origin.empty())
        sentences.push_back(std::move(origin));
    if (std::ranges::count(fleet.devices, DeviceType::cpu, &fleet::Device::type) > 0)
        sentences.emplace_back(
            "CPU devices stand in for GPUs: their figures say nothing of any GPU.");
    return sentences;
}

std::string subject_name(const verdict::SubjectVerdict& subject) {
    if (subject.device.empty()) return subject.label();
    Subject ends = subject.subject;
    ends.peer = short_id(ends.peer);
    return fleet::label_of(subject.node, short_id(subject.device), ends);
}

std::string name_in_node(const verdict::SubjectVerdict& subject) {
    if (subject.is_device()) return subject.device;
    return fmt::format("{} {}", noun_of(subject.kind()), subject.label());
}

std::string sharers_of(const verdict::SharedFault& fault, const std::string& noun) {
    const std::size_t all = fault.devices_in_node;
    if (fault.subjects.size() < all)
        return whole(fault.subjects.size()) + " of its " + counted(all, noun);
    return all == 2 ? "both " + noun + "s" : "all " + counted(all, noun);
}

std::string chief_fault(const verdict::SubjectVerdict& subject, const std::string& title) {
    if (subject.grade == Grade::incomplete) return sentence(subject.lacks.front());
    return subject.findings.empty() ? "" : sentence(subject.findings.front(), title);
}

std::string complaint(const verdict::SubjectVerdict& device, const std::string& title) {
    if (device.grade == Grade::incomplete) return "not fully measured";
    if (device.findings.empty()) return {};
    const verdict::Finding& worst = device.findings.front();
    if (worst.cause.is_known) return phrase(worst.cause);
    const std::string& metric = title.empty() ? worst.figure.metric : title;
    if (worst.against == verdict::Against::health) return metric + " worsens under load";
    if (worst.against == verdict::Against::hardware)
        return metric + " below what its hardware allows";
    if (worst.against == verdict::Against::limit) return metric + " outside its limit";
    return fmt::format("{} worse than its {}", metric, name_of(worst.against));
}

}  // namespace shakedown::text
