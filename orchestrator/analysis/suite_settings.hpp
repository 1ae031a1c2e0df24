#pragma once

#include "model/facts.hpp"
#include "model/suite.hpp"

namespace shakedown::analysis {

/// The settings that bear on a suite's figures, by their keys for `run --set`. The values of a list
/// stand between `separator`s.
Facts settings_of(const Suite& suite, std::string_view separator);

}  // namespace shakedown::analysis
