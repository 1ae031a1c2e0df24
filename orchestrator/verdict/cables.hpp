#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "orchestrator/verdict/charges.hpp"
#include "orchestrator/verdict/fabric_checks.hpp"

/// What the checks for dead and for slow cables share.
namespace shakedown::verdict {

using Route = std::pair<std::uint32_t, std::uint32_t>;

/// The tries of one phase, each with the transfer that it stands for.
struct TriedTransfers {
    std::vector<fabric::Try> tries;
    std::vector<const Transfer*> sources;

    void add(const fabric::Try& next, const Transfer& source) {
        tries.push_back(next);
        sources.push_back(&source);
    }
};

/// All that stands for one kind of fault: no contact, or one quantity's figures.
struct CableFaults {
    explicit CableFaults(std::size_t count) : was_tried(count), has_passed(count) {}

    ChargesByEnd ports;
    std::map<Route, Charges> routes;
    std::vector<bool> was_tried;
    std::vector<bool> has_passed;
};

/// Describes what is wrong with a port or a route, and finds whose verdict that goes to.
class Cables {
public:
    /// What `faulty_leaves` explain is nobody else's fault.
    Cables(const FabricRecord& record, std::set<std::uint32_t> faulty_leaves, const Fleet& fleet,
           Verdict& verdict)
        : record_(record),
          layout_(record.layout()),
          faulty_leaves_(std::move(faulty_leaves)),
          fleet_(fleet),
          verdict_(verdict) {}

    const FabricRecord& record() const { return record_; }
    const Device& device_of(std::uint32_t port) const {
        return fleet_.subject(record_.subject_of(port));
    }
    SubjectVerdict& verdict_of(std::uint32_t port) { return verdict_.of(record_.subject_of(port)); }
    SubjectVerdict& verdict_of(Route route);

    bool is_explained_by_uplink(std::uint32_t a, std::uint32_t b) const;
    /// A retest of few nodes may pair ports that have passed across an uplink that still fails.
    bool is_spoilt_by_uplink(const fabric::Try& each, const CableFaults& earlier) const;
    LinkFault fault_of(const Accused& accused) const;
    LinkFault fault_of(Route route, const fabric::Case& against) const;

    /// Moves them into the verdict. A node takes those that all its ports share.
    void hand_over(CableFaults& faults);

private:
    SubjectVerdict& verdict_of_node(std::size_t node);
    SubjectVerdict& added_subject(const std::string& node, const Subject& subject);
    std::optional<Cause> health_cause_of(std::uint32_t port);
    bool fails_without_cause(std::uint32_t port, const CableFaults& faults);
    void move_to_nodes(CableFaults& faults);

    const FabricRecord& record_;
    const fabric::Layout& layout_;
    std::set<std::uint32_t> faulty_leaves_;
    const Fleet& fleet_;
    Verdict& verdict_;
};

/// Finds the ports and routes through which nothing came.
void check_dead_cables(Cables& cables, const Context& context);

/// Finds those that miss their peers, the baseline, a limit or their hardware, in the quantity and
/// the work of `example`.
void check_slow_cables(Cables& cables, const Link& example, const Peers& peers,
                       const Context& context);

}  // namespace shakedown::verdict
