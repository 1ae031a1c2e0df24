#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/campaign/discovery.hpp"
#include "orchestrator/campaign/rounds.hpp"
#include "orchestrator/campaign/task_workers.hpp"
#include "orchestrator/campaign/team_messages.hpp"
#include "orchestrator/cluster/cluster.hpp"

namespace shakedown::campaign {

/// The coordinator of a task that takes several workers, on any nodes. Each stays with the rank
/// that has its device (team_host.hpp), and they go in step: a reply counts once every member has
/// given it. A leader coordinates one team at a time.
class Team final : public TaskWorkers {
public:
    struct Place {
        std::string device;
        int rank = 0;

        static auto fields(auto& p) { return std::tie(p.device, p.rank); }
    };

    /// A worker sees the team's devices on its node, and those `also_shown`. One that was released
    /// serves again if it is to see the same.
    Team(cluster::Cluster& cluster, const ChildTerms& terms, std::string backend,
         const std::vector<Place>& places, std::vector<std::string> also_shown = {});

    std::size_t size() const override { return members_.size(); }
    void open() override;
    void begin(const protocol::Measure& request, supervisor::Allowance allowance) override;

    /// Relays the members' bytes and fixes their rounds meanwhile; each round has the allowance
    /// anew. The figures are the first member's. Any member's failure is the point's, and spoils
    /// them all: the others may be waiting for it.
    protocol::WorkerReply receive(supervisor::Allowance allowance) override;

    void reject(std::string_view what_was_sent) override;
    void close(double grace_s) override;

    /// Leaves the workers running for the next team, unless they are in the middle of a task.
    void release();

private:
    struct Member {
        std::string label;
        std::deque<protocol::WorkerReply> replies;
    };

    /// The members on one node.
    struct Section {
        int leader = 0;
        std::vector<member::Address> members;
    };

    void tell(const Section& section, member::Order::Body body);
    void tell_all(const member::Order::Body& body);
    std::vector<member::News> poll();
    void hear(supervisor::Allowance allowance);
    void take(member::News news);
    std::vector<protocol::WorkerReply> take_one_of_each();
    std::optional<int> silent_rank();
    supervisor::Allowance allowance_for_hosts(double grace_s) const;

    cluster::Cluster& cluster_;
    const ChildTerms& terms_;
    std::string backend_;
    std::vector<std::string> also_shown_;
    std::vector<Member> members_;
    std::vector<Section> sections_;
    std::set<int> watched_ranks_;

    std::optional<member::TeamId> id_;  // while it is open
    std::size_t awaited_ = 0;           // members that have no reply waiting
    std::optional<Result> failure_;     // not yet passed on
    bool is_spoilt_ = false;
    bool is_at_work_ = false;
    Technique technique_;
    Rounds rounds_{technique_};
};

}  // namespace shakedown::campaign
