#include "orchestrator/store/sign_of_life.hpp"

#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cmath>
#include <csignal>
#include <fstream>

#include "model/clock.hpp"
#include "model/periodic.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/posix.hpp"

namespace shakedown::store {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds renewal{10};

/// NFS may show a folder as it was a minute ago.
constexpr double longest_silence_s = 120;

fs::path sign_of(const fs::path& run) {
    std::error_code unresolved;
    fs::path first = fs::weakly_canonical(run, unresolved);
    while (first.filename() == layout::retest_folder &&
           is_present(first.parent_path() / layout::manifest_file))
        first = first.parent_path();
    return first / layout::sign_of_life_file;
}

/// Equal for processes that mean the same by a process id.
std::string process_space() {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::error_code unknown;
    return boot + fs::read_symlink("/proc/self/ns/pid", unknown).string();
}

/// A zombie takes signals, but has no program any more.
bool has_ended(pid_t process) {
    if (::kill(process, 0) != 0) return errno == ESRCH;
    std::error_code error;
    return fs::read_symlink("/proc/" + std::to_string(process) + "/exe", error).empty() &&
           error == std::errc::no_such_file_or_directory;
}

}  // namespace

std::optional<Liveness> liveness_of(const fs::path& run) try {
    std::ifstream file(sign_of(run));
    if (!file) return std::nullopt;
    const auto sign = nlohmann::json::parse(file);
    if (std::abs(wall_time() - sign.at("time").get<double>()) > longest_silence_s)
        return std::nullopt;
    if (sign.at("space") == process_space() && has_ended(sign.at("pid"))) return std::nullopt;
    Liveness liveness{.began = sign.at("began"), .job_id = sign.at("job_id")};
    if (sign.contains("stop_time")) liveness.stop_time = sign.at("stop_time").get<double>();
    return liveness;
} catch (const nlohmann::json::exception&) {
    return std::nullopt;
}

void remove_stale_sign(const fs::path& run) {
    if (!liveness_of(run)) ::unlink(sign_of(run).c_str());
}

SignOfLife::SignOfLife(const fs::path& run, Liveness liveness)
    : file_(sign_of(run)), liveness_(std::move(liveness)) {
    renew();
    thread_ = periodic(renewal, [this] { renew(); });
}

SignOfLife::~SignOfLife() {
    thread_ = {};
    ::unlink(file_.c_str());
}

void SignOfLife::renew() const try {
    nlohmann::json sign{{"time", wall_time()},
                        {"space", process_space()},
                        {"pid", ::getpid()},
                        {"began", liveness_.began},
                        {"job_id", liveness_.job_id}};
    if (liveness_.stop_time) sign["stop_time"] = *liveness_.stop_time;
    const TemporaryFile temporary(file_);
    temporary.write_and_sync(sign.dump());
    temporary.replace_target();
} catch (const std::exception&) {
    return;  // the journals meet the same disk, and tell of it
}

}  // namespace shakedown::store
