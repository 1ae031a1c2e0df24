#include "orchestrator/output/html/components.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/output/html/wording.hpp"

namespace shakedown::html {
namespace {

std::string_view class_of(Holds holds) {
    if (holds == Holds::words || holds == Holds::codes) return "";
    return holds == Holds::figures ? "n" : "drawing";
}

}  // namespace

Markup badge(Grade grade) {
    return tag("b.badge", heading_from(name_of(grade))).add_class(name_of(grade));
}

Element link_to_device(std::size_t device) {
    return tag("a").set("href", fmt::format("#d{}", device));
}

Element card(std::string_view title, std::string_view subtitle, const Markup& body,
             std::string_view footnote) {
    Element figure = tag("figure.card", tag("figcaption", tag("h4", title), tag("p", subtitle)),
                         tag("div.body", body));
    if (!footnote.empty()) figure.add(tag("p.footnote", footnote));
    return figure;
}

Element fold(const Markup& summary, const Markup& body, bool open) {
    Element details = tag("details", tag("summary", summary), body);
    if (open) details.set("open", "");
    return details;
}

Markup entry(std::string_view term, const Markup& value) {
    return tag("div", tag("dt", term), tag("dd", value));
}

Markup bullet_list(const std::vector<std::string>& sentences, std::size_t most) {
    if (sentences.empty()) return {};
    Element list("ul.sentences");
    for (std::size_t i = 0; i < std::min(most, sentences.size()); ++i)
        list.add(tag("li", sentences[i]));
    if (sentences.size() > most)
        list.add(tag("li", "and ", whole(sentences.size() - most), " more"));
    return list;
}

void Table::add_row(std::vector<Markup> cells, std::string id) {
    cells.resize(columns_.size());
    rows_.push_back({std::move(cells), std::move(id)});
}

Markup Table::draw(std::size_t shown) const {
    std::vector<std::size_t> used;
    for (std::size_t i = 0; i < columns_.size(); ++i)
        if (std::ranges::any_of(rows_, [i](const Row& row) { return !row.cells[i].empty(); }))
            used.push_back(i);
    Element head("tr");
    for (const std::size_t i : used)
        head.add(tag("th", columns_[i].title)
                     .add_class(columns_[i].holds == Holds::codes ? "codes"
                                                                  : class_of(columns_[i].holds)));
    Element body("tbody");
    for (std::size_t place = 0; place < rows_.size(); ++place) {
        Element row("tr");
        if (!rows_[place].id.empty()) row.set("id", rows_[place].id);
        if (place >= shown) row.set("hidden", "");
        for (const std::size_t i : used)
            row.add(tag("td", rows_[place].cells[i]).add_class(class_of(columns_[i].holds)));
        body.add(row);
    }
    return tag("div.scroll", tag("table", tag("thead", head), body));
}

Markup Table::plain() const {
    return draw(rows_.size());
}

Markup Table::sortable(std::size_t at_first) const {
    if (rows_.size() <= at_first) return tag("div.sortable", plain());
    const Element filter =
        tag("input").set("type", "search").set("placeholder", "Filter").set("aria-label", "Filter");
    return tag("div.sortable", draw(at_first),
               tag("p.controls", filter, tag("output"), tag("button", "Show all")))
        .set("data-rows", std::to_string(at_first));
}

}  // namespace shakedown::html
