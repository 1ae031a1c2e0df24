#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "orchestrator/store/checksums.hpp"

namespace shakedown::store {

struct Damage {
    std::filesystem::path file;
    std::string message;
};

/// Each message is one line that starts with the file's path.
struct Verification {
    std::size_t sound_files = 0;
    std::vector<Damage> damage;
    std::vector<std::string> unsealed;  // not found damaged, but nothing vouches for them
    std::vector<std::string> notes;     // what no checksum covers
    std::vector<Damage> unread_faults;  // sound journals that no verdict may pass over
};

/// Holds a run folder and its retest against their SHA256SUMS. A single report is held against its
/// run's list if it still lies in the run, or else against the checksums inside it; so is each of a
/// folder's loose reports. Throws InputError for any other path.
Verification verify(const std::filesystem::path& path);

/// The parts of `verify`.
class Verifier {
public:
    /// Spares it the reading of that file.
    void know_digest(const std::filesystem::path& file, std::string digest);

    /// Takes the list's word for the run's reports.
    void trust_reports(const std::filesystem::path& run);

    /// SHA256SUMS itself, and run.json.
    void check_manifest(const std::filesystem::path& run);

    /// Every file of the run, but not its retest.
    void check_folder(const std::filesystem::path& run);

    /// False, with nothing done, if the report lies in no run that has a list.
    bool check_listed_report(const std::filesystem::path& file);

    /// What was found since the last call.
    Verification take();

private:
    const ChecksumList* list_of(const std::filesystem::path& run);
    void check_file(const std::filesystem::path& run, const std::filesystem::path& name);

    std::map<std::filesystem::path, ChecksumList> lists_;
    std::unordered_map<std::string, std::string> digests_;  // by file
    Verification found_;
};

}  // namespace shakedown::store
