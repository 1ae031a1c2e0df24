#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <list>
#include <optional>
#include <set>
#include <stdexcept>
#include <thread>

#include "model/exit_status.hpp"
#include "orchestrator/cluster/backoff.hpp"
#include "orchestrator/cluster/mpi_library.hpp"
#include "orchestrator/cluster/mpi_network.hpp"
#include "orchestrator/cluster/world.hpp"

namespace shakedown::cluster {
namespace {

/// Ends the process unless this goes within the time. MPI's start and end wait for ever for a rank
/// that has stopped, and cannot be interrupted.
class ExitDeadline {
public:
    ExitDeadline(double seconds, int status, std::string message)
        : watcher_([seconds, status, message = std::move(message), met = met_.get_future()] {
              if (met.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready)
                  return;
              fmt::print(stderr, "shakedown: {}\n", message);
              std::_Exit(status);
          }) {}
    ExitDeadline(const ExitDeadline&) = delete;
    ExitDeadline& operator=(const ExitDeadline&) = delete;
    ~ExitDeadline() { met_.set_value(); }

private:
    std::promise<void> met_;
    std::jthread watcher_;
};

/// As the process exits, when all is stored and said and its status is known: MPICH 4.0 over UCX's
/// TCP often never comes back.
void finish_mpi(int status, void* /*unused*/) {
    const ExitDeadline deadline(std::min(start_timeout(), 60.0), status,
                                "MPI hangs in its shutdown; the results are not affected");
    load_mpi().found->module->finish();
}

struct Transfer {
    Message message;
    MpiHandle request = nullptr;
    MpiProgress state = MpiProgress::under_way;

    void begin(bool has_begun) { state = has_begun ? MpiProgress::under_way : MpiProgress::failed; }

    bool is_over(const MpiModule& mpi) {
        if (state == MpiProgress::under_way) state = mpi.test(&request);
        return state != MpiProgress::under_way;
    }
};

/// Only calls that return at once are used, so that no dead rank can hold this one.
class MpiTransport final : public Transport {
public:
    explicit MpiTransport(const MpiModule& mpi) : mpi_(mpi) {}

    void send(Message message) override {
        Transfer& out = outgoing_.emplace_back(Transfer{std::move(message)});
        const auto& [peer, topic, payload] = out.message;
        out.begin(mpi_.send(payload.data(), static_cast<int>(payload.size()), peer,
                            static_cast<int>(topic), &out.request));
    }

    std::vector<Message> progress() override {
        outgoing_.remove_if([&](Transfer& out) { return out.is_over(mpi_); });
        for (MpiEnvelope envelope; mpi_.probe(&envelope);) start_receiving(envelope);
        std::vector<Message> arrived;
        std::set<int> held_up;  // a short message must not overtake its sender's long one
        incoming_.remove_if([&](Transfer& in) {
            if (held_up.contains(in.message.peer) || !in.is_over(mpi_)) {
                held_up.insert(in.message.peer);
                return false;
            }
            if (in.state == MpiProgress::done) arrived.push_back(std::move(in.message));
            return true;
        });
        return arrived;
    }

    bool busy() const override { return !outgoing_.empty() || !incoming_.empty(); }

    void finish() override { on_exit(finish_mpi, nullptr); }

private:
    void start_receiving(MpiEnvelope& envelope) {
        Transfer& in = incoming_.emplace_back(Transfer{
            {envelope.source, static_cast<Topic>(envelope.tag), std::string(envelope.size, '\0')}});
        in.begin(mpi_.receive(in.message.payload.data(), &envelope, &in.request));
    }

    const MpiModule& mpi_;
    // Lists, since MPI holds on to the address of each payload.
    std::list<Transfer> outgoing_;
    std::list<Transfer> incoming_;
};

/// By name, not by shared memory: nodes that share a host differ in nothing else.
std::vector<std::string> exchange_node_names(const MpiModule& mpi, const std::string& node,
                                             int ranks) {
    constexpr int width = 256;
    std::array<char, width> own{};
    node.copy(own.data(), width - 1);
    std::vector<char> all(static_cast<std::size_t>(ranks) * width);

    Transfer exchange;
    exchange.begin(mpi.gather_to_all(own.data(), width, all.data(), &exchange.request));
    for (Backoff backoff; !exchange.is_over(mpi);) backoff.sleep();
    if (exchange.state == MpiProgress::failed)
        throw std::runtime_error("the MPI ranks cannot reach one another");

    std::vector<std::string> names;
    for (std::size_t start = 0; start < all.size(); start += width) names.emplace_back(&all[start]);
    return names;
}

}  // namespace

World join_world(const std::string& node, Network network) {
    if (!this_launch().has_peers) return world_of_one(node);
    const ExitDeadline deadline(
        start_timeout(), static_cast<int>(ExitStatus::incomplete),
        fmt::format("the ranks have not all joined within {:g} s (SHAKEDOWN_START_TIMEOUT), so "
                    "nothing was measured",
                    start_timeout()));
    const auto& [mpi, problem] = load_mpi();
    if (!mpi)
        throw InputError(fmt::format("a run of many ranks needs MPI, and on {} {}; {}", node,
                                     problem, how_to_get_mpi));

    const GpusHiddenFromMpi hidden;
    std::optional<MpiOnManagementNetwork> off_the_fabric;
    if (network == Network::management) off_the_fabric.emplace(*mpi);
    World world{.transport = std::make_unique<MpiTransport>(*mpi->module)};
    int ranks = 0;
    if (!mpi->module->start(&world.rank, &ranks))
        throw std::runtime_error("MPI does not start with threads; try --no-mpi on each node");
    world.node_of_rank = exchange_node_names(*mpi->module, node, ranks);
    if (network == Network::sites && !mpi->module->allow_groups())
        throw std::runtime_error("MPI_Comm_dup failed");
    return world;
}

}  // namespace shakedown::cluster
