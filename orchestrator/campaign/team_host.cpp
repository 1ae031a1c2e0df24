#include "orchestrator/campaign/team_host.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <set>

#include "orchestrator/campaign/team_messages.hpp"

namespace shakedown::campaign {
namespace {

/// One device's part in one team after another.
class HostedMember {
public:
    HostedMember(DeviceRun& device, std::vector<member::News>& outbox)
        : device_(device), outbox_(outbox) {}

    const std::string& id() const { return device_.id(); }

    void obey(const member::Order& order, std::uint64_t place) {
        if (order.team != team_ && !std::holds_alternative<member::Join>(order.body)) return;
        team_ = order.team;
        place_ = place;
        guard([&] { std::visit([this](const auto& body) { this->carry_out(body); }, order.body); });
    }

    void pass_reply_on() {
        if (link_ != nullptr && link_->has_reply())
            guard([&] { tell(link_->receive(link_->terms().allowance())); });
    }

private:
    void carry_out(member::Join join) {
        link_ = nullptr;
        std::erase(join.shown, id());
        link_ = &device_.open_with(join.backend, join.shown);
        tell(protocol::WorkerReply(protocol::Opened{}));
    }

    void carry_out(protocol::WorkerRequest request) {
        if (auto* measure = std::get_if<protocol::Measure>(&request)) measure->member = place_;
        if (link_ != nullptr) link_->send(request, link_->terms().allowance());
    }

    void carry_out(const member::Leave& leave) {
        end_worker(leave.grace_s);
        tell(member::Left{});
    }

    void guard(const auto& step) {
        try {
            step();
        } catch (const Refusal& refusal) {
            tell(protocol::WorkerReply(protocol::Opened{refusal.state, refusal.what()}));
        } catch (const std::exception& error) {
            const auto* lost = dynamic_cast<const supervisor::ChildLost*>(&error);
            tell(member::Lost{lost != nullptr ? lost->status : Status::error, error.what()});
            end_worker(0);
        }
    }

    void end_worker(double grace_s) {
        device_.end_workers(grace_s);
        link_ = nullptr;
    }

    void tell(member::News::Body body) { outbox_.push_back({team_, place_, std::move(body)}); }

    DeviceRun& device_;
    std::vector<member::News>& outbox_;
    member::TeamId team_;
    std::uint64_t place_ = 0;
    WorkerLink* link_ = nullptr;
};

class TeamHost {
public:
    TeamHost(cluster::Cluster& cluster, std::list<DeviceRun>& devices) : cluster_(cluster) {
        members_.reserve(devices.size());
        for (DeviceRun& device : devices) members_.emplace_back(device, outbox_);
    }

    void serve() {
        for (cluster::Backoff backoff; cluster_.responds(leader_); cluster_.pause(backoff)) {
            while (const auto message = cluster_.poll(cluster::Topic::member)) {
                auto mail = decode<member::Mail>(message->payload);
                if (auto* news = std::get_if<member::News>(&mail))
                    outbox_.push_back(std::move(*news));
                else if (!take(std::get<member::Order>(mail), message->payload))
                    return;
                backoff.hurry();
            }
            for (HostedMember& each : members_) each.pass_reply_on();
            if (!outbox_.empty()) backoff.hurry();
            send_news();
        }
    }

private:
    /// False if it is the last.
    bool take(const member::Order& order, const std::string& payload) {
        std::set<int> others;
        for (const member::Address& each : order.to)
            if (cluster_.is_leader() && each.rank != leader_) others.insert(each.rank);
        for (const int rank : others) cluster_.send(rank, cluster::Topic::member, payload);
        for (const member::Address& each : order.to) {
            if (each.rank != cluster_.rank()) continue;
            std::ranges::find(members_, each.device, &HostedMember::id)->obey(order, each.member);
            // Opening takes seconds, and the coordinator's patience runs from the last word.
            if (std::holds_alternative<member::Join>(order.body)) send_news();
        }
        return !order.to.empty();
    }

    void send_news() {
        std::map<int, std::vector<member::News>> by_coordinator;
        for (member::News& news : outbox_) {
            if (cluster_.is_leader() || news.team.coordinator == leader_)
                by_coordinator[news.team.coordinator].push_back(std::move(news));
            else
                cluster_.send(leader_, cluster::Topic::member,
                              encode(member::Mail(std::move(news))));
        }
        outbox_.clear();
        for (const auto& [rank, news] : by_coordinator)
            cluster_.send(rank, cluster::Topic::coordinator, encode(news));
    }

    cluster::Cluster& cluster_;
    int leader_ = cluster_.own_node().leader();
    std::vector<member::News> outbox_;
    std::vector<HostedMember> members_;
};

/// However the coordinator ends, the node's ranks must hear of it.
class HostsDismissal {
public:
    explicit HostsDismissal(cluster::Cluster& cluster) : cluster_(cluster) {}
    HostsDismissal(const HostsDismissal&) = delete;
    HostsDismissal& operator=(const HostsDismissal&) = delete;
    ~HostsDismissal() {
        for (const int rank : cluster_.own_node().ranks)
            cluster_.send(rank, cluster::Topic::member, last_order_);
    }

private:
    cluster::Cluster& cluster_;
    std::string last_order_ = encode(member::Mail());
};

}  // namespace

void host_teams(cluster::Cluster& cluster, std::list<DeviceRun>& devices,
                const std::function<void()>& coordinate) {
    cluster.gather_on_node({});
    std::future<void> coordinator;
    if (cluster.is_leader())
        coordinator = std::async(std::launch::async, [&] {
            const HostsDismissal dismissal(cluster);
            coordinate();
        });
    TeamHost(cluster, devices).serve();
    for (DeviceRun& device : devices) device.release_workers();
    if (coordinator.valid()) coordinator.get();
}

}  // namespace shakedown::campaign
