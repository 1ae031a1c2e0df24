#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace shakedown::store {

/// Each entry is one line that starts with the file's path.
struct Verification {
    std::size_t sound_files = 0;
    std::vector<std::string> damage;
    std::vector<std::string> unsealed;  // as written, by a run that ended before it could seal them
    std::vector<std::string> notes;     // what no checksum covers
};

/// Holds a run folder and its retest against their SHA256SUMS. A single report is held against its
/// run's list if it still lies in the run, or else against the checksums inside it.
/// Throws InputError if the path is neither.
Verification verify(const std::filesystem::path& path);

}  // namespace shakedown::store
