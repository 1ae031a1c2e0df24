#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "orchestrator/store/checksums.hpp"

/// How files get into SHA256SUMS. Hashing whatever lies on the disk would bless damage, so a writer
/// leaves a receipt with the digest of what it wrote, and sealing moves receipts into the list.
namespace shakedown::store {

/// An empty, hidden file beside `file`, whose name holds the digest. It is made before the file is
/// put in place, so that a writer's death between the two leaves nothing unaccounted for.
class Receipt {
public:
    Receipt(const std::filesystem::path& file, std::string_view bytes);
    Receipt(const Receipt&) = delete;
    Receipt& operator=(const Receipt&) = delete;
    ~Receipt();

    /// The file is in place: the receipt stays until the next seal.
    void keep() { kept_ = true; }
    void withdraw() const;

private:
    std::filesystem::path path_;
    bool kept_ = false;
};

bool is_receipt(std::string_view name);

/// Whether the run's list has the file as it is; false if only a receipt has. Throws BadFile if
/// neither has. `name` is its path within the run, and `list` may be out of date. So
/// may `digest`, which is the file's if the caller has taken it already.
bool is_sealed(const std::filesystem::path& run, const std::filesystem::path& name,
               const ChecksumList& list, std::string digest = {});

/// Throws BadFile if the file differs from what was written, or nothing says what that was.
void require_unchanged(const std::filesystem::path& run, const std::filesystem::path& name);

void seal_run(const std::filesystem::path& run);

}  // namespace shakedown::store
