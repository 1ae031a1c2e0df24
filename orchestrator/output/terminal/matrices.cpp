#include "orchestrator/output/terminal/matrices.hpp"

#include <fmt/format.h>

#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/output/link_matrix.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/outline.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

/// A larger rail is mostly gaps, and only the page can draw it.
constexpr std::size_t most_ends_of_a_rail = 16;

Text cell_text(const LinkMatrix& matrix, const LinkMatrix::Cell* cell, const Fleet& fleet) {
    if (cell == nullptr) return {"-", Style::faint};
    if (cell->link->status == Status::wrong_answer) return {"wrong", Style::bad};
    if (!cell->has_figure()) return {name_of(cell->link->status), Style::warning};
    return text::figure_in(cell->link->value, matrix.metric->unit) + matrix.mark_of(*cell, fleet);
}

void print_matrix(Printer& printer, const LinkMatrix& matrix, const Fleet& fleet) {
    std::vector<Column> columns{{"from \\ to"}};
    for (std::size_t end = 0; end < matrix.ends.size(); ++end)
        columns.push_back({name_of_end(matrix, end, fleet), Align::right});
    Table table(std::move(columns), 2);
    for (std::size_t row = 0; row < matrix.ends.size(); ++row) {
        std::vector<Text> cells{name_of_end(matrix, row, fleet)};
        for (std::size_t column = 0; column < matrix.ends.size(); ++column)
            cells.push_back(cell_text(matrix, matrix.at(row, column), fleet));
        table.add_row(std::move(cells));
    }
    const fleet::Key figure{matrix.metric->name, matrix.params, matrix.backend};
    printer.heading(text::with_reason(
        fmt::format("{}{}{}", matrix.place, matrix.place.empty() ? "" : " ", label_of(figure)),
        text::unit_and_direction(*matrix.metric)));
    table.print(printer);
    if (!matrix.paths.empty()) printer.paragraph({matrix.key_to_marks(), Style::faint}, 2);
}

}  // namespace

void print_matrices(Printer& printer, const Fleet& fleet, const std::vector<std::string>& patterns,
                    std::size_t most) {
    std::size_t wanted = 0;
    for (const LinkMatrix& matrix : link_matrices(fleet)) {
        if (!fleet::any_selects(patterns, matrix.metric->name) ||
            (!matrix.is_in_node && matrix.ends.size() > most_ends_of_a_rail))
            continue;
        if (++wanted <= most) print_matrix(printer, matrix, fleet);
    }
    if (wanted <= most) return;
    printer.gap();
    printer.paragraph({fmt::format("`shakedown show RUN --only METRIC` prints the other {} too.",
                                   text::whole(wanted - most)),
                       Style::faint});
}

}  // namespace shakedown::output
