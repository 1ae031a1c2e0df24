#include "orchestrator/supervisor/programs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "model/text.hpp"

namespace shakedown::supervisor {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

/// Only letters and then a version, so that `shakedown-worker-cuda12.bak` is passed over.
std::optional<WorkerProgram> as_worker(const fs::path& path) {
    constexpr std::string_view prefix = "shakedown-worker-";
    const std::string file = path.filename().string();
    if (!file.starts_with(prefix)) return std::nullopt;
    const std::string name = file.substr(prefix.size());
    const std::string backend =
        name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    if (backend.empty() || name.find_first_not_of("0123456789.", backend.size()) != name.npos ||
        !is_program(path))
        return std::nullopt;
    return WorkerProgram{name, backend, path};
}

bool is_preferred(const WorkerProgram& a, const WorkerProgram& b) {
    if (a.backend != b.backend) return a.backend < b.backend;
    return strverscmp(a.name.c_str(), b.name.c_str()) > 0;
}

}  // namespace

std::vector<fs::path> program_folders() {
    std::vector<fs::path> folders;
    const std::string search_path = environment("SHAKEDOWN_WORKER_PATH");
    for (const std::string_view folder : split(search_path, ':'))
        if (!folder.empty()) folders.emplace_back(folder);
    std::error_code error;
    const fs::path self = fs::read_symlink("/proc/self/exe", error);
    if (!error) folders.push_back(self.parent_path());
    return folders;
}

Programs find_programs(const std::vector<fs::path>& folders) {
    Programs found;
    for (const fs::path& folder : folders) {
        const auto look_for = [&](std::optional<fs::path>& program, const char* name) {
            if (!program && is_program(folder / name)) program = folder / name;
        };
        look_for(found.monitor, "shakedown-monitor");
        look_for(found.fabric, "shakedown-fabric");
        look_for(found.host, "shakedown-host");
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
             entry.increment(error)) {
            const auto worker = as_worker(entry->path());
            if (worker &&
                std::ranges::count(found.workers, worker->name, &WorkerProgram::name) == 0)
                found.workers.push_back(*worker);
        }
    }
    std::ranges::sort(found.workers, is_preferred);
    return found;
}

}  // namespace shakedown::supervisor
