#include <gmock/gmock.h>

#include <filesystem>

#include "kernels/catalog.hpp"
#include "orchestrator/config/suite.hpp"
#include "orchestrator/config/yaml.hpp"
#include "tests/config/refusal.hpp"

namespace shakedown::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view two_commands = R"yaml(benchmarks: [latency.shared]
commands:
  - name: Stream
    run: [./stream, -n, 010, "", "a, b; $(c)"]
    timeout: 5m
    figures:
      - {metric: triad, pattern: 'Triad:\s+(\S+)', unit: MB/s, better: higher}
  - {name: hpl, scope: cluster, run: xhpl, parser: HPL}
)yaml";

Suite site_suite(std::string_view text, const Overrides& overrides = {}) {
    return resolve_suite(parse_yaml(text, "s.yaml"), overrides, kernels::benchmark_infos());
}

TEST(Commands, AreReadAsWrittenAndReadBack) {
    const Suite suite = site_suite(two_commands);
    EXPECT_THAT(
        suite.commands,
        ElementsAre(
            SiteCommand{.name = "stream",
                        .run = {"./stream", "-n", "010", "", "a, b; $(c)"},
                        .timeout_s = 300,
                        .figures = {{"triad", R"(Triad:\s+(\S+))", "MB/s", Better::higher}}},
            SiteCommand{.name = "hpl",
                        .scope = CommandScope::cluster,
                        .run = {"xhpl"},
                        .parser = ImportFormat::hpl}));
    EXPECT_EQ(site_suite(to_yaml(suite)), suite);
}

TEST(Commands, AreChosenOnTheCommandLineButNeverWrittenThere) {
    const auto work = [](const Overrides& overrides) {
        const Suite suite = site_suite(two_commands, overrides);
        EXPECT_EQ(site_suite(to_yaml(suite)), suite);
        std::string names = suite.tasks.empty() ? "" : "benchmark ";
        for (const SiteCommand& command : suite.commands) names += command.name + ' ';
        return names;
    };
    EXPECT_EQ(work({.only = {"latency"}}), "benchmark ");
    EXPECT_EQ(work({.only = {"site"}}), "stream hpl ");
    EXPECT_EQ(work({.only = {"site.stream.triad"}}), "stream ");
    EXPECT_EQ(work({.set = {"site.stream=off"}}), "benchmark hpl ");
    EXPECT_EQ(work({.set = {"cluster_commands=off"}, .only = {"site.hpl.rate", "latency"}}),
              "benchmark ");
    EXPECT_EQ(site_suite(two_commands, {.set = {"site.hpl.timeout=2h"}}).commands.at(1).timeout_s,
              7200);
    EXPECT_THAT(refusal([&] { work({.set = {"commands=[{name: a, run: b}]"}}); }),
                HasSubstr("only from a suite's file"));
    EXPECT_THAT(refusal([&] { work({.set = {"site.hpl.run=b"}}); }), HasSubstr("`off`"));
    EXPECT_THAT(refusal([&] { work({.set = {"site.hlp=off"}}); }), HasSubstr("no command `hlp`"));
    EXPECT_THAT(refusal([&] { work({.only = {"site.hlp"}}); }),
                HasSubstr("none of this suite's commands"));
}

TEST(Commands, AMistakeIsNamedWithItsLine) {
    const auto figure = [](const std::string& keys) {
        return "run: a, figures: [{metric: m, " + keys + "}]";
    };
    for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
             {"run: a, timout: 1s", "the nearest valid key is `timeout`"},
             {"scope: node", "the key `run` is missing"},
             {"run: []", "the program is missing"},
             {"run: ./stream 10", "is a line for a shell"},
             {"run: [./stream -n 10]", "is a line for a shell"},
             {"run: [srun, a]", "needs `scope: cluster`"},
             {"run: a, scope: gpu", "not one of device, node, cluster"},
             {"run: a, timeout: 5", "timeout"},
             {"run: a, parser: nccl", "not one of csv, nccl-tests"},
             {"run: a, parser: dcgmi, scope: cluster", "needs `scope: node`"},
             {figure("pattern: (1), better: lower") + ", parser: hpl", "one of the two"},
             {figure("pattern: (1)"), "the key `better` is missing"},
             {figure("patern: (1)"), "the nearest valid key is `pattern`"},
             {figure("pattern: '(1', better: lower"), "mismatched paren"},
             {figure("pattern: '1', better: lower"), "it has 0 groups"}})
        EXPECT_THAT(
            refusal([&, text = keys] { site_suite("commands:\n  - {name: a, " + text + "}"); }),
            testing::AllOf(testing::StartsWith("s.yaml:2: "), HasSubstr(message)));
    EXPECT_THAT(refusal([] { site_suite("commands: [{name: a.b, run: c}]"); }),
                HasSubstr("not a word"));
    EXPECT_THAT(refusal([] { site_suite("commands: [{name: a, run: c}, {name: A, run: d}]"); }),
                HasSubstr("twice"));
}

TEST(Commands, TheExamplesLoad) {
    std::size_t commands = 0;
    for (const auto& file : std::filesystem::directory_iterator("../jobs/examples"))
        commands += load_suite(file.path(), {}, kernels::benchmark_infos()).commands.size();
    EXPECT_EQ(commands, 5U);
}

}  // namespace
}  // namespace shakedown::config
