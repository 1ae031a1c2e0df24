#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/names.hpp"
#include "orchestrator/store/dataset.hpp"

/// Compound datasets. A writer and a reader are both called as `table("name", field)`, so that one
/// list of columns (report_layout.hpp) serves for both directions.
namespace shakedown::store::h5 {

enum class ColumnKind { text, number, count, flag, other };

struct Column {
    std::string name;
    ColumnKind kind = ColumnKind::other;
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

class TableWriter {
public:
    /// `rows` gives every row, each followed by `end_row`. It is called twice: to size the text
    /// columns, then to fill them. `blank_row` gives the columns, for the table may have no rows.
    static void write(hid_t file, const char* name,
                      const std::function<void(TableWriter&)>& blank_row,
                      const std::function<void(TableWriter&)>& rows);

    void operator()(std::string_view name, std::string_view text);
    void operator()(std::string_view name, double number);
    void operator()(std::string_view name, std::uint64_t count);
    void operator()(std::string_view name, bool flag);
    /// Stored as a number, so that an unavailable one is NaN.
    void operator()(std::string_view name, const std::optional<std::uint64_t>& count);
    template <NamedEnum E>
    void operator()(std::string_view name, E word) {
        (*this)(name, name_of(word));
    }
    /// For text that would mean something else if it were cut at `most_text_bytes`.
    void uncut(std::string_view name, std::string_view text) { put(name, ColumnKind::text, text); }
    void end_row();

private:
    void put(std::string_view name, ColumnKind kind, std::string_view bytes);
    Handle lay_out();

    std::vector<Column> columns_;
    std::size_t next_column_ = 0;
    std::size_t row_ = 0;
    std::size_t row_bytes_ = 0;  // 0 while the columns are being sized
    std::string rows_;
};

/// Finds columns by name, so that a later release may add and reorder them. Like a Dataset, it
/// needs its file only to be made.
class TableReader {
public:
    TableReader(hid_t file, const char* name);

    std::size_t size() const { return dataset_.size(); }

    /// Moves to the next row, at first to the first. False at the end.
    bool next();

    const std::vector<Column>& columns() const { return columns_; }
    /// Columns are mostly asked for in their order, so the one after the last is tried first.
    const Column& column(std::string_view name, ColumnKind kind) {
        const bool is_next = likely_column_ < columns_.size() &&
                             columns_[likely_column_].name == name &&
                             columns_[likely_column_].kind == kind;
        return is_next ? columns_[likely_column_++] : search(name, kind);
    }
    bool has_column(std::string_view name) const;

    /// Valid until the next row.
    std::string_view text(const Column& column) const {
        const char* cell = row_.data() + column.offset;
        return {cell, *cell == '\0' ? 0 : strnlen(cell, column.bytes)};
    }
    bool flag(const Column& column) const { return row_[column.offset] != 0; }
    template <NamedEnum E>
    E word(const Column& column) const {
        const std::optional<E> known = from_name<E>(text(column));
        if (!known) reject(column.name, "holds an unknown word");
        return *known;
    }

    void operator()(std::string_view name, std::string& value) {
        if (const auto cell = text(column(name, ColumnKind::text)); cell != value) value = cell;
    }
    void operator()(std::string_view name, double& value) {
        std::memcpy(&value, &row_[column(name, ColumnKind::number).offset], sizeof value);
    }
    void operator()(std::string_view name, std::uint64_t& value) {
        std::memcpy(&value, &row_[column(name, ColumnKind::count).offset], sizeof value);
    }
    void operator()(std::string_view name, bool& value) {
        value = flag(column(name, ColumnKind::flag));
    }
    void operator()(std::string_view name, std::optional<std::uint64_t>& value);
    template <NamedEnum E>
    void operator()(std::string_view name, E& value) {
        value = word<E>(column(name, ColumnKind::text));
    }

    void uncut(std::string_view name, std::string& value) { (*this)(name, value); }

    [[noreturn]] void reject(std::string_view column, std::string_view problem) const;

private:
    void take_columns(hid_t type);
    const Column& search(std::string_view name, ColumnKind kind);

    std::string name_;
    std::vector<Column> columns_;
    Dataset dataset_;
    std::size_t likely_column_ = 0;
    std::size_t next_row_ = 0;
    std::string_view row_;
};

}  // namespace shakedown::store::h5
