#pragma once

#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "orchestrator/campaign/team.hpp"
#include "orchestrator/groups/search.hpp"

/// Rank 0 and each node's leader: Candidate; then any number of Assignment -> Outcome; Conclusion.
namespace shakedown::campaign::nccl {

struct Candidate {
    std::vector<Team::Place> gpus;
    std::string leaf;  // this and `kind`: see groups::Node
    std::string kind;
    bool owes_own = false;
    bool owes_whole = false;

    static auto fields(auto& m) {
        return std::tie(m.gpus, m.leaf, m.kind, m.owes_own, m.owes_whole);
    }
};

struct Assignment {
    std::vector<std::string> nodes;
    std::vector<Team::Place> gpus;
    groups::Purpose purpose = groups::Purpose::leaves;
    double timeout_s = 0;

    static auto fields(auto& m) { return std::tie(m.nodes, m.gpus, m.purpose, m.timeout_s); }
};

struct Outcome {
    Status status = Status::not_run;
    double rate = no_value;
    double seconds = 0;

    static auto fields(auto& m) { return std::tie(m.status, m.rate, m.seconds); }
};

/// What became of the group of all nodes.
enum class Whole {
    as_recorded,
    smaller,  // it went without nodes that cannot take part, each of which has a record of why
    broken,   // it went without nodes that break their groups
};
constexpr auto names_of(Whole) {
    return words("as_recorded", "smaller", "broken");
}

struct Conclusion {
    Whole whole = Whole::as_recorded;
    bool lacks_what_most_have = false;

    static auto fields(auto& m) { return std::tie(m.whole, m.lacks_what_most_have); }
};

using Order = std::variant<Conclusion, Assignment>;

/// Rank 0's part: each node alone, and then the groups of those that can take part.
void lead_rounds(cluster::Cluster& cluster, const ChildTerms& terms);

}  // namespace shakedown::campaign::nccl
