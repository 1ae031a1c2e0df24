#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "model/statistics.hpp"
#include "orchestrator/output/html/sheets/parts.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

using fleet::Strain;

/// Each counter from the run in which it looks worst, so that no retest and no reset hides a rise.
std::vector<Counter> worst_counters(const Device& device) {
    const auto badness = [](const Counter& counter) {
        return std::pair(counter.rise(), counter.after);
    };
    std::map<std::string, Counter> by_name;
    for (const fleet::Visit& visit : device.visits) {
        for (const Counter& counter : visit.counters) {
            Counter& kept = by_name.try_emplace(counter.name, counter).first->second;
            if (badness(counter) > badness(kept)) kept = counter;
        }
    }
    std::vector<Counter> counters;
    counters.reserve(by_name.size());
    for (const auto& [name, counter] : by_name) counters.push_back(counter);
    std::ranges::stable_partition(counters, [](const Counter& each) { return each.rise() > 0; });
    return counters;
}

/// What a device went through in all its runs, since a retest clears no slowdown. Times add up;
/// the temperature and the clock are those of the task in which it was hottest.
struct OverallConditions : Strain {
    std::size_t hottest_run = 0;
};

OverallConditions overall_conditions(const Device& device) {
    OverallConditions all;
    for (const fleet::Visit& visit : device.visits) {
        for (const Strain& task : visit.strains) {
            for (const auto time : {&Strain::thermal_slowdown_s, &Strain::hardware_slowdown_s,
                                    &Strain::power_capped_s})
                if (has_value(task.*time)) all.*time = std::fmax(all.*time, 0) + task.*time;
            all.other_processes = std::fmax(all.other_processes, task.other_processes);
            if (has_value(all.temperature_c)
                    ? task.temperature_c > all.temperature_c
                    : has_value(task.sm_clock_mhz) || has_value(task.temperature_c)) {
                all.temperature_c = task.temperature_c;
                all.sm_clock_mhz = task.sm_clock_mhz;
                all.hottest_run = visit.run;
            }
        }
    }
    return all;
}

}  // namespace

Markup sheet_counters(const Device& device) {
    constexpr std::size_t most_rows = 11;
    const auto reading = [](std::optional<std::uint64_t> count) {
        return count ? whole(*count) : std::string(unavailable);
    };
    Table table({{"Counter"}, {"Before", Holds::figures}, {"After", Holds::figures}});
    std::vector<std::string> unread;
    const std::vector<Counter> counters = worst_counters(device);
    for (const Counter& counter : counters) {
        const std::string name = heading_from(shortened(counter.name, 32));
        if (!counter.before && !counter.after)
            unread.push_back(name);
        else if (table.size() < most_rows)
            table.add_row({name, reading(counter.before),
                           counter.rise() > 0 ? Markup(tag("b.fail", "▲ ", reading(counter.after)))
                                              : reading(counter.after)});
    }
    if (table.size() == 0)
        return sheet_part("Error counters", tag("p.muted", "None could be read."));
    Markup body = table.plain();
    if (!unread.empty()) body += tag("p.footnote", "Unavailable: ", text::in_words(unread, 4), ".");
    return sheet_part("Error counters", body,
                      shown_of(table.size(), counters.size() - unread.size()));
}

Strain usual_conditions(const Fleet& fleet, const Kind& kind) {
    std::vector<OverallConditions> all;
    all.reserve(kind.devices.size());
    for (const std::size_t device : kind.devices)
        all.push_back(overall_conditions(fleet.devices[device]));
    Strain usual;
    for (const auto member :
         {&Strain::temperature_c, &Strain::sm_clock_mhz, &Strain::thermal_slowdown_s,
          &Strain::hardware_slowdown_s, &Strain::power_capped_s, &Strain::other_processes}) {
        std::vector<double> values;
        for (const Strain& each : all)
            if (has_value(each.*member)) values.push_back(each.*member);
        usual.*member = median(std::move(values));
    }
    return usual;
}

Markup sheet_conditions(const Fleet& fleet, const Device& device, const Kind& kind,
                        const Strain& usual) {
    const OverallConditions own = overall_conditions(device);
    Table table({{"Reading"}, {"This device", Holds::figures}, {"Model's median", Holds::figures}});
    const auto add = [&](const char* name, double Strain::* member, std::string_view unit) {
        const auto text = [unit](double value) {
            if (!has_value(value)) return std::string(unavailable);
            return unit == "s" ? text::duration(value)
                               : text::figure_in(value, "count").append(unit);
        };
        table.add_row(
            {name, text(own.*member), kind.devices.size() > 1 ? text(usual.*member) : ""});
    };
    add("Temperature", &Strain::temperature_c, " °C");
    add("SM clock", &Strain::sm_clock_mhz, " MHz");
    add("Thermal slowdown", &Strain::thermal_slowdown_s, "s");
    add("Hardware slowdown", &Strain::hardware_slowdown_s, "s");
    add("At the power cap", &Strain::power_capped_s, "s");
    add("Other processes", &Strain::other_processes, "");

    std::vector<std::string> xids;
    for (const fleet::Visit& visit : device.visits)
        for (const Event& xid : visit.xids)
            xids.push_back(fmt::format("Xid {} at {}: {}", xid.code, text::iso_time(xid.time),
                                       text::xid_in_words(xid.code)));
    Markup body = table.plain();
    const std::string of_runs = device.visits.size() > 1 && has_value(own.temperature_c)
                                    ? ", in " + run_and_date(fleet.runs[own.hottest_run]) +
                                          ". Times are summed over its runs"
                                    : "";
    body += tag("p.footnote", "Temperature and clock are medians over its hottest benchmark",
                of_runs, ".");
    return sheet_part("Conditions", body += bullet_list(xids, 3));
}

}  // namespace shakedown::html
