#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "model/fabric_round.hpp"
#include "model/statistics.hpp"

/// What rank 0 and the nodes' leaders say to each other about the fabric:
/// Roster; then any number of Turn -> Echoes; then Over.
namespace shakedown::campaign::port {

struct Entry {
    std::string name;
    std::string kind;  // see fabric::Port
    bool has_rdma = false;
    bool is_owed = true;  // false where an earlier attempt at the run has finished it
    std::string address;  // its worker's, which nobody on the way reads

    static auto fields(auto& m) {
        return std::tie(m.name, m.kind, m.has_rdma, m.is_owed, m.address);
    }
};

struct Roster {
    std::string switches;
    std::vector<Entry> ports;  // those that can take part; a node that has none is sent nothing

    static auto fields(auto& m) { return std::tie(m.switches, m.ports); }
};

/// One end of a pair.
struct End {
    std::string port;
    bool sends = false;
    std::string peer_node;
    std::string peer_address;
    std::uint16_t flows = 1;  // see FabricRound

    static auto fields(auto& m) {
        return std::tie(m.port, m.sends, m.peer_node, m.peer_address, m.flows);
    }
};

/// One task of one round in one direction, for a node's ports all at once.
struct Turn {
    std::uint32_t began = 0;  // this, `round` and `purpose`: see FabricRound
    std::uint16_t round = 0;
    Purpose purpose = Purpose::none;
    std::uint64_t task = 0;  // its place in the suite
    std::vector<End> ends;

    static auto fields(auto& m) { return std::tie(m.began, m.round, m.purpose, m.task, m.ends); }
};

/// What the planner needs of one end's results, which stay on the sender's node.
struct Echo {
    std::string port;
    std::string address;  // a fresh worker has a new one; empty once the port is out for good
    bool has_failed = false;
    double from_host = no_value;
    double from_device = no_value;

    static auto fields(auto& m) {
        return std::tie(m.port, m.address, m.has_failed, m.from_host, m.from_device);
    }
};

using Echoes = std::vector<Echo>;

struct Over {
    std::string problem;  // why the rounds were cut short
    bool all_answered = true;

    static auto fields(auto& m) { return std::tie(m.problem, m.all_answered); }
};

using Order = std::variant<Over, Turn>;

}  // namespace shakedown::campaign::port
