#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/names.hpp"
#include "model/params.hpp"
#include "model/suite.hpp"

/// What the all-reduce through NCCL, in the workers, shares with that through MPI, in the ranks.
namespace shakedown::collective {

enum class Library { nccl, mpi };
constexpr auto names_of(Library) {
    return words("nccl", "mpi");
}

/// The keys of a group's task, and of its results' parameters.
inline constexpr const char* library_key = "library";
inline constexpr const char* bytes_key = "bytes";

/// The `backend` of the results.
constexpr const char* backend_of(Library library) {
    return library == Library::nccl ? "cuda" : "mpi";
}

inline constexpr const char* method = "float-sum/1";

bool is_through(const Task& task, Library library);

/// Nothing unless these are the parameters of a collective's result.
std::optional<Library> library_in(std::string_view params);

/// In bytes, ascending. The last is the one that is judged.
std::vector<std::uint64_t> sizes_of(const std::vector<std::string>& setting, Library library);

Params params_of(Library library, std::uint64_t bytes);

/// The losses, as shares, that healthy groups may show beside their peers.
struct Leeway {
    double usual = 0;
    double at_most = 0;
};

/// Over TCP, an MPI whose handshake gets stuck behind its own data sends the two ways in turn, in
/// one half of an all-reduce or in both. Healthy groups then read 2/3 or 1/2 of the best.
constexpr Leeway leeway_of(Library library) {
    return library == Library::mpi ? Leeway{0.35, 0.55} : Leeway{};
}

/// As nccl-tests define it, in GB/s: what each member's link must carry in an ideal all-reduce.
constexpr double bus_bandwidth(std::uint64_t bytes, std::size_t members, double seconds) {
    const auto n = static_cast<double>(members);
    return static_cast<double>(bytes) / seconds / 1e9 * 2 * (n - 1) / n;
}

}  // namespace shakedown::collective
