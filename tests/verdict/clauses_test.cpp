#include "orchestrator/verdict/clauses.hpp"

#include <gmock/gmock.h>

#include "tests/verdict/slots.hpp"

namespace shakedown::made_up {
namespace {

using verdict::Clause;
using verdict::Standing;

/// How many pass, are unchecked, are waived and fail.
std::string tally_of(const Clause& clause) {
    return fmt::format("{} {} {} {}{}", clause.count(Standing::passes),
                       clause.count(Standing::unchecked), clause.count(Standing::waived),
                       clause.count(Standing::fails), clause.is_incomplete ? " incomplete" : "");
}

TEST(Clauses, EachCountsItsOwnPartsAndNamesTheWorst) {
    NodeReport second = racked(2, {100, 101, 97.5, 100});
    second.results[0].status = Status::wrong_answer;
    const verdict::Assessment all = assessed({racked(1, {98, 100, 100, 102}), second}, R"(
limits:
  - {name: A, metric: memory.bandwidth, min: 99}
  - {name: B, metric: memory.bandwidth, max: 110}
  - {name: C, metric: latency.shared, max: 30}
inventory:
  - {nodes: gpu01, gpus: 4, facts: {serial: "010[0-2]"}}
waivers:
  - {nodes: gpu01, limit: A, reason: r, until: 2999-01-01}
)");
    const std::vector<Clause> clauses = clauses_of(all);
    EXPECT_THAT(
        text::each_of(clauses, tally_of),
        testing::ElementsAre("5 1 1 1 incomplete", "7 1 0 0 incomplete", "0 0 0 0 incomplete",
                             "3 0 0 1", "7 0 0 1", "0 8 0 0", "7 1 0 0", "8 0 0 0 incomplete"));
    EXPECT_EQ(clauses[0].worst.value, 97.5);
    EXPECT_EQ(clauses[0].worst.part->device, "GPU-00020002");
    EXPECT_THAT(clauses[0].waivers, testing::ElementsAre(0));
    EXPECT_EQ(clauses[1].worst.value, 102);
    EXPECT_THAT(clauses[1].waivers, testing::IsEmpty());
}

TEST(Clauses, AMissingGpuCountsUnderEachAndAReplacedOneUnderNone) {
    const verdict::Assessment all = assessed(
        {racked(1, {50, 100, 100, 100}), in_run(2, refitted(racked(1), 0, "GPU-aaaaaaaa"))},
        "limits: [{metric: memory.bandwidth, min: 99}]\n"
        "inventory: [{nodes: 'gpu[01-02]', gpus: 4}]\n"
        "replaced: [{device: GPU-00010000}]");
    const std::vector<Clause> clauses = clauses_of(all);
    EXPECT_EQ(clauses[0].worst.value, 100);
    for (const Clause& clause : clauses)
        EXPECT_EQ(tally_of(clause), clause.kind == Clause::Kind::health ? "0 8 0 0 incomplete"
                                                                        : "4 4 0 0 incomplete");
}

TEST(Clauses, ALimitOnLinksCountsLinks) {
    NodeReport report = racked(1);
    for (std::size_t from = 0; from < 4; ++from)
        for (std::size_t to = 0; to < 4; ++to)
            if (from != to)
                add_result(report, from, load, {from == 2 || to == 2 ? 40.0 : 100.0}).subject = {
                    .peer_node = "gpu01", .peer = report.devices[to].id};
    const verdict::Assessment all = assessed({report}, "limits: [{metric: load.*, min: 90}]");
    const Clause clause = clauses_of(all).front();
    EXPECT_EQ(tally_of(clause), "6 0 0 6");
    EXPECT_EQ(clause.worst.value, 40);
}

}  // namespace
}  // namespace shakedown::made_up
