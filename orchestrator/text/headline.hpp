#pragma once

#include <string>
#include <vector>

#include "orchestrator/verdict/assess.hpp"
#include "orchestrator/verdict/missing_gpus.hpp"

/// The verdict's first line, which counts what a person counts. It holds text from files as it
/// came.
namespace shakedown::text {

/// The news of each kind of part, the worst first. Never empty.
std::vector<std::string> news_of(const verdict::Assessment& assessment);

/// `FAIL: 503 of 512 GPUs pass; 8 fail; 1 is missing (gpu041, the slot at 0000:9b:00.0)`.
std::string headline(const verdict::Assessment& assessment);

/// `9 of 128 are missing`; empty if none is.
std::string share_missing(const std::vector<verdict::MissingGpus>& missing, std::size_t found);

/// `the slot at 0000:9b:00.0`; empty where that is not known.
std::string slots_of(const verdict::MissingGpus& missing);

}  // namespace shakedown::text
