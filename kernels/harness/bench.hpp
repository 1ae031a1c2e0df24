#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/device/device.hpp"
#include "kernels/harness/options.hpp"
#include "kernels/harness/sampling.hpp"
#include "kernels/harness/timing.hpp"
#include "model/benchmark.hpp"
#include "model/protocol.hpp"

namespace shakedown::kernels {

enum class Standing {
    detail,
    headline,  // shown first
    judged,    // a headline that `check` also holds against peers and baselines
};

/// What is about to be measured.
struct Point {
    const Metric& metric;
    Params params;
    std::string method;  // raise its version whenever a change moves the figure
    Timer timer = Timer::host;
    Standing standing = Standing::detail;
    double planned_s = 0;  // for a point that is long by design; added to its deadline
};

/// Another metric from the same launches, with the same parameters.
struct Twin {
    const Metric& metric;
    Samples samples;
    Standing standing = Standing::detail;
};

struct Figures {
    Samples samples;
    Params details;  // what calibration found, and the like
    std::vector<Twin> twins;
    std::string caveat;  // why they say too little of the hardware to be judged, if they do
};

/// Where a benchmark's progress goes.
class Reporter {
public:
    virtual ~Reporter() = default;
    virtual void started(const Result& point, double planned_s) = 0;
    virtual void finished(const Result& result) = 0;
};

/// The way to the other workers of a task. Each call returns once all of them have made it.
class Coordinator {
public:
    virtual ~Coordinator() = default;
    virtual protocol::Offers ask(const protocol::Offer& own) = 0;
    virtual protocol::Round ask(const protocol::NextRound& next) = 0;
};

class Host;

/// One open device or else the host, and where its results go.
struct Rig {
    Device* device;
    std::string device_id;
    Reporter& reporter;
    bool profile = false;
    Coordinator* coordinator = nullptr;  // needed where a task has several workers
    bool is_warm = false;                // it has only just finished other work
    Host* host = nullptr;
};

class Bench;

struct Benchmark {
    BenchmarkInfo info;
    void (*run)(Bench& bench);
};

/// What a benchmark works with.
class Bench {
public:
    /// Runs a benchmark. False if a device error ended it, after which the process must not go on.
    static bool run(const Benchmark& benchmark, const protocol::Measure& request, const Rig& rig);

    Device& device() const { return *rig_.device; }
    Host& host() const { return *rig_.host; }  // in place of a device, for Scope::node
    const Capabilities& capabilities() const { return device().capabilities(); }
    const Options& options() const { return options_; }
    const Technique& technique() const { return request_.technique; }

    /// What times kernels, by the device timing policy.
    Timer timer() const { return timer_; }
    double time(Kernel& kernel, std::uint64_t times = 1) const {
        return time_kernel(kernel, timer_, times);
    }
    /// Of the point that is being measured. A detail gets a fifth of the time and of the precision.
    Standing standing() const { return standing_; }
    Technique point_technique() const;
    Samples sample(const std::function<double()>& take) const {
        return sample_until_precise(point_technique(), take);
    }

    /// Whether an earlier back end of this run has tested the device.
    bool is_repeat() const { return request_.is_repeat; }

    /// The part of a long test of the hardware that is worth doing. A repeat only tests its driver.
    double long_work(double amount) const { return is_repeat() ? amount / 10 : amount; }

    /// This worker's place among the task's. Of a pair, 0 sends and 1 receives.
    std::size_t member() const { return request_.member; }
    std::size_t members() const { return request_.members; }

    /// Gives what each member has put in. All must make this call and the next in the same order.
    std::vector<std::string> exchange(std::string bytes) const {
        auto offers = rig_.coordinator->ask(protocol::Offer{std::move(bytes)}).bytes;
        offers.resize(members());
        return offers;
    }

    /// Runs as many rounds, of as many iterations, as the coordinator asks for. Each sample is the
    /// seconds of one iteration, by the member that took longest.
    Samples sample_in_rounds(const std::function<double(std::uint64_t)>& seconds_for) const;

    /// Reports one point, and gives its value or `no_value`. Whatever `take` throws becomes the
    /// point's status, so all that touches the device belongs inside it.
    double measure(const Point& point, const std::function<Figures()>& take);

private:
    Bench(const Benchmark& benchmark, const protocol::Measure& request, const Rig& rig);

    Result row_for(const Point& point) const;
    Figures take_warm(const Result& row, const std::function<Figures()>& take);
    double report(const Point& point, Figures figures) const;
    void report_failure(Result row, Status status, const char* reason) const;

    const protocol::Measure& request_;
    const Rig& rig_;
    Options options_;
    Timer timer_;
    bool warm_;
    Standing standing_ = Standing::detail;
};

}  // namespace shakedown::kernels
