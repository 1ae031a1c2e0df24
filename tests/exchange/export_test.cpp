#include "orchestrator/exchange/export.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "model/text.hpp"
#include "orchestrator/exchange/import.hpp"
#include "orchestrator/store/report_file.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/write_fleet.hpp"

namespace shakedown::exchange {
namespace {

using support::FaultKind;

class Export : public testing::Test {
protected:
    std::string exported(const std::vector<std::string>& names,
                         ExportFormat format = ExportFormat::csv) {
        std::vector<store::StoredRun> runs(names.size());
        std::ranges::transform(names, runs.begin(), [&](const std::string& name) {
            return store::open_run(folder / name);
        });
        std::ostringstream out;
        omissions = export_runs(runs, {format, only, samples}, out);
        return out.str();
    }

    void generate(const std::string& name, std::uint64_t run, std::vector<support::Fault> faults) {
        support::write_fleet({.nodes = {support::nodes_of(3, 1, support::GpuModel::k20)},
                              .faults = std::move(faults),
                              .detail = support::Detail::lean,
                              .run = run},
                             folder / name);
    }

    support::TempFolder folder;
    std::vector<std::string> only;
    bool samples = false;
    ExportOmissions omissions;
};

TEST_F(Export, NamesTheClusterInEveryForm) {
    generate("run", 0, {});
    NodeReport report = store::read_whole_report(folder / "run/nodes/gpu01.h5");
    report.host[host_fact::slurm_cluster] = "theirs";
    set_samples(report.results.at(0), {1});
    folder.write("theirs.h5", store::report_image(report));
    using testing::HasSubstr;
    EXPECT_THAT(exported({"theirs.h5"}), HasSubstr(",theirs\n"));
    EXPECT_THAT(exported({"theirs.h5"}, ExportFormat::json),
                HasSubstr(R"("slurm_cluster":"theirs")"));
    EXPECT_THAT(exported({"theirs.h5"}, ExportFormat::prometheus),
                HasSubstr(R"(slurm_cluster="theirs")"));
    samples = true;
    EXPECT_THAT(exported({"theirs.h5"}), HasSubstr(",theirs,"));
}

TEST_F(Export, SurvivesImportWithFailuresAndARetest) {
    generate("run", 0, {{FaultKind::wrong_answer, 0}, {FaultKind::timeout, 1}});
    generate("run/retest", 1, {});
    const std::string table = exported({"run"});
    EXPECT_THAT(table, testing::HasSubstr(",wrong_answer,"));
    const ImportedTable imported = import_table(table, {});
    EXPECT_EQ(imported.runs.size(), 2);
    EXPECT_THAT(imported.notes, testing::IsEmpty());
    save_import(imported, folder / "imported");
    EXPECT_TRUE(exported({"imported"}) == table);
}

TEST_F(Export, GivesOnlyWhatMatchesAndRefusesAPatternThatDoesNot) {
    generate("run", 0, {});
    only = {"memory.bandwidth"};
    const std::string table = exported({"run"});
    EXPECT_THAT(table, testing::HasSubstr(",memory.bandwidth,"));
    EXPECT_THAT(table, testing::Not(testing::HasSubstr("launch")));
    only.emplace_back("lunch");
    EXPECT_THROW(exported({"run"}), InputError);
}

TEST_F(Export, GivesEachSampleARowAndEachParameterAColumn) {
    save_import(import_table("node,device,model,metric,params,details,better,status,value\n"
                             "a,0,X,t,bytes=1KiB mode==1,burst_size=2,lower,ok,3\n"
                             "a,0,X,t,bytes=1KiB mode==1,burst_size=2,lower,ok,1.5\n"
                             "a,0,X,t,bytes=1KiB mode==1,burst_size=2,lower,ok,2\n"
                             "b,0,X,t,id=007,,lower,ok,4\n"
                             "c,0,X,t,,,lower,timeout,\n",
                             {}),
                folder / "run");
    samples = true;
    using testing::EndsWith;
    const std::string table = exported({"run"});
    EXPECT_THAT(split(table, '\n'),
                testing::ElementsAre(
                    EndsWith(",members,slurm_cluster,bytes,id,param_mode,burst,sample,value"),
                    EndsWith(",1024,,'=1,0,0,3"), EndsWith(",1024,,'=1,0,1,1.5"),
                    EndsWith(",1024,,'=1,1,2,2"), EndsWith(",,007,,,0,4"), ""));
    EXPECT_THAT(omissions.missing, testing::ElementsAre(testing::HasSubstr("of 1 result")));
    EXPECT_THAT(exported({"run"}, ExportFormat::json),
                testing::HasSubstr(R"("id":"007","param_mode":null,"burst":null,"sample":0,)"));
    EXPECT_THROW(exported({"run"}, ExportFormat::prometheus), InputError);
}

TEST_F(Export, GivesBackWhatAnotherToolsTableSaid) {
    save_import(import_table("node,device,model,benchmark,metric,better,value,max,run_id\n"
                             "=A1,@d,\"K20, \"\"X\"\"\",hpl,time,lower,-1.5,2,r\n",
                             {}),
                folder / "run");
    EXPECT_THAT(
        exported({"run"}),
        testing::HasSubstr("\n'=A1,'@d,\"K20, \"\"X\"\"\",,hpl,time,,,lower,ok,,-1.5,,,,,,2,r,"));
}

// Never change this table: it stands for those that users keep, and for the scripts that read them.
TEST_F(Export, KeepsTheColumnsOfTheFirstRelease) {
    const std::string header =
        "node,device,model,backend,benchmark,metric,params,unit,better,status,reason,value,n,mean,"
        "stddev,min,p99,max,run_id,timer,method,mode,p999,precision,task,details,headline,judged,"
        "side,tolerance,sample_order,device_type,mig_profile,driver,host_cpu,run_started";
    const std::string row =
        "n,d,K20,cuda,a,a.b,x=1,us,higher,ok,why,1,2,3,4,5,6,7,r,events,m/1,isolated,8,9,a.c,y=2,"
        "yes,no,host,0.03,series,cpu,1g.5gb,470,Xeon,10";
    save_import(import_table(header + '\n' + row, {}), folder / "run");
    const std::string table = exported({"run"});
    EXPECT_THAT(table, testing::StartsWith(header));
    EXPECT_THAT(table, testing::HasSubstr('\n' + row));
}

TEST_F(Export, WritesAReportThatIsGivenTwiceOnce) {
    generate("run", 0, {});
    EXPECT_TRUE(exported({"run", "run/nodes/gpu02.h5"}) == exported({"run"}));
}

TEST_F(Export, GivesPrometheusEachSeriesOnce) {
    generate("run", 0, {});
    std::filesystem::copy(folder / "run", folder / "copy",
                          std::filesystem::copy_options::recursive);
    EXPECT_TRUE(exported({"run", "copy"}, ExportFormat::prometheus) ==
                exported({"run"}, ExportFormat::prometheus));

    // A copy that was resumed has the same id, and more to tell.
    const std::string early = "run_id,node,device,model,metric,better,value\nr,n,d,m,a,lower,1\n";
    save_import(import_table(early, {}), folder / "early");
    save_import(import_table(early + "r,n,d,m,b,lower,2\n", {}), folder / "late");
    EXPECT_EQ(exported({"early", "late"}, ExportFormat::prometheus),
              exported({"late"}, ExportFormat::prometheus));
}

TEST_F(Export, NamesWhatItLeavesOutAndWritesTheRest) {
    generate("run", 0, {{FaultKind::missing_node, 2}});
    folder.write("run/nodes/gpu01.h5", "");
    const std::string json = exported({"run"}, ExportFormat::json);
    EXPECT_THAT(json, testing::StartsWith("[\n{\"node\":\"gpu02\","));
    EXPECT_THAT(json, testing::EndsWith("}\n]\n"));
    EXPECT_THAT(omissions.unreadable, testing::ElementsAre(testing::HasSubstr("gpu01.h5")));
    EXPECT_THAT(omissions.missing, testing::ElementsAre(testing::EndsWith("no report of gpu03")));
}

}  // namespace
}  // namespace shakedown::exchange
