#include "kernels/peer/ends.hpp"

#include <optional>

#include "kernels/peer/path.hpp"
#include "kernels/peer/staging.hpp"
#include "model/codec.hpp"

namespace shakedown::kernels::peer {
namespace {

constexpr std::size_t sender = 0;
constexpr std::size_t receiver = 1;

/// The sender decides, since the receiver may see other GPUs than it does.
Path agree_on_path(const Bench& bench) {
    const PeerAccess* access = bench.device().peer_access();
    if (access == nullptr) return through_host();
    const std::string to = bench.exchange(access->pci_address()).at(receiver);
    const Path path =
        is_sender(bench) ? path_between(access->pci_address(), to, access->wiring_to(to)) : Path{};
    return decode<Path>(bench.exchange(encode(path)).at(sender));
}

/// The ends tell each other how it went, so that a lost receiver cannot pass for a hidden one.
Staging share_memory(const Bench& bench, std::uint64_t bytes) {
    std::optional<Staging> staging;
    if (bench.member() == receiver) staging.emplace(bytes);
    const std::string address = bench.exchange(staging ? staging->address() : "").at(receiver);
    std::string obstacle;
    try {
        if (!staging) staging.emplace(bytes, address);
    } catch (const std::runtime_error& error) {
        obstacle = error.what();
    }
    obstacle = bench.exchange(obstacle).at(sender);
    if (!staging || !obstacle.empty())
        throw Unsupported("the two workers cannot share host memory: " + obstacle);
    return std::move(*staging);
}

/// Gives the seconds until the last copy is on the receiver.
double send_copies(const Buffer& buffer, Staging& staging, std::uint64_t copies) {
    staging.await();
    const Stopwatch watch;
    for (std::uint64_t i = 0; i < copies; ++i) {
        buffer.read_bytes(staging.bytes());
        staging.signal();
        staging.await();
    }
    return watch.seconds();
}

void receive_copies(Buffer& buffer, Staging& staging, std::uint64_t copies) {
    staging.signal();
    for (std::uint64_t i = 0; i < copies; ++i) {
        staging.await();
        buffer.write_bytes(staging.bytes());
        staging.signal();
    }
}

}  // namespace

bool is_sender(const Bench& bench) {
    return bench.member() == sender;
}

void measure_pair(Bench& bench, const Metric& metric, const Method& direct, const Method& staged) {
    const Path path = agree_on_path(bench);
    const Method& method = path.is_direct ? direct : staged;
    const Standing standing = path.is_judged ? Standing::judged : Standing::headline;
    bench.measure({metric, path.params, method.name, method.timer, standing}, [&] {
        Figures figures = method.take(bench);
        figures.caveat = path.caveat;
        return figures;
    });
}

Samples on_loan(const Bench& bench, const Buffer* lent, std::uint64_t bytes,
                const std::function<Samples(Buffer& borrowed)>& work) {
    PeerAccess& access = *bench.device().peer_access();
    const std::string loan = bench.exchange(lent != nullptr ? access.lend(*lent) : "").at(receiver);
    Samples samples;
    if (lent == nullptr) samples = work(*access.borrow(loan, bytes));
    // Only now, with the sender's mapping gone, may the receiver free its buffer.
    return decode<Samples>(bench.exchange(encode(samples)).at(sender));
}

Samples time_staged_copies(const Bench& bench, Buffer& own,
                           const std::function<void(std::uint64_t round)>& fill,
                           const std::function<void(std::uint64_t round)>& check) {
    Staging staging = share_memory(bench, own.bytes());
    std::uint64_t round = 0;
    return bench.sample_in_rounds([&](std::uint64_t copies) {
        if (is_sender(bench)) {
            fill(round++);
            return send_copies(own, staging, copies);
        }
        receive_copies(own, staging, copies);
        check(round++);
        return 0.0;
    });
}

}  // namespace shakedown::kernels::peer
