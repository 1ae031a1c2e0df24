#include <algorithm>
#include <map>
#include <set>

#include "orchestrator/output/html/limits.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::html {
namespace {

struct Member {
    std::size_t device;  // or another subject: see Fleet::subject
    const Deviation* deviation;
};

/// One group of peers: a row of a table.
struct Peers {
    const PeerGroup* group = nullptr;
    std::vector<Member> members;  // the worst first

    std::size_t failures() const {
        return static_cast<std::size_t>(std::ranges::count_if(
            members, [](const Member& member) { return member.deviation->grade == Grade::fail; }));
    }
};

Limits limits_of(const PageData& page, const Peers& peers) {
    return {*peers.group, page.fleet.quantities[peers.group->quantity].better};
}

/// The groups that have something to show, in the order of their metrics.
std::vector<Peers> peers_of(const PageData& page) {
    std::vector<Peers> all;
    all.reserve(page.verdict.groups.size());
    for (const PeerGroup& group : page.verdict.groups) all.push_back({&group});
    for (std::size_t device = 0; device < page.verdict.size(); ++device)
        for (const Deviation& deviation : page.verdict.of(device).deviations)
            all[deviation.group].members.push_back({device, &deviation});
    std::erase_if(all, [&](const Peers& peers) {
        return peers.members.size() < (limits_of(page, peers).any() ? 1U : 2U);
    });
    for (Peers& peers : all) {
        const double sign =
            page.fleet.quantities[peers.group->quantity].better == Better::lower ? -1 : 1;
        std::ranges::stable_sort(peers.members, {}, [&](const Member& member) {
            return sign * member.deviation->value;
        });
    }
    std::ranges::stable_sort(all, {}, [&](const Peers& peers) {
        return page.place_of(page.fleet.metric_of(peers.group->quantity));
    });
    return all;
}

/// Whether the sign of a device at this place would only cover the one before it.
bool covers_the_last(const Strip& strip, double place, bool failed) {
    constexpr double sign_width = 0.01;
    return !strip.standouts.empty() && strip.standouts.back().failed == failed &&
           std::max(place, Strip::worst_place) -
                   std::max(strip.standouts.back().place, Strip::worst_place) <
               sign_width;
}

Strip strip_of(const PageData& page, const Peers& peers) {
    constexpr std::size_t most_standouts = 24;
    const Limits limits = limits_of(page, peers);
    Strip strip = limits.strip();
    for (const auto& [device, deviation] : peers.members) {
        const double place = limits.place_of(deviation->value);
        if (!has_value(place)) continue;
        const bool failed = deviation->grade == Grade::fail;
        const bool covered = covers_the_last(strip, place, failed);
        if (failed && covered) continue;
        if (deviation->grade == Grade::pass || covered ||
            strip.standouts.size() == most_standouts) {
            strip.places.push_back(place);
            continue;
        }
        const std::string& unit = page.fleet.quantities[deviation->quantity].unit;
        strip.standouts.push_back(
            {place, failed, page.name_of_device(device) + ": " + amount(deviation->value, unit)});
    }
    return strip;
}

Element spread_table(const PageData& page, const std::vector<Peers>& rows, bool names_kinds) {
    std::vector<Strip> strips;
    strips.reserve(rows.size());
    for (const Peers& peers : rows) strips.push_back(strip_of(page, peers));
    const Axis axis = axis_for(strips);
    Table table({{"Figure"},
                 {"Median", Holds::figures},
                 {draw_scale(axis), Holds::drawing},
                 {"Limit", Holds::figures},
                 {"Worst", Holds::figures},
                 {"Failed", Holds::figures}});
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const PeerGroup& group = *rows[i].group;
        const Key& key = page.fleet.quantities[group.quantity];
        const Member& worst = rows[i].members.front();
        const std::size_t failures = rows[i].failures();
        const bool one_of_several = std::ranges::any_of(rows, [&](const Peers& other) {
            return other.group->quantity == group.quantity && other.group->kind == group.kind &&
                   other.group != &group;
        });
        const std::string detail =
            dotted({variant_name(key.params, key.backend), names_kinds ? group.kind : "",
                    one_of_several ? group.cpu : ""});
        Element worst_figure =
            link_to_device(worst.device).set("title", page.name_of_device(worst.device));
        table.add_row(
            {tag("span", title_of(page.fleet.metric_of(group.quantity)), tag("small", detail)),
             amount(group.centre, key.unit), strips[i].draw(axis),
             limits_of(page, rows[i]).in_words(key.unit),
             worst_figure.add(text::figure_in(worst.deviation->value, key.unit)),
             failures > 0 ? Markup(tag("b.fail", whole(failures))) : Markup()});
    }
    return tag("div.card.spread", table.plain());
}

/// A model's devices, or all the nodes, ports or groups.
struct ShownKind {
    std::string title;
    std::string count;
    std::set<std::string> names;  // see PeerGroup::kind
};

/// The devices' kinds keep their places, and so their colours.
std::vector<ShownKind> kinds_to_show(const PageData& page) {
    std::vector<ShownKind> kinds;
    kinds.reserve(page.kinds.size());
    for (const Kind& kind : page.kinds)
        kinds.push_back(
            {kind.name, text::counted(kind.devices.size(), page.device_noun), {kind.name}});
    for (const PageData& parts : page.other_parts()) {
        ShownKind& shown = kinds.emplace_back(ShownKind{heading_from(name_of(parts.about)) + "s"});
        std::size_t count = 0;
        for (const Kind& kind : parts.kinds) {
            shown.names.insert(kind.name);
            count += kind.devices.size();
        }
        shown.count = text::counted(count, name_of(parts.about));
    }
    return kinds;
}

/// A table that is folded must still say that it holds failures.
Markup failures_among(const std::vector<Peers>& rows) {
    std::set<std::size_t> failed;
    for (const Peers& peers : rows)
        for (const auto& [device, deviation] : peers.members)
            if (deviation->grade == Grade::fail) failed.insert(device);
    if (failed.empty()) return {};
    return tag("small", tag("b.fail", whole(failed.size()), " outside a limit"));
}

}  // namespace

Section spread_section(const PageData& page) {
    constexpr std::size_t most_rows = 400;
    std::vector<Peers> all = peers_of(page);
    const std::size_t left_out = all.size() - std::min(all.size(), most_rows);
    all.resize(all.size() - left_out);

    Markup body;
    const std::vector<ShownKind> kinds = kinds_to_show(page);
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        const ShownKind& kind = kinds[i];
        std::map<std::string, std::vector<Peers>> by_backend;
        for (const Peers& peers : all)
            if (kind.names.contains(peers.group->kind))
                by_backend[page.fleet.quantities[peers.group->quantity].backend].push_back(peers);
        for (const auto& [backend, rows] : by_backend)
            body += fold(tag("span", dotted({kind.title, backend_name(backend)}),
                             tag("small", kind.count), failures_among(rows)),
                         spread_table(page, rows, kind.names.size() > 1)
                             .add_class(Pen{.colour = i}.classes()),
                         backend == by_backend.begin()->first);
    }
    if (left_out > 0)
        body += tag("p.lead", "To keep this file small, it leaves out ",
                    text::counted(left_out, "row"), ".");
    const bool has_baseline = !page.assessment.inputs.baseline.empty();
    return {
        "spread", "Spread and limits",
        std::string("Where like parts lie around their median. The tinted side fails: ✕ is "
                    "a failure, △ a warning, and what lies off the scale is drawn at its end. The "
                    "peers set a limit unless it names another source.") +
            (has_baseline ? " A dashed line is the baseline." : ""),
        body};
}

}  // namespace shakedown::html
