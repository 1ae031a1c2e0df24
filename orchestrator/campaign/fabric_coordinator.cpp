#include "orchestrator/campaign/fabric_coordinator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "model/clock.hpp"
#include "model/codec.hpp"
#include "orchestrator/campaign/console.hpp"
#include "orchestrator/campaign/fabric_messages.hpp"
#include "orchestrator/campaign/task_queue.hpp"
#include "orchestrator/fabric/planner.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::campaign {
namespace {

class FabricCoordinator {
public:
    FabricCoordinator(cluster::Cluster& cluster, const Suite& suite, config::Catalog catalog,
                      const supervisor::Stop& stop)
        : cluster_(cluster), suite_(suite), catalog_(catalog), stop_(stop) {}

    void run() {
        port::Over over;
        try {
            call_roll();
            if (has_work()) hand_out_rounds();
            if (stop_.requested()) over.problem = stop_.reason();
        } catch (const std::exception& error) {
            over.problem = error.what();
        }
        over.all_answered = silent_.empty();
        for (const cluster::Node& node : cluster_.nodes())
            if (!portless_.contains(node.leader()))
                cluster_.send(node.leader(), cluster::Topic::round, encode(port::Order(over)));
    }

private:
    /// What the planner need not know of a port.
    struct Contact {
        int leader = 0;
        bool is_owed = false;
        std::string address;
    };

    /// A pair of the round under way, until one of its ends fails.
    using Pairs = std::vector<fabric::Pair*>;

    void call_roll() {
        std::set<int> leaders;
        for (const cluster::Node& node : cluster_.nodes()) leaders.insert(node.leader());
        std::map<int, port::Roster> rosters;
        hear_from(leaders, [&](const cluster::Message& message) {
            rosters[message.peer] = decode<port::Roster>(message.payload);
        });
        for (const cluster::Node& node : cluster_.nodes()) {
            const auto roster = rosters.find(node.leader());
            if (roster == rosters.end()) continue;
            if (roster->second.ports.empty()) portless_.insert(node.leader());
            for (port::Entry& entry : roster->second.ports) {
                places_[{node.leader(), entry.name}] = ports_.size();
                ports_.push_back(
                    {node.name, entry.name, roster->second.switches, entry.kind, entry.has_rdma});
                contacts_.push_back({node.leader(), entry.is_owed, std::move(entry.address)});
            }
        }
    }

    /// A resume repeats all rounds or none, since a port is judged beside the others.
    bool has_work() const {
        std::map<std::string_view, std::size_t> rails;
        for (const fabric::Port& each : ports_) ++rails[each.name];
        for (std::size_t i = 0; i < ports_.size(); ++i)
            if (contacts_[i].is_owed && rails[ports_[i].name] > 1) return true;
        return false;
    }

    void hand_out_rounds() {
        const auto start = supervisor::Clock::now();
        const auto began = static_cast<std::uint32_t>(wall_time());
        const bool all_pairs = std::ranges::any_of(suite_.tasks, [](const Task& task) {
            const auto pairs = task.settings.find("pairs");
            return pairs != task.settings.end() && pairs->second.at(0) == "all";
        });
        std::vector<fabric::Round> done;
        while (!stop_.requested()) {
            auto round = fabric::next_round(ports_, done, all_pairs);
            if (!round) break;
            measure(*round, {began, static_cast<std::uint16_t>(done.size() + 1), round->purpose});
            done.push_back(std::move(*round));
        }
        say(fmt::format("the fabric: {} in {}, {}", text::counted(ports_.size(), "port"),
                        text::counted(done.size(), "round"), text::duration(seconds_since(start))));
    }

    /// All pairs take each turn together: streams load an uplink at once, and none runs beside a
    /// latency's messages.
    void measure(fabric::Round& round, port::Turn turn) {
        Pairs pairs;
        for (fabric::Pair& pair : round.pairs) pairs.push_back(&pair);
        for (turn.task = 0; turn.task < suite_.tasks.size(); ++turn.task) {
            const BenchmarkInfo& info = info_of(suite_.tasks[turn.task], catalog_);
            if (info.scope != Scope::port_pair) continue;
            const bool is_rate = info.metrics.at(0).better == Better::higher;
            if (!is_rate && round.purpose == Purpose::uplinks) continue;
            for (const bool is_from_a : {true, false})
                if (!stop_.requested()) take_turn(pairs, turn, is_from_a, is_rate);
        }
    }

    void take_turn(Pairs& pairs, const port::Turn& turn, bool is_from_a, bool is_rate) {
        std::erase_if(pairs, [&](const fabric::Pair* pair) {
            return !ports_[pair->a].is_usable || !ports_[pair->b].is_usable;
        });
        std::map<int, port::Turn> by_leader;
        const auto add_end = [&](std::size_t own, std::size_t peer, bool sends, auto flows) {
            by_leader.try_emplace(contacts_[own].leader, turn)
                .first->second.ends.push_back(
                    {ports_[own].name, sends, ports_[peer].node, contacts_[peer].address, flows});
        };
        for (const fabric::Pair* pair : pairs) {
            add_end(pair->a, pair->b, is_from_a, pair->flows);
            add_end(pair->b, pair->a, !is_from_a, pair->flows);
        }

        const std::vector<port::Echo> echoes = exchange(by_leader);
        for (fabric::Pair* pair : pairs)
            enter(echoes[is_from_a ? pair->a : pair->b], is_rate,
                  is_from_a ? pair->from_a : pair->from_b);
        // Each further turn would only wait out the same stall.
        std::erase_if(pairs, [&](const fabric::Pair* pair) {
            return echoes[pair->a].has_failed || echoes[pair->b].has_failed;
        });
    }

    static void enter(const port::Echo& sender, bool is_rate, fabric::Outcome& outcome) {
        outcome.broke_off |= sender.has_failed && !has_value(sender.from_host);
        (is_rate ? outcome.bandwidth : outcome.latency) = sender.from_host;
        if (is_rate) outcome.device_bandwidth = sender.from_device;
    }

    /// Gives an echo for each port; an empty one where it had no part, or its node is silent.
    std::vector<port::Echo> exchange(const std::map<int, port::Turn>& by_leader) {
        std::set<int> leaders;
        for (const auto& [leader, turn] : by_leader) {
            cluster_.send(leader, cluster::Topic::round, encode(port::Order(turn)));
            leaders.insert(leader);
        }
        std::vector<port::Echo> echoes(ports_.size());
        hear_from(leaders, [&](const cluster::Message& message) {
            for (port::Echo& echo : decode<port::Echoes>(message.payload)) {
                const std::size_t place = places_.at({message.peer, echo.port});
                ports_[place].is_usable = !echo.address.empty();
                contacts_[place].address = std::move(echo.address);
                echoes[place] = std::move(echo);
            }
        });
        for (std::size_t i = 0; i < ports_.size(); ++i)
            if (silent_.contains(contacts_[i].leader)) ports_[i].is_usable = false;
        return echoes;
    }

    /// All are pinged side by side, so that many dead nodes cost no more time than one.
    void hear_from(std::set<int> leaders,
                   const std::function<void(const cluster::Message&)>& take) {
        for (cluster::Backoff backoff; !leaders.empty() && !stop_.requested();
             cluster_.pause(backoff)) {
            while (const auto message = cluster_.poll(cluster::Topic::outcome))
                if (leaders.erase(message->peer) > 0) take(*message);
            std::erase_if(leaders, [&](int leader) {
                return !cluster_.responds(leader) && silent_.insert(leader).second;
            });
            if (leaders.empty()) break;
        }
    }

    cluster::Cluster& cluster_;
    const Suite& suite_;
    config::Catalog catalog_;
    const supervisor::Stop& stop_;
    std::vector<fabric::Port> ports_;
    std::vector<Contact> contacts_;                              // by port
    std::map<std::pair<int, std::string>, std::size_t> places_;  // by leader and name
    std::set<int> portless_;                                     // this and `silent_`: leaders
    std::set<int> silent_;
};

}  // namespace

void coordinate_fabric(cluster::Cluster& cluster, const Suite& suite, config::Catalog catalog,
                       const supervisor::Stop& stop) {
    FabricCoordinator(cluster, suite, catalog, stop).run();
}

}  // namespace shakedown::campaign
