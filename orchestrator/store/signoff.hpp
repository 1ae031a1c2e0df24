#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/store/verification.hpp"

/// A sign-off: runs, what they are judged by, and the outcome, in one folder under one SHA256SUMS.
namespace shakedown::store {

namespace layout {
inline constexpr const char* signoff_file = "signoff.json";
inline constexpr const char* runs_folder = "runs";
inline constexpr const char* rules_file = "rules.yaml";
inline constexpr const char* baseline_file = "baseline.yaml";
inline constexpr const char* page_file = "report.html";
}  // namespace layout

struct Signoff {
    std::filesystem::path folder;
    double time = 0;
    std::string rules;
    std::string baseline;  // empty where there is none
    std::string verdict;   // as it was signed; empty if that cannot be read
};

/// Damaged ones too.
bool is_signoff(const std::filesystem::path& path);

/// Throws BadFile.
Signoff open_signoff(const std::filesystem::path& folder);

/// The paths, with each sign-off's runs in its place.
std::vector<std::string> with_signed_runs(const std::vector<std::string>& paths);

/// The SHA-256 of the lines of SHA256SUMS that the verdict follows from: all but its own and the
/// page's. The page bears it, which ties a signed paper to one folder.
std::string fingerprint_of(const std::filesystem::path& folder);

Verification verify_signoff(const std::filesystem::path& folder);

/// Builds the folder in a hidden one, so that it appears whole or not at all. Its methods throw
/// InputError where a path is at fault.
class SignoffDraft {
public:
    /// The folder must be new or empty.
    explicit SignoffDraft(const std::filesystem::path& folder);
    SignoffDraft(const SignoffDraft&) = delete;
    SignoffDraft& operator=(const SignoffDraft&) = delete;
    ~SignoffDraft();

    /// Once it has its runs and rules, it reads as a sign-off.
    const std::filesystem::path& path() const { return draft_; }

    void add_run(const std::filesystem::path& run);
    void add_file(const std::string& name, std::string_view bytes);
    void add_copy(const std::filesystem::path& name, const std::filesystem::path& file);

    /// Lists what has been added, as of that time.
    void seal(double time);
    void put_in_place();

private:
    void add_folder(const std::filesystem::path& name, const std::filesystem::path& folder);

    std::filesystem::path folder_;
    std::filesystem::path draft_;
    std::vector<std::filesystem::path> runs_;
    ChecksumList list_;
};

}  // namespace shakedown::store
