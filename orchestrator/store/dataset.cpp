#include "orchestrator/store/dataset.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <future>
#include <memory>
#include <new>

#include "orchestrator/store/errors.hpp"

namespace shakedown::store::h5 {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{256} << 10;
constexpr std::size_t most_chunk_bytes = std::size_t{64} << 20;
constexpr std::size_t chunks_ahead = 4;
constexpr std::size_t best_deflate_ratio = 1032;
constexpr std::size_t fletcher_bytes = 4;
constexpr int deflate_level = 1;  // the next ones cost far more time than they save space

std::string deflated(std::string_view bytes) {
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
        libdeflate_alloc_compressor(deflate_level), libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    std::string stream(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
    stream.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(),
                                           stream.data(), stream.size()));
    return stream;
}

/// False unless the stream is sound and fills `bytes` exactly.
bool inflate_into(std::string& bytes, std::string_view stream) {
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor) throw std::bad_alloc();
    return libdeflate_zlib_decompress(decompressor.get(), stream.data(), stream.size(),
                                      bytes.data(), bytes.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

/// The four bytes that HDF5's filter appends: one's-complement sums of big-endian 16-bit words.
std::string fletcher32(std::string_view bytes) {
    const auto fold = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 0xffff + 1; };
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    const auto add = [&](unsigned char first, unsigned char second) {
        low += std::uint64_t{first} << 8 | second;
        high += low;
    };
    for (std::size_t start = 0; start < bytes.size(); start += chunk_bytes) {
        const std::string_view part = bytes.substr(start, chunk_bytes);
        for (std::size_t at = 1; at < part.size(); at += 2) add(part[at - 1], part[at]);
        if (part.size() % 2 != 0) add(part.back(), 0);
        low = fold(low);
        high = fold(high);
    }
    return {static_cast<char>(low), static_cast<char>(low >> 8), static_cast<char>(high),
            static_cast<char>(high >> 8)};
}

/// The start of `rows` as HDF5's filters would leave it. A last chunk is filled up with zeros.
std::string packed_chunk(std::string_view rows, std::size_t bytes) {
    std::string chunk(rows.substr(0, bytes));
    chunk.resize(bytes);
    const std::string packed = deflated(chunk);
    return packed + fletcher32(packed);
}

/// Chunks of equal size, so that the last one is not mostly padding.
hsize_t rows_per_chunk(std::size_t rows, std::size_t row_bytes) {
    const std::size_t chunks = rows * row_bytes / chunk_bytes + 1;
    return std::max<std::size_t>((rows + chunks - 1) / chunks, 1);
}

bool deflates_then_checksums(hid_t creation) {
    const auto filter = [&](unsigned index) {
        return H5Pget_filter2(creation, index, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    };
    return H5Pget_nfilters(creation) == 2 && filter(0) == H5Z_FILTER_DEFLATE &&
           filter(1) == H5Z_FILTER_FLETCHER32;
}

[[noreturn]] void throw_damaged(std::string_view dataset) {
    throw FormatError(fmt::format("/{} fails its checksum", dataset));
}

}  // namespace

void write_dataset(hid_t file, const char* name, hid_t type, std::string_view rows) {
    const std::size_t row_bytes = H5Tget_size(type);
    const hsize_t size = rows.size() / row_bytes;
    const hsize_t chunk_rows = rows_per_chunk(size, row_bytes);

    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_obj_track_times(creation, false));
    checked(H5Pset_chunk(creation, 1, &chunk_rows));
    checked(H5Pset_deflate(creation, deflate_level));
    checked(H5Pset_fletcher32(creation));
    const Handle space(H5Screate_simple(1, &size, nullptr));
    const Handle dataset(H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));

    // Compressing is the dearest part of a fleet's gather, so other cores work a few chunks ahead.
    std::deque<std::future<std::string>> ahead;
    hsize_t begun = 0;
    for (hsize_t first = 0; first < size; first += chunk_rows) {
        for (; begun < size && ahead.size() < chunks_ahead; begun += chunk_rows)
            ahead.push_back(
                std::async(packed_chunk, rows.substr(begun * row_bytes), chunk_rows * row_bytes));
        const std::string packed = ahead.front().get();
        ahead.pop_front();
        checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first, packed.size(), packed.data()));
    }
}

Dataset::Dataset(hid_t file, const char* name, const std::function<void(hid_t)>& inspect)
    : name_(name) {
    const Handle dataset(H5Dopen2(file, name, H5P_DEFAULT));
    const Handle type(H5Dget_type(dataset));
    const Handle space(H5Dget_space(dataset));
    row_bytes_ = H5Tget_size(type);
    if (H5Sget_simple_extent_ndims(space) != 1 || row_bytes_ == 0 || row_bytes_ > most_chunk_bytes)
        throw FormatError(fmt::format("/{} is not a list of rows", name));
    if (inspect) inspect(type);
    size_ = checked(H5Sget_simple_extent_npoints(space));
    if (size_ == 0) return;

    // HDF5 reads rows that were never stored as zeros, in any number.
    hsize_t file_bytes = 0;
    checked(H5Fget_filesize(file, &file_bytes));
    const hsize_t stored = H5Dget_storage_size(dataset);
    if (stored > file_bytes || size_ > stored * best_deflate_ratio / row_bytes_)
        throw FormatError(fmt::format("/{} lacks some of its rows", name));
    if (copy_chunks(dataset)) return;

    // Another tool has stored the dataset in its own way.
    chunks_.clear();
    block_rows_ = size_;
    block_.resize(size_ * row_bytes_);
    checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, block_.data()));
}

bool Dataset::copy_chunks(hid_t dataset) {
    const Handle creation(H5Dget_create_plist(dataset));
    hsize_t chunk_rows = 0;
    if (!deflates_then_checksums(creation) || H5Pget_chunk(creation, 1, &chunk_rows) != 1 ||
        chunk_rows > most_chunk_bytes / row_bytes_)
        return false;
    block_rows_ = chunk_rows;
    for (hsize_t first = 0; first < size_; first += chunk_rows) {
        hsize_t stored = 0;
        checked(H5Dget_chunk_storage_size(dataset, &first, &stored));
        if (stored <= fletcher_bytes || stored > 2 * most_chunk_bytes) throw_damaged(name_);
        std::uint32_t skipped_filters = 0;
        checked(H5Dread_chunk(dataset, H5P_DEFAULT, &first, &skipped_filters,
                              chunks_.emplace_back(stored, '\0').data()));
        if (skipped_filters != 0) return false;
    }
    return true;
}

std::string_view Dataset::row(std::size_t index) {
    if (block_.empty() || index < block_first_ || index >= block_first_ + block_rows_)
        unpack_chunk(index / block_rows_);
    return {block_.data() + (index - block_first_) * row_bytes_, row_bytes_};
}

void Dataset::unpack_chunk(std::size_t number) {
    block_first_ = number * block_rows_;
    block_.resize(block_rows_ * row_bytes_);
    const std::string_view packed = chunks_.at(number);
    const std::string_view stream = packed.substr(0, packed.size() - fletcher_bytes);
    if (!packed.ends_with(fletcher32(stream)) || !inflate_into(block_, stream))
        throw_damaged(name_);
}

}  // namespace shakedown::store::h5
