#include "orchestrator/store/posix.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <random>
#include <system_error>
#include <thread>

#include "orchestrator/store/errors.hpp"

namespace shakedown::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_suffix = ".tmp";
constexpr std::size_t unique_word_length = 16;

fs::path folder_of(const fs::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

fs::path hidden_name(const fs::path& target, std::string_view ending) {
    // The name is cut so that the longest target still leaves room for the rest.
    return fmt::format(".{:.200}.{}", target.filename().string(), ending);
}

Descriptor create_file(const fs::path& file, int flags) {
    return Descriptor(::open(file.c_str(), flags | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

BadFile unreadable(const fs::path& path, int error) {
    return {path, "cannot be read: " + std::generic_category().message(error)};
}

/// Where the processes that update one file have their temporary files. In the file's own folder,
/// each report of a fleet would cost a listing of all the others.
class UpdateFolder {
public:
    explicit UpdateFolder(const fs::path& file)
        : path_(folder_of(file) / hidden_name(file, "update")) {}
    UpdateFolder(const UpdateFolder&) = delete;
    UpdateFolder& operator=(const UpdateFolder&) = delete;
    ~UpdateFolder() { ::rmdir(path_.c_str()); }  // fails while it holds a rival's

    const fs::path& path() const { return path_; }

    std::vector<fs::path> rivals_of(const TemporaryFile& ours) const {
        std::vector<fs::path> rivals;
        for (const std::string& name : names_in(path_))
            if (TemporaryFile::target_of(name) && name != ours.path().filename())
                rivals.push_back(path_ / name);
        return rivals;
    }

private:
    fs::path path_;
};

/// Whoever writes has first made a temporary file and then seen that there is no other, or removed
/// it. So of two that overlap, one sees the other's: it either gives way or makes the other's
/// rename fail. Unlike a lock, this needs nothing of the file system, and a dead process holds
/// nobody up.
bool try_update(const fs::path& file, const std::function<std::optional<std::string>()>& revise,
                bool give_way) {
    const UpdateFolder folder(file);
    const TemporaryFile ours(file, folder.path());
    for (const fs::path& rival : folder.rivals_of(ours)) {
        if (give_way) return false;
        if (::unlink(rival.c_str()) != 0 && errno != ENOENT) throw_write_error(file, errno);
    }
    try {
        const std::optional<std::string> bytes = revise();
        if (!bytes) return is_present(ours.path());
        ours.write_and_sync(*bytes);
        ours.replace_target();
    } catch (const std::runtime_error&) {
        if (is_present(ours.path())) throw;
        return false;
    }
    sync_folder_of(file);
    return true;
}

}  // namespace

void throw_write_error(const fs::path& file, int error) {
    const std::string what = "cannot write " + file.string();
    for (const int fault_of_path :
         {ENOENT, ENOTDIR, EISDIR, EEXIST, EACCES, EPERM, EROFS, ELOOP, ENAMETOOLONG})
        if (error == fault_of_path)
            throw InputError(what + ": " + std::generic_category().message(error));
    throw std::system_error(error, std::generic_category(), what);
}

void write_all(const Descriptor& to, std::string_view bytes, const fs::path& file) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(to.get(), bytes.data(), bytes.size());
        if (written >= 0)
            bytes.remove_prefix(written);
        else if (errno != EINTR)
            throw_write_error(file, errno);
    }
}

void sync_to_disk(const Descriptor& descriptor, const fs::path& file) {
    while (::fsync(descriptor.get()) != 0) {
        if (errno == EINVAL || errno == ENOTSUP) return;  // this file system has nothing to flush
        if (errno != EINTR) throw_write_error(file, errno);
    }
}

InputFile::InputFile(const fs::path& file)
    : path_(file), descriptor_(::open(file.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!descriptor_.is_open()) throw unreadable(file, errno);
}

std::size_t InputFile::fill(std::string& piece) {
    std::size_t filled = 0;
    while (filled < piece.size()) {
        const ssize_t got = ::read(descriptor_.get(), piece.data() + filled, piece.size() - filled);
        if (got == 0) break;
        if (got > 0)
            filled += got;
        else if (errno != EINTR)
            throw unreadable(path_, errno);
    }
    return filled;
}

std::string InputFile::read(std::size_t bytes) {
    std::string piece(bytes, '\0');
    piece.resize(fill(piece));
    return piece;
}

void InputFile::read_each(const std::function<void(std::string_view)>& take) {
    std::string piece(std::size_t{64} << 10, '\0');
    while (const std::size_t filled = fill(piece)) take({piece.data(), filled});
}

TemporaryFile::TemporaryFile(fs::path target, const fs::path& folder)
    : target_(std::move(target)),
      path_((folder.empty() ? folder_of(target_) : folder) /
            hidden_name(target_, unique_word().append(temporary_suffix))),
      descriptor_(folder.empty() ? create_file(path_, O_WRONLY)
                                 : create_in_shared_folder(path_, O_WRONLY, target_)) {
    if (!descriptor_.is_open()) throw_write_error(target_, errno);
}

TemporaryFile::~TemporaryFile() {
    ::unlink(path_.c_str());
}

void TemporaryFile::set_permissions(fs::perms permissions) const {
    // Some file systems have no permissions to set, and then none to keep either.
    ::fchmod(descriptor_.get(), static_cast<mode_t>(permissions));
}

void TemporaryFile::write_and_sync(std::string_view bytes) const {
    write_all(descriptor_, bytes, target_);
    sync_to_disk(descriptor_, target_);
}

void TemporaryFile::replace_target() const {
    if (::rename(path_.c_str(), target_.c_str()) != 0) throw_write_error(target_, errno);
}

std::optional<std::string_view> TemporaryFile::target_of(std::string_view name) {
    constexpr std::size_t added = 2 + unique_word_length + temporary_suffix.size();
    if (name.size() <= added || !name.starts_with('.') || !name.ends_with(temporary_suffix))
        return std::nullopt;
    return name.substr(1, name.size() - added);
}

void update_file(const fs::path& file, const std::function<std::optional<std::string>()>& revise) {
    constexpr unsigned patience = 8;  // attempts before a rival is taken for dead
    std::random_device random;
    for (unsigned attempt = 1; !try_update(file, revise, attempt % patience != 0); ++attempt) {
        const unsigned longest_pause_ms = 2U << std::min(attempt, 11U);
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % longest_pause_ms));
    }
}

Descriptor create_in_shared_folder(const fs::path& file, int flags, const fs::path& name) {
    for (int attempts_left = 100;; --attempts_left) {
        std::error_code folder_error;
        fs::create_directories(file.parent_path(), folder_error);
        Descriptor made = create_file(file, flags);
        if (made.is_open()) return made;
        const int error = folder_error ? folder_error.value() : errno;
        if ((errno != ENOENT && errno != ESTALE) || attempts_left == 0)
            throw_write_error(name, error);
    }
}

void make_folders(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw_write_error(folder, error.value());
}

void sync_folder_of(const fs::path& file) {
    const Descriptor folder(::open(folder_of(file).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder.is_open()) sync_to_disk(folder, file);
}

std::vector<std::string> names_in(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
        names.push_back(entry->path().filename());
    if (error && error.value() != ENOENT && error.value() != ENOTDIR)
        throw unreadable(folder, error.value());
    return names;
}

bool is_present(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

bool is_folder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool is_read_only(const fs::path& path) {
    constexpr auto write_bits =
        fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    return (fs::status(path).permissions() & write_bits) == fs::perms::none ||
           ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0;
}

std::string unique_word() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace shakedown::store
