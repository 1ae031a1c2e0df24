#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

/// The little of HDF5's C API that reports need. Every failure is a FormatError.
namespace shakedown::store::h5 {

/// Throws the innermost message of HDF5's error stack.
[[noreturn]] void throw_last_error();

template <class Code>
Code checked(Code code) {
    if (code < 0) throw_last_error();
    return code;
}

/// Owns an identifier of any kind.
class Handle {
public:
    explicit Handle(hid_t id) : id_(checked(id)) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Handle& operator=(Handle&&) = delete;
    ~Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }

    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

/// Opens for reading, and takes no lock: Lustre and NFS often have none to give.
Handle open_file(const std::filesystem::path& file);

/// The bytes of a new file that `fill` has filled. It is made in memory, because HDF5 does not
/// recover from a failed write, and so that its checksum owes nothing to the disk.
std::string file_image(const std::function<void(hid_t file)>& fill);

/// Fixed-length UTF-8. Variable-length text would lie outside both compression and checksums.
Handle text_type(std::size_t bytes);

void write_attribute(hid_t object, const char* name, std::string_view text);
void write_attribute(hid_t object, const char* name, std::uint64_t count);
void write_attribute(hid_t object, const char* name, double number);

bool has_attribute(hid_t object, const char* name);
std::string text_attribute(hid_t object, const char* name);
std::uint64_t count_attribute(hid_t object, const char* name);
double number_attribute(hid_t object, const char* name);

}  // namespace shakedown::store::h5
