#include "orchestrator/store/seal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/posix.hpp"

namespace shakedown::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view receipt_suffix = ".unsealed";

/// A receipt is named `.FILE.DIGEST-UNIQUE.unsealed`.
struct ReceiptName {
    std::string_view file;
    std::string_view digest;
};

std::optional<ReceiptName> as_receipt(std::string_view name) {
    if (!name.starts_with('.') || !name.ends_with(receipt_suffix)) return std::nullopt;
    name.remove_suffix(receipt_suffix.size());
    const std::size_t dot = name.rfind('.');
    if (dot == 0 || dot == std::string_view::npos) return std::nullopt;
    return ReceiptName{name.substr(1, dot - 1), name.substr(dot + 1, sha256_digits)};
}

struct Claim {
    fs::path receipt;
    std::string file;  // within the run
    std::string digest;
};

/// The receipts whose file is in place, and sound.
std::vector<Claim> honoured_receipts(const fs::path& run) {
    std::vector<Claim> claims;
    for (const fs::path& folder : {fs::path(), fs::path(layout::nodes_folder)}) {
        for (const std::string& name : names_in(run / folder)) {
            const std::optional<ReceiptName> receipt = as_receipt(name);
            if (!receipt) continue;
            const fs::path file = folder / receipt->file;
            if (is_present(run / file) && sha256_of_file(run / file) == receipt->digest)
                claims.push_back({run / folder / name, file, std::string(receipt->digest)});
        }
    }
    return claims;
}

bool has_receipt(const fs::path& file, std::string_view digest) {
    return std::ranges::any_of(names_in(file.parent_path()), [&](const std::string& name) {
        const std::optional<ReceiptName> receipt = as_receipt(name);
        return receipt && receipt->digest == digest && receipt->file == file.filename().native();
    });
}

/// A receipt or a temporary file that is older than a report just sealed is a dead writer's.
void sweep_leftovers(const fs::path& run, const std::vector<Claim>& sealed) {
    const fs::path nodes = layout::nodes_folder;
    for (const std::string& name : names_in(run / nodes)) {
        const std::optional<ReceiptName> receipt = as_receipt(name);
        const auto target = receipt ? receipt->file : TemporaryFile::target_of(name);
        if (!target || std::ranges::count(sealed, (nodes / *target).string(), &Claim::file) == 0)
            continue;
        std::error_code leftover_gone;
        std::error_code report_gone;
        const bool older = fs::last_write_time(run / nodes / name, leftover_gone) <
                           fs::last_write_time(run / nodes / *target, report_gone);
        if (!older || leftover_gone || report_gone) continue;
        // Unless it vouches for a report that has come since the seal.
        if (!receipt || receipt->digest != sha256_of_file(run / nodes / *target))
            ::unlink((run / nodes / name).c_str());
    }
}

}  // namespace

Receipt::Receipt(const fs::path& file, std::string_view bytes)
    : path_(file.parent_path() / fmt::format(".{}.{}-{}{}", file.filename().string(), sha256(bytes),
                                             unique_word(), receipt_suffix)) {
    const Descriptor made(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!made.is_open()) throw_write_error(file, errno);
}

Receipt::~Receipt() {
    if (!kept_) withdraw();
}

void Receipt::withdraw() const {
    ::unlink(path_.c_str());
}

bool is_receipt(std::string_view name) {
    return as_receipt(name).has_value();
}

bool is_sealed(const fs::path& run, const fs::path& name, const ChecksumList& list,
               std::string digest) {
    const fs::path file = run / name;
    if (!is_present(file)) throw DamagedFile(file, "missing");
    if (!fs::is_regular_file(file)) throw DamagedFile(file, "not a plain file");
    if (digest.empty()) digest = sha256_of_file(file);
    // A live run may replace and seal the file at any moment, so only one that stays is damaged.
    for (;;) {
        if (list.has(name, digest)) return true;
        // Receipts first: one goes only after the list has its digest.
        if (has_receipt(file, digest)) return false;
        const ChecksumList newest = ChecksumList::of_run(run);
        if (newest.has(name, digest)) return true;
        if (const std::string before = std::exchange(digest, sha256_of_file(file));
            before == digest)
            throw DamagedFile(file, newest.digests.contains(name)
                                        ? "damaged: it does not match its checksum"
                                        : "not listed in SHA256SUMS");
    }
}

void require_unchanged(const fs::path& run, const fs::path& name) {
    is_sealed(run, name, ChecksumList::of_run(run));
}

void seal_run(const fs::path& run) {
    std::vector<Claim> claims;
    update_file(run / layout::checksum_file, [&]() -> std::optional<std::string> {
        claims = honoured_receipts(run);
        if (claims.empty()) return std::nullopt;
        ChecksumList list = ChecksumList::of_run(run);
        for (const Claim& claim : claims) list.digests[claim.file] = claim.digest;
        return list.text();
    });
    for (const Claim& claim : claims) ::unlink(claim.receipt.c_str());
    sweep_leftovers(run, claims);
}

}  // namespace shakedown::store
