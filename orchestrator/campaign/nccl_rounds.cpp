#include "orchestrator/campaign/nccl_rounds.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/codec.hpp"
#include "orchestrator/campaign/group_task.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::campaign::nccl {
namespace {

struct Entrant : Candidate {
    const cluster::Node* node = nullptr;
    Status alone = Status::not_run;
};

using Group = std::vector<const Entrant*>;

class RoundsLeader {
public:
    RoundsLeader(cluster::Cluster& cluster, const ChildTerms& terms)
        : cluster_(cluster), terms_(terms) {}
    RoundsLeader(const RoundsLeader&) = delete;
    RoundsLeader& operator=(const RoundsLeader&) = delete;

    /// However the rounds end, every leader must hear of it.
    ~RoundsLeader() {
        for (const cluster::Node& node : cluster_.nodes())
            cluster_.send(node.leader(), cluster::Topic::group, last_words_.at(node.leader()));
    }

    void run() {
        hear_entrants();
        const bool owes_groups =
            std::ranges::any_of(entrants_, &Entrant::owes_whole) &&
            std::ranges::count_if(entrants_, [](auto& each) { return !each.gpus.empty(); }) >= 2;
        measure_alone(owes_groups);

        Group able;
        for (const Entrant& each : entrants_)
            if (owes_groups && each.alone == Status::ok) able.push_back(&each);
        const std::size_t largest = measure_groups(able);
        if (terms_.stop.requested()) return;
        Whole whole = largest == cluster_.nodes().size() ? Whole::as_recorded : Whole::smaller;
        if (able.size() >= 2 && largest < able.size()) whole = Whole::broken;

        // By kind, since the site's NCCL may not be built for its older GPUs.
        std::map<std::string, std::ptrdiff_t> majority;
        for (const Entrant* each : able) ++majority[each->kind];
        for (const Entrant& each : entrants_)
            if (each.alone == Status::unsupported) --majority[each.kind];
        for (const Entrant& each : entrants_)
            last_words_.at(each.node->leader()) = encode(Order(
                Conclusion{whole, each.alone == Status::unsupported && majority[each.kind] > 0}));
    }

private:
    template <class News>
    News hear(const cluster::Node& from) {
        const auto payload = cluster_.receive(from.leader(), cluster::Topic::group_news);
        return payload ? decode<News>(*payload) : News{};
    }

    void hear_entrants() {
        for (const cluster::Node& node : cluster_.nodes())
            entrants_.push_back({hear<Candidate>(node), &node});
        std::ranges::sort(entrants_, hostlist::NaturalOrder{},
                          [](const Entrant& each) -> std::string_view { return each.node->name; });
    }

    void measure_alone(bool owes_groups) {
        std::vector<Entrant*> asked;
        std::vector<Group> groups;
        for (Entrant& each : entrants_) {
            if (each.gpus.empty() || !(each.owes_own || owes_groups)) continue;
            asked.push_back(&each);
            groups.push_back({&each});
        }
        const std::vector<Outcome> outcomes = measure(groups, groups::Purpose::leaves);
        for (std::size_t i = 0; i < asked.size(); ++i) {
            // What went wrong in a probe is on no record, so the search must find it.
            const Status status = outcomes[i].status;
            const bool goes_on =
                !asked[i]->owes_own && status != Status::unsupported && status != Status::not_run;
            asked[i]->alone = goes_on ? Status::ok : status;
        }
    }

    /// Gives the size of the largest group.
    std::size_t measure_groups(const Group& able) {
        std::vector<groups::Node> nodes;
        for (const Entrant* each : able) nodes.push_back({each->leaf, each->kind});
        std::size_t largest = 0;
        std::vector<groups::Round> done;
        while (!terms_.stop.requested()) {
            auto round =
                groups::next_round(nodes, done, search_tolerance_of(collective::Library::nccl));
            if (!round) break;
            std::vector<Group> groups;
            for (const groups::Trial& trial : round->trials) {
                Group& group = groups.emplace_back();
                for (const std::uint32_t place : trial.members) group.push_back(able[place]);
                largest = std::max(largest, group.size());
            }
            const std::vector<Outcome> outcomes = measure(groups, round->purpose);
            for (std::size_t i = 0; i < groups.size(); ++i)
                round->trials[i].rate = outcomes[i].rate;
            done.push_back(std::move(*round));
        }
        return largest;
    }

    /// All at once.
    std::vector<Outcome> measure(const std::vector<Group>& groups, groups::Purpose purpose) {
        for (const Group& group : groups) {
            Assignment assignment{.purpose = purpose, .timeout_s = timeout_for(purpose)};
            for (const Entrant* each : group) {
                assignment.nodes.push_back(each->node->name);
                assignment.gpus.insert(assignment.gpus.end(), each->gpus.begin(), each->gpus.end());
            }
            cluster_.send(group.front()->node->leader(), cluster::Topic::group,
                          encode(Order(std::move(assignment))));
        }
        std::vector<Outcome> outcomes;
        outcomes.reserve(groups.size());
        for (const Group& group : groups) {
            const Outcome& outcome = outcomes.emplace_back(hear<Outcome>(*group.front()->node));
            if (outcome.status == Status::ok && group.size() > 1)
                longest_s_ = std::fmax(longest_s_, outcome.seconds);
        }
        return outcomes;
    }

    /// A node that hangs its pairs would otherwise cost the suite's timeout in every round.
    double timeout_for(groups::Purpose purpose) const {
        if (purpose != groups::Purpose::split || !has_value(longest_s_)) return terms_.timeout_s;
        return std::min(terms_.timeout_s, std::ceil(10 + (3 * longest_s_)));
    }

    cluster::Cluster& cluster_;
    const ChildTerms& terms_;
    std::vector<Entrant> entrants_;  // by name
    std::vector<std::string> last_words_ =
        std::vector<std::string>(cluster_.size(), encode(Order()));  // by rank
    double longest_s_ = no_value;  // of a group that gave a figure
};

}  // namespace

void lead_rounds(cluster::Cluster& cluster, const ChildTerms& terms) {
    RoundsLeader(cluster, terms).run();
}

}  // namespace shakedown::campaign::nccl
