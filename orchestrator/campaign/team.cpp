#include "orchestrator/campaign/team.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "model/units.hpp"

namespace shakedown::campaign {
namespace {

using supervisor::ChildLost;

std::uint64_t next_team_number() {
    static std::atomic<std::uint64_t> teams = 0;
    return ++teams;
}

/// Without the empty ones at the end: of thousands, often only the first has anything to offer.
protocol::Offers offers_in(const std::vector<protocol::WorkerReply>& replies) {
    protocol::Offers offers;
    for (const auto& reply : replies)
        offers.bytes.push_back(std::get<protocol::Offer>(reply).bytes);
    while (!offers.bytes.empty() && offers.bytes.back().empty()) offers.bytes.pop_back();
    return offers;
}

double slowest_in(const std::vector<protocol::WorkerReply>& replies) {
    double slowest = 0;
    for (const auto& reply : replies) {
        const double seconds = std::get<protocol::NextRound>(reply).last_s;
        if (!has_value(seconds)) return seconds;
        slowest = std::max(slowest, seconds);
    }
    return slowest;
}

}  // namespace

Team::Team(cluster::Cluster& cluster, const ChildTerms& terms, std::string backend,
           const std::vector<Place>& places, std::vector<std::string> also_shown)
    : cluster_(cluster),
      terms_(terms),
      backend_(std::move(backend)),
      also_shown_(std::move(also_shown)) {
    std::vector<const cluster::Node*> node_of_rank(cluster.size());
    for (const cluster::Node& node : cluster.nodes())
        for (const int rank : node.ranks) node_of_rank[rank] = &node;

    std::map<int, std::vector<member::Address>> by_leader;
    for (const auto& [device, rank] : places) {
        const cluster::Node& node = *node_of_rank.at(rank);
        const bool is_here = &node == &cluster.own_node();
        by_leader[node.leader()].push_back({members_.size(), device, rank});
        watched_ranks_.insert(is_here ? rank : node.leader());
        members_.push_back({is_here ? device : fmt::format("{} of {}", device, node.name)});
    }
    for (auto& [leader, members] : by_leader) sections_.push_back({leader, std::move(members)});
}

void Team::open() {
    if (id_) return;
    id_ = {cluster_.rank(), next_team_number()};
    awaited_ = members_.size();
    is_at_work_ = true;
    for (const Section& section : sections_) {
        std::set<std::string> shown(also_shown_.begin(), also_shown_.end());
        for (const member::Address& each : section.members) shown.insert(each.device);
        tell(section, member::Join{backend_, {shown.begin(), shown.end()}});
    }
    while (awaited_ > 0) hear(allowance_for_hosts(0));
    const std::vector<protocol::WorkerReply> replies = take_one_of_each();
    for (std::size_t i = 0; i < replies.size(); ++i) {
        const auto& opened = std::get<protocol::Opened>(replies[i]);
        if (opened.state == DeviceState::ready) continue;
        close(0);
        throw Refusal(opened.state, fmt::format("{}: {}", members_[i].label, opened.reason));
    }
    is_at_work_ = false;
}

void Team::begin(const protocol::Measure& request, supervisor::Allowance /*allowance*/) {
    technique_ = request.technique;
    is_at_work_ = true;
    protocol::Measure for_all = request;
    for_all.members = members_.size();
    tell_all(protocol::WorkerRequest(std::move(for_all)));
}

protocol::WorkerReply Team::receive(supervisor::Allowance allowance) {
    if (is_spoilt_) return protocol::Finished{.poisoned = true};
    for (;;) {
        if (failure_) {
            is_spoilt_ = true;
            return *failure_;
        }
        if (awaited_ > 0) {
            hear(allowance);
            continue;
        }
        std::vector<protocol::WorkerReply> replies = take_one_of_each();
        protocol::WorkerReply& first = replies.front();
        if (std::holds_alternative<protocol::Offer>(first)) {
            tell_all(protocol::WorkerRequest(offers_in(replies)));
        } else if (std::holds_alternative<protocol::NextRound>(first)) {
            tell_all(protocol::WorkerRequest(rounds_.after(slowest_in(replies))));
            allowance = supervisor::Allowance(allowance.seconds);
        } else {
            rounds_ = Rounds(technique_);
            is_at_work_ = !std::holds_alternative<protocol::Finished>(first);
            return std::move(first);
        }
    }
}

void Team::reject(std::string_view what_was_sent) {
    throw ChildLost(Status::error, fmt::format("the workers sent garbage ({})", what_was_sent));
}

void Team::close(double grace_s) {
    if (!id_) return;
    tell_all(member::Leave{grace_s});
    const supervisor::Deadline deadline = allowance_for_hosts(grace_s).deadline;
    std::size_t gone = 0;
    for (cluster::Backoff backoff; gone < members_.size() && !terms_.stop.requested() &&
                                   supervisor::Clock::now() < deadline && !silent_rank();
         cluster_.pause(backoff))
        for (const member::News& news : poll())
            gone += std::holds_alternative<member::Left>(news.body) ? 1 : 0;
    for (Member& each : members_) each.replies.clear();
    id_.reset();
    failure_.reset();
    is_spoilt_ = false;
}

void Team::release() {
    if (is_at_work_) close(0);
    id_.reset();
}

void Team::tell(const Section& section, member::Order::Body body) {
    cluster_.send(section.leader, cluster::Topic::member,
                  encode(member::Mail(member::Order{*id_, section.members, std::move(body)})));
}

void Team::tell_all(const member::Order::Body& body) {
    for (const Section& section : sections_) tell(section, body);
}

std::vector<member::News> Team::poll() {
    std::vector<member::News> own;
    while (const auto message = cluster_.poll(cluster::Topic::coordinator))
        for (member::News& news : decode<std::vector<member::News>>(message->payload))
            if (news.team == id_) own.push_back(std::move(news));
    return own;
}

/// Waits for more replies, from whichever members: one that is lost leaves the others waiting.
void Team::hear(supervisor::Allowance allowance) {
    for (cluster::Backoff backoff;; cluster_.pause(backoff)) {
        if (terms_.stop.requested()) throw ChildLost(Status::not_run, terms_.stop.reason());
        std::vector<member::News> arrived = poll();
        for (member::News& news : arrived) take(std::move(news));
        if (!arrived.empty()) return;
        if (const auto rank = silent_rank())
            throw ChildLost(Status::not_run, fmt::format("rank {} fell silent", *rank));
        if (supervisor::Clock::now() >= allowance.deadline)
            throw ChildLost(Status::timeout, "the workers gave no answer within " +
                                                 format_seconds(allowance.seconds));
    }
}

void Team::take(member::News news) {
    Member& from = members_.at(news.member);
    if (const auto* lost = std::get_if<member::Lost>(&news.body)) {
        if (failure_) return;  // which says more, and may be why it was lost
        throw ChildLost(lost->status, fmt::format("{}, on {}", lost->reason, from.label));
    }
    auto& reply = std::get<protocol::WorkerReply>(news.body);
    if (const auto* result = std::get_if<Result>(&reply);
        result != nullptr && result->status != Status::ok &&
        (!failure_ || exit_status_of(result->status) == ExitStatus::failed)) {
        failure_ = *result;
        failure_->reason = fmt::format("{}: {}", from.label, result->reason);
    }
    if (from.replies.empty()) --awaited_;
    from.replies.push_back(std::move(reply));
}

std::vector<protocol::WorkerReply> Team::take_one_of_each() {
    std::vector<protocol::WorkerReply> replies;
    replies.reserve(members_.size());
    for (Member& each : members_) {
        replies.push_back(std::move(each.replies.front()));
        each.replies.pop_front();
        if (each.replies.empty()) ++awaited_;
        if (replies.back().index() != replies.front().index()) reject("they are out of step");
    }
    return replies;
}

std::optional<int> Team::silent_rank() {
    for (const int rank : watched_ranks_)
        if (!cluster_.responds(rank)) return rank;
    return std::nullopt;
}

/// Each rank holds its own workers to deadlines, and may try several. This one is for a rank that
/// has itself stopped, behind a leader that has not.
supervisor::Allowance Team::allowance_for_hosts(double grace_s) const {
    return supervisor::Allowance(grace_s + 30 + (4 * terms_.timeout_s));
}

}  // namespace shakedown::campaign
