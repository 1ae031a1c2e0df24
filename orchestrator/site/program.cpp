#include "orchestrator/site/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "model/text.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/text/message.hpp"

namespace shakedown::site {
namespace {

/// A folder's own name may hold a colon, as a time of day does. What is not there is left out: the
/// retest is worth more than its peers.
Words earlier_runs(const std::string& list) {
    Words runs;
    const std::vector<std::string_view> pieces = split(list, ':');
    for (auto first = pieces.begin(); first != pieces.end();) {
        const auto joined = [&](auto last) { return fmt::to_string(fmt::join(first, last, ":")); };
        auto last = pieces.end();
        while (last != first && !store::is_present(joined(last))) --last;
        if (last != first)
            runs.push_back(joined(last));
        else if (!first->empty())
            text::say(
                fmt::format("SHAKEDOWN_RETEST_OF: there is no {} here, so the retest is "
                            "judged without it",
                            *first));
        first = std::max(last, first + 1);
    }
    return runs;
}

}  // namespace

Words operator+(Words first, const Words& more) {
    first.insert(first.end(), more.begin(), more.end());
    return first;
}

Program::Program(const std::string& default_rules) {
    // Links stay unresolved: the nodes may share only the name that the user gave.
    std::filesystem::path path = environment("SHAKEDOWN_BIN");
    if (path.empty()) path = std::filesystem::read_symlink("/proc/self/exe");
    if (std::error_code ignored; is_directory(path, ignored)) path /= "shakedown";
    path_ = (path.has_parent_path() ? absolute(path) : path).string();

    const std::string baseline = environment("SHAKEDOWN_BASELINE");
    std::string rules = environment("SHAKEDOWN_RULES");
    if (rules.empty()) rules = default_rules;
    if (!baseline.empty()) criteria_.push_back("--baseline=" + baseline);
    if (!rules.empty()) criteria_.push_back("--rules=" + rules);
    for (const std::string& run : earlier_runs(environment("SHAKEDOWN_RETEST_OF")))
        criteria_.push_back("--retest-of=" + run);
}

supervisor::Outcome Program::check(const std::filesystem::path& run,
                                   const std::string& format) const {
    return supervisor::run_command({command(Words{"check", run, "--format", format} + criteria_)});
}

std::string last_message(std::string_view errors) {
    constexpr std::string_view prefix = "shakedown: ";
    const std::string line = supervisor::last_line(errors);
    return line.starts_with(prefix) ? line.substr(prefix.size()) : line;
}

ScratchFolder::ScratchFolder() {
    // A job's TMPDIR may be one that exists only where it was submitted.
    for (const std::string& parent : {environment("TMPDIR"), std::string("/tmp")}) {
        std::string name = parent + "/shakedown-XXXXXX";
        if (parent.empty() || mkdtemp(name.data()) == nullptr) continue;
        path_ = std::filesystem::absolute(name);
        return;
    }
    throw std::system_error(errno, std::generic_category(), "cannot make a temporary folder");
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
}

}  // namespace shakedown::site
