#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/codec.hpp"
#include "orchestrator/campaign/fabric_messages.hpp"
#include "orchestrator/cluster/world.hpp"

namespace shakedown::campaign {

/// A stand-in for MPI and for the leaders of made-up nodes, whose ports answer at once. Rank N is
/// the node nN; rank 0 has no ports.
struct GeneratedPorts {
    int nodes = 8;
    int rails = 2;
    int leaf_size = 4;
    bool are_owed = true;
    /// May change an end's echo, which is a healthy one. False: the node falls silent.
    std::function<bool(int node, const port::Turn&, port::Echo&)> meddle =
        [](int, const port::Turn&, port::Echo&) { return true; };

    std::map<int, std::vector<port::Turn>> turns;  // this and `ends`: what each node was sent
    std::map<int, port::Over> ends;

    static std::string address_of(const std::string& node, const std::string& port) {
        return node + '/' + port + std::string(250, '.');  // about as long as UCX's
    }

    /// Rank 0's, which has yet to send its own roster.
    cluster::World world() {
        cluster::World world{.transport = std::make_unique<Leaders>(*this)};
        for (int rank = 0; rank <= nodes; ++rank) world.node_of_rank.push_back(name_of_node(rank));
        return world;
    }

private:
    static std::string name_of_node(int rank) { return "n" + std::to_string(rank); }

    class Leaders final : public cluster::Transport {
    public:
        explicit Leaders(GeneratedPorts& ports) : ports_(ports) {
            for (int node = 1; node <= ports.nodes; ++node) {
                port::Roster roster{"spine.leaf" + std::to_string((node - 1) / ports.leaf_size)};
                for (int rail = 0; rail < ports.rails; ++rail) {
                    const std::string name = "rail" + std::to_string(rail);
                    roster.ports.push_back({.name = name,
                                            .is_owed = ports.are_owed,
                                            .address = address_of(name_of_node(node), name)});
                }
                arrived_.push_back({node, cluster::Topic::outcome, encode(roster)});
            }
        }

        void send(cluster::Message message) override {
            const int node = message.peer;
            if (message.topic == cluster::Topic::ping && !is_silent_[node])
                arrived_.push_back({node, cluster::Topic::pong});
            if (message.topic != cluster::Topic::round) return;
            auto order = decode<port::Order>(message.payload);
            if (const auto* over = std::get_if<port::Over>(&order))
                ports_.ends[node] = *over;
            else
                answer(node,
                       ports_.turns[node].emplace_back(std::get<port::Turn>(std::move(order))));
        }
        std::vector<cluster::Message> progress() override { return std::exchange(arrived_, {}); }
        bool busy() const override { return false; }
        void finish() override {}

    private:
        void answer(int node, const port::Turn& turn) {
            port::Echoes echoes;
            for (const port::End& end : turn.ends) {
                echoes.push_back({.port = end.port,
                                  .address = address_of(name_of_node(node), end.port),
                                  .from_host = 25});
                if (!ports_.meddle(node, turn, echoes.back())) is_silent_[node] = true;
            }
            if (!is_silent_[node])
                arrived_.push_back({node, cluster::Topic::outcome, encode(echoes)});
        }

        GeneratedPorts& ports_;
        std::vector<cluster::Message> arrived_;
        std::map<int, bool> is_silent_;
    };
};

}  // namespace shakedown::campaign
