#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/fleet/fleet.hpp"
#include "orchestrator/verdict/uplinks.hpp"

/// Each subject of a fleet, run by run. A History points into its fleet, which alone says which run
/// is the later and which figure replaces which. A `row` counts one subject's runs, and a `run`
/// those of the fleet.
namespace shakedown::compare {

/// One subject in one run.
struct HistoryRow {
    const fleet::Visit* visit = nullptr;
    /// `wrong_answer`, `Xid 79`, `ecc_uncorrected +2`, `timeout`; the gravest first.
    std::vector<std::string> faults;
};

/// The node, or a fact of the device or its host, is not what it was the time before.
struct Change {
    std::size_t row = 0;  // the first with the new value
    std::string what;     // `node`, or the fact's name
    std::string from;
    std::string to;

    bool is_move() const { return what == "node" || what == device_fact::pci_address; }
    auto operator<=>(const Change&) const = default;
};

/// A figure that stands, against the first of those that it replaced.
struct Drift {
    const fleet::Figure* figure = nullptr;
    double first = no_value;
    double worse_by = 0;        // as a share of the first; negative is better
    double dipped_by = 0;       // in its deepest dip
    bool notable = false;       // worse by at least its tolerance
    std::size_t last_good = 0;  // if notable: the row before the loss began,
    std::size_t began = 0;      // and the first that shows it
};

/// A figure was worse by its tolerance for a time, and came back.
struct Dip {
    const fleet::Figure* figure = nullptr;  // of those that dipped together, the worst
    std::size_t began = 0;                  // a row, as is the next
    std::size_t recovered = 0;
    double worse_by = 0;
};

/// A GPU was not in its node when that reported, nor in any other.
struct Vanishing {
    std::size_t run = 0;        // the first without it
    std::size_t last_seen = 0;  // a row; if one follows, it came back
    std::string successor;      // the new GPU that took its place in that run, if any
};

/// The rise as a share of the first value; no_value if that is 0.
double change_since(double first, double value);

/// The same with the sign of a loss.
double loss_since(double first, double value, Better better);

struct DeviceHistory {
    const fleet::Device* device = nullptr;
    std::string id;     // of a node, a port or a group: see fleet::label_of
    std::string model;  // see fleet::kind_of
    std::string serial;
    std::vector<HistoryRow> rows;               // oldest first; never empty
    std::vector<const fleet::Figure*> figures;  // those that stand and are followed
    std::vector<Change> changes;                // by row
    std::vector<Drift> drifts;                  // the worst first, measured in tolerances
    std::vector<Dip> dips;                      // by row
    std::vector<Vanishing> vanishings;

    SubjectKind kind() const { return device->subject_kind(); }
    const std::string& node() const { return rows.back().visit->node; }
    std::size_t run_at(std::size_t row) const { return rows[row].visit->run; }
    bool has_drifted() const { return !drifts.empty() && drifts.front().notable; }
    bool is_gone() const {
        return !vanishings.empty() && vanishings.back().last_seen + 1 == rows.size();
    }

    /// For each row, the value of this figure or of one that it replaced, or else no_value.
    std::vector<double> values_of(const fleet::Figure& figure) const;

    /// Those that first show in the rows `first` to `last`.
    std::span<const Change> changes_in(std::size_t first, std::size_t last) const;
    std::span<const Change> changes_behind(const Drift& drift) const {
        return changes_in(drift.last_good + 1, drift.began);
    }
};

/// Devices of one model moved together from one run to the next: most of the fleet, or those that
/// went through the same changes.
struct Shift {
    struct Step {
        fleet::QuantityId quantity = 0;
        double worse_by = 0;  // the median; negative is better
    };

    std::size_t run = 0;
    SubjectKind of = SubjectKind::device;
    std::string model;
    std::vector<Change> changes;     // without their rows
    std::vector<std::string> nodes;  // one for each device
    std::vector<Step> steps;         // the largest loss first, or else the largest gain
};

struct History {
    /// Follows the metrics that the patterns select; without any, the headline and judged figures.
    explicit History(const fleet::Fleet& of, const verdict::Rules& rules = verdict::default_rules(),
                     const std::vector<std::string>& only = {});
    explicit History(fleet::Fleet&&) = delete;

    /// Keeps the devices whose id starts with `name`, whose serial it is, or that were ever in a
    /// node of that name, in any cluster. Throws InputError if there is none.
    void keep_devices(const std::string& name);

    /// Those that drifted come first, and those with nothing to compare last.
    std::vector<const DeviceHistory*> worst_first() const;

    const RunInfo& run_of(const HistoryRow& row) const { return fleet.runs[row.visit->run]; }
    const fleet::Key& key_of(const Drift& drift) const {
        return fleet.quantities[drift.figure->quantity];
    }

    const fleet::Fleet& fleet;
    std::vector<std::size_t> runs;       // those that have a report
    std::vector<std::string> folders;    // for each run of the fleet; empty if it is in no file
    std::vector<DeviceHistory> devices;  // and other subjects; by their latest node, then id
    std::vector<Shift> shifts;           // by run, as are the next two
    std::vector<fleet::Unreported> unreported;  // in one of `runs`
    std::vector<verdict::UplinkInRun> uplinks;  // those at fault
};

}  // namespace shakedown::compare
