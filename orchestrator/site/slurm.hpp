#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What this site's Slurm is and offers.
namespace shakedown::site {

struct Answer {
    std::string text;
    std::string problem;  // why there is no text
};

/// Runs one of Slurm's commands, which then gives times as seconds since 1970.
Answer ask_slurm(std::vector<std::string> words, double patience_s = 30);

/// Of a line that scontrol printed, the value of the word that begins with `label`: `Nodes=`.
std::string_view field(std::string_view line, std::string_view label);

struct SlurmVersion {
    int year = 0;
    int month = 0;

    auto operator<=>(const SlurmVersion&) const = default;
};

/// The first whose steps can overlap.
inline constexpr SlurmVersion oldest_slurm{20, 11};

struct Slurm {
    SlurmVersion version;
    std::vector<std::string> mpi_plugins;   // all that `srun --mpi` takes
    std::string default_mpi;                // MpiDefault
    std::optional<std::size_t> srun_ports;  // how many SrunPortRange holds
    double node_timeout_s = 300;            // SlurmdTimeout
    std::string problem;                    // why the job cannot use it, with the fix
    std::string silence;                    // why the controller's settings are unknown

    std::string version_text() const;
};

Slurm find_slurm();

/// The pure part, from what `srun --version`, `srun --mpi=list` and `scontrol show config` print.
Slurm read_slurm(std::string_view version, std::string_view plugins, std::string_view config);

}  // namespace shakedown::site
