#include "kernels/device/host.hpp"

#include <gmock/gmock.h>

#include <optional>
#include <utility>

#include "kernels/catalog.hpp"
#include "kernels/harness/bench.hpp"

namespace shakedown::kernels {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A stand-in for a machine of two NUMA nodes. Its memory is the heap, and it pins nothing.
class MadeUpHost : public Host, private Reporter {
public:
    std::vector<NumaNode> nodes{{0, 1 << 30, 0, 1, {0, 2}, {0}}, {1, 1 << 30, 0, 1, {1, 3}, {1}}};
    bool binds = true;
    double busy_cpus = 0;
    std::optional<unsigned> spoils;  // a bit is stuck in all that node's words

    std::vector<Result> measure(const std::string& benchmark) {
        const protocol::Measure request{.task = {benchmark, {{"bytes", {"4MiB"}}}},
                                        .technique = {.repeats = 3, .sample_time_s = 0}};
        Bench::run(find_benchmark(benchmark), request,
                   {.device = nullptr, .reporter = *this, .host = this});
        return std::exchange(results_, {});
    }

    const std::vector<NumaNode>& numa_nodes() const override { return nodes; }
    std::unique_ptr<HostMemory> allocate(const NumaNode& node, std::uint64_t bytes) override {
        auto memory = std::make_unique<Heap>(bytes, binds);
        spoilt_ = node.number == spoils ? memory->words() : std::span<std::uint64_t>();
        return memory;
    }
    void pin_this_thread(unsigned /*cpu*/) const override {}

    /// It is asked between the writing and the reading.
    double busy_seconds(std::span<const unsigned> /*cpus*/) const override {
        for (std::uint64_t& word : spoilt_) word |= 1 << 30;
        return busy_cpus * age_.seconds();
    }

private:
    class Heap : public HostMemory {
    public:
        Heap(std::uint64_t bytes, bool is_bound) : words_(bytes / 8), is_bound_(is_bound) {}
        std::span<std::uint64_t> words() override { return words_; }
        bool is_bound() const override { return is_bound_; }

    private:
        std::vector<std::uint64_t> words_;
        bool is_bound_;
    };

    void started(const Result& /*point*/, double /*planned_s*/) override {}
    void finished(const Result& result) override { results_.push_back(result); }

    std::vector<Result> results_;
    std::span<std::uint64_t> spoilt_;
    Stopwatch age_;
};

class HostMemoryBenchmark : public testing::TestWithParam<std::string> {
protected:
    std::vector<std::string> outcomes() {
        std::vector<std::string> found;
        for (const Result& result : host.measure(GetParam()))
            found.push_back(result.params + " " + std::string(name_of(result.status)));
        return found;
    }

    std::string caveat() {
        const Result result = host.measure(GetParam()).at(0);
        EXPECT_EQ(result.status, Status::ok);
        EXPECT_FALSE(result.judged);
        return split_params(result.details)[detail_key::caveat];
    }

    MadeUpHost host;
};

TEST_P(HostMemoryBenchmark, EachNumaNodeHasAResultAndAStuckBitSpoilsOnlyItsOwn) {
    EXPECT_THAT(outcomes(), ElementsAre("numa=0 ok", "numa=1 ok"));
    host.spoils = 0;
    EXPECT_THAT(outcomes(), ElementsAre("numa=0 wrong_answer", "numa=1 ok"));
}

TEST_P(HostMemoryBenchmark, ANodeWithoutMemoryOrWithoutOurCoresIsNamed) {
    host.nodes[0].memory_bytes = 0;
    host.nodes[1].usable.clear();
    EXPECT_THAT(outcomes(), ElementsAre("numa=0 unsupported", "numa=1 unsupported"));
}

TEST_P(HostMemoryBenchmark, AHostThatIsSharedIsMeasuredAndNotJudged) {
    host.busy_cpus = 1;
    EXPECT_THAT(caveat(), HasSubstr("other work"));
    host.binds = false;
    EXPECT_THAT(caveat(), HasSubstr("cannot be bound"));
    host.nodes[0].cores = 2;
    EXPECT_THAT(caveat(), HasSubstr("too few"));
}

INSTANTIATE_TEST_SUITE_P(Both, HostMemoryBenchmark,
                         testing::Values("host.bandwidth", "host.latency"));

}  // namespace
}  // namespace shakedown::kernels
