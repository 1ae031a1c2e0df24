#include "worker/fabric/pair_end.hpp"

#include <array>
#include <functional>

#include "kernels/fabric/benchmarks.hpp"
#include "model/codec.hpp"
#include "model/port.hpp"
#include "worker/fabric/methods.hpp"
#include "worker/fabric/traffic_proof.hpp"

namespace shakedown::worker::fabric {

struct Method {
    BenchmarkInfo info;
    const char* name;  // raise its version whenever a change moves the figure
    bool is_stream;
    kernels::Figures (*lead)(const Turn&);
    void (*follow)(const Turn&, const Batch&);
};

namespace {

const Method& method_of(const std::string& benchmark) {
    static const std::array methods{
        Method{kernels::fabric::bandwidth(), "tag-stream/1", true, receive_stream, send_batch},
        Method{kernels::fabric::latency(), "tag-ping-pong/1", false, time_round_trips, echo_batch}};
    for (const Method& method : methods)
        if (method.info.name == benchmark) return method;
    throw std::out_of_range("this worker has no benchmark " + benchmark);
}

/// What goes wrong at this end alone becomes the row's status, and the other end can be told.
void attempt(Result& row, const std::function<void()>& work) {
    try {
        work();
    } catch (const LinkLost&) {
        throw;
    } catch (const kernels::Unsupported& limit) {
        set_failure(row, Status::unsupported, limit.what());
    } catch (const kernels::WrongAnswer& wrong) {
        set_failure(row, Status::wrong_answer, wrong.what());
    } catch (const std::runtime_error& error) {
        set_failure(row, Status::error, error.what());
    }
}

void lead(const Method& method, const Turn& turn, Result& row) {
    attempt(row, [&] {
        kernels::Figures figures = method.lead(turn);
        row.details = join_params(figures.details);
        set_samples(row, std::move(figures.samples));
    });
    turn.port.tell(encode(Batch{}));
}

void follow(const Method& method, const Turn& turn) {
    for (;;) {
        const auto batch = decode<Batch>(turn.port.hear(turn.duration_s));
        if (batch.count == 0) return;
        method.follow(turn, batch);
    }
}

}  // namespace

struct PairEnd::Point {
    const protocol::Measure& request;
    const Method& method;
    const kernels::Options& options;
    PortMemory memory;

    bool leads() const { return request.member == (method.is_stream ? 1 : 0); }
    double duration_s() const { return method.is_stream ? options.real("duration") : 0; }
    std::uint64_t batch_bytes() const {
        return method.is_stream ? options.whole("bytes") : 1 << 20;
    }

    Result row(bool has_rdma) const {
        const Metric& metric = method.info.metrics.front();
        return {.backend = port_backend,
                .task = method.info.name,
                .metric = metric.name,
                .params = join_params({{port_memory_key, std::string(name_of(memory))}}),
                .unit = metric.unit,
                .better = metric.better,
                .timer = std::string(name_of(kernels::Timer::host)),
                .method = method.name,
                .mode = request.mode,
                .headline = true,
                // Over TCP, latency is that of the kernel's scheduler.
                .judged = method.is_stream || has_rdma};
    }
};

bool PairEnd::measure(const protocol::Measure& request, const std::string& partner) {
    const Method& method = method_of(request.task.benchmark);
    const kernels::Options options(method.info.parameters, request.task.settings);
    for (const PortMemory memory : options.choices<PortMemory>(port_memory_key)) {
        if (!is_sound_) break;
        const Point point{request, method, options, memory};
        Result row = point.row(port_.files().has_rdma);
        reporter_.started(row, point.duration_s());
        try {
            port_.connect(partner, options.real("stall"));
            take(point, row);
        } catch (const std::runtime_error& error) {
            // A timeout is held against the cable, but from a GPU there is more that can hang.
            const bool is_cut =
                dynamic_cast<const LinkLost*>(&error) != nullptr && memory == PortMemory::host;
            set_failure(row, is_cut ? Status::timeout : Status::error, error.what());
            is_sound_ = false;
        }
        reporter_.finished(row);
    }
    return is_sound_;
}

void PairEnd::take(const Point& point, Result& row) {
    // Before the other end knows that this one is ready, and may begin to send.
    const TrafficProof proof(port_.files());
    port_.take_payload();
    row.status = Status::ok;
    attempt(row, [&] { messages_for(point); });
    if (!agree(row, 0)) return;

    const Turn turn{port_, messages_for(point), point.request.technique, point.duration_s()};
    if (point.leads())
        lead(point.method, turn, row);
    else
        follow(point.method, turn);
    bool is_proved = false;
    if (row.status == Status::ok)
        attempt(row, [&] { is_proved = proof.require(port_.take_payload()); });
    if (!agree(row, counters_lag_s)) return;
    Params details = split_params(row.details);
    details["port_counters"] = is_proved ? "agree" : unavailable;
    details["ucx"] = ucx().get_version_string();
    row.details = join_params(details);
}

Messages& PairEnd::messages_for(const Point& point) {
    const std::uint64_t bytes = point.batch_bytes();
    const std::uint64_t seed = point.request.technique.seed;
    return messages_.try_emplace({point.memory, bytes, seed}, port_, point.memory, bytes, seed)
        .first->second;
}

/// Each end takes the other's row if that has failed, or has the figures. False if either failed.
bool PairEnd::agree(Result& row, double extra_s) {
    port_.tell(encode(row));
    auto other = decode<Result>(port_.hear(extra_s));
    if (row.status != Status::ok) return false;
    if (other.status != Status::ok || !other.samples.empty()) row = std::move(other);
    return row.status == Status::ok;
}

}  // namespace shakedown::worker::fabric
