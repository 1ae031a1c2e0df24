#include <algorithm>

#include "kernels/compute/benchmarks.hpp"
#include "kernels/compute/unit_check.hpp"

namespace shakedown::kernels::compute {
namespace {

const Metric faulty_units_metric{.name = "compute.errors",
                                 .title = "SMs with incorrect results",
                                 .unit = "count",
                                 .better = Better::lower};

void run_unit_check(Bench& bench) {
    const double seconds = bench.long_work(bench.options().real("time"));
    const Point point{.metric = faulty_units_metric,
                      .method = "same-work/1",
                      .standing = Standing::headline,
                      .planned_s = seconds};
    bench.measure(point, [&] {
        UnitCheck check(bench.device(), bench.technique().seed,
                        std::min(seconds / 100, kernel_seconds));
        std::uint64_t passes = 0;
        for (const Stopwatch watch; passes == 0 || watch.seconds() < seconds; ++passes)
            check.check_all();
        return Figures{{0}, {{"units", check.unit_names()}, {"passes", std::to_string(passes)}}};
    });
}

}  // namespace

Benchmark errors() {
    return {{.name = faulty_units_metric.name,
             .summary = "The same work on each unit of every SM; names the SM that differs",
             .parameters = {{.name = "time",
                             .help = "for all units together",
                             .kind = ValueKind::duration,
                             .defaults = {"300ms"},
                             .least = 0.001,
                             .most = 86400}},
             .metrics = {faulty_units_metric}},
            run_unit_check};
}

}  // namespace shakedown::kernels::compute
