#include "kernels/harness/bench.hpp"

#include <optional>
#include <utility>

#include "kernels/harness/basic.hpp"
#include "model/backends.hpp"

namespace shakedown::kernels {
namespace {

/// Unwinds a benchmark once its device error has been reported.
struct Poisoned : std::exception {};

class ProfiledRegion {
public:
    ProfiledRegion(Device& device, const std::string& name) : device_(device) {
        device.begin_profile(name);
    }
    ProfiledRegion(const ProfiledRegion&) = delete;
    ProfiledRegion& operator=(const ProfiledRegion&) = delete;
    ~ProfiledRegion() { device_.end_profile(); }

private:
    Device& device_;
};

}  // namespace

Bench::Bench(const Benchmark& benchmark, const protocol::Measure& request, const Rig& rig)
    : request_(request),
      rig_(rig),
      options_(benchmark.info.parameters, request.task.settings),
      timer_(rig.device == nullptr ? Timer::host
                                   : kernel_timer(request.technique.gpu_timing, capabilities())),
      warm_(rig.is_warm || rig.device == nullptr) {}

bool Bench::run(const Benchmark& benchmark, const protocol::Measure& request, const Rig& rig) {
    Bench bench(benchmark, request, rig);
    try {
        benchmark.run(bench);
        return true;
    } catch (const Poisoned&) {
        return false;
    }
}

double Bench::measure(const Point& point, const std::function<Figures()>& take) {
    const Result row = row_for(point);
    for (const Result& settled : request_.settled)
        if (settled.metric == row.metric && settled.params == row.params) return settled.value();

    standing_ = point.standing;
    rig_.reporter.started(row, point.planned_s);
    try {
        return report(point, take_warm(row, take));
    } catch (const Unsupported& limit) {
        report_failure(row, Status::unsupported, limit.what());
    } catch (const WrongAnswer& wrong) {
        report_failure(row, Status::wrong_answer, wrong.what());
    } catch (const DeviceError& error) {
        report_failure(row, Status::error, error.what());
        throw Poisoned();
    } catch (const std::exception& error) {
        report_failure(row, Status::error, error.what());
    }
    return no_value;
}

Technique Bench::point_technique() const {
    Technique scaled = technique();
    if (standing_ == Standing::detail) {
        scaled.sample_time_s /= 5;
        scaled.precision *= 5;
    }
    return scaled;
}

Samples Bench::sample_in_rounds(const std::function<double(std::uint64_t)>& seconds_for) const {
    protocol::Round round = rig_.coordinator->ask(protocol::NextRound{});
    while (round.iterations > 0)
        round = rig_.coordinator->ask(protocol::NextRound{seconds_for(round.iterations)});
    return std::move(round.samples);
}

Result Bench::row_for(const Point& point) const {
    return {.device = rig_.device_id,
            .backend = rig_.device == nullptr ? host_backend : capabilities().backend,
            .task = request_.task.benchmark,
            .metric = point.metric.name,
            .params = join_params(point.params),
            .unit = point.metric.unit,
            .better = point.metric.better,
            .timer = std::string(name_of(point.timer)),
            .method = point.method,
            .mode = request_.mode,
            .headline = point.standing != Standing::detail,
            .judged = point.standing == Standing::judged};
}

Figures Bench::take_warm(const Result& row, const std::function<Figures()>& take) {
    if (!std::exchange(warm_, true)) warm_up(device());
    std::optional<ProfiledRegion> region;
    if (rig_.profile) region.emplace(device(), row.metric + " " + row.params);
    return take();
}

double Bench::report(const Point& point, Figures figures) const {
    if (!figures.caveat.empty()) figures.details[detail_key::caveat] = figures.caveat;
    const auto send = [&](const Metric& metric, Standing standing, Samples samples) {
        Result row = row_for({metric, point.params, point.method, point.timer, standing});
        row.judged = row.judged && figures.caveat.empty();
        row.details = join_params(figures.details);
        set_samples(row, std::move(samples));
        rig_.reporter.finished(row);
        return row.value();
    };
    // The point's own result goes last: it tells the rank that the point is over.
    for (Twin& twin : figures.twins) send(twin.metric, twin.standing, std::move(twin.samples));
    return send(point.metric, point.standing, std::move(figures.samples));
}

void Bench::report_failure(Result row, Status status, const char* reason) const {
    set_failure(row, status, reason);
    rig_.reporter.finished(row);
}

}  // namespace shakedown::kernels
