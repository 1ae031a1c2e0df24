#pragma once

#include <vector>

#include "orchestrator/fabric/survey.hpp"

/// Partners for what is in doubt.
namespace shakedown::fabric {

/// Each doubtful port with the best partner that is free. `with_odd_pairs` repeats those too.
std::vector<Pair> retests_of_ports(const Layout& layout, const Survey& survey, bool with_odd_pairs);

/// The ports with which each leaf can load its uplink.
std::vector<PortList> loading_ports(const Layout& layout, const Survey& survey);

/// Port against port, as far as both lists go.
void add_flows(std::vector<Pair>& pairs, const PortList& from, const PortList& to);

/// Each doubtful leaf against the best one that is free.
std::vector<Pair> retests_of_uplinks(const Layout& layout, const Survey& survey);

}  // namespace shakedown::fabric
