#include "orchestrator/compare/history.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "model/text.hpp"
#include "orchestrator/compare/history_parts.hpp"
#include "orchestrator/fleet/selection.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/store/folder_layout.hpp"

namespace shakedown::compare {
namespace {

/// What can move a figure.
constexpr std::array followed_device_facts = {
    device_fact::driver,        device_fact::vbios,           device_fact::pci_address,
    device_fact::power_limit_w, device_fact::pcie_width,      device_fact::pcie_generation,
    device_fact::ecc_mode,      device_fact::mig_mode,        device_fact::cuda_toolkit,
    device_fact::nvlinks,       device_fact::recovery_action, port_fact::state,
    port_fact::rate_gbit_s,     port_fact::adapter,           port_fact::firmware};
constexpr std::array followed_host_facts = {host_fact::cpu, host_fact::governor, host_fact::kernel,
                                            host_fact::os};

void find_changes(DeviceHistory& device) {
    const auto follow = [&](const char* what, const auto& value_in) {
        std::string_view known = unavailable;
        for (std::size_t i = 0; i < device.rows.size(); ++i) {
            const std::string_view now = value_in(*device.rows[i].visit);
            if (now == unavailable) continue;
            if (known != unavailable && known != now)
                device.changes.push_back({i, what, std::string(known), std::string(now)});
            known = now;
        }
    };
    follow("node", [](const fleet::Visit& visit) -> std::string_view { return visit.node; });
    // A GPU that was never put to work has let its link doze.
    for (const char* name : followed_device_facts)
        follow(name, [name](const fleet::Visit& visit) {
            const bool dozes = !visit.measured && std::string_view(name).starts_with("pcie");
            return dozes ? unavailable : fact(*visit.facts, name);
        });
    for (const char* name : followed_host_facts)
        follow(name, [name](const fleet::Visit& visit) { return fact(*visit.host, name); });
    std::erase_if(device.changes, [&](const Change& change) {
        return change.what == device_fact::pci_address &&
               device.rows[change.row].visit->node != device.rows[change.row - 1].visit->node;
    });
    std::ranges::stable_sort(device.changes, {}, &Change::row);
}

DeviceHistory history_of(const fleet::Device& device, const fleet::Fleet& fleet,
                         const verdict::Rules& rules) {
    DeviceHistory history{
        .device = &device,
        .id = device.id.empty() ? fleet::label_of(fleet.node_of(device).name, {}, device.subject)
                                : device.id,
        .model = kind_of(device),
        .serial = std::string(fact(device.facts, device_fact::serial)),
        .rows = rows_with_faults(device, rules),
        .figures = device.standing()};
    find_changes(history);
    return history;
}

void follow_figures(DeviceHistory& device, const fleet::Fleet& fleet, const verdict::Rules& rules,
                    ShiftFinder& shifts) {
    const auto tolerance_of = [&](const fleet::Figure& figure) {
        return rules.tolerance_of(fleet.metric_of(figure.quantity));
    };
    shifts.add_device(device);
    for (const fleet::Figure* figure : device.figures) {
        const fleet::Key& key = fleet.quantities[figure->quantity];
        const std::vector<double> values = device.values_of(*figure);
        add_trends(device, *figure, values, key.better, tolerance_of(*figure));
        add_broken_limits(device, key, values, rules);
        shifts.add_figure(*figure, values, key.better);
    }
    std::ranges::stable_sort(device.drifts, std::greater{}, [&](const Drift& drift) {
        return drift.worse_by == 0 ? 0 : drift.worse_by / tolerance_of(*drift.figure);
    });
}

std::string folder_of(const std::filesystem::path& report) {
    const std::filesystem::path run = store::layout::place_of(report).run;
    return run.empty() ? report.parent_path() : run;
}

}  // namespace

double change_since(double first, double value) {
    return first == 0 ? no_value : (value - first) / std::abs(first);
}

double loss_since(double first, double value, Better better) {
    if (better == Better::neither) return no_value;
    return better == Better::lower ? change_since(first, value) : 0 - change_since(first, value);
}

std::span<const Change> DeviceHistory::changes_in(std::size_t first, std::size_t last) const {
    return {std::ranges::lower_bound(changes, first, {}, &Change::row),
            std::ranges::upper_bound(changes, last, {}, &Change::row)};
}

std::vector<double> DeviceHistory::values_of(const fleet::Figure& figure) const {
    std::vector<const fleet::Figure*> series = device->replaced_by(figure);
    series.push_back(&figure);
    std::vector<double> values(rows.size(), no_value);
    for (const fleet::Figure* each : series) {
        const auto row = std::ranges::lower_bound(rows, device->visit_of(*each).run, {},
                                                  [](const HistoryRow& r) { return r.visit->run; });
        values[row - rows.begin()] = each->value;
    }
    return values;
}

History::History(const fleet::Fleet& of, const verdict::Rules& rules,
                 const std::vector<std::string>& only)
    : fleet(of), folders(of.runs.size()) {
    std::set<std::size_t> reported;
    for (const fleet::Node& node : of.nodes)
        for (const fleet::Node::Report& report : node.reports)
            if (reported.insert(report.run).second) folders[report.run] = folder_of(report.file);
    runs.assign(reported.begin(), reported.end());

    std::vector<bool> is_followed;
    is_followed.reserve(of.quantities.size());
    for (const fleet::Quantity& quantity : of.quantities)
        is_followed.push_back(only.empty() ? quantity.headline || quantity.judged
                                           : fleet::any_selects(only, quantity.metric));
    ShiftFinder finder;
    for (std::size_t i = 0; i < of.subject_count(); ++i) {
        DeviceHistory& device = devices.emplace_back(history_of(of.subject(i), of, rules));
        std::erase_if(device.figures,
                      [&](const auto* figure) { return !is_followed[figure->quantity]; });
        follow_figures(device, of, rules, finder);
    }
    add_broken_links(devices, of);
    std::erase_if(devices, [](const DeviceHistory& each) { return each.device->is_spare_port(); });
    shifts = finder.shifts(of, rules);
    find_vanishings(devices, of);
    for (const fleet::Unreported& each : of.unreported)
        if (reported.contains(each.run)) unreported.push_back(each);
    std::ranges::stable_sort(unreported, {}, &fleet::Unreported::run);
    uplinks = verdict::faulty_uplinks_by_run(of, rules);
    std::ranges::sort(devices, [](const DeviceHistory& a, const DeviceHistory& b) {
        return a.node() != b.node() ? hostlist::natural_less(a.node(), b.node()) : a.id < b.id;
    });
}

void History::keep_devices(const std::string& name) {
    const auto is_named = [&](const std::string& node) {
        return node == name || fleet.address_of(node).name == name;
    };
    std::erase_if(devices, [&](const DeviceHistory& device) {
        const bool is_node =
            std::ranges::any_of(device.device->visits, is_named, &fleet::Visit::node);
        const std::string id = lower_case(device.id);
        const bool is_id =
            id == lower_case(name) || (has_uuid(device.id) && id.starts_with(lower_case(name)));
        return !is_node && !is_id && device.serial != name;
    });
    std::erase_if(unreported, [&](const fleet::Unreported& each) {
        const auto was_last_there = [&](const DeviceHistory& device) {
            const auto next = std::ranges::lower_bound(
                device.rows, each.run, {}, [](const HistoryRow& row) { return row.visit->run; });
            return next != device.rows.begin() && next[-1].visit->node == each.node;
        };
        return !is_named(each.node) && std::ranges::none_of(devices, was_last_there);
    });
    if (devices.empty() && unreported.empty())
        throw InputError("--device: `" + name + "` is no UUID, serial or node in this archive");
    uplinks.clear();
    std::erase_if(shifts, [&](const Shift& shift) {
        return std::ranges::none_of(devices, [&](const DeviceHistory& device) {
            return device.model == shift.model &&
                   std::ranges::any_of(device.rows, [&](const HistoryRow& row) {
                       return row.visit->run == shift.run &&
                              std::ranges::count(shift.nodes, row.visit->node) > 0;
                   });
        });
    });
}

std::vector<const DeviceHistory*> History::worst_first() const {
    std::vector<const DeviceHistory*> sorted;
    sorted.reserve(devices.size());
    for (const DeviceHistory& device : devices) sorted.push_back(&device);
    std::ranges::stable_sort(sorted, std::greater{}, [](const DeviceHistory* device) {
        const bool compared = !device->drifts.empty();
        return std::tuple(device->has_drifted(), compared,
                          compared ? device->drifts.front().worse_by : 0);
    });
    return sorted;
}

}  // namespace shakedown::compare
