#include <cstring>
#include <limits>

#include "kernels/compute/exercise.h"
#include "kernels/harness/basic.hpp"
#include "kernels/latency/latency.h"
#include "tests/worker/on_device.hpp"
#include "tests/worker/sick_device.hpp"

namespace shakedown::worker {
namespace {

using namespace kernels;
using testing::HasSubstr;

void skip_the_work(KernelCall& call) {
    if (call.kernel.starts_with("link_") || call.kernel == "census") return;
    call = {.program = "launch", .kernel = "empty_0"};
}

using Faults = OnDevice;

TEST_P(Faults, WorkThatIsSkippedNeverGivesAFigure) {
    SickDevice sick(*device);
    sick.tamper = skip_the_work;
    sick.drops_copies = true;
    EXPECT_THROW(run_trial(sick), WrongAnswer);
    EXPECT_EQ(measure(sick, "launch.roundtrip", {{"kernel", {"short"}}}).front().status,
              Status::wrong_answer);
    for (const char* benchmark :
         {"launch.increment", "latency.lanes", "latency.constant", "latency.shared",
          "atomic.histogram", "atomic.shared", "atomic.global", "atomic.latency",
          "memory.bandwidth", "memory.errors", "transfer.bandwidth", "load.sustained",
          "compute.gemm", "compute.errors", "load.burn", "load.pulse"}) {
        const std::vector<Result> results = measure(sick, benchmark);
        EXPECT_FALSE(results.empty()) << benchmark;
        for (const Result& result : results) {
            EXPECT_THAT(result.status, testing::AnyOf(Status::wrong_answer, Status::error))
                << result.metric << ' ' << result.params;
            EXPECT_FALSE(has_value(result.value()));
        }
    }
}

TEST_P(Faults, TheMemoryCheckCountsAndLocatesAFlippedBit) {
    SickDevice sick(*device);
    sick.tamper = [](KernelCall& call) {
        if (call.kernel != "check_pattern") return;
        auto& memory = const_cast<Buffer&>(*call.arguments.front().buffer);
        auto words = memory.read<std::uint32_t>(1000);
        words[0x100] ^= 0x400;
        memory.write(words);
    };
    const Result result = measure(sick, "memory.errors").at(0);
    EXPECT_EQ(result.status, Status::wrong_answer);
    EXPECT_THAT(result.reason, HasSubstr("corrupted words: 2 "));  // in a pattern and its inverse
    EXPECT_THAT(result.reason, HasSubstr("byte 0x400 holds"));
}

/// Changes the start of a call's buffer, just before the kernel runs.
template <class T>
void spoil(const Argument& argument, std::size_t index, T value) {
    auto& memory = const_cast<Buffer&>(*argument.buffer);
    auto cells = memory.read<T>(index + 1);
    cells.back() = value;
    memory.write(cells);
}

const Settings in_f32{{"type", {"f32"}}};

TEST_P(Faults, ANanInTheExactProductIsCountedAndLocated) {
    SickDevice sick(*device);
    sick.tamper = [](KernelCall& call) {
        if (call.kernel == "check_exact")
            spoil(call.arguments[0], 2 * 64 + 5, std::numeric_limits<float>::quiet_NaN());
    };
    const Result result = measure(sick, "compute.gemm", in_f32).at(0);
    EXPECT_EQ(result.status, Status::wrong_answer);
    EXPECT_THAT(result.reason, HasSubstr("1 of 4096 cells"));
    EXPECT_THAT(result.reason, HasSubstr("row 5, column 2"));
}

TEST_P(Faults, AProductsHashRepeatsUnlessItsInputOrOneCellChanges) {
    const auto hash_on = [&](Device& on) {
        return split_params(measure(on, "compute.gemm", in_f32).at(0).details)[detail_key::hash];
    };
    const std::string usual = hash_on(*device);
    EXPECT_EQ(hash_on(*device), usual);

    SickDevice sick(*device);
    int times = 2;
    sick.tamper = [&](KernelCall& call) {
        if (call.kernel == "hash_words" && times-- > 0) spoil(call.arguments[0], 9, 1.0F);
    };
    EXPECT_THAT(hash_on(sick), testing::AllOf(testing::SizeIs(8), testing::Ne(usual)));
    times = 1;
    EXPECT_EQ(measure(sick, "compute.gemm", in_f32).at(0).status, Status::wrong_answer);
    technique.seed = 2;
    EXPECT_NE(hash_on(*device), usual);
}

TEST_P(Faults, TooLittleFreeMemoryForAProductIsUnsupported) {
    SickDevice full(*device);
    full.most_free_bytes = 1000;
    const Result result = measure(full, "compute.gemm", in_f32).at(0);
    EXPECT_EQ(result.status, Status::unsupported);
    EXPECT_THAT(result.reason, HasSubstr("free memory"));
}

TEST_P(Faults, OneWrongBlockNamesItsUnitAlsoInABurn) {
    SickDevice sick(*device);
    sick.tamper = [](KernelCall& call) {
        if (call.kernel != "exercise_block") return;
        Exercise exercise{};
        std::ranges::copy(call.arguments[0].value,
                          std::as_writable_bytes(std::span(&exercise, 1)).begin());
        if (exercise.unit == unit_special) spoil(call.arguments[2], 1, BlockAnswer{.answer = 1});
    };
    for (const char* benchmark : {"compute.errors", "load.burn", "load.pulse"}) {
        const Result result = measure(sick, benchmark).at(0);
        EXPECT_EQ(result.status, Status::wrong_answer);
        EXPECT_THAT(result.reason, testing::EndsWith("differs from the others in special"));
    }
}

TEST_P(Faults, ABurnVerifiesWhatItReads) {
    SickDevice sick(*device);
    sick.tamper = [](KernelCall& call) {
        if (call.kernel == "fill_vectors") call.blocks = 1;
    };
    EXPECT_THAT(measure(sick, "load.burn").at(0).reason, HasSubstr("corrupted reads of memory"));
}

TEST_P(Faults, OneLostBlockOfAtomicsIsAWrongAnswer) {
    SickDevice sick(*device);
    sick.tamper = [](KernelCall& call) { call.blocks -= call.blocks > 1 ? 1 : 0; };
    const Result result = measure(sick, "atomic.histogram").at(0);
    EXPECT_EQ(result.status, Status::wrong_answer);
    EXPECT_THAT(result.reason, HasSubstr("should total"));
}

/// A stand-in for a busy host: a real kernel, whose time is made up.
class MistimedKernel : public Kernel {
public:
    MistimedKernel(std::unique_ptr<Kernel> real, double seconds)
        : real_(std::move(real)), seconds_(seconds) {}

    void enqueue() override { real_->enqueue(); }
    void wait() override { real_->wait(); }
    double run_between_events(std::uint64_t times) override {
        run(times);
        return seconds_;
    }
    std::unique_ptr<Work> as_graph(std::uint64_t nodes) override { return real_->as_graph(nodes); }

private:
    std::unique_ptr<Kernel> real_;
    double seconds_;
};

/// A chase takes 10 ms, and 100 ns a hop. The first two that have hops are interrupted.
class InterruptedDevice : public SickDevice {
public:
    using SickDevice::SickDevice;

    std::unique_ptr<Kernel> bind(const KernelCall& call) override {
        if (!call.kernel.starts_with("chase_")) return SickDevice::bind(call);
        Chase chase{};
        std::memcpy(&chase, call.arguments.at(1).value.data(), sizeof chase);
        const double interruption_s = chase.hops > 0 && ++long_chases_ <= 2 ? 0.05 : 0;
        return std::make_unique<MistimedKernel>(SickDevice::bind(call),
                                                0.01 + (chase.hops * 100e-9) + interruption_s);
    }

private:
    int long_chases_ = 0;
};

TEST_P(Faults, AChaseWhoseCalibrationWasInterruptedStillGivesItsFigure) {
    if (device->capabilities().sees_hardware) GTEST_SKIP() << "it counts its own cycles";
    InterruptedDevice busy(*device);
    const Result result = measure(busy, "latency.shared").at(0);
    EXPECT_NEAR(result.value(), 100, 1e-3) << result.reason;
}

TEST_P(Faults, SizesPastTheBufferLimitAreUnsupportedWithTheReason) {
    SickDevice small(*device);
    small.limits.max_buffer_bytes = 128 << 10;
    const auto results = measure(small, "latency.lanes", {{"bytes", {"128KiB", "1GiB"}}});
    EXPECT_EQ(results.front().status, Status::ok);
    EXPECT_EQ(results.back().status, Status::unsupported);
    EXPECT_THAT(results.back().reason, HasSubstr("allows 131072"));
}

TEST_P(Faults, ADeviceErrorEndsTheTaskAndTheNextWorkerTakesOnlyTheRest) {
    SickDevice sick(*device);
    sick.tamper = [](KernelCall& call) {
        if (call.kernel == "empty_1") throw DeviceError("fell off the bus");
    };
    const Settings three{{"args", {"0", "1", "2"}}};
    const std::vector<Result> first = measure(sick, "launch.queued", three);
    EXPECT_TRUE(poisoned);
    ASSERT_EQ(first.size(), 2U);
    EXPECT_EQ(first[1].status, Status::error);
    EXPECT_EQ(first[1].reason, "fell off the bus");

    const std::vector<Result> rest = measure(*device, "launch.queued", three, first);
    EXPECT_FALSE(poisoned);
    EXPECT_EQ(rest.size(), 3 * device->capabilities().apis.size() - 2);
    EXPECT_THAT(rest.at(0).params, HasSubstr("args=2"));
}

INSTANTIATE_TEST_SUITE_P(On, Faults, each_backend(), backend_name);

}  // namespace
}  // namespace shakedown::worker
