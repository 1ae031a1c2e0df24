#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/store/hdf5.hpp"

/// One-dimensional datasets with HDF5's standard deflate and Fletcher32 filters. The filters are
/// applied here, a chunk at a time: with HDF5's own, on zlib and one core, a fleet's gather takes a
/// third longer and its `check` half as long again.
namespace shakedown::store::h5 {

/// `rows` holds whole rows of `type`.
void write_dataset(hid_t file, const char* name, hid_t type, std::string_view rows);

/// A dataset's rows, copied out of their file and still packed. Only the constructor calls HDF5, so
/// many threads can unpack at once.
class Dataset {
public:
    /// `inspect` sees the type of the rows first, and may throw.
    Dataset(hid_t file, const char* name, const std::function<void(hid_t type)>& inspect = {});

    std::size_t size() const { return size_; }

    /// The bytes of one row, valid until the next call. Only its chunk is unpacked.
    std::string_view row(std::size_t index);

private:
    bool copy_chunks(hid_t dataset);
    void unpack_chunk(std::size_t number);

    std::string name_;
    std::size_t row_bytes_ = 0;
    std::size_t size_ = 0;
    std::vector<std::string> chunks_;
    std::size_t block_rows_ = 0;
    std::size_t block_first_ = 0;
    std::string block_;
};

}  // namespace shakedown::store::h5
