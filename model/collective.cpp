#include "model/collective.hpp"

#include <algorithm>
#include <set>

#include "model/units.hpp"

namespace shakedown::collective {

bool is_through(const Task& task, Library library) {
    const auto libraries = task.settings.find(library_key);
    return libraries != task.settings.end() &&
           std::ranges::count(libraries->second, name_of(library)) > 0;
}

std::optional<Library> library_in(std::string_view params) {
    if (params.find(library_key) == std::string_view::npos) return std::nullopt;
    return from_name<Library>(split_params(params)[library_key]);
}

std::vector<std::uint64_t> sizes_of(const std::vector<std::string>& setting, Library library) {
    // NVLink needs this much to reach its rate. MPI's stays in the cache, so that the network
    // sets the figure and not one core's memory.
    const std::uint64_t usual = library == Library::nccl ? 512 << 20 : 1 << 20;
    std::set<std::uint64_t> sizes;
    for (const std::string& size : setting)
        sizes.insert(size == "auto" ? usual : parse_bytes(size) / sizeof(float) * sizeof(float));
    return {sizes.begin(), sizes.end()};
}

Params params_of(Library library, std::uint64_t bytes) {
    return {{bytes_key, std::to_string(bytes)}, {library_key, std::string(name_of(library))}};
}

}  // namespace shakedown::collective
