#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "model/fabric_round.hpp"
#include "model/report.hpp"
#include "model/uuid.hpp"

/// Runs in memory, without their samples: small enough for 10,000 GPUs. Every list has a fixed
/// order, so that the order of the files cannot show in any output.
namespace shakedown::fleet {

/// What makes results comparable. A fleet holds each once, and figures refer to it by index.
struct Key {
    std::string metric;
    std::string params;
    std::string backend;
    std::string timer;
    std::string method;
    Mode mode = Mode::concurrent;
    std::string unit;
    Better better = Better::neither;

    auto operator<=>(const Key&) const = default;
};

/// A key, and how its results describe themselves.
struct Quantity : Key {
    std::string task;
    bool headline = false;
    bool judged = false;
};

using QuantityId = std::uint32_t;

/// `launch.queued api=runtime args=0 (cuda)`.
std::string label_of(const Key& key);

/// One `ok` result.
struct Figure {
    QuantityId quantity = 0;
    std::uint32_t n = 0;
    double value = no_value;
    float mean = static_cast<float>(no_value);
    float p99 = static_cast<float>(no_value);
    float precision = static_cast<float>(no_value);
    float fall = 0;           // of a series: how much worse it ends than it starts, as a share
    std::uint32_t work = 0;   // see work_of; a figure replaces only one of the same work
    std::uint16_t visit = 0;  // in Device::visits
    bool judged = false;      // by its own result's word, and it has a better direction
    bool of_links = false;    // a Link, or what speaks for those that its owner sends on
};

/// A smaller fall may read as 0, because the samples of a steady series are not loaded.
inline constexpr double least_fall = 0.05;

/// The results of one device that have no figure, for one reason.
struct Shortfall {
    Status status = Status::not_run;
    std::string reason;
    std::vector<QuantityId> quantities;
    bool made_up = false;  // another run did this work, or none owed it; never for a wrong answer
    std::uint16_t visit = 0;   // in Device::visits
    bool interrupted = false;  // some were cut off from outside
};

/// What a device went through during one task, in short.
struct Strain {
    std::string backend;
    std::string task;
    double seconds = 0;
    double thermal_slowdown_s = no_value;
    double hardware_slowdown_s = no_value;
    double power_capped_s = no_value;
    double core_waited_s = no_value;
    double other_processes = no_value;
    double sm_clock_mhz = no_value;  // the middle reading, as are the next three
    double memory_clock_mhz = no_value;
    double temperature_c = no_value;
    double power_w = no_value;
    bool at_set_clock = false;  // the site's setting held its clocks back
};

/// See `detail_key`.
struct AnswerHash {
    QuantityId quantity = 0;
    std::string of;
    std::string hash;
};

/// One device in one report.
struct Visit {
    std::size_t run = 0;  // in Fleet::runs
    std::string node;
    std::string report;  // for samples and readings; empty if it was never a file
    std::string model;
    std::string kind;    // see kind_of
    std::string cpu;     // the host's; empty if unknown
    std::string driver;  // `unavailable` where it is not known, as is the next
    std::string vbios;
    /// The facts of the device and its host that can explain a figure. Equal ones are held once.
    std::shared_ptr<const Facts> settings = std::make_shared<Facts>();
    DeviceState state = DeviceState::ready;
    bool measured = false;         // it has an `ok` result, selected or not
    bool blank = false;            // it has none, and nothing says why
    std::vector<Figure> replaced;  // by their like in a later report; by quantity
    std::vector<Counter> counters;
    std::vector<Event> xids;
    std::set<std::string> retried;  // the crashes, timeouts and errors that a resume took up
    std::vector<Strain> strains;
    std::vector<AnswerHash> hashes;
    // An archive has 50,000 visits, so equal facts are shared.
    std::shared_ptr<const Facts> facts = std::make_shared<Facts>();
    std::shared_ptr<const Facts> host = facts;  // without the job's id
};

/// One device over all the runs. Where they differ, the latest measurement speaks for it.
/// A node, a port or a group is held in the same form, with no `id`, and its peers' kind as
/// `model`.
struct Device {
    std::string id;
    std::string model;
    DeviceType type = DeviceType::gpu;
    DeviceState state = DeviceState::ready;  // `wrong_answer` outlives any retest
    std::string reason;
    std::size_t state_visit = 0;  // in `visits`
    Facts facts;
    std::size_t node = 0;               // in Fleet::nodes
    bool measured = false;              // it has an `ok` result, selected or not
    std::vector<Figure> figures;        // by quantity, one of each
    std::vector<Figure> unlike;         // of the same quantities, from other work; they stand too
    std::vector<Shortfall> shortfalls;  // all of them, whatever was selected
    std::vector<Visit> visits;          // imports first, and then oldest first; never empty

    Subject subject;

    SubjectKind subject_kind() const { return shakedown::kind_of(id, subject); }
    /// It was listed, and never owed a figure.
    bool is_spare_port() const {
        return subject_kind() == SubjectKind::port && !measured && shortfalls.empty();
    }
    const Visit& visit_of(const Figure& figure) const { return visits[figure.visit]; }

    /// `figures` and `unlike`, by quantity.
    std::vector<const Figure*> standing() const;

    /// Those that were replaced, oldest first, and then those that stand.
    std::vector<const Figure*> all_figures() const;

    /// Those that were replaced and are its like, oldest first.
    std::vector<const Figure*> replaced_by(const Figure& figure) const;
};

/// One result of an ordered pair. There may be millions, so it holds no text.
struct Link : Figure {
    std::uint32_t from = 0;  // this and `to`: see Fleet::subject
    std::uint32_t to = 0;
    std::uint32_t run = 0;     // in Fleet::runs
    std::uint32_t reason = 0;  // in Fleet::link_reasons
    Status status = Status::ok;
    bool interrupted = false;
    FabricRound round;  // between ports, every round's result stands

    bool broke_off() const {
        return exit_status_of(status) == ExitStatus::incomplete && status != Status::not_run;
    }
    auto time() const { return std::tuple(run, round.began, round.number); }
};

/// `n3`, `n3 GPU-f8d2`, `n3 rail1`, `n1 rail1 -> n3 rail1` or `n[1-8]`.
std::string label_of(const std::string& node, const std::string& device, const Subject& subject);

/// The figure for a quantity in `Device::figures`, or null.
const Figure* find_figure(const std::vector<Figure>& figures, QuantityId quantity);

/// What tells a device from all others: its id, and its node unless the id is a GPU's UUID.
using Identity = std::pair<std::string, std::string>;
Identity identity_of(const std::string& id, DeviceType type, const std::string& node);

/// The model, with a MIG profile, `(CPU)` or a port's adapter added: only one kind are ever peers.
std::string kind_of(const Device& device);
std::string kind_of(const DeviceRecord& device);

struct DeviceKind {
    std::string name;  // see kind_of
    std::vector<const Device*> devices;
};

/// In the order of their first members.
std::vector<DeviceKind> kinds_among(const std::vector<Device>& devices);

/// A node as Slurm knows it.
struct NodeAddress {
    std::string cluster;  // empty if no report tells
    std::string name;

    std::string full_name() const { return cluster.empty() ? name : cluster + "/" + name; }
    auto operator<=>(const NodeAddress&) const = default;
};

struct Node {
    std::string name;  // in a fleet of several clusters its full name, here and everywhere
    Facts host;

    struct Report {
        std::size_t run = 0;
        std::string file;
        std::optional<std::uint64_t> expected_gpus;
    };
    std::vector<Report> reports;  // oldest first
};

/// Something that is not there. Each kind uses a few of the members.
struct Absence {
    enum class Kind {
        // Of a node, or without one of the run.
        no_report,
        no_later_report,
        bad_file,
        too_few_gpus,
        no_device,
        recorded,         // in a report or a manifest, as text
        running,          // it is still being measured; `reason` is its folder
        journals,         // they are not yet collected; `reason` is the run's folder
        loose_reports,    // no manifest says which nodes to miss; `reason` is their folder
        ambiguous,        // see Fleet::ambiguous_nodes
        cluster_command,  // it has left no trace; `reason` is its name
        // Of a subject.
        state,
        results,
        no_rows,  // an imported table has them for its peers
        nothing_measured,
        // Of the pairs that lack one quantity for one reason.
        links,
    };

    Kind kind = Kind::recorded;
    std::string node;
    std::optional<std::size_t> subject;  // see Fleet::subject
    std::size_t run = 0;                 // of a subject's state or results
    Status status = Status::not_run;
    std::vector<QuantityId> quantities;
    std::vector<std::size_t> links;  // in Fleet::links
    std::uint64_t found = 0;
    std::uint64_t expected = 0;
    std::string reason;      // as it was recorded
    bool resumable = false;  // `run --resume` could add it

    auto operator<=>(const Absence&) const = default;
};

/// See what_is_missing. Both lists are by subject, and those of none come first.
struct Missing {
    std::vector<Absence> gaps;   // each makes the runs incomplete; a wrong answer fails them too
    std::vector<Absence> notes;  // these do not

    /// What it amounts to, before any figure is judged.
    ExitStatus exit_status() const;
    bool is_running() const;
};

/// The part of one of Missing's lists that is about this subject, or about none.
std::span<const Absence> about(const std::vector<Absence>& all, std::optional<std::size_t> subject);

/// A run expected the node, and never had a report of it.
struct Unreported {
    std::size_t run = 0;
    std::string node;
};

struct Fleet {
    std::vector<RunInfo> runs;        // oldest first
    std::set<std::size_t> retests;    // those of `runs` that lie in another's `retest` folder
    std::vector<Node> nodes;          // with a report or a link, by name; gpu2 comes before gpu10
    std::vector<Device> devices;      // by node, then PCI address, then id
    std::vector<Device> others;       // the nodes, ports and groups that results are about, by node
    std::vector<Link> links;          // those that stand: by pair, and then oldest first
    std::vector<Link> links_made_up;  // they broke off, and a later run did their work
    std::vector<std::string> link_reasons;
    std::vector<Quantity> quantities;  // by key; a quantity that was not selected has no figures
    std::map<std::string, Metric, std::less<>> metrics;  // one for every quantity's metric
    Missing missing;
    std::vector<Unreported> unreported;  // by node; also where a later run has made up for it
    std::map<std::string, std::set<std::size_t>> runs_of_node;  // those that expected it
    std::vector<std::string> clusters;                          // those that the reports name
    std::map<std::string, NodeAddress> addresses;               // of the nodes without a report too
    /// Names that may stand for several machines. No command may be printed for them.
    std::set<std::string> ambiguous_nodes;

    /// One that no run knows has no cluster.
    NodeAddress address_of(const std::string& node) const;

    /// `devices` and then `others`, under one index.
    const Device& subject(std::size_t i) const {
        return i < devices.size() ? devices[i] : others[i - devices.size()];
    }
    std::size_t subject_count() const { return devices.size() + others.size(); }
    /// Of the link's pair, whose node and device are its sender's.
    Subject subject_of(const Link& link) const;

    const Node& node_of(const Device& device) const { return nodes[device.node]; }
    const Metric& metric_of(QuantityId id) const { return metrics.at(quantities[id].metric); }
    bool has_origin(Origin origin) const;
};

/// For each node, the kind of GPU behind its ports; empty if it has none.
std::vector<std::string> gpu_kind_by_node(const Fleet& fleet);

/// Those with a gap that is `resumable`, or with a pair that was interrupted.
std::vector<std::string> nodes_to_resume(const Fleet& fleet);

}  // namespace shakedown::fleet
