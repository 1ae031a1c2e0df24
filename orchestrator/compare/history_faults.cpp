#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "model/suite_commands.hpp"
#include "model/xid_catalog.hpp"
#include "orchestrator/compare/history_parts.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::compare {
namespace {

enum class Gravity { wrong_answer, xid, counter, state, result, slowdown };
using Faults = std::set<std::pair<Gravity, std::string>>;

bool is_on(const verdict::Rules& rules, std::string_view rule) {
    return rules.ceiling_of({rule}) != verdict::Grade::pass;
}

struct WatchedCounter {
    enum class Counts { during_a_run, between_runs_too, as_a_flag };

    std::string_view name;
    std::string_view rule;
    Counts counts;
};

constexpr auto watched_counters = [] {
    using enum WatchedCounter::Counts;
    return std::to_array<WatchedCounter>({
        {counter::ecc_uncorrected, "uncorrected_errors", between_runs_too},
        {counter::rows_remapped_uncorrected, "uncorrected_errors", between_runs_too},
        {counter::pages_retired_uncorrected, "uncorrected_errors", between_runs_too},
        {counter::remap_pending, "pending_remap", as_a_flag},
        {counter::retirement_pending, "pending_remap", as_a_flag},
        {counter::remap_failed, "failed_remap", as_a_flag},
        {counter::unrepairable_memory, "remapped_rows", as_a_flag},
        {counter::sram_threshold_exceeded, "sram_threshold", as_a_flag},
        // These creep up on healthy GPUs.
        {counter::ecc_corrected, "corrected_errors", during_a_run},
        {counter::pcie_replays, "pcie_replays", during_a_run},
        // A reboot takes a link down too.
        {port_counter::link_downed, "port_errors", during_a_run},
        {port_counter::buffer_overruns, "port_errors", during_a_run},
        {port_counter::link_integrity, "port_errors", during_a_run},
        {port_counter::symbol_errors, "port_errors", during_a_run},
    });
}();

/// `last` is what the counter read when it was last not 0.
void add_counter_fault(Faults& faults, const WatchedCounter& watched, const Counter& counter,
                       std::uint64_t& last, bool is_first_visit) {
    using enum WatchedCounter::Counts;
    const std::uint64_t now = counter.after.value_or(counter.before.value_or(0));
    const std::uint64_t at_start = counter.before.value_or(now);
    std::uint64_t rise = counter.rise();
    // A lower count has risen from a reset.
    if (watched.counts == between_runs_too && !is_first_visit && at_start != last)
        rise += at_start > last ? at_start - last : at_start;
    if (now > 0) last = now;
    if (watched.counts == as_a_flag ? now == 0 : rise == 0) return;
    faults.emplace(Gravity::counter, watched.counts == as_a_flag
                                         ? counter.name
                                         : fmt::format("{} +{}", counter.name, rise));
}

void add_visit_faults(Faults& faults, const fleet::Visit& visit, const verdict::Rules& rules) {
    if (visit.state != DeviceState::ready)
        faults.emplace(
            visit.state == DeviceState::wrong_answer ? Gravity::wrong_answer : Gravity::state,
            name_of(visit.state));
    for (const Event& xid : visit.xids) {
        const bool of_program = std::ranges::count(rules.application_xids, xid.code) > 0;
        if (xid_info(xid.code).weight != XidWeight::none &&
            is_on(rules, of_program ? "application_xid" : "xid"))
            faults.emplace(Gravity::xid, fmt::format("Xid {}", xid.code));
    }
    for (const auto& [rule, slowed] :
         {std::pair{"thermal_slowdown", &fleet::Strain::thermal_slowdown_s},
          {"hardware_slowdown", &fleet::Strain::hardware_slowdown_s}}) {
        double slowed_s = 0;
        double watched_s = 0;
        for (const fleet::Strain& task : visit.strains) {
            if (!has_value(task.*slowed)) continue;
            slowed_s += task.*slowed;
            watched_s += task.seconds;
        }
        if (slowed_s > 0 && slowed_s >= rules.slowdown_warn * watched_s && is_on(rules, rule))
            faults.emplace(Gravity::slowdown, rule);
    }
}

/// The GPUs that one report lists.
using Occupants = std::map<std::pair<std::string_view, std::size_t>,
                           std::vector<std::pair<const DeviceHistory*, const fleet::Visit*>>>;

bool is_gpu(const DeviceHistory& device) {
    return !device.device->id.empty() && device.device->type == DeviceType::gpu;
}

/// Whether the later report would list the GPU if it were there. A health check, a suite for the
/// network and a job with a part of the node's GPUs would not, nor need another tool's table.
bool would_list(const fleet::Node::Report& later, const fleet::Visit& seen, std::size_t gpus_then,
                const fleet::Fleet& fleet) {
    const RunInfo& run = fleet.runs[later.run];
    if (run.origin == Origin::imported) return fleet.runs[seen.run].origin == Origin::imported;
    const bool measures_no_gpu =
        leaves_devices_out(run.suite) || (run.suite.backends.empty() && !run.suite.tasks.empty());
    return !is_idle_only(run) && !measures_no_gpu &&
           2 * later.expected_gpus.value_or(gpus_then) > gpus_then;
}

std::string successor_of(const fleet::Visit& seen, std::size_t run, Occupants& occupants) {
    const std::string_view slot = fact(*seen.facts, device_fact::pci_address);
    for (const auto& [device, visit] : occupants[{seen.node, run}])
        if (slot != unavailable && fact(*visit->facts, device_fact::pci_address) == slot)
            return device->id;
    return {};
}

}  // namespace

std::vector<HistoryRow> rows_with_faults(const fleet::Device& device, const verdict::Rules& rules) {
    std::map<std::size_t, std::pair<const fleet::Visit*, Faults>> by_run;
    std::array<std::uint64_t, watched_counters.size()> last_counts{};
    bool has_been_watched = false;
    for (const fleet::Visit& visit : device.visits) {
        auto& [row_visit, faults] = by_run[visit.run];
        row_visit = &visit;
        add_visit_faults(faults, visit, rules);
        for (const Counter& counter : visit.counters) {
            const auto* watched =
                std::ranges::find(watched_counters, counter.name, &WatchedCounter::name);
            if (watched != watched_counters.end() && is_on(rules, watched->rule))
                add_counter_fault(faults, *watched, counter,
                                  last_counts[watched - watched_counters.begin()],
                                  !has_been_watched);
        }
        has_been_watched |= visit.driver != unavailable || !visit.counters.empty();
    }
    for (const fleet::Shortfall& shortfall : device.shortfalls)
        if (shortfall.status != Status::unsupported)
            by_run[device.visits[shortfall.visit].run].second.emplace(
                shortfall.status == Status::wrong_answer ? Gravity::wrong_answer : Gravity::result,
                name_of(shortfall.status));

    std::vector<HistoryRow> rows;
    rows.reserve(by_run.size());
    for (const auto& [run, entry] : by_run) {
        HistoryRow& row = rows.emplace_back(HistoryRow{entry.first});
        for (const auto& [gravity, name] : entry.second) row.faults.push_back(name);
    }
    return rows;
}

void add_broken_links(std::vector<DeviceHistory>& devices, const fleet::Fleet& fleet) {
    using EndInRun = std::pair<std::uint32_t, std::size_t>;
    std::map<EndInRun, const fleet::Link*> last_bad;
    for (const fleet::Link& link : fleet.links)
        if (link.broke_off() || link.status == Status::wrong_answer)
            for (const std::uint32_t end : {link.from, link.to})
                if (const fleet::Link*& last = last_bad[{end, link.run}];
                    last == nullptr || last->time() < link.time())
                    last = &link;
    for (const fleet::Link& link : fleet.links)
        for (const std::uint32_t end : {link.from, link.to})
            if (const auto bad = last_bad.find({end, link.run});
                link.status == Status::ok && bad != last_bad.end() &&
                (link.time() > bad->second->time() || !link.round))
                last_bad.erase(bad);
    for (const auto& [place, link] : last_bad)
        for (HistoryRow& row : devices[place.first].rows)
            if (row.visit->run == place.second) row.faults.emplace_back(name_of(link->status));
}

void add_broken_limits(DeviceHistory& device, const fleet::Key& key, std::span<const double> values,
                       const verdict::Rules& rules) {
    for (const verdict::Limit& limit : rules.limits) {
        if (!limit.applies_to(key)) continue;
        const std::string fault = "limit on " + key.metric;
        for (std::size_t i = 0; i < values.size(); ++i) {
            HistoryRow& row = device.rows[i];
            if ((values[i] < limit.min || values[i] > limit.max) && limit.applies_to(*row.visit) &&
                std::ranges::count(row.faults, fault) == 0)
                row.faults.push_back(fault);
        }
    }
}

void find_vanishings(std::vector<DeviceHistory>& devices, const fleet::Fleet& fleet) {
    Occupants occupants;
    for (const DeviceHistory& device : devices)
        for (const HistoryRow& row : device.rows)
            if (is_gpu(device))
                occupants[{row.visit->node, row.visit->run}].emplace_back(&device, row.visit);

    for (DeviceHistory& device : devices) {
        for (std::size_t row = 0; is_gpu(device) && row < device.rows.size(); ++row) {
            const fleet::Visit& seen = *device.rows[row].visit;
            const auto node = std::ranges::lower_bound(
                fleet.nodes, seen.node, hostlist::NaturalOrder{}, &fleet::Node::name);
            const std::size_t back =
                row + 1 < device.rows.size() ? device.run_at(row + 1) : fleet.runs.size();
            auto later =
                std::ranges::upper_bound(node->reports, seen.run, {}, &fleet::Node::Report::run);
            for (; later != node->reports.end() && later->run < back; ++later) {
                if (!would_list(*later, seen, occupants[{seen.node, seen.run}].size(), fleet))
                    continue;
                device.vanishings.push_back(
                    {later->run, row, successor_of(seen, later->run, occupants)});
                break;
            }
        }
    }
}

}  // namespace shakedown::compare
