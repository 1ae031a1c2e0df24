#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/output/formats.hpp"
#include "orchestrator/output/next_steps.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/headline.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

using verdict::Grade;

/// The first thing that gives the verdict its grade, or for a pass the first warning.
std::string chief_problem(const verdict::Assessment& assessment) {
    const verdict::Verdict& verdict = assessment.verdict;
    const Grade grade = std::max(verdict.grade, Grade::warn);
    if (const auto faults = faults_of(verdict, grade); !faults.empty()) {
        const verdict::SubjectVerdict& worst = verdict.of(faults.front().worst());
        if (!faults.front().is_of_node())
            return text::subject_name(worst) + ": " + text::chief_fault(worst);
        return fmt::format("{}, {}, such as {}: {}", worst.node,
                           text::sharers_of(faults.front(), text::device_noun(assessment.fleet)),
                           text::short_id(worst.device), text::chief_fault(worst));
    }
    if (verdict.missing.empty() || verdict.missing.back().node.empty()) return {};
    return verdict.missing.back().node + ": " + text::sentence(verdict.missing.back().what);
}

}  // namespace

std::string one_line(const verdict::Assessment& assessment) {
    std::string line = text::headline(assessment);
    if (const std::string problem = chief_problem(assessment); !problem.empty())
        line += "; " + problem;
    for (const Origin origin : {Origin::imported, Origin::generated})
        if (assessment.fleet.has_origin(origin)) line += fmt::format(" [{} data]", name_of(origin));
    return text::harmless(line) + '\n';
}

std::string suspects_line(const verdict::Assessment& assessment) {
    return host_list(assessment.verdict.suspects, assessment.fleet) + '\n';
}

std::string unsound_line(const verdict::Assessment& assessment) {
    const verdict::Verdict& verdict = assessment.verdict;
    std::vector<std::string> nodes = verdict.exclude;
    for (std::size_t i = 0; i < verdict.size(); ++i)
        if (verdict.of(i).grade > verdict::Grade::warn && verdict.of(i).is_in_node())
            nodes.push_back(verdict.of(i).node);
    return host_list(nodes, assessment.fleet) + '\n';
}

std::string one_at_a_time_line(const verdict::Assessment& assessment) {
    return host_list(assessment.verdict.one_at_a_time, assessment.fleet) + '\n';
}

}  // namespace shakedown::output
