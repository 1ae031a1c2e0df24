#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/descriptor.hpp"

/// The system calls under the store, with errors that name the file and the cause.
namespace shakedown::store {

/// Throws InputError where the path is at fault, and otherwise std::system_error.
[[noreturn]] void throw_write_error(const std::filesystem::path& file, int error);

/// `file` is the name for errors.
void write_all(const Descriptor& to, std::string_view bytes, const std::filesystem::path& file);
void sync_to_disk(const Descriptor& descriptor, const std::filesystem::path& file);

/// Throws BadFile on any failure.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& file);

    /// Fewer only at the end of the file.
    std::string read(std::size_t bytes);

    /// Passes on the rest of the file, a piece at a time.
    void read_each(const std::function<void(std::string_view)>& take);

private:
    std::size_t fill(std::string& piece);

    std::filesystem::path path_;
    Descriptor descriptor_;
};

/// A hidden file, beside `target` unless a folder is given, which either takes the target's place
/// or is removed.
class TemporaryFile {
public:
    explicit TemporaryFile(std::filesystem::path target, const std::filesystem::path& folder = {});
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile();

    const std::filesystem::path& path() const { return path_; }
    void set_permissions(std::filesystem::perms permissions) const;
    void write_and_sync(std::string_view bytes) const;
    void replace_target() const;

    /// The name of the target, if `name` is that of a temporary file.
    static std::optional<std::string_view> target_of(std::string_view name);

private:
    std::filesystem::path target_;
    std::filesystem::path path_;
    Descriptor descriptor_;
};

/// Read, change and write, safe against other processes on any host that do the same. `revise`
/// reads what it needs and returns the new content, or nothing to leave the file alone. It is
/// called again if another process came between.
void update_file(const std::filesystem::path& file,
                 const std::function<std::optional<std::string>()>& revise);

/// Makes a new file, and its folder, which others may remove as empty at any moment. `name` is the
/// name for errors.
Descriptor create_in_shared_folder(const std::filesystem::path& file, int flags,
                                   const std::filesystem::path& name);

void make_folders(const std::filesystem::path& folder);

/// Makes the file's name as durable as its content.
void sync_folder_of(const std::filesystem::path& file);

/// In no order. None if there is no such folder; throws BadFile if it cannot be read.
std::vector<std::string> names_in(const std::filesystem::path& folder);

bool is_present(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);

/// For root too, who may write anywhere: what was made read-only is meant to stay as it is.
bool is_read_only(const std::filesystem::path& path);

/// 16 random hexadecimal digits.
std::string unique_word();

}  // namespace shakedown::store
