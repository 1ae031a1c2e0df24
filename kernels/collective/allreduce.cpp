#include <algorithm>
#include <cmath>

#include "kernels/collective/benchmarks.hpp"
#include "kernels/collective/terms.hpp"
#include "model/collective.hpp"

namespace shakedown::kernels::collective {
namespace {

using shakedown::collective::Library;

const Metric allreduce_metric{.name = "collective.allreduce",
                              .title = "All-reduce bus bandwidth",
                              .unit = "GB/s",
                              .better = Better::higher,
                              .side = Side::host,
                              .axis = shakedown::collective::bytes_key,
                              .log_axis = true};

/// All-reduces of one size, each of new terms, and each with every sum checked.
class CheckedAllreduce {
public:
    CheckedAllreduce(const Bench& bench, Communicator& group, std::uint64_t bytes)
        : device_(bench.device()),
          terms_(first_terms(bench.technique().seed, bytes, bench.member(), bench.members())),
          own_(device_.allocate(bytes)),
          sums_(device_.allocate(bytes)),
          token_(device_.allocate(sizeof(float))),
          report_(device_.allocate(sizeof(SumReport))),
          barrier_(group.bind_allreduce(*token_, *token_)),
          allreduce_(group.bind_allreduce(*own_, *sums_)) {
        token_->fill(0);
    }

    /// Gives the seconds of the all-reduce alone.
    double run() {
        advance(terms_);
        device_.bind(sweep("write_terms", {*own_, terms_}))->run();
        barrier_->run();
        const Stopwatch watch;
        allreduce_->run();
        const double seconds = watch.seconds();
        verify();
        return seconds;
    }

private:
    KernelCall sweep(const char* kernel, std::vector<Argument> arguments) const {
        const std::uint32_t block = std::min(device_.capabilities().max_block, 256U);
        return {.program = "collective",
                .kernel = kernel,
                .blocks = blocks_for(terms_.count, block * sums_to_a_thread),
                .block = block,
                .arguments = std::move(arguments)};
    }

    void verify() {
        report_->fill(0);
        const KernelCall call = sweep("check_sums", {*sums_, terms_, *report_});
        device_.bind(call)->run();
        const SumReport report = report_->read<SumReport>(1).front();
        if (report.blocks != call.blocks)
            throw WrongAnswer(
                fmt::format("{} of {} blocks checked their sums", report.blocks, call.blocks));
        if (report.errors > 0) throw WrongAnswer(describe_wrong_sums(terms_, report));
    }

    Device& device_;
    Terms terms_;
    std::unique_ptr<Buffer> own_, sums_, token_, report_;
    std::unique_ptr<Work> barrier_, allreduce_;
};

Figures allreduce_figures(const Bench& bench, Communicator& group, std::uint64_t bytes) {
    CheckedAllreduce allreduce(bench, group, bytes);
    Samples samples = bench.sample_in_rounds([&](std::uint64_t iterations) {
        double seconds = 0;
        for (std::uint64_t i = 0; i < iterations; ++i) seconds += allreduce.run();
        return seconds;
    });
    for (double& sample : samples)
        sample = shakedown::collective::bus_bandwidth(bytes, bench.members(), sample);
    return {std::move(samples),
            {{"ranks", std::to_string(bench.members())}, {"version", group.version()}}};
}

/// MPI's half is measured by the ranks of a step of its own: see campaign/mpi_allreduce.
void run_allreduce(Bench& bench) {
    using namespace shakedown::collective;
    const std::vector<std::uint64_t> sizes =
        sizes_of(bench.options().words(bytes_key), Library::nccl);
    const auto from_first = [&](std::string id) { return bench.exchange(std::move(id)).front(); };
    // NCCL takes longer to connect the more ranks there are.
    const double connecting_s = std::floor(static_cast<double>(bench.members()) / 100);
    std::unique_ptr<Communicator> group;
    for (const std::uint64_t bytes : sizes) {
        const Standing standing = bytes == sizes.back() ? Standing::judged : Standing::detail;
        bench.measure(
            {allreduce_metric, params_of(Library::nccl, bytes), method, Timer::host, standing,
             connecting_s},
            [&] {
                if (!group)
                    group = bench.device().join({bench.member(), bench.members(), from_first});
                return allreduce_figures(bench, *group, bytes);
            });
    }
}

}  // namespace

Benchmark allreduce() {
    using namespace shakedown::collective;
    return {{.name = allreduce_metric.name,
             .summary = "All-reduce in each node, each leaf and the whole job, verified",
             .parameters = {sweep_of<Library>(library_key, "the site's library that carries it"),
                            {.name = bytes_key,
                             .help = "size of each rank's array; auto is 512MiB through NCCL and "
                                     "1MiB through MPI",
                             .kind = ValueKind::bytes,
                             .defaults = {"auto"},
                             .is_list = true,
                             .least = sizeof(float),
                             .most = 0x1p32,
                             .choices = {"auto"}}},
             .metrics = {allreduce_metric},
             .scope = Scope::group},
            run_allreduce};
}

}  // namespace shakedown::kernels::collective
