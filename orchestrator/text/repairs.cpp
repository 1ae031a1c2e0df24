#include "orchestrator/text/repairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "orchestrator/text/format.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::text {
namespace {

std::string id_and_serial(const std::string& device, const std::string& serial) {
    return short_id(device) + (serial.empty() ? "" : " (serial " + serial + ")");
}

}  // namespace

std::string sentence(const verdict::WrongSerial& wrong) {
    std::string text =
        wrong.listed_for.empty()
            ? fmt::format("its serial number {} is not on the delivery list", wrong.found)
            : fmt::format("the delivery list has its serial number {} in {}", wrong.found,
                          wrong.listed_for);
    text += " (" + wrong.place + ")";
    return wrong.absent.empty() ? text : text + "; the node lacks " + in_words(wrong.absent, 3);
}

std::string sentence(const verdict::Returned& returned) {
    return with_reason("it is listed as replaced (" + returned.place + "), and has turned up again",
                       returned.reason);
}

std::string waiver_clause(const verdict::Finding& finding) {
    if (!finding.waiver) return {};
    return fmt::format("; {} {}: {}", finding.is_waived() ? "waived until" : "its waiver ended on",
                       date(finding.waiver->until), finding.waiver->reason);
}

std::string what_is_waived(const verdict::Waiver& waiver) {
    return (waiver.clause.empty() ? waiver.rule : waiver.clause) +
           (waiver.metric.empty() ? "" : ", for " + waiver.metric);
}

std::vector<std::vector<std::string>> parts_by_waiver(const verdict::Verdict& verdict,
                                                      const verdict::Rules& rules) {
    std::vector<std::vector<std::string>> parts(rules.waivers.size());
    for (std::size_t i = 0; i < verdict.size(); ++i) {
        std::set<std::size_t> numbers;
        for (const verdict::Finding& finding : verdict.of(i).findings)
            if (finding.waiver) numbers.insert(finding.waiver->number);
        for (const std::size_t number : numbers)
            parts.at(number).push_back(subject_name(verdict.of(i)));
    }
    return parts;
}

std::vector<std::string> waivers_in_words(const verdict::Verdict& verdict,
                                          const verdict::Rules& rules) {
    const std::vector<std::vector<std::string>> parts = parts_by_waiver(verdict, rules);
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < parts.size(); ++i)
        if (const verdict::Waiver& waiver = rules.waivers[i];
            !parts[i].empty() && !waiver.has_ended(rules.now))
            lines.push_back(fmt::format("{}: {}, until {}: {}", in_words(parts[i], 3),
                                        what_is_waived(waiver), date(waiver.until), waiver.reason));
    return lines;
}

std::string faults_of(const verdict::Replacement& replacement) {
    std::vector<std::string> faults;
    std::set<std::string_view> told;
    for (const verdict::Finding& finding : replacement.findings)
        if (told.insert(finding.cause.is_known ? finding.cause.name
                                               : std::string_view(finding.figure.metric))
                .second)
            faults.push_back(complaint({.grade = finding.level, .findings = {finding}}));
    if (!has_failure(replacement.findings) && !replacement.lacks.empty())
        faults.insert(faults.begin(), sentence(replacement.lacks.front()));
    return faults.empty() ? "nothing" : in_words(faults, 3);
}

std::string replacement_in_words(const verdict::Replacement& replacement) {
    const std::string successor =
        replacement.successor.empty()
            ? "no GPU yet"
            : id_and_serial(replacement.successor, replacement.successor_serial);
    return fmt::format("{}{}{}: {}, by {}{}{}; found against it: {}", replacement.node,
                       replacement.pci_address.empty() ? "" : " ", replacement.pci_address,
                       id_and_serial(replacement.device, replacement.serial), successor,
                       replacement.reason.empty() ? "" : "; ", replacement.reason,
                       faults_of(replacement));
}

}  // namespace shakedown::text
