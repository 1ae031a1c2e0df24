#include "orchestrator/verdict/shared_faults.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shakedown::verdict {
namespace {

/// Where the cause is unknown, only the symptom can tell.
bool are_one_fault(const Finding& one, const Finding& other) {
    return one.cause == other.cause &&
           (one.cause.is_known || (one.level == other.level && one.against == other.against &&
                                   one.figure.metric == other.figure.metric));
}

bool have_one_chief_fault(const SubjectVerdict& one, const SubjectVerdict& other) {
    if (one.grade != other.grade) return false;
    if (one.grade == Grade::incomplete) return one.lacks == other.lacks;
    return !one.findings.empty() && !other.findings.empty() &&
           are_one_fault(one.findings.front(), other.findings.front());
}

/// How far its chief finding is from its reference, or without one from zero.
double extent_of_fault(const SubjectVerdict& own) {
    if (own.findings.empty() || !has_value(own.findings.front().value)) return 0;
    const Finding& chief = own.findings.front();
    const bool is_relative = has_value(chief.reference) && chief.reference != 0;
    return std::abs(is_relative ? (chief.value / chief.reference) - 1 : chief.value);
}

/// Of one node's devices, which are those from `first` up to `end`.
void add_faults_of_node(std::vector<SharedFault>& faults, const Verdict& verdict, Grade grade,
                        std::size_t first, std::size_t end) {
    std::vector<std::size_t> shared;
    for (std::size_t i = first; i < end; ++i) {
        if (verdict.devices[i].grade != grade || std::ranges::count(shared, i) > 0) continue;
        std::vector<std::size_t> alike{i};
        for (std::size_t other = i + 1; other < end; ++other)
            if (have_one_chief_fault(verdict.devices[i], verdict.devices[other]))
                alike.push_back(other);
        if (alike.size() * 2 > end - first)
            shared = alike;
        else
            alike.resize(1);
        std::ranges::stable_sort(alike, std::greater{}, [&](std::size_t device) {
            return extent_of_fault(verdict.devices[device]);
        });
        faults.push_back({std::move(alike), end - first});
    }
}

}  // namespace

std::vector<SharedFault> faults_of(const Verdict& verdict, Grade grade) {
    std::vector<SharedFault> faults;
    const std::vector<SubjectVerdict>& devices = verdict.devices;
    for (std::size_t first = 0, end = 0; first < devices.size(); first = end) {
        while (end < devices.size() && devices[end].node == devices[first].node) ++end;
        add_faults_of_node(faults, verdict, grade, first, end);
    }
    for (std::size_t i = devices.size(); i < verdict.size(); ++i)
        if (verdict.of(i).grade == grade) faults.push_back({{i}});
    return faults;
}

bool is_shared(const Finding& finding, const SharedFault& fault, const Verdict& verdict) {
    return std::ranges::all_of(fault.subjects, [&](std::size_t subject) {
        return std::ranges::any_of(verdict.of(subject).findings, [&](const Finding& other) {
            return are_one_fault(finding, other);
        });
    });
}

}  // namespace shakedown::verdict
