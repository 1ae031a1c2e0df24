#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/output/html/markup.hpp"
#include "orchestrator/output/html/vocabulary.hpp"

/// The pieces that the page's sections share.
namespace shakedown::html {

struct Section {
    std::string id;
    std::string title;
    std::string lead;  // how to read it
    Markup body;       // a section without one is left out
};

/// A word and a sign as well as a colour.
Markup badge(Grade grade);

/// Leads to a subject's evidence sheet, or to a device's row of the inventory where it has none.
Element link_to_device(std::size_t device);

Element card(std::string_view title, std::string_view subtitle, const Markup& body,
             std::string_view footnote = {});

Element fold(const Markup& summary, const Markup& body, bool open = false);

/// A term and its value, for a `dl`.
Markup entry(std::string_view term, const Markup& value);

/// Empty if there are no sentences; past `most`, it says how many more there are.
Markup bullet_list(const std::vector<std::string>& sentences, std::size_t most);

/// `codes` are hexadecimal, as UUIDs and PCI addresses are, and sort by their characters.
enum class Holds { words, codes, figures, drawing };

/// A column in which every cell is empty is left out.
class Table {
public:
    struct Column {
        Markup title;
        Holds holds = Holds::words;
    };

    explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

    void add_row(std::vector<Markup> cells, std::string id = {});
    std::size_t size() const { return rows_.size(); }

    /// For a few rows whose order means something.
    Markup plain() const;

    /// The reader can sort it. With more than `at_first` rows, they can filter it and show the
    /// rest.
    Markup sortable(std::size_t at_first) const;

private:
    struct Row {
        std::vector<Markup> cells;
        std::string id;
    };

    Markup draw(std::size_t shown) const;

    std::vector<Column> columns_;
    std::vector<Row> rows_;
};

}  // namespace shakedown::html
