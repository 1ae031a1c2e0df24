#pragma once

#include <array>
#include <string>

#include "orchestrator/verdict/assess.hpp"

/// The formats of `check`.
namespace shakedown::output {

/// The verdict, the bad devices, what was left out, and last the lines to paste. It has colour
/// where standard output wants it.
std::string to_text(const verdict::Assessment& assessment);

/// For a health check: the verdict and the worst device.
std::string one_line(const verdict::Assessment& assessment);

std::string to_json(const verdict::Assessment& assessment);

/// A test suite for each node and a test case for each device.
std::string to_junit(const verdict::Assessment& assessment);

/// For the vendor: a row for each part that fails.
std::string to_csv(const verdict::Assessment& assessment);

/// A few gauges for each part, whose labels stay the same from run to run.
std::string to_prometheus(const verdict::Assessment& assessment);

/// A host list.
std::string suspects_line(const verdict::Assessment& assessment);

/// Those of the suspects whose GPUs must be retested in `isolated` mode.
std::string one_at_a_time_line(const verdict::Assessment& assessment);

/// The nodes that have failed or are incomplete, even while the job runs and excludes none.
std::string unsound_line(const verdict::Assessment& assessment);

struct Format {
    const char* name;
    std::string (*write)(const verdict::Assessment&);
};

/// The first is the default.
inline constexpr std::array formats{
    Format{"text", to_text},         Format{"json", to_json},
    Format{"junit", to_junit},       Format{"suspects", suspects_line},
    Format{"csv", to_csv},           Format{"prometheus", to_prometheus},
    Format{"line", one_line},        Format{"one-at-a-time", one_at_a_time_line},
    Format{"unsound", unsound_line},
};

}  // namespace shakedown::output
