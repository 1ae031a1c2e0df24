#include "orchestrator/store/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

#include "orchestrator/store/errors.hpp"

namespace shakedown::store::h5 {
namespace {

/// Before the library's first call, when it reads its environment.
void prepare_library() {
    // It would overrule the property list, and bring the locks back.
    constexpr const char* locking = "HDF5_USE_FILE_LOCKING";
    if (std::getenv(locking) != nullptr) ::unsetenv(locking);
    // After a damaged file, HDF5's own exit handler prints a page about what it could not close.
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Handle access_without_locks() {
    prepare_library();
    Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_file_locking(access, false, true));
    return access;
}

/// Has the in-memory driver keep its file in `image`. H5Fget_file_image cannot serve: in HDF5 1.10
/// it spoils the checksum of the superblock.
H5FD_file_image_callbacks_t callbacks_into(std::string& image) {
    constexpr auto resize = [](void*, std::size_t size, H5FD_file_image_op_t, void* kept) -> void* {
        try {
            auto& bytes = *static_cast<std::string*>(kept);
            bytes.resize(size);
            return bytes.data();
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
    };
    return {.image_realloc = resize,
            .image_free = [](void*, H5FD_file_image_op_t, void*) { return 0; },
            .udata_copy = [](void* kept) { return kept; },
            .udata_free = [](void*) { return 0; },
            .udata = &image};
}

void write_scalar(hid_t object, const char* name, hid_t type, const void* value) {
    const Handle space(H5Screate(H5S_SCALAR));
    const Handle attribute(H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, value));
}

Handle open_scalar(hid_t object, const char* name) {
    Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
        throw FormatError(fmt::format("the attribute {} is not a single value", name));
    return attribute;
}

}  // namespace

void throw_last_error() {
    H5E_error2_t innermost{.desc = "HDF5 failed"};
    const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* kept) {
        if (depth == 0 && error->desc != nullptr) *static_cast<H5E_error2_t*>(kept) = *error;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &innermost);
    const std::string line(innermost.desc, std::strcspn(innermost.desc, "\n"));
    if (innermost.min_num == H5E_TRUNCATED) throw Truncated(line);
    throw FormatError(line);
}

Handle open_file(const std::filesystem::path& file) {
    return Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access_without_locks()));
}

std::string file_image(const std::function<void(hid_t file)>& fill) {
    std::string image;
    {
        const Handle access = access_without_locks();
        // From this format on, all metadata has checksums, the index of the chunks included.
        checked(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
        // No space is set aside, so the file ends with its last part and any truncation shows.
        checked(H5Pset_meta_block_size(access, 0));
        checked(H5Pset_small_data_block_size(access, 0));
        checked(H5Pset_fapl_core(access, /*increment=*/1, /*backing_store=*/false));
        H5FD_file_image_callbacks_t callbacks = callbacks_into(image);
        checked(H5Pset_file_image_callbacks(access, &callbacks));
        const Handle creation(H5Pcreate(H5P_FILE_CREATE));
        checked(H5Pset_obj_track_times(creation, false));
        // The driver first tries to load a file of this name, so it is one that cannot exist.
        const Handle file(H5Fcreate("/dev/null/report", H5F_ACC_TRUNC, creation, access));
        fill(file);
        checked(H5Fflush(file, H5F_SCOPE_LOCAL));
    }
    return image;
}

Handle text_type(std::size_t bytes) {
    Handle type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(type, std::max<std::size_t>(bytes, 1)));
    checked(H5Tset_strpad(type, H5T_STR_NULLPAD));
    checked(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

void write_attribute(hid_t object, const char* name, std::string_view text) {
    write_scalar(object, name, text_type(text.size()), std::string(text).c_str());
}

void write_attribute(hid_t object, const char* name, std::uint64_t count) {
    write_scalar(object, name, H5T_NATIVE_INT64, &count);
}

void write_attribute(hid_t object, const char* name, double number) {
    write_scalar(object, name, H5T_NATIVE_DOUBLE, &number);
}

bool has_attribute(hid_t object, const char* name) {
    return checked(H5Aexists(object, name)) > 0;
}

std::string text_attribute(hid_t object, const char* name) {
    const Handle attribute = open_scalar(object, name);
    const Handle type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING) return {};
    if (checked(H5Tis_variable_str(type)) > 0) {  // as h5py writes text
        char* text = nullptr;
        checked(H5Aread(attribute, type, static_cast<void*>(&text)));
        const std::unique_ptr<char, herr_t (*)(void*)> owned(text, H5free_memory);
        return text == nullptr ? "" : text;
    }
    std::string text(H5Tget_size(type), '\0');
    checked(H5Aread(attribute, type, text.data()));
    return text.substr(0, text.find('\0'));
}

std::uint64_t count_attribute(hid_t object, const char* name) {
    std::uint64_t count = 0;
    checked(H5Aread(open_scalar(object, name), H5T_NATIVE_UINT64, &count));
    return count;
}

double number_attribute(hid_t object, const char* name) {
    double number = 0;
    checked(H5Aread(open_scalar(object, name), H5T_NATIVE_DOUBLE, &number));
    return number;
}

}  // namespace shakedown::store::h5
