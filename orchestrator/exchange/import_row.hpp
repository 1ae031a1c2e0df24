#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "model/report.hpp"
#include "orchestrator/exchange/import_header.hpp"

namespace shakedown::exchange {

/// One row of a table, checked.
struct ImportRow {
    std::size_t line = 0;
    bool looks_like_comment = false;
    std::string run_id;
    double run_started = no_value;
    std::string node;
    Facts host;
    DeviceRecord device;
    Metric metric;
    Result result;  // its summary is the row's own: the value, and whatever else the row has
};

class RowReader {
public:
    /// Without `decimal`, it first goes through the table to see which mark its numbers have.
    RowReader(TableHeader header, std::optional<DecimalMark> decimal);

    /// Skips empty rows, comments and repeats of the header. Throws LineError.
    std::optional<ImportRow> next();

private:
    bool is_data(const CsvReader& row) const;
    void survey_numbers();

    std::string_view cell(std::string_view column) const;
    std::string text(std::string_view column) const;
    std::string needed_text(std::string_view column) const;
    double number(std::string_view column) const;
    bool flag(std::string_view column) const;
    template <NamedEnum E>
    E word(std::string_view column, E otherwise) const;
    [[noreturn]] void refuse(std::string_view column, std::string_view problem) const;

    Summary read_summary() const;
    Result read_result() const;
    Metric read_metric(const Result& result) const;

    TableHeader header_;
    bool mark_is_given_;
    std::optional<DecimalMark> mark_;  // what the table's plain cases show, if they agree
    bool marks_are_mixed_ = false;
};

}  // namespace shakedown::exchange
