#pragma once

#include <memory>
#include <string>
#include <vector>

namespace shakedown::cluster {

/// Messages of one topic from one rank arrive in the order sent.
enum class Topic {
    orders,       // from rank 0 to a node's leader, and from a leader to its node
    report,       // the other way
    ready,        // a leader has its node's records, and waits to be asked for them
    barrier,      // how far a device has come
    member,       // from a task's coordinator to a rank that has one of its workers
    coordinator,  // the other way
    round,        // from rank 0 to a leader: what its ports are to do next
    outcome,      // the other way
    group,        // from rank 0: the group in which to all-reduce next
    group_news,   // the other way
    stop,
    ping,
    pong,
};

struct Message {
    int peer = 0;  // the other end
    Topic topic = Topic::orders;
    std::string payload;
};

/// Moves messages, and never blocks. What cannot be delivered is dropped.
class Transport {
public:
    virtual ~Transport() = default;

    virtual void send(Message message) = 0;

    /// Drives the transfers on, and gives the messages that have arrived whole.
    virtual std::vector<Message> progress() = 0;

    /// Whether a transfer is under way.
    virtual bool busy() const = 0;

    /// Ends in an orderly way as the process exits, which waits for every other rank to do so too.
    virtual void finish() = 0;
};

struct World {
    int rank = 0;
    std::vector<std::string> node_of_rank;
    std::unique_ptr<Transport> transport;  // null in a world of one
};

inline World world_of_one(const std::string& node) {
    return {.node_of_rank = {node}};
}

enum class Network {
    management,  // where that is known: see mpi_network.hpp
    sites,       // whichever the site's settings give its jobs; the ranks may form groups on it
};

/// The ranks that srun or mpirun started. MPI is left alone where there is no other rank to meet,
/// since starting it takes longer than a quick run's benchmarks. Throws InputError if there
/// is no MPI, and ends the process, incomplete, if the ranks have not met within `start_timeout`.
World join_world(const std::string& node, Network network = Network::management);

}  // namespace shakedown::cluster
