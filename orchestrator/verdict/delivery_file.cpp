#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "model/text.hpp"
#include "orchestrator/config/node.hpp"
#include "orchestrator/exchange/csv_reader.hpp"
#include "orchestrator/exchange/encoding.hpp"
#include "orchestrator/exchange/import_header.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/unicode/unicode.hpp"
#include "orchestrator/verdict/rules.hpp"

namespace shakedown::verdict {
namespace {

using exchange::CsvReader;
using exchange::LineError;
using exchange::quoted_briefly;

constexpr std::size_t most_list_bytes = std::size_t{64} << 20;
constexpr std::size_t most_lines_above = 100;

/// Our own name comes first, and wins over the others.
constexpr auto node_titles =
    words("node", "host", "hostname", "host_name", "node_name", "nodename");
constexpr auto serial_titles = words("serial", "serial_number", "serialnumber", "serial_no",
                                     "serial_no.", "s/n", "sn", "gpu_serial", "gpu_serial_number");

std::optional<std::size_t> column_among(const CsvReader& row,
                                        std::span<const std::string_view> titles) {
    for (const std::size_t count : {std::size_t{1}, titles.size()}) {
        std::vector<std::size_t> places;
        for (std::size_t i = 0; i < row.cells().size(); ++i)
            if (std::ranges::count(titles.first(count), exchange::plain_name(row.cells()[i])) > 0)
                places.push_back(i);
        if (places.size() > 1)
            throw LineError(row.line(), fmt::format("two columns could be `{0}`; call just one of "
                                                    "them `{0}`",
                                                    titles.front()));
        if (places.size() == 1) return places.front();
    }
    return std::nullopt;
}

struct ListColumns {
    char separator = ',';
    std::size_t line = 0;  // of the header
    std::size_t node = 0;
    std::size_t serial = 0;
};

/// A title's quotes need not pair.
std::optional<CsvReader> row_of(std::string_view text, char separator, std::size_t line) try {
    CsvReader row(text.substr(0, text.find_first_of("\r\n")), separator, line);
    row.next();
    return row;
} catch (const LineError&) {
    return std::nullopt;
}

ListColumns find_columns(std::string_view text) {
    std::optional<LineError> near_miss;
    for (std::size_t line = 1; line <= most_lines_above && !text.empty(); ++line) {
        for (const char separator : {',', ';', '\t', '|'}) {
            const std::optional<CsvReader> row = row_of(text, separator, line);
            if (!row) continue;
            const auto node = column_among(*row, node_titles);
            const auto serial = column_among(*row, serial_titles);
            if (node && serial) return {separator, line, *node, *serial};
            if (near_miss || (!node && !serial)) continue;
            const std::vector<std::string_view> titles(row->cells().begin(), row->cells().end());
            const char* lacking = node ? "serial" : "node";
            near_miss.emplace(line, fmt::format("no column `{}`; the nearest is {}", lacking,
                                                quoted_briefly(config::nearest(lacking, titles))));
        }
        text = exchange::after_first_line(text);
    }
    throw near_miss.value_or(LineError(1, "no header with the columns `node` and `serial`"));
}

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/// Without what a spreadsheet adds to keep it text, or takes it for a number by.
std::string serial_in(std::string_view cell, std::size_t line) {
    if (cell.starts_with("=\"") && cell.size() > 2 && cell.ends_with('"'))
        cell = cell.substr(2, cell.size() - 3);
    if (cell.starts_with('\'')) cell.remove_prefix(1);
    if (cell.ends_with(".0") || cell.ends_with(",0")) cell.remove_suffix(2);
    const bool is_rounded = lower_case(cell).find("e+") != std::string::npos;
    if (is_rounded || cell.find_first_of(",;") != std::string_view::npos)
        throw LineError(line,
                        fmt::format("{} is not one serial number{}", quoted_briefly(cell),
                                    is_rounded ? ", but what a spreadsheet has left of it; "
                                                 "format the column as text, and fill it again"
                                               : "; give each GPU a row"));
    return std::string(cell);
}

bool is_host_name(std::string_view name) {
    return std::ranges::all_of(name, [](char letter) {
        return is_digit(letter) || (letter >= 'a' && letter <= 'z') ||
               std::string_view("._-/").find(letter) != std::string_view::npos;
    });
}

/// A title, a total, or a repeat of the header.
bool is_remark(std::string_view node, std::string_view serial) {
    if (node.find("total") != std::string_view::npos || node.starts_with("sum ") || node == "sum")
        return true;
    return std::ranges::none_of(serial, is_digit) &&
           (!is_host_name(node) || std::ranges::none_of(node, is_digit));
}

void add_row(const CsvReader& row, const ListColumns& columns, DeliveryList& list) {
    const auto cell = [&](std::size_t place) {
        return place < row.cells().size() ? exchange::trim_blanks(row.cells()[place]) : "";
    };
    const std::string node = lower_case(cell(columns.node));
    const std::string_view written = cell(columns.serial);
    if (cell(0).starts_with('#') || is_remark(node, written)) return;
    if (node.empty() || written.empty()) {
        const auto filled = std::ssize(row.cells()) - std::ranges::count(row.cells(), "");
        if (row.line() < columns.line && filled == 1) return;
        throw LineError(row.line(), node.empty() ? "the row has no node; fill in merged cells"
                                                 : "the row has no serial number");
    }
    if (!is_host_name(node))
        throw LineError(row.line(), quoted_briefly(cell(columns.node)) + " is not one node's name");
    const std::string serial = serial_in(written, row.line());
    const auto [known, is_new] = list.nodes.try_emplace(plain_serial(serial), node);
    if (known->second != node)
        throw LineError(row.line(), fmt::format("the serial number {} is listed for {} too",
                                                quoted_briefly(serial), known->second));
    if (is_new) list.serials[node].push_back(serial);
}

void add_rows(std::string_view text, DeliveryList& list) {
    const ListColumns columns = find_columns(text);
    // `sort` moves the header down among the rows.
    for (std::size_t line = 1; line < columns.line; ++line) {
        if (const auto row = row_of(text, columns.separator, line)) add_row(*row, columns, list);
        text = exchange::after_first_line(text);
    }
    for (CsvReader row(text, columns.separator, columns.line); row.next();)
        add_row(row, columns, list);
    if (list.nodes.empty()) throw LineError(columns.line, "no serial number follows the header");
}

}  // namespace

DeliveryList read_delivery_list(const std::filesystem::path& file) {
    DeliveryList list{.file = file};
    const std::string bytes = store::read_file(file, most_list_bytes);
    try {
        add_rows(unicode::decode(bytes), list);
    } catch (const unicode::InvalidText& error) {
        throw InputError(fmt::format("{}: line {}: {}; save the sheet as CSV in UTF-8",
                                     file.string(), error.line, error.what()));
    } catch (const LineError& error) {
        throw InputError(file.string() + ": " + error.what());
    }
    return list;
}

}  // namespace shakedown::verdict
