#include "orchestrator/site/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "model/units.hpp"
#include "orchestrator/supervisor/command.hpp"

namespace shakedown::site {
namespace {

int to_int(std::string_view text) {
    return static_cast<int>(std::clamp(to_number(text).value_or(0), 0.0, 1e6));
}

/// `slurm 26.05.3`; Debian's is `slurm-wlm 22.05.8`.
SlurmVersion read_version(std::string_view text) {
    const auto parts = split(split(trim(text), ' ').back(), '.');
    return parts.size() < 2 ? SlurmVersion{} : SlurmVersion{to_int(parts[0]), to_int(parts[1])};
}

/// A plug-in has a line to itself, which before 22.05 begins with `srun: `.
std::vector<std::string> read_plugins(std::string_view listing) {
    std::vector<std::string> plugins;
    for (std::string_view line : split(listing, '\n')) {
        if (line.starts_with("srun:")) line.remove_prefix(5);
        line = trim(line);
        if (!line.empty() && line.find(' ') == std::string_view::npos) plugins.emplace_back(line);
    }
    return plugins;
}

std::string_view setting(std::string_view config, std::string_view name) {
    for (const std::string_view line : split(config, '\n'))
        if (const std::size_t equals = line.find('=');
            equals != std::string_view::npos && trim(line.substr(0, equals)) == name)
            return trim(line.substr(equals + 1));
    return {};
}

}  // namespace

Answer ask_slurm(std::vector<std::string> words, double patience_s) {
    const std::string program = words.front();
    const supervisor::Outcome outcome =
        supervisor::run_command({std::move(words), {{"SLURM_TIME_FORMAT", "%s"}}}, patience_s);
    if (outcome.status == 0) return {.text = outcome.output};
    if (!outcome.status)
        return {.problem = fmt::format("{} gave no answer within {:g} s", program, patience_s)};
    return {.problem =
                fmt::format("{} failed ({})", program, supervisor::last_line(outcome.errors))};
}

std::string_view field(std::string_view line, std::string_view label) {
    for (const std::string_view word : split(line, ' '))
        if (word.starts_with(label)) return word.substr(label.size());
    return {};
}

std::string Slurm::version_text() const {
    return fmt::format("{}.{:02}", version.year, version.month);
}

Slurm find_slurm() {
    const Answer version = ask_slurm({"srun", "--version"});
    if (!version.problem.empty())
        return {.problem = version.problem +
                           "; load Slurm's module, or without Slurm use `mpirun shakedown run`"};
    const auto plugins = supervisor::run_command({{"srun", "--mpi=list"}}, 30);
    const Answer config = ask_slurm({"scontrol", "show", "config"});
    Slurm slurm = read_slurm(version.text, plugins.output + plugins.errors, config.text);
    slurm.silence = config.problem;
    return slurm;
}

Slurm read_slurm(std::string_view version, std::string_view plugins, std::string_view config) {
    Slurm slurm{.version = read_version(version),
                .mpi_plugins = read_plugins(plugins),
                .default_mpi = std::string(setting(config, "MpiDefault"))};
    const auto ports = split(setting(config, "SrunPortRange"), '-');  // `0-0` where there is none
    if (to_int(ports.front()) > 0 && to_int(ports.back()) >= to_int(ports.front()))
        slurm.srun_ports = to_int(ports.back()) - to_int(ports.front()) + 1;
    if (const int seconds = to_int(split(setting(config, "SlurmdTimeout"), ' ').front()))
        slurm.node_timeout_s = seconds;
    if (slurm.version < oldest_slurm)
        slurm.problem = fmt::format(
            "the job needs Slurm 20.11 or later, and srun says `{}`; start `shakedown run` with "
            "srun or mpirun yourself",
            trim(version));
    return slurm;
}

}  // namespace shakedown::site
