#include "orchestrator/store/verified_reading.hpp"

#include <deque>
#include <future>
#include <map>
#include <set>

#include "orchestrator/store/contents.hpp"
#include "orchestrator/store/folder_layout.hpp"

namespace shakedown::store {
namespace {

constexpr std::size_t reports_ahead = 4;

std::filesystem::path real_path(const std::filesystem::path& file) {
    std::error_code unresolved;
    const std::filesystem::path real = std::filesystem::weakly_canonical(file, unresolved);
    return unresolved ? file : real;
}

/// Each goes under the least of the names that the arguments give it.
auto reports_by_real_path(const std::vector<const StoredRun*>& runs) {
    std::map<std::filesystem::path, std::pair<std::filesystem::path, const StoredRun*>> reports;
    for (const StoredRun* run : runs)
        for (const std::filesystem::path& file : run->reports) {
            auto& known = reports.try_emplace(real_path(file), file, run).first->second;
            if (file < known.first) known = {file, run};
        }
    return reports;
}

/// Gives the runs whose reports need no hash.
std::set<const StoredRun*> trust_untouched(const std::vector<const StoredRun*>& runs,
                                           Hashing hashing, Verifier& verifier) {
    std::set<const StoredRun*> trusted;
    for (const StoredRun* run : runs)
        if (hashing == Hashing::unless_untouched && is_untouched_since_verified(*run)) {
            verifier.trust_reports(run->path);
            trusted.insert(run);
        }
    return trusted;
}

struct Checksummed {
    std::vector<RunDamage> damage;
    // Reports out of their run, which no list covers.
    std::vector<std::pair<std::filesystem::path, const StoredRun*>> unlisted;
};

Checksummed check_sums(Verifier& verifier, const std::vector<const StoredRun*>& runs) {
    Checksummed checked;
    for (const StoredRun* run : runs) {
        if (!run->manifest_damage.empty())
            checked.damage.push_back(
                {{run->path / layout::manifest_file, run->manifest_damage}, run});
        if (run->is_whole)
            verifier.check_folder(run->path);
        else
            for (const std::filesystem::path& file : run->reports)
                if (!verifier.check_listed_report(file)) checked.unlisted.emplace_back(file, run);
        const Verification found = verifier.take();
        for (const auto* files : {&found.damage, &found.unread_faults})
            for (const Damage& damage : *files) checked.damage.push_back({damage, run});
    }
    return checked;
}

}  // namespace

std::vector<RunDamage> read_and_verify(std::span<const StoredRun> runs, Hashing hashing,
                                       const ReportReader& read, const ReportSink& take) {
    Verifier verifier;
    std::vector<const StoredRun*> with_retests;
    for (const StoredRun& first : runs)
        for (const StoredRun* run = &first; run != nullptr; run = run->retest.get())
            with_retests.push_back(run);
    const auto reports = reports_by_real_path(with_retests);
    const auto trusted = trust_untouched(with_retests, hashing, verifier);

    // Hashing first brings the file in from the disk, for which no thread then waits inside HDF5.
    const auto hash_and_read = [&](const std::filesystem::path& file, const StoredRun* run) {
        std::error_code unknown;
        const bool is_hashed = !trusted.contains(run) && is_regular_file(file, unknown);
        std::string digest = is_hashed ? sha256_of_file(file) : "";
        return std::pair(std::move(digest), read(file, *run));
    };
    std::map<std::filesystem::path, RunDamage> damaged;
    std::deque<std::future<std::pair<std::string, NodeReport>>> ahead;
    auto next = reports.begin();
    for (const auto& [real, source] : reports) {
        for (; next != reports.end() && ahead.size() < reports_ahead; ++next)
            ahead.push_back(std::async(std::launch::async, hash_and_read, next->second.first,
                                       next->second.second));
        auto reading = std::move(ahead.front());
        ahead.pop_front();
        try {
            auto [digest, report] = reading.get();
            if (!digest.empty()) verifier.know_digest(source.first, std::move(digest));
            take(report, source.first);
        } catch (const InputError& error) {
            damaged.try_emplace(real, RunDamage{{source.first, error.what()}, source.second});
        }
    }

    const Checksummed checked = check_sums(verifier, with_retests);
    for (const RunDamage& damage : checked.damage)
        damaged.try_emplace(real_path(damage.file), damage);
    for (const auto& [file, run] : checked.unlisted) {
        if (damaged.contains(real_path(file))) continue;
        for (const Damage& damage : verify(file).damage)
            damaged.try_emplace(real_path(file), RunDamage{damage, run});
    }

    std::vector<RunDamage> all;
    all.reserve(damaged.size());
    for (auto& [real, damage] : damaged) all.push_back(std::move(damage));
    return all;
}

}  // namespace shakedown::store
