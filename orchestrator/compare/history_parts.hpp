#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "orchestrator/compare/history.hpp"

/// The steps by which history.cpp makes a History. `values` has one for each row.
namespace shakedown::compare {

// history_trends.cpp

/// Adds the figure's drift and its dips, if it was taken twice.
void add_trends(DeviceHistory& device, const fleet::Figure& figure, std::span<const double> values,
                Better better, double tolerance);

// history_faults.cpp

/// A copy of a run is no further row, nor is a second node that lists the device in one run.
std::vector<HistoryRow> rows_with_faults(const fleet::Device& device, const verdict::Rules& rules);

/// To each end that ended a run with no link that worked. `devices` are in the fleet's order.
void add_broken_links(std::vector<DeviceHistory>& devices, const fleet::Fleet& fleet);

void add_broken_limits(DeviceHistory& device, const fleet::Key& key, std::span<const double> values,
                       const verdict::Rules& rules);

void find_vanishings(std::vector<DeviceHistory>& devices, const fleet::Fleet& fleet);

// history_shifts.cpp

class ShiftFinder {
public:
    /// Each device, and then each of its figures.
    void add_device(const DeviceHistory& device);
    void add_figure(const fleet::Figure& figure, std::span<const double> values, Better better);

    std::vector<Shift> shifts(const fleet::Fleet& fleet, const verdict::Rules& rules) const;

private:
    /// The devices of one model that went through the same changes before one run.
    struct Cohort {
        SubjectKind of = SubjectKind::device;
        std::vector<std::string> nodes;
        std::map<fleet::QuantityId, std::vector<float>> losses;
    };

    static std::vector<Shift::Step> steps_of(const Cohort& cohort, const fleet::Fleet& fleet,
                                             const verdict::Rules& rules);

    std::map<std::tuple<std::size_t, std::string, std::vector<Change>>, Cohort> cohorts_;
    std::vector<Cohort*> by_row_;  // of the latest device
};

}  // namespace shakedown::compare
