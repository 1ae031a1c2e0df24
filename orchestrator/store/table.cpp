#include "orchestrator/store/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "model/statistics.hpp"
#include "orchestrator/store/errors.hpp"
#include "orchestrator/store/report_file.hpp"
#include "orchestrator/unicode/unicode.hpp"

namespace shakedown::store::h5 {
namespace {

template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// The type that h5py takes for a bool.
Handle flag_type() {
    Handle type(H5Tenum_create(H5T_NATIVE_INT8));
    for (const bool value : {false, true})
        checked(H5Tenum_insert(type, value ? "TRUE" : "FALSE", &value));
    return type;
}

Handle type_of(const Column& column) {
    if (column.kind == ColumnKind::text) return text_type(column.bytes);
    if (column.kind == ColumnKind::flag) return flag_type();
    return Handle(H5Tcopy(column.kind == ColumnKind::count ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE));
}

ColumnKind kind_of(hid_t type) {
    const H5T_class_t family = H5Tget_class(type);
    if (family == H5T_STRING && H5Tis_variable_str(type) == 0) return ColumnKind::text;
    if (family == H5T_ENUM && H5Tget_size(type) == 1) return ColumnKind::flag;
    if (H5Tequal(type, H5T_NATIVE_DOUBLE) > 0) return ColumnKind::number;
    if (H5Tequal(type, H5T_NATIVE_INT64) > 0) return ColumnKind::count;
    return ColumnKind::other;
}

Column member_of(hid_t row_type, unsigned index) {
    const Handle type(H5Tget_member_type(row_type, index));
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(row_type, index),
                                                        H5free_memory);
    if (!name) throw_last_error();
    return {name.get(), kind_of(type), H5Tget_member_offset(row_type, index), H5Tget_size(type)};
}

}  // namespace

void TableWriter::write(hid_t file, const char* name,
                        const std::function<void(TableWriter&)>& blank_row,
                        const std::function<void(TableWriter&)>& rows) {
    TableWriter table;
    blank_row(table);
    table.next_column_ = 0;
    rows(table);
    const Handle type = table.lay_out();
    table.rows_.resize(std::exchange(table.row_, 0) * table.row_bytes_);
    rows(table);
    write_dataset(file, name, type, table.rows_);
}

void TableWriter::operator()(std::string_view name, std::string_view text) {
    put(name, ColumnKind::text, unicode::first_bytes(text, most_text_bytes));
}

void TableWriter::operator()(std::string_view name, double number) {
    put(name, ColumnKind::number, bytes_of(number));
}

void TableWriter::operator()(std::string_view name, std::uint64_t count) {
    put(name, ColumnKind::count, bytes_of(count));
}

void TableWriter::operator()(std::string_view name, bool flag) {
    put(name, ColumnKind::flag, bytes_of(flag));
}

void TableWriter::operator()(std::string_view name, const std::optional<std::uint64_t>& count) {
    (*this)(name, count ? static_cast<double>(*count) : no_value);
}

void TableWriter::end_row() {
    next_column_ = 0;
    ++row_;
}

void TableWriter::put(std::string_view name, ColumnKind kind, std::string_view bytes) {
    if (next_column_ == columns_.size()) columns_.push_back({std::string(name), kind, 0, 1});
    Column& column = columns_[next_column_++];
    if (row_bytes_ == 0) {
        column.bytes = std::max(column.bytes, bytes.size());
        return;
    }
    char* cell = rows_.data() + row_ * row_bytes_ + column.offset;
    if (kind == ColumnKind::text)
        std::ranges::replace_copy(bytes, cell, '\0', ' ');  // a NUL would end the text
    else
        std::ranges::copy(bytes, cell);
}

Handle TableWriter::lay_out() {
    for (Column& column : columns_) {
        column.offset = row_bytes_;
        row_bytes_ += column.bytes;
    }
    Handle type(H5Tcreate(H5T_COMPOUND, row_bytes_));
    for (const Column& column : columns_)
        checked(H5Tinsert(type, column.name.c_str(), column.offset, type_of(column)));
    return type;
}

TableReader::TableReader(hid_t file, const char* name)
    : name_(name), dataset_(file, name, [this](hid_t type) { take_columns(type); }) {}

void TableReader::take_columns(hid_t type) {
    if (H5Tget_class(type) != H5T_COMPOUND)
        throw FormatError(fmt::format("/{} is not a table", name_));
    const unsigned members = checked(H5Tget_nmembers(type));
    const std::size_t row_bytes = H5Tget_size(type);
    for (unsigned index = 0; index < members; ++index) {
        const Column& member = columns_.emplace_back(member_of(type, index));
        if (member.bytes == 0 || member.offset + member.bytes > row_bytes)
            reject(member.name, "lies outside its row");
    }
}

bool TableReader::next() {
    if (next_row_ == dataset_.size()) return false;
    row_ = dataset_.row(next_row_++);
    return true;
}

const Column& TableReader::search(std::string_view name, ColumnKind kind) {
    for (std::size_t tried = 0; tried < columns_.size(); ++tried) {
        if (likely_column_ == columns_.size()) likely_column_ = 0;
        const Column& candidate = columns_[likely_column_++];
        if (candidate.name != name) continue;
        if (candidate.kind != kind) reject(name, "is of the wrong type");
        return candidate;
    }
    reject(name, "is missing");
}

bool TableReader::has_column(std::string_view name) const {
    return std::ranges::find(columns_, name, &Column::name) != columns_.end();
}

void TableReader::operator()(std::string_view name, std::optional<std::uint64_t>& value) {
    double number = no_value;
    (*this)(name, number);
    if (number < 0 || number > 0x1p64) reject(name, "holds a number that is no count");
    if (has_value(number))
        value = number < 0x1p64 ? static_cast<std::uint64_t>(number) : UINT64_MAX;
}

void TableReader::reject(std::string_view column, std::string_view problem) const {
    throw FormatError(fmt::format("the column {} of /{} {}", column, name_, problem));
}

}  // namespace shakedown::store::h5
