#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/collective.hpp"
#include "orchestrator/verdict/verdict.hpp"

namespace shakedown::verdict {

/// What a verdict already holds against nodes and uplinks, and so need not hold against the groups
/// that they are in.
class NamedFaults {
public:
    /// From the least to the most that it explains.
    enum class Fault {
        none,
        tolerated,  // it is waived, a retest has cleared it, or an uplink only warns
        failing,
    };

    struct OfNode {
        Fault of_gpus = Fault::none;  // or of the links between them
        Fault of_host = Fault::none;  // or of its ports
        bool is_waived = false;
        bool is_incomplete = false;
        bool corrupts = false;

        /// MPI's arrays are in host memory.
        Fault under(collective::Library library) const {
            return library == collective::Library::nccl ? std::max(of_gpus, of_host) : of_host;
        }
    };

    explicit NamedFaults(const Verdict& verdict);

    OfNode of_node(const std::string& name) const;

    /// Of the uplinks that lie between nodes under these switches (see host_fact::switches).
    Fault between(std::span<const std::string_view> switches) const;

private:
    std::map<std::string, OfNode> nodes_;
    std::map<std::string, Fault> uplinks_;  // by switch
};

}  // namespace shakedown::verdict
