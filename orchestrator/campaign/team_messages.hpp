#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "model/protocol.hpp"

/// What a task's coordinator and the ranks of its members say to each other:
/// Join -> Opened; then the worker's own requests and replies; Leave -> Left. Lost can come at any
/// time between. Between nodes it all goes by way of their leaders, so that the coordinator of
/// 8,000 members deals with 1,000 ranks.
namespace shakedown::campaign::member {

struct Join {
    std::string backend;
    std::vector<std::string> shown;  // the node's devices that its workers are to see

    static auto fields(auto& m) { return std::tie(m.backend, m.shown); }
};

struct Leave {
    double grace_s = 0;

    static auto fields(auto& m) { return std::tie(m.grace_s); }
};

struct Left {
    static auto fields(auto& /*m*/) { return std::tie(); }
};

struct Lost {
    Status status = Status::error;
    std::string reason;

    static auto fields(auto& m) { return std::tie(m.status, m.reason); }
};

/// By which a late word from an earlier team is known.
struct TeamId {
    int coordinator = 0;  // its rank
    std::uint64_t number = 0;

    bool operator==(const TeamId&) const = default;
    static auto fields(auto& m) { return std::tie(m.coordinator, m.number); }
};

struct Address {
    std::uint64_t member = 0;  // its place in the team
    std::string device;
    int rank = 0;

    static auto fields(auto& m) { return std::tie(m.member, m.device, m.rank); }
};

/// For members on one node. One that is for nobody says that no more will come.
struct Order {
    using Body = std::variant<Leave, Join, protocol::WorkerRequest>;

    TeamId team;
    std::vector<Address> to;
    Body body;

    static auto fields(auto& m) { return std::tie(m.team, m.to, m.body); }
};

struct News {
    using Body = std::variant<Left, Lost, protocol::WorkerReply>;

    TeamId team;
    std::uint64_t member = 0;
    Body body;

    static auto fields(auto& m) { return std::tie(m.team, m.member, m.body); }
};

/// What a host is sent: an order, or news to pass on. A coordinator is sent a vector of News.
using Mail = std::variant<Order, News>;

}  // namespace shakedown::campaign::member
