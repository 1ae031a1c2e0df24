#include "orchestrator/config/suite.hpp"

#include <gmock/gmock.h>

#include "kernels/catalog.hpp"
#include "orchestrator/config/settings.hpp"
#include "orchestrator/config/yaml.hpp"
#include "tests/config/refusal.hpp"

namespace shakedown::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// A stand-in, with a parameter of every kind.
std::vector<BenchmarkInfo> small_catalog() {
    return {
        {.name = "launch.queued",
         .parameters = {{.name = "args", .defaults = {"0", "10"}, .is_list = true, .most = 500},
                        {.name = "count", .defaults = {"auto"}, .least = 1},
                        {.name = "depth", .defaults = {"1"}, .is_list = true}},
         .metrics = {{.name = "launch.queued"}}},
        {.name = "latency.global",
         .parameters = {{.name = "bytes", .kind = ValueKind::bytes, .defaults = {"1024KiB"}},
                        {.name = "time", .kind = ValueKind::duration, .defaults = {"1s"}},
                        {.name = "share", .kind = ValueKind::share, .defaults = {"5%"}, .most = 1},
                        {.name = "op",
                         .kind = ValueKind::word,
                         .defaults = {"read"},
                         .is_list = true,
                         .choices = {"read", "write"}}},
         .metrics = {{.name = "latency.global"}, {.name = "latency.level"}}},
        {.name = "latency.shared", .metrics = {{.name = "latency.shared"}}},
    };
}

Suite suite_of(std::string_view text, const Overrides& overrides = {}) {
    return resolve_suite(parse_yaml(text, "dir/s.yaml"), overrides, small_catalog());
}

std::string suite_error(std::string_view text, const Overrides& overrides = {}) {
    return refusal([&] { suite_of(text, overrides); });
}

std::vector<std::string> task_names(const Suite& suite) {
    std::vector<std::string> names;
    names.reserve(suite.tasks.size());
    for (const Task& task : suite.tasks) names.push_back(task.benchmark);
    return names;
}

TEST(Suite, ItsNameIsUtf8WhateverItsFileIsCalled) {
    EXPECT_EQ(suite_of("name: Jülich").name, "Jülich");
    EXPECT_EQ(resolve_suite(parse_yaml("seed: 1", "J\xfclich.yaml"), {}, small_catalog()).name,
              "J\uFFFDlich");
}

TEST(Suite, WhatIsLeftOutTakesItsDefault) {
    const Suite suite = suite_of("seed: 1");
    EXPECT_EQ(suite.name, "s");
    EXPECT_EQ(suite.timeout_s, 60);
    EXPECT_EQ(suite.technique, Technique{});
    EXPECT_THAT(suite.backends, ElementsAre("cuda", "opencl"));
    EXPECT_THAT(task_names(suite),
                ElementsAre("launch.queued", "latency.global", "latency.shared"));
    EXPECT_EQ(suite.tasks[0].settings,
              (Settings{{"args", {"0", "10"}}, {"count", {"auto"}}, {"depth", {"1"}}}));
}

TEST(Suite, ReadsEveryKeyInAnyLetterCaseAndWritesItBack) {
    const Suite suite = suite_of(R"(
Name: "site: A"
MODE: Isolated
backends: OpenCL
every_backend: No
timeout: 1.5 S
duration: 2h
gpu_timing: OFF
seed: 7
repeats: 010
precision: 0.3 %
sample_time: 20MS
only: ["Latency.*"]
Benchmarks:
  Latency.Global: {Bytes: 64 mib, time: 0.25s, share: 12.5%, OP: [Write, read]}
)");
    const Suite expected{.name = "site: A",
                         .mode = Mode::isolated,
                         .timeout_s = 1.5,
                         .duration_s = 7200,
                         .backends = {"opencl"},
                         .every_backend = false,
                         .only = {"latency.*"},
                         .technique = {GpuTiming::off, 7, 10, 0.003, 0.02},
                         .tasks = {{"latency.global",
                                    {{"bytes", {"64MiB"}},
                                     {"time", {"250ms"}},
                                     {"share", {"12.5%"}},
                                     {"op", {"write", "read"}}}}}};
    EXPECT_EQ(suite, expected);
    EXPECT_EQ(suite_of(to_yaml(suite)), expected);
}

TEST(Suite, TasksComeInTheCatalogsOrder) {
    for (const char* text : {"benchmarks: {latency.shared: , launch.queued: }",
                             "benchmarks: [latency.shared, launch.queued]"})
        EXPECT_THAT(task_names(suite_of(text)), ElementsAre("launch.queued", "latency.shared"));
}

TEST(Suite, ABadValueIsNamedWithItsLine) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"# nothing", "1: the suite is empty"},
        {"timeout:10s", "1: expected `key: value`, and found `timeout:10s`"},
        {"seed: 1\ntimout: 5s", "2: unknown key `timout`; the nearest valid key is `timeout`"},
        {"timeout: 10", "1: timeout: `10` is not a duration with its unit"},
        {"timeout: 0", "1: timeout: `0` is too small; the least is 1ms"},
        {"repeats: -1", "1: repeats: `-1` is not a whole number"},
        {"mode: fast", "1: mode: `fast` is not one of concurrent, isolated"},
        {"backends: []", "1: backends: the value is missing"},
        {"backends: [cuda, CUDA]", "1: backends: `cuda` is in the list twice"},
        {"benchmarks:", "1: the suite has no benchmarks"},
        {"benchmarks:\n  launch.queud:",
         "2: unknown key `launch.queud`; the nearest valid key is `launch.queued`"},
        {"benchmarks:\n  launch.queued:\n    cont: 1",
         "3: unknown key `cont`; the nearest valid key is `count`"},
        {"benchmarks:\n  latency.shared: {a: 1}",
         "2: unknown key `a`; `latency.shared` takes none"},
        {"benchmarks:\n  launch.queued: 5", "2: launch.queued: expected `key: value`"},
        {"benchmarks:\n  launch.queued: {count: [1, 2]}", "2: count: expected one value"},
        {"benchmarks:\n  launch.queued: {count: }", "2: count: the value is missing"},
        {"benchmarks:\n  launch.queued: {args: [501]}",
         "2: args: `501` is too large; the most is 500"},
        {"benchmarks:\n  launch.queued: {depth: [1,024]}",
         "2: depth: `024` looks like part of a number"},
        {"only: atomic", "1: `atomic` selects nothing"},
    };
    for (const auto& [text, message] : cases)
        EXPECT_THAT(suite_error(text), StartsWith("dir/s.yaml:" + message));
}

TEST(Suite, RefusesAnEndlessSweep) {
    std::string list = "[0";
    for (int i = 1; i <= 100; ++i) list += ", " + std::to_string(i);
    list += ']';
    EXPECT_THAT(
        suite_error("benchmarks:\n  launch.queued: {args: " + list + ", depth: " + list + "}"),
        HasSubstr("more than 10000 points"));
}

TEST(SuiteOverrides, SetReachesEveryKey) {
    const Suite suite = suite_of(
        "timeout: 5s\nbenchmarks:\n  launch.queued: {args: 1}",
        {.set = {"timeout=1s", "Timeout = 10s", "backends=opencl,cuda", "launch.queued.count=1M",
                 "benchmarks.launch.queued.args=[2, 3]", "latency.global={bytes: 1KiB}"}});
    EXPECT_EQ(suite.timeout_s, 10);
    EXPECT_THAT(suite.backends, ElementsAre("opencl", "cuda"));
    EXPECT_THAT(suite.tasks.at(0).settings.at("count"), ElementsAre("1000000"));
    EXPECT_THAT(suite.tasks.at(0).settings.at("args"), ElementsAre("2", "3"));
    EXPECT_THAT(suite.tasks.at(1).settings.at("bytes"), ElementsAre("1KiB"));
    EXPECT_THAT(task_names(suite_of("seed: 1", {.set = {"benchmarks=latency.shared"}})),
                ElementsAre("latency.shared"));
}

TEST(SuiteOverrides, AParameterNeedsItsBenchmarkOnlyWhereSeveralHaveIt) {
    std::vector<BenchmarkInfo> catalog = small_catalog();
    catalog[2].parameters = catalog[0].parameters;
    const auto resolved = [&](const std::vector<std::string>& only) {
        return resolve_suite(parse_yaml("seed: 1", "s.yaml"), {.set = {"args=0..2"}, .only = only},
                             catalog);
    };
    EXPECT_THAT(resolved({"launch"}).tasks.at(0).settings.at("args"), ElementsAre("0", "1", "2"));
    EXPECT_THAT([&] { resolved({}); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(
                                           "launch.queued.args or latency.shared.args")));
}

TEST(SuiteOverrides, ABadSetIsNamed) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"timeout", "write KEY=VALUE"},
        {"timeout=", "timeout: the value is missing"},
        {"timout=1s", "unknown key `timout`; the nearest valid key is `timeout`"},
        {"launch.queued.cnt=1", "unknown key `cnt`; the nearest valid key is `count`"},
        {"lunch.queued.count=1",
         "unknown key `lunch.queued.count`; the nearest valid key is `launch.queued.count`"},
        {"launch.queued.count=1,000", "count: expected one value"},
        {"latency.global.time=1s", "this suite does not run latency.global"},
    };
    for (const auto& [set, message] : cases)
        EXPECT_THAT(suite_error("benchmarks: launch.queued", {.set = {set}}),
                    StartsWith(std::string("--set ").append(set).append(": ").append(message)));
}

TEST(SuiteOverrides, OnlyKeepsTheTasksThatGiveASelectedMetric) {
    const auto kept = [](std::vector<std::string> only) {
        return task_names(suite_of("only: launch", {.only = std::move(only)}));
    };
    EXPECT_THAT(kept({}), ElementsAre("launch.queued"));
    EXPECT_THAT(kept({"latency"}), ElementsAre("latency.global", "latency.shared"));
    EXPECT_THAT(kept({"latency.level", "*.QUEUED"}),
                ElementsAre("launch.queued", "latency.global"));
}

TEST(SuiteOverrides, EveryPatternMustSelectSomething) {
    EXPECT_EQ(suite_error("seed: 1", {.only = {"launch", "latency.shard"}}),
              "--only: `latency.shard` selects nothing; the nearest benchmark is `latency.shared`");
    EXPECT_EQ(suite_error("benchmarks: launch.queued", {.only = {"latency"}}),
              "--only: `latency` selects nothing that this suite runs");
}

TEST(BuiltInSuites, MatchTheirFilesAndSurviveBeingWritten) {
    const Catalog catalog = kernels::benchmark_infos();
    for (const std::string name : {"quick", "full", "soak", "fabric"}) {
        const Suite suite = load_suite(name, {}, catalog);
        EXPECT_EQ(suite.name, name);
        EXPECT_EQ(load_suite("../jobs/" + name + ".yaml", {}, catalog), suite);
        EXPECT_EQ(resolve_suite(parse_yaml(to_yaml(suite), "copy"), {}, catalog), suite);
    }
}

TEST(BuiltInSuites, MeasurePairsInFullOrWhenAskedTo) {
    const Catalog catalog = kernels::benchmark_infos();
    const auto has_pairs = [](const Suite& suite) {
        return std::ranges::count(suite.tasks, "peer.bandwidth", &Task::benchmark) > 0;
    };
    EXPECT_TRUE(has_pairs(load_suite("full", {}, catalog)));
    EXPECT_FALSE(has_pairs(load_suite("quick", {.only = {"*.bandwidth"}}, catalog)));

    Overrides asked{.only = {"launch.queued", "Peer"}};
    asked.set = {"peer.bandwidth.bytes=1MiB"};
    const Suite suite = load_suite("quick", asked, catalog);
    ASSERT_EQ(suite.tasks.size(), 3U);
    EXPECT_THAT(suite.tasks[1].settings.at("bytes"), ElementsAre("1MiB"));
    EXPECT_EQ(resolve_suite(parse_yaml(to_yaml(suite), "copy"), {}, catalog), suite);
}

TEST(BuiltInSuites, DrawFullPowerOnlyWhereThatIsMeant) {
    const Catalog catalog = kernels::benchmark_infos();
    const auto has = [&](const char* task, const char* suite, const Overrides& overrides = {}) {
        return std::ranges::count(load_suite(suite, overrides, catalog).tasks, task,
                                  &Task::benchmark) > 0;
    };
    EXPECT_TRUE(has("load.burn", "full") && has("load.burn", "soak"));
    EXPECT_FALSE(has("load.burn", "quick"));
    EXPECT_FALSE(has("load.burn", "full", {.set = {"load.burn=off"}}));
    EXPECT_FALSE(has("load.pulse", "full") || has("load.pulse", "soak"));
    EXPECT_FALSE(has("load.pulse", "full", {.only = {"load"}}));
    EXPECT_THROW(has("load.pulse", "quick", {.only = {"load"}}), InputError);
    EXPECT_TRUE(has("load.pulse", "quick", {.only = {"load.pulse"}}));
    EXPECT_EQ(resolve_suite(parse_yaml("name: full", "s.yaml"), {}, catalog).tasks,
              load_suite("full", {}, catalog).tasks);
}

TEST(BuiltInSuites, AreListedWhenTheNameIsUnknown) {
    EXPECT_EQ(refusal([] { load_suite("ful", {}, small_catalog()); }),
              "the suite `ful` is neither a file nor one of quick, full, soak, fabric");
}

TEST(Ranges, StandForTheirValues) {
    const auto args = [](const std::string& values) {
        return suite_of("benchmarks: launch.queued", {.set = {"launch.queued.args=" + values}})
            .tasks.at(0)
            .settings.at("args");
    };
    EXPECT_THAT(args("0..3"), ElementsAre("0", "1", "2", "3"));
    EXPECT_THAT(args("0..1,7,10 .. 15:2"), ElementsAre("0", "1", "7", "10", "12", "14"));
    EXPECT_THAT(args("[2..40:X4, 3..3]"), ElementsAre("2", "8", "32", "3"));
}

TEST(Ranges, OfSizesAndTimesTakeAStep) {
    const auto values = [](ValueKind kind, const std::string& text) {
        return read_values(parse_yaml(text, "s.yaml"), {.kind = kind, .is_list = true});
    };
    EXPECT_THAT(values(ValueKind::bytes, "512KiB..2MiB:x2"), ElementsAre("512KiB", "1MiB", "2MiB"));
    EXPECT_EQ(values(ValueKind::duration, "0.1s..0.3s:0.1s"),
              values(ValueKind::duration, "[0.1s, 0.2s, 0.3s]"));
    EXPECT_THAT(refusal([&] { values(ValueKind::bytes, "1KiB..1MiB"); }),
                HasSubstr("needs a step"));
}

TEST(Ranges, AreRefusedWithTheCause) {
    for (const auto& [setting, cause] : {std::pair{"args=5..1", "runs backwards"},
                                         {"args=0..", "needs two ends"},
                                         {"args=0...5", "needs two ends"},
                                         {"args=0..501", "too large"},
                                         {"args=0..8:x2", "never gets past its start"},
                                         {"args=1..8:0", "never gets past its start"},
                                         {"args=0..3,2", "in the list twice"},
                                         {"count=1..3", "found a range"},
                                         {"depth=1..1G", "more than 10000 values"}})
        EXPECT_THAT(suite_error("seed: 1", {.set = {std::string("launch.queued.") + setting}}),
                    HasSubstr(cause));
}

}  // namespace
}  // namespace shakedown::config
