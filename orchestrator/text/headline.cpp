#include "orchestrator/text/headline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::text {
namespace {

using verdict::Grade;
using verdict::MissingGpus;

struct News {
    Grade grade = Grade::pass;
    std::vector<std::string> clauses;
};

/// The parts of one kind.
struct PartCount {
    std::string noun;
    std::map<Grade, std::size_t> by_grade;
    std::size_t waived = 0;  // of those that warn
    std::size_t total = 0;   // with those that are missing or were left alone

    std::size_t of(Grade grade) const { return by_grade.contains(grade) ? by_grade.at(grade) : 0; }
    Grade worst() const { return by_grade.empty() ? Grade::pass : by_grade.rbegin()->first; }
};

const char* predicate_of(Grade grade, std::size_t count) {
    const bool one = count == 1;
    if (grade == Grade::fail) return one ? "fails" : "fail";
    if (grade == Grade::incomplete) return one ? "is not fully measured" : "are not fully measured";
    if (grade == Grade::warn) return one ? "has a warning" : "have warnings";
    return one ? "passes" : "pass";
}

std::string parts_counted(std::size_t count, const std::string& noun) {
    return counted(count, noun) + (noun == noun_of(SubjectKind::group) ? " of nodes" : "");
}

/// `503 of 512 GPUs pass; 8 fail`. Warnings are news only where nothing is worse.
News against_total(const PartCount& parts, Grade of_verdict) {
    const std::size_t warned = parts.of(Grade::warn);
    const std::size_t passed = parts.of(Grade::pass) + warned;
    News news{std::max(parts.worst(), Grade::warn),
              {fmt::format("{} of {} {}", whole(passed), parts_counted(parts.total, parts.noun),
                           predicate_of(Grade::pass, parts.total == 1 ? 1 : passed))}};
    if (parts.waived > 0) news.clauses[0] += fmt::format(", {} by a waiver", whole(parts.waived));
    if (warned > parts.waived && of_verdict == Grade::pass)
        news.clauses[0] += fmt::format(", {} with warnings", whole(warned - parts.waived));
    for (const Grade grade : {Grade::fail, Grade::incomplete})
        if (const std::size_t count = parts.of(grade); count > 0)
            news.clauses.push_back(whole(count) + " " + predicate_of(grade, count));
    return news;
}

/// `1 uplink fails`, of parts that nobody counts while they work.
News troubles_alone(const PartCount& parts, Grade of_verdict) {
    News news{parts.worst()};
    for (const Grade grade : {Grade::fail, Grade::incomplete, Grade::warn})
        if (const std::size_t count = parts.of(grade);
            count > 0 && (grade != Grade::warn || of_verdict == Grade::pass))
            news.clauses.push_back(parts_counted(count, parts.noun) + " " +
                                   predicate_of(grade, count));
    return news;
}

/// Their host list, unless that would crowd the line.
std::string short_host_list(const std::vector<std::string>& nodes) {
    constexpr std::size_t longest = 40;
    const std::string list = hostlist::compress(nodes);
    return list.size() > longest ? "" : list;
}

std::string where_missing(const std::vector<MissingGpus>& missing) {
    if (missing.size() > 2) {
        const std::string list = short_host_list(each_of(missing, &MissingGpus::node));
        return "on " + (list.empty() ? counted(missing.size(), "node") : list);
    }
    const auto place = [&](const MissingGpus& gpus) {
        if (gpus.count > 1 && gpus.count == gpus.expected) return "all of " + gpus.node;
        if (!gpus.slots.empty() && gpus.count <= 2) return gpus.node + ", " + slots_of(gpus);
        return missing.size() == 1 ? gpus.node : whole(gpus.count) + " on " + gpus.node;
    };
    return join(each_of(missing, place), "; ");
}

std::size_t beyond_baseline(const verdict::Verdict& verdict) {
    const auto has_baseline = [&](const verdict::Deviation& figure) {
        return has_value(verdict.groups[figure.group].baseline);
    };
    return std::ranges::count_if(verdict.devices, [&](const verdict::SubjectVerdict& device) {
        return !device.left_alone && std::ranges::none_of(device.deviations, has_baseline);
    });
}

News news_of_devices(const verdict::Assessment& assessment,
                     const std::vector<MissingGpus>& missing) {
    const verdict::Verdict& verdict = assessment.verdict;
    const std::size_t absent = total_of(missing);
    PartCount devices{.noun = device_noun(assessment.fleet),
                      .total = verdict.devices.size() + absent};
    if (devices.total == 0) return {};
    std::map<std::string, std::size_t> left_alone;
    for (std::size_t i = 0; i < verdict.devices.size(); ++i) {
        const fleet::Device& device = assessment.fleet.devices[i];
        if (const auto& own = verdict.devices[i]; !own.left_alone || own.grade != Grade::pass)
            ++devices.by_grade[own.grade];
        else
            ++left_alone[device.state == DeviceState::skipped
                             ? with_reason("skipped", device.reason)
                             : "busy and left alone"];
    }

    devices.waived =
        std::ranges::count_if(verdict.devices, &verdict::SubjectVerdict::passes_by_waiver);
    News news = against_total(devices, verdict.grade);
    if (absent > 0) {
        news.grade = std::max(news.grade, Grade::incomplete);
        news.clauses.push_back(fmt::format("{} {} missing ({})", whole(absent),
                                           absent == 1 ? "is" : "are", where_missing(missing)));
    } else if (devices.by_grade.empty()) {
        news.clauses = {"no " + devices.noun + " was measured"};
    }
    for (const auto& [why, count] : left_alone) news.clauses.push_back(whole(count) + " " + why);
    if (verdict.grade == Grade::pass && !assessment.inputs.baseline.empty())
        if (const std::size_t unheld = beyond_baseline(verdict); unheld > 0)
            news.clauses.push_back("the baseline has nothing for " + whole(unheld) + " of them");
    return news;
}

/// A node whose GPU fails does not pass in anybody's mind, whatever its host's figures. So nodes
/// and groups have a total only where there is nothing else to count.
void add_other_parts(std::vector<News>& news, const verdict::Verdict& verdict) {
    std::map<SubjectKind, PartCount> kinds;
    for (const verdict::SubjectVerdict& subject : verdict.subjects) {
        if (!subject.measured && subject.grade == Grade::pass) continue;
        PartCount& parts = kinds[subject.kind()];
        parts.noun = noun_of(subject.kind());
        ++parts.by_grade[subject.grade];
        ++parts.total;
        if (subject.passes_by_waiver()) ++parts.waived;
    }
    const bool nothing_else = verdict.devices.empty() && !kinds.contains(SubjectKind::port);
    std::vector<News> without_total;
    for (const auto& [kind, parts] : kinds) {
        const bool is_of_nodes = kind == SubjectKind::node || kind == SubjectKind::group;
        if (kind == SubjectKind::port || (is_of_nodes && nothing_else))
            news.push_back(against_total(parts, verdict.grade));
        else
            without_total.push_back(troubles_alone(parts, verdict.grade));
    }
    news.insert(news.end(), without_total.begin(), without_total.end());
}

/// What is missing and has not been counted as GPUs.
News other_absences(const verdict::Verdict& verdict, const std::vector<MissingGpus>& missing) {
    News news{Grade::incomplete};
    std::set<std::string> counted_already;
    for (const MissingGpus& gpus : missing) counted_already.insert(gpus.node);
    std::vector<std::string> silent;
    std::vector<std::string> incomplete;
    for (const auto& [node, what] : verdict.missing) {
        using enum verdict::Topic;
        if (node.empty())
            news.clauses.push_back(sentence(what));
        else if (counted_already.insert(node).second)
            (what.topic == no_node_report || what.topic == node_absent ? silent : incomplete)
                .push_back(node);
    }
    const auto add = [&](const std::vector<std::string>& nodes, const char* one, const char* many) {
        if (nodes.empty()) return;
        const std::string list = short_host_list(nodes);
        news.clauses.push_back(fmt::format("{} {}{}", counted(nodes.size(), "node"),
                                           nodes.size() == 1 ? one : many,
                                           list.empty() ? "" : " (" + list + ")"));
    };
    add(silent, "has no report", "have no report");
    add(incomplete, "is incomplete", "are incomplete");
    return news;
}

}  // namespace

std::vector<std::string> news_of(const verdict::Assessment& assessment) {
    const std::vector<MissingGpus> missing = missing_gpus(assessment);
    std::vector<News> news{news_of_devices(assessment, missing)};
    add_other_parts(news, assessment.verdict);
    news.push_back(other_absences(assessment.verdict, missing));
    std::erase_if(news, [](const News& each) { return each.clauses.empty(); });
    if (news.empty()) return {"nothing was measured"};
    std::ranges::stable_sort(news, std::greater{}, &News::grade);
    return each_of(news, [](const News& each) { return join(each.clauses, "; "); });
}

std::string headline(const verdict::Assessment& assessment) {
    const Grade grade = assessment.verdict.grade;
    const char* bad = grade == Grade::fail ? "FAIL: " : "INCOMPLETE: ";
    return (grade == Grade::pass ? "PASS: " : bad) + join(news_of(assessment), "; ");
}

std::string share_missing(const std::vector<MissingGpus>& missing, std::size_t found) {
    const std::size_t absent = total_of(missing);
    if (absent == 0) return {};
    return fmt::format("{} of {} {} missing", whole(absent), whole(found + absent),
                       absent == 1 ? "is" : "are");
}

std::string slots_of(const MissingGpus& missing) {
    if (missing.slots.empty()) return {};
    return (missing.slots.size() == 1 ? "the slot at " : "the slots at ") +
           in_words(missing.slots, missing.slots.size());
}

}  // namespace shakedown::text
