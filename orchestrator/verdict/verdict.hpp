#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/exit_status.hpp"
#include "orchestrator/verdict/finding.hpp"

namespace shakedown::verdict {

/// One figure of one device against its reference.
struct Deviation {
    QuantityId quantity = 0;
    std::uint32_t group = 0;  // in Verdict::groups
    double value = no_value;
    double reference = no_value;  // the peers' centre, or another that judges harder
    double worse_by = no_value;   // as a share; negative is better; no_value without a reference
    Grade grade = Grade::pass;    // by all its references together
    Against against = Against::peers;  // whose `reference` it is
    double fail_at = no_value;         // by that reference
};

/// Of a device, a node, a port, a group, a pair or an uplink.
struct SubjectVerdict {
    std::string node;
    std::string device;  // its id; of a pair of devices, the sender's
    Subject subject;
    bool measured = true;
    std::string network_switch;  // whose uplink it is, on the rail `subject.port`; it has no node

    Grade grade = Grade::pass;
    bool left_alone = false;            // busy during a health check: neither measured nor missed
    std::vector<Finding> findings;      // worst first; those of one cause stand together
    std::vector<Note> lacks;            // why it is incomplete
    std::vector<Finding> cleared;       // failures that a retest put right, worst first
    std::vector<Deviation> deviations;  // by quantity; of several that stand, the worst

    bool is_device() const { return kind() == SubjectKind::device; }
    SubjectKind kind() const {
        return network_switch.empty() ? shakedown::kind_of(device, subject)
                                      : SubjectKind::network_switch;
    }
    std::string label() const { return fleet::label_of(node + network_switch, device, subject); }

    /// Pairs and groups that pass are too many to list.
    bool is_listed() const {
        return is_device() || grade != Grade::pass || !cleared.empty() ||
               (measured && kind() != SubjectKind::group);
    }
    bool passes_by_waiver() const {
        return lacks.empty() && !has_failure(findings) &&
               std::ranges::any_of(findings, &Finding::is_waived);
    }
    /// The nodes that it takes to measure it again.
    std::vector<std::string> nodes_behind() const;
    /// Whether a fault of it lies within `node`.
    bool is_in_node() const {
        return network_switch.empty() && subject.members.empty() &&
               (subject.peer_node.empty() || subject.peer_node == node);
    }
};

/// The devices whose figures for one quantity may be compared. Limits are in the quantity's unit,
/// and no_value where there is none.
struct PeerGroup {
    QuantityId quantity = 0;
    std::string kind;         // see kind_of
    std::string cpu;          // the host's, for a host-side metric only
    std::size_t variant = 0;  // counts up where some did it with other settings too
    std::size_t size = 0;
    double centre = no_value;   // the median
    double spread = no_value;   // sigma, from the MAD
    double tolerance = 0;       // as a share
    double fail_at = no_value;  // none in a group that is too small, or of CPU devices
    double border = no_value;   // between two groups; `centre` and `spread` are the faster one's
    bool set_by_host = false;   // a GPU's figure that follows its host
    double baseline = no_value;
    double baseline_fail_at = no_value;
    double min = no_value;  // this and `max` are the rules' absolute limits
    double max = no_value;
};

/// A GPU that has left its slot, and what became of the slot.
struct Replacement {
    std::string node;
    std::string pci_address;  // this and the serial numbers are empty where they are unknown
    std::string device;
    std::string serial;
    std::string reason;
    std::string place;      // in the rules; empty where a retest has only presumed it
    std::size_t run = 0;    // the most thorough that it had there, in Fleet::runs
    std::string successor;  // empty while the slot is
    std::string successor_serial;
    std::vector<Finding> findings;  // what spoke against it; they no longer count
    std::vector<Note> lacks;
};

struct Verdict {
    Grade grade = Grade::pass;             // never `warn`: warnings pass
    std::vector<SubjectVerdict> devices;   // one for each of Fleet::devices, in that order
    std::vector<SubjectVerdict> subjects;  // one for each of Fleet::others, then others in trouble
    std::vector<PeerGroup> groups;         // by quantity, kind, CPU and variant
    std::vector<Gap> missing;              // all but the devices' own `lacks`
    Notes notes;                           // what was left out, and why
    std::vector<std::string> exclude;      // the nodes that failed or are incomplete
    std::vector<std::string> suspects;     // the nodes on which a retest could clear a device
    std::vector<std::string> one_at_a_time;  // those of them whose GPUs must be retested in turn
    std::vector<Replacement> replacements;   // by node; these GPUs are not among `devices`

    /// `devices` and then `subjects`, under the index of Fleet::subject.
    SubjectVerdict& of(std::size_t i) {
        return i < devices.size() ? devices[i] : subjects[i - devices.size()];
    }
    const SubjectVerdict& of(std::size_t i) const {
        return i < devices.size() ? devices[i] : subjects[i - devices.size()];
    }
    std::size_t size() const { return devices.size() + subjects.size(); }

    std::size_t count(Grade of_devices) const;
    ExitStatus exit_status() const;
};

}  // namespace shakedown::verdict
