#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/html/metric_charts.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::html {
namespace {

class Gallery {
public:
    void add(const MetricChart& chart) {
        cards_[chart.form].push_back(chart.card);
        ++count_;
    }

    std::size_t count() const { return count_; }

    /// Tall cards stand in pairs, and the small ones flow in two columns, with any tall one that
    /// is left over. The charts over time come last, together.
    Markup draw() {
        using enum MetricChart::Form;
        std::vector<Markup>& tall = cards_[curves];
        Markup left_over;
        if (!tall.empty() && (cards_[layout].size() + tall.size()) % 2 == 1) {
            left_over = tall.back();
            tall.pop_back();
        }
        return tag("div.gallery", tag("div.cards", all_of(layout), all_of(samples), all_of(curves)),
                   tag("div.masonry", left_over, all_of(small)), tag("div.cards", all_of(in_time)));
    }

private:
    Markup all_of(MetricChart::Form form) {
        Markup all;
        for (const Markup& card : cards_[form]) all += card;
        return all;
    }

    std::map<MetricChart::Form, std::vector<Markup>> cards_;
    std::size_t count_ = 0;
};

std::string how_to_read_charts(const PageData& page) {
    if (page.fleet.subject_count() == 1) return "";
    std::string lead =
        "A line or bar is the median of like parts, and its band holds the middle 80% of them. A "
        "red line is one faulty part that strays far.";
    if (!page.kinds.empty()) lead += " Raw samples come from each model's most typical device.";
    if (std::ranges::any_of(page.charted, [&](std::size_t kind) {
            return page.kinds[kind].sampled.size() < page.kinds[kind].devices.size();
        }))
        lead += " Charts over time draw on some thirty devices of each model.";
    if (page.kinds.size() > colour_count)
        lead += fmt::format(" Only the {} commonest of {} models are drawn.", colour_count,
                            page.kinds.size());
    return lead;
}

std::vector<QuantityId> in_reading_order(const PageData& page) {
    const Fleet& fleet = page.fleet;
    std::vector<QuantityId> ids(fleet.quantities.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::ranges::stable_sort(ids, hostlist::NaturalOrder{},
                             [&](auto id) -> auto& { return fleet.quantities[id].params; });
    std::ranges::stable_sort(ids, {}, [&](auto id) { return page.place_of(fleet.metric_of(id)); });
    return ids;
}

std::vector<const Kind*> all_kinds(const PageData& page, const std::vector<PageData>& other_parts) {
    std::vector<const Kind*> kinds;
    kinds.reserve(page.kinds.size());
    for (const Kind& kind : page.kinds) kinds.push_back(&kind);
    for (const PageData& parts : other_parts)
        for (const Kind& kind : parts.kinds) kinds.push_back(&kind);
    return kinds;
}

Markup table_of_all_figures(const PageData& page, const std::vector<const Kind*>& kinds) {
    constexpr std::size_t most_rows = 3000;
    Table table({{"Model"},
                 {"Metric"},
                 {"Parameters"},
                 {"Back end"},
                 {"Count", Holds::figures},
                 {"Median", Holds::figures},
                 {"Least", Holds::figures},
                 {"Greatest", Holds::figures},
                 {"Unit"},
                 {"Method"},
                 {"Timer"}});
    const bool several = page.fleet.subject_count() > 1;
    const std::vector<QuantityId> ids = in_reading_order(page);
    std::size_t count = 0;
    for (const Kind* kind : kinds) {
        for (const QuantityId id : ids) {
            const auto found = kind->ranges.find(id);
            if (found == kind->ranges.end() || ++count > most_rows) continue;
            const Range& range = found->second;
            const Key& key = page.fleet.quantities[id];
            table.add_row({kinds.size() > 1 ? kind->label : "", key.metric,
                           text::readable_params(key.params), backend_name(key.backend),
                           several ? whole(range.count) : "", text::figure(range.median),
                           several ? text::figure(range.min) : "",
                           several ? text::figure(range.max) : "", unit_name(key.unit), key.method,
                           key.timer});
        }
    }
    if (count == 0) return {};
    const std::string part = count > most_rows ? "the first " + whole(most_rows) + " of " : "";
    return fold(tag("span", "Table of figures", tag("small", part, text::counted(count, "row"))),
                tag("div.card", table.sortable(25)));
}

}  // namespace

Section charts_section(const PageData& page) {
    constexpr std::size_t most_bytes = 2'000'000;
    Gallery headlines;
    std::map<std::string_view, Gallery> others;
    std::size_t bytes = 0;
    std::size_t left_out = 0;
    const std::vector<PageData> other_parts = page.other_parts();
    for (const Metric* metric : page.metrics) {
        std::vector<MetricChart> charts = charts_of(page, *metric);
        for (const PageData& parts : other_parts)
            std::ranges::move(charts_of(parts, *metric), std::back_inserter(charts));
        for (const MetricChart& chart : charts) {
            // The long tail gives way first.
            if (bytes > (chart.headline ? most_bytes : most_bytes * 3 / 4)) {
                ++left_out;
                continue;
            }
            bytes += chart.card.source().size();
            (chart.headline ? headlines : others[family_of(metric->name)]).add(chart);
        }
    }
    if (bytes == 0) return {};

    headlines.add({.form = MetricChart::Form::in_time, .card = load_charts(page)});
    Markup body = headlines.draw();
    for (auto& [family, gallery] : others)
        body += fold(tag("span", "More ", family, " figures",
                         tag("small", text::counted(gallery.count(), "chart"))),
                     gallery.draw());
    body += table_of_all_figures(page, all_kinds(page, other_parts));
    if (left_out > 0)
        body += tag("p.lead", "To keep this file small, it leaves out ",
                    text::counted(left_out, "chart"), ".");
    return {"charts", "Measurements", how_to_read_charts(page), body};
}

}  // namespace shakedown::html
