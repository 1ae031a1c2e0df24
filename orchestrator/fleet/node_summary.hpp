#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "orchestrator/fleet/load.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

/// The first half of loading: each report shrinks to what a fleet keeps of it.
namespace shakedown::fleet {

/// Gives each key a number as it is first met, and asks the selection about it once.
class QuantityTable {
public:
    explicit QuantityTable(Selection selection) : selection_(std::move(selection)) {}

    QuantityId intern(const Result& result, const Metric* described);
    const Quantity& operator[](QuantityId id) const { return quantities_[id]; }
    bool selected(QuantityId id) const { return selected_[id]; }

    /// Every quantity by key, and for each number given so far its place among them.
    std::pair<std::vector<Quantity>, std::vector<QuantityId>> sorted() const;

private:
    Selection selection_;
    std::vector<Quantity> quantities_;
    std::vector<bool> selected_;
    std::unordered_multimap<std::size_t, QuantityId> by_hash_;
};

/// What one run holds, or should hold, of one node.
struct NodeSummary {
    enum class Kind { expected, lost, damaged, reported };

    Kind kind = Kind::expected;
    std::size_t run = 0;
    bool in_retest = false;  // the run is another's `retest` folder
    ExpectedNode node;
    std::string file;
    Facts host;
    std::size_t devices = 0;
    bool has_others = false;  // see Fleet::others
    Missing recorded;         // by its events, or why its report is lost or damaged
};

/// By node, and then oldest first.
using NodeSummaries = std::map<std::string, std::vector<NodeSummary>, hostlist::NaturalOrder>;

/// Takes a pair's result, with its figure if it has one.
using LinkSink = std::function<void(const Result&, const Figure&)>;

struct FinishedTask {
    std::string backend;
    std::string task;

    bool operator==(const FinishedTask&) const = default;
};

/// What one report holds of one subject, before it is merged with the subject's other reports.
/// An archive has 50,000 of these, so equal lists of tasks are shared.
struct SubjectSummary : Visit {
    DeviceType type = DeviceType::gpu;
    bool received = false;  // a pair in any report has a figure, and ends here
    std::string reason;     // for its state
    std::shared_ptr<const std::vector<FinishedTask>> tasks =
        std::make_shared<std::vector<FinishedTask>>();
    std::vector<QuantityId> points;  // every `ok` result, if the run `is_told_by_its_rows`
    std::vector<Figure> figures;
    std::vector<Shortfall> shortfalls;
};

struct ReportSummary {
    NodeSummary node;
    std::map<std::pair<std::string, Subject>, SubjectSummary> subjects;  // a device's by its id
};

ReportSummary summarise(const NodeReport& report, const std::string& file,
                        QuantityTable& quantities, const LinkSink& add_link);

/// What a node, a port or a group has in place of a model. `devices` are its node's.
std::string model_of(const Subject& subject, const std::vector<DeviceRecord>& devices);

/// The report's own description of the result's metric, or else the least one.
Metric describe(const Key& key, const Metric* described);

}  // namespace shakedown::fleet
