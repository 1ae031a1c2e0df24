#include "orchestrator/text/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::text {
namespace {

std::string explained(const std::string& fault, const fleet::Visit& visit) {
    for (const Event& xid : visit.xids)
        if (fault == fmt::format("Xid {}", xid.code)) return fault + ": " + xid_in_words(xid.code);
    return fault;
}

using compare::DeviceHistory;
using compare::History;

/// Gathers the devices to which the same thing happened.
class HistoryLog {
public:
    explicit HistoryLog(const History& history) : history_(history) {
        for (const compare::Shift& shift : history.shifts) add_shift(shift);
        for (const DeviceHistory& device : history.devices) add_device(device);
        for (const auto& [run, node] : history.unreported)
            entries_[{run, Kind::vanishing, SubjectKind::node, "gave no report"}].nodes.push_back(
                node);
        for (const auto& [run, uplink] : history.uplinks) {
            Entry& entry = entries_[{run, Kind::fault, uplink.kind(), chief_fault(uplink)}];
            entry.nodes.push_back(uplink.network_switch);
            entry.names.push_back(subject_name(uplink));
        }
    }

    std::vector<Happening> in_order() const {
        std::vector<Happening> all;
        for (const auto& [key, entry] : entries_) {
            const auto& [run, kind, of, what] = key;
            const std::string depth =
                entry.worst == 0 ? ""
                                 : fmt::format(" ({}{}{})", kind == Kind::drift ? "now " : "",
                                               entry.nodes.size() > 1 ? "up to " : "",
                                               loss_in_words(entry.worst));
            const bool by_name = !entry.names.empty() && entry.names.size() <= 2;
            all.push_back({run, what + depth, entry.is_trouble, of, entry.nodes.size(),
                           by_name ? join(entry.names, ", ") : hostlist::compress(entry.nodes)});
        }
        return all;
    }

private:
    enum class Kind { change, shift, fault, vanishing, drift, dip };
    struct Entry {
        std::vector<std::string> nodes;
        std::vector<std::string> names;
        double worst = 0;
        bool is_trouble = true;
    };

    void add_shift(const compare::Shift& shift) {
        const compare::Shift::Step& first = shift.steps.front();
        std::string what = fmt::format("fleet-wide shift of the {}: {} is {}", shift.model,
                                       readable_label(history_.fleet.quantities[first.quantity]),
                                       loss_in_words(first.worse_by));
        if (shift.steps.size() > 1)
            what += fmt::format(", and {} moved", counted(shift.steps.size() - 1, "other figure"));
        what += shift.changes.empty() ? "; no recorded change came with it"
                                      : "; it came with " + changes_in_words(shift.changes);
        entries_[{shift.run, Kind::shift, shift.of, what}] = {.nodes = shift.nodes,
                                                              .is_trouble = first.worse_by > 0};
    }

    void add_device(const DeviceHistory& device) {
        const auto add = [&](std::size_t run, std::size_t row, Kind kind, std::string what,
                             double loss = 0) {
            Entry& entry = entries_[{run, kind, device.kind(), std::move(what)}];
            const std::string& node = entry.nodes.emplace_back(device.rows[row].visit->node);
            if (entry.names.size() <= 2)
                entry.names.push_back(device.device->id.empty() ? device.id
                                                                : node + " " + short_id(device.id));
            entry.worst = std::max(entry.worst, loss);
            entry.is_trouble = kind != Kind::change;
        };
        const auto date_at = [&](std::size_t row) {
            return date(history_.run_of(device.rows[row]).started);
        };
        const auto metric_of = [&](const fleet::Figure* figure) {
            return history_.fleet.quantities[figure->quantity].metric;
        };

        for (const compare::Change& change : device.changes)
            add(device.run_at(change.row), change.row, Kind::change,
                change.what == "node" ? "moved from another node" : changes_in_words({&change, 1}));
        for (std::size_t row = 0; row < device.rows.size(); ++row)
            for (const std::string& fault : device.rows[row].faults)
                add(device.run_at(row), row, Kind::fault,
                    explained(fault, *device.rows[row].visit));
        for (const auto& [run, last_seen, successor] : device.vanishings) {
            std::string what = "vanished, last seen on " + date_at(last_seen);
            if (!successor.empty()) what += "; another GPU is in its slot";
            if (last_seen + 1 < device.rows.size()) what += "; back on " + date_at(last_seen + 1);
            add(run, last_seen, Kind::vanishing, what);
        }
        if (device.has_drifted()) {
            const compare::Drift& worst = device.drifts.front();
            add(device.run_at(worst.began), worst.began, Kind::drift,
                fmt::format("drift in {} began", metric_of(worst.figure)), worst.worse_by);
        }
        for (const compare::Dip& dip : device.dips)
            add(device.run_at(dip.began), dip.began, Kind::dip,
                fmt::format("dip in {}, recovered on {}", metric_of(dip.figure),
                            date_at(dip.recovered)),
                dip.worse_by);
    }

    const History& history_;
    std::map<std::tuple<std::size_t, Kind, SubjectKind, std::string>, Entry> entries_;
};

}  // namespace

std::vector<Happening> happenings(const History& history) {
    return HistoryLog(history).in_order();
}

std::string counted_among(const History& history,
                          const std::function<bool(const DeviceHistory&)>& holds) {
    std::map<SubjectKind, std::size_t> counts;
    for (const DeviceHistory& each : history.devices)
        if (holds(each)) ++counts[each.kind()];
    return in_words(each_of(
        counts, [](const auto& count) { return counted(count.second, noun_of(count.first)); }));
}

std::string noun_in(const History& history) {
    const auto& all = history.devices;
    if (std::ranges::adjacent_find(all, std::not_equal_to{}, &DeviceHistory::kind) != all.end())
        return "part";
    return noun_of(all.empty() ? SubjectKind::device : all.front().kind());
}

std::string happenings_in_short(const History& history) {
    std::vector<std::string> parts;
    const auto count = [&](const char* what, const auto& holds) {
        if (const std::string some = counted_among(history, holds); !some.empty())
            parts.push_back(some + what);
    };
    count(" with a fault", [](const DeviceHistory& device) {
        return std::ranges::any_of(device.rows,
                                   [](const auto& row) { return !row.faults.empty(); });
    });
    count(" that vanished", [](const DeviceHistory& device) { return !device.vanishings.empty(); });
    count(" with a dip", [](const DeviceHistory& device) { return !device.dips.empty(); });
    std::set<std::string> nodes;
    for (const auto& [run, node] : history.unreported) nodes.insert(node);
    if (!nodes.empty()) parts.push_back(counted(nodes.size(), "node") + " that missed a run");
    std::set<std::string> uplinks;
    for (const auto& [run, uplink] : history.uplinks) uplinks.insert(uplink.label());
    if (!uplinks.empty()) parts.push_back(counted(uplinks.size(), "uplink") + " with a fault");
    if (!history.shifts.empty())
        parts.push_back(counted(history.shifts.size(), "fleet-wide shift"));
    return in_words(parts);
}

std::string changes_in_words(std::span<const compare::Change> changes) {
    return in_words(each_of(changes, [](const compare::Change& change) {
        return change.what == "node"
                   ? "a move from " + change.from
                   : fmt::format("{} {} -> {}", change.what, change.from, change.to);
    }));
}

std::string readable_label(fleet::Key key) {
    key.params = readable_params(key.params);
    return fleet::label_of(key);
}

std::string loss_in_words(double worse_by) {
    return percent(std::abs(worse_by)) + (worse_by > 0 ? " worse" : " better");
}

}  // namespace shakedown::text
