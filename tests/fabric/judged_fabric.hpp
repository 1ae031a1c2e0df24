#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "tests/support/generated_fabric.hpp"
#include "tests/verdict/made_up.hpp"

namespace shakedown::made_up {

/// The reports of generated runs, in the order of the runs and then of the nodes.
inline std::vector<NodeReport> fabric_runs(std::vector<support::FabricSpec> specs) {
    std::vector<NodeReport> reports;
    for (std::size_t run = 0; run < specs.size(); ++run) {
        specs[run].run = run;
        for (NodeReport& report : generate_fabric(specs[run]).reports)
            reports.push_back(std::move(report));
    }
    return reports;
}

/// `fail n3 rail1` for each subject that does not simply pass.
inline std::vector<std::string> not_passed(const verdict::Verdict& verdict) {
    std::vector<std::string> lines;
    for (const verdict::SubjectVerdict& own : verdict.subjects)
        if (own.grade != verdict::Grade::pass)
            lines.push_back(fmt::format("{} {}", name_of(own.grade), own.label()));
    return lines;
}

/// The sentence of every finding, and then of every one that was cleared.
inline std::vector<std::string> said_in(const verdict::Verdict& verdict) {
    std::vector<std::string> lines;
    for (const auto list : {&verdict::SubjectVerdict::findings, &verdict::SubjectVerdict::cleared})
        for (const verdict::SubjectVerdict& own : verdict.subjects)
            for (const verdict::Finding& finding : own.*list)
                lines.push_back(text::sentence(finding));
    return lines;
}

}  // namespace shakedown::made_up
