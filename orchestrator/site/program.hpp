#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/supervisor/command.hpp"

/// The job and the health check do their work through the program's own commands, each in a
/// process of its own, so that no crash or hang in one costs the verdict.
namespace shakedown::site {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& more);

/// The program, as every node is to start it.
class Program {
public:
    /// SHAKEDOWN_BIN, or else this very file. `default_rules` serves without SHAKEDOWN_RULES.
    explicit Program(const std::string& default_rules = "");

    Words command(const Words& arguments) const { return Words{path_} + arguments; }

    /// The options that give `check` and `report` the site's baseline and rules, and a retest's
    /// peers.
    const Words& criteria() const { return criteria_; }

    supervisor::Outcome check(const std::filesystem::path& run, const std::string& format) const;

private:
    std::string path_;
    Words criteria_;
};

/// The last message of one of the program's commands, without its `shakedown: `.
std::string last_message(std::string_view errors);

/// A private folder under TMPDIR, for as long as this lives.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::filesystem::path operator/(const char* name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace shakedown::site
