#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/fleet/fleet.hpp"

/// Groups of devices side by side. A Comparison points into the fleets that it was made from.
namespace shakedown::compare {

enum class Grouping { run, group, model, node, host, driver, backend };
constexpr auto names_of(Grouping) {
    return words("run", "group", "model", "node", "host", "driver", "backend");
}

struct Question {
    /// A group's devices agree in all of these. By `run` each fleet stands apart, and by `group`
    /// the fleets of one name go together.
    std::vector<Grouping> by = {Grouping::run};
    bool unlike = false;  // figures of different timers or modes get a ratio too

    bool is_by(Grouping grouping) const { return std::ranges::count(by, grouping) > 0; }
};

/// Of more groups than this, text gives only each row's best and worst.
inline constexpr std::size_t most_groups_side_by_side = 7;

struct Group {
    std::string name;   // a run as it was given, or what its devices share: `ours: Tesla K20Xm`
    std::string label;  // short, for a column: `V100`, or a letter
    std::size_t devices = 0;
    std::vector<std::string> nodes;
    std::vector<std::string> models;
    std::vector<std::string> clusters;
    Origin origin = Origin::measured;  // only if all its figures are
};

/// How a group's figure stands against the reference of its row.
enum class Outcome {
    reference,
    better,
    worse,
    different,  // clearly so, in a metric that has no better direction
    no_clear_difference,
    not_comparable,  // another method version, timer or mode
    absent,
};
constexpr auto names_of(Outcome) {
    return words("reference", "better", "worse", "different", "no_clear_difference",
                 "not_comparable", "absent");
}

/// How the hosts behind a figure stand to those of its reference; the greater, the less fair.
enum class Hosts {
    irrelevant,  // the device sets the figure, or there is no ratio
    like,
    unknown,
    unlike,
};
constexpr auto names_of(Hosts) {
    return words("", "like", "unknown", "unlike");
}

/// One device's figure.
struct Source {
    const fleet::Fleet* fleet = nullptr;
    const fleet::Device* device = nullptr;
    const fleet::Figure* figure = nullptr;
};

/// One group's figure.
struct Cell {
    const fleet::Quantity* quantity = nullptr;  // how it was taken; null if it is absent
    std::size_t devices = 0;
    double median = no_value;  // over the devices' medians, as are the next two
    double min = no_value;
    double max = no_value;
    /// As a share of the median: half the range of the middle two thirds of the devices (of all,
    /// under five), and never less than the samples' own precision. Unknown for a single sample.
    double spread = no_value;
    double ratio = no_value;  // this median over the reference's, where both are above 0
    Outcome outcome = Outcome::absent;
    std::optional<Status> failure;  // why it is absent, if the reports say
    Hosts hosts = Hosts::irrelevant;
    Source typical;  // the nearest to the median

    bool is_compared() const {
        return outcome != Outcome::absent && outcome != Outcome::not_comparable;
    }
};

struct Row {
    Metric metric;
    std::string params;   // where back ends name a parameter differently: `api=driver/opencl`
    std::string backend;  // empty where the groups are the back ends
    /// The kind of host to which the row keeps. Such rows stand before that of all the devices,
    /// whose `host` is empty, where the host sets the figure and the hosts are of several kinds.
    std::string host;
    bool headline = false;
    std::size_t place = 0;      // in the order of reading, were the headlines not put first
    std::vector<Cell> cells;    // one for each group
    std::size_t reference = 0;  // the first group that has a figure in the row's usual technique

    Hosts hosts() const { return std::ranges::max(cells, {}, &Cell::hosts).hosts; }
};

/// A fact or a setting that is not the same in all groups.
struct Difference {
    std::string topic;  // host, device, software or settings
    std::string name;
    std::vector<std::vector<std::string>> values;  // those that each group has; none if unknown

    std::string full_name() const { return topic == "host" ? "host " + name : name; }
};

struct Section {
    std::string model;  // that of all its devices, if the comparison was split by model
    std::vector<Group> groups;
    std::vector<Row> rows;  // headlines first
    std::vector<Difference> differences;
};

/// A median over K20s and V100s means nothing. So where groups share a model and there are others
/// too, each model gets a section; where they share none, a mixed group is split.
struct Comparison {
    Question question;
    std::vector<Section> sections;
};

struct NamedFleet {
    std::string name;
    fleet::Fleet fleet;
};

/// The first group is the reference. A device that several fleets hold counts once in a group, with
/// its latest figures.
Comparison compare_groups(std::span<const NamedFleet> runs, const Question& question = {});

/// The devices of one fleet, by model.
Comparison compare_models(const fleet::Fleet& fleet);

/// `Gold 6148` for `Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz`.
std::string short_host(const std::string& cpu);

/// In what the cell was taken otherwise than the row's reference: `timer`, `mode`, `method`,
/// `unit`.
std::vector<std::string> unlike_reference(const Row& row, const Cell& cell);

/// Whether the two were taken with the same timer, method version and mode.
bool same_technique(const fleet::Key& a, const fleet::Key& b);

/// Whether the row's figures were not all taken in the same way, or are not all in one unit.
bool mixes_techniques(const Row& row);

}  // namespace shakedown::compare
