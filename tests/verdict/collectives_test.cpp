#include <gmock/gmock.h>

#include "model/collective.hpp"
#include "orchestrator/groups/search.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "tests/verdict/made_up.hpp"

namespace shakedown::verdict {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Metric allreduce_metric{
    .name = "collective.allreduce", .unit = "GB/s", .better = Better::higher, .side = Side::host};

/// Made-up nodes of two GPUs, four to a leaf, whose groups go at the pace of their slowest.
class MadeUpGroups {
public:
    explicit MadeUpGroups(const std::vector<int>& numbers) {
        for (const int number : numbers) {
            NodeReport& report =
                reports.emplace_back(made_up::node({100, 100}, made_up::bandwidth, number));
            report.host[host_fact::switches] = fmt::format("spine.leaf{}", (number + 3) / 4);
            report.metrics.push_back(allreduce_metric);
        }
    }

    explicit MadeUpGroups(int nodes = 12) : MadeUpGroups(first(nodes)) {}

    std::vector<NodeReport> reports;
    std::map<std::string, double> speeds;
    std::map<std::string, Status> faults;
    collective::Library library = collective::Library::nccl;

    /// Adds the rounds that a run would take.
    std::vector<NodeReport> measured() {
        std::vector<groups::Node> nodes;
        nodes.reserve(reports.size());
        for (const NodeReport& report : reports)
            nodes.push_back({report.host.at(host_fact::switches)});
        std::vector<groups::Round> done;
        while (auto round = groups::next_round(nodes, done, 0.07)) {
            for (groups::Trial& trial : round->trials) trial.rate = row_of(trial.members).value();
            done.push_back(std::move(*round));
        }
        std::vector<NodeReport> all = reports;
        for (const groups::Trial& trial : groups::standing_trials(done))
            all[trial.members.front()].results.push_back(row_of(trial.members));
        return all;
    }

    Result row_of(const groups::Members& members) const {
        Result row{.backend = collective::backend_of(library),
                   .task = allreduce_metric.name,
                   .metric = allreduce_metric.name,
                   .params = join_params(collective::params_of(library, 1024)),
                   .unit = "GB/s",
                   .better = Better::higher,
                   .judged = true};
        std::vector<std::string> names;
        double rate = 100;
        for (const std::uint32_t node : members) {
            const std::string& name = names.emplace_back(reports[node].node.name);
            if (speeds.contains(name)) rate = std::min(rate, speeds.at(name));
        }
        if (names.size() > 1) row.subject.members = hostlist::compress(names);
        set_samples(row, {rate});
        for (const std::string& name : names)
            if (faults.contains(name)) set_failure(row, faults.at(name), "made up");
        return row;
    }

private:
    static std::vector<int> first(int count) {
        std::vector<int> numbers;
        for (int number = 1; number <= count; ++number) numbers.push_back(number);
        return numbers;
    }
};

std::vector<std::string> subjects_in_trouble(const Verdict& verdict) {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < verdict.size(); ++i)
        if (const SubjectVerdict& own = verdict.of(i); own.grade != Grade::pass)
            lines.push_back(fmt::format("{} {}", name_of(own.grade), own.label()));
    return lines;
}

std::vector<NodeReport> and_retest(std::vector<NodeReport> reports, MadeUpGroups later) {
    for (const NodeReport& report : later.measured()) reports.push_back(made_up::as_retest(report));
    return reports;
}

TEST(Collectives, HealthyGroupsPass) {
    for (const int nodes : {2, 3, 8, 12})
        EXPECT_EQ(made_up::verdict_on(MadeUpGroups(nodes).measured()).grade, Grade::pass) << nodes;
}

TEST(Collectives, ASlowNodeFailsAloneUntilARetestWithOnePartnerClearsIt) {
    for (const int nodes : {3, 8, 12}) {
        MadeUpGroups cluster(nodes);
        cluster.speeds["gpu03"] = 80;
        const Verdict verdict = made_up::verdict_on(cluster.measured());
        ASSERT_THAT(subjects_in_trouble(verdict), ElementsAre("fail gpu03")) << nodes;
        EXPECT_THAT(verdict.exclude, ElementsAre("gpu03"));
        EXPECT_THAT(verdict.suspects, IsEmpty());
        EXPECT_THAT(text::sentence(verdict.subjects.back().findings.at(0)),
                    HasSubstr("is 80.0 GB/s, 20% below"));

        MadeUpGroups mended({2, 3});
        const Verdict later = made_up::verdict_on(and_retest(cluster.measured(), mended));
        EXPECT_THAT(subjects_in_trouble(later), IsEmpty()) << nodes;
        mended.speeds = cluster.speeds;
        EXPECT_THAT(made_up::verdict_on(and_retest(cluster.measured(), mended)).exclude,
                    ElementsAre("gpu03"));
    }
}

TEST(Collectives, ANodeThatHangsItsGroupsIsIncompleteAloneUntilItIsRetestedInOne) {
    MadeUpGroups cluster;
    cluster.faults["gpu06"] = Status::timeout;
    const Verdict verdict = made_up::verdict_on(cluster.measured());
    EXPECT_THAT(subjects_in_trouble(verdict), ElementsAre("incomplete gpu06"));
    EXPECT_THAT(verdict.exclude, ElementsAre("gpu06"));

    const auto grade_after = [&](const std::vector<int>& retested) {
        return made_up::verdict_on(and_retest(cluster.measured(), MadeUpGroups(retested))).grade;
    };
    EXPECT_EQ(grade_after({6}), Grade::incomplete);
    EXPECT_EQ(grade_after({1, 2}), Grade::incomplete);
    EXPECT_EQ(grade_after({6, 7}), Grade::pass);
}

TEST(Collectives, AWholeJobThatHangsIsNotMadeUpForByItsLeaves) {
    MadeUpGroups cluster;
    std::vector<NodeReport> reports = cluster.measured();
    set_failure(reports[0].results.back(), Status::timeout, "made up");
    EXPECT_THAT(subjects_in_trouble(made_up::verdict_on(reports)),
                ElementsAre("incomplete gpu[01-12]"));
}

TEST(Collectives, WrongSumsFailTheirNodeForGood) {
    MadeUpGroups cluster;
    cluster.faults["gpu06"] = Status::wrong_answer;
    EXPECT_THAT(subjects_in_trouble(made_up::verdict_on(cluster.measured())),
                ElementsAre("fail gpu06"));
    EXPECT_THAT(made_up::verdict_on(and_retest(cluster.measured(), MadeUpGroups({6, 7}))).exclude,
                ElementsAre("gpu06"));
}

TEST(Collectives, AGpuThatFailsExplainsItsNodeThroughNcclAndNotThroughMpi) {
    MadeUpGroups cluster;
    cluster.speeds["gpu03"] = 30;
    set_samples(cluster.reports[2].results[0], {50});
    for (std::uint32_t node = 0; node < 12; ++node)
        cluster.reports[node].results.push_back(cluster.row_of({node}));
    EXPECT_THAT(subjects_in_trouble(made_up::verdict_on(cluster.measured())),
                ElementsAre(HasSubstr("fail gpu03 GPU-")));
    cluster.library = collective::Library::mpi;
    EXPECT_THAT(subjects_in_trouble(made_up::verdict_on(cluster.measured())),
                ElementsAre(HasSubstr("fail gpu03 GPU-"), "fail gpu03"));
}

TEST(Collectives, MpiHasMoreLeewayUnlessTheRulesNameATolerance) {
    MadeUpGroups cluster(8);
    cluster.library = collective::Library::mpi;
    const auto trouble_at = [&](double speed, const std::string& rules = "") {
        cluster.speeds["gpu08"] = speed;
        return subjects_in_trouble(made_up::verdict_on(cluster.measured(), rules));
    };
    EXPECT_THAT(trouble_at(67), IsEmpty());
    EXPECT_THAT(trouble_at(50), ElementsAre("warn gpu08"));
    EXPECT_THAT(trouble_at(40), ElementsAre("fail gpu08"));
    EXPECT_THAT(trouble_at(67, "tolerance: {metrics: {collective: 10%}}"),
                ElementsAre("fail gpu08"));
}

TEST(Collectives, ALeafThatIsSlowThroughoutFailsAsOneAndExcludesNoNode) {
    MadeUpGroups cluster(40);
    for (const char* node : {"gpu05", "gpu06", "gpu07", "gpu08"}) cluster.speeds[node] = 60;
    const Verdict verdict = made_up::verdict_on(cluster.measured());
    EXPECT_THAT(subjects_in_trouble(verdict), ElementsAre("fail gpu[05-08]"));
    EXPECT_THAT(verdict.exclude, IsEmpty());
}

TEST(Collectives, ALimitOnTheWholeJobFailsItUnlessANodeIsToBlame) {
    const std::string limit =
        "limits: [{metric: collective.allreduce, model: group of 12 nodes, min: 101}]";
    MadeUpGroups cluster;
    EXPECT_THAT(subjects_in_trouble(made_up::verdict_on(cluster.measured(), limit)),
                ElementsAre("fail gpu[01-12]"));
    cluster.speeds["gpu03"] = 80;
    EXPECT_THAT(subjects_in_trouble(made_up::verdict_on(cluster.measured(), limit)),
                ElementsAre("fail gpu03"));
    EXPECT_THAT(subjects_in_trouble(made_up::verdict_on(
                    and_retest(cluster.measured(), MadeUpGroups({2, 3})), limit)),
                ElementsAre("fail gpu[01-12]"));
}

}  // namespace
}  // namespace shakedown::verdict
