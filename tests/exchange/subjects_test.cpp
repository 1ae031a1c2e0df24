#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "orchestrator/exchange/export.hpp"
#include "orchestrator/exchange/import.hpp"
#include "tests/exchange/refusal_of.hpp"
#include "tests/support/temp_folder.hpp"

namespace shakedown::exchange {
namespace {

using testing::HasSubstr;

std::string table_of_subjects(const std::vector<std::string>& rows) {
    std::string table =
        "subject,node,device,model,port,peer_node,peer,members,metric,better,value\n";
    for (const std::string& row : rows) table += row + ",t,higher,5\n";
    return table;
}

const std::string every_subject =
    table_of_subjects({"device,n1,0,K20,,,,", "node,n1,,,,,,", "port,n1,,,rail0,,,",
                       "pair,n1,0,,,n1,1,", "pair,n1,0,,,n1,2,", "pair,n1,,,rail0,n2,rail0,",
                       "pair,n1,,,rail0,n3,rail0,", "group,n1,,,,,,n[1-3]"});

std::string exported_again(const std::string& table, ExportFormat format) {
    const support::TempFolder folder;
    save_import(import_table(table, {.run = {.id = "a"}}), folder.path() / "run");
    std::ostringstream out;
    export_runs(std::vector{store::open_run(folder.path() / "run")}, {format}, out);
    return out.str();
}

TEST(Subjects, SurviveExportAndImport) {
    const std::string csv = exported_again(every_subject, ExportFormat::csv);
    for (const char* end : {",device,,,,", ",node,,,,", ",port,rail0,,,", ",pair,,n1,1,",
                            ",pair,,n1,2,", ",pair,rail0,n3,rail0,", ",group,,,,n[1-3]"})
        EXPECT_THAT(csv, HasSubstr(end + std::string(",\n")));
    EXPECT_EQ(exported_again(csv, ExportFormat::csv), csv);
    EXPECT_THAT(exported_again(csv, ExportFormat::json),
                HasSubstr(R"("subject":"pair","port":"rail0","peer_node":"n2","peer":"rail0")"));
}

TEST(Subjects, EachIsASeriesOfItsOwn) {
    std::istringstream lines(exported_again(every_subject, ExportFormat::prometheus));
    std::set<std::string> series;
    for (std::string line; std::getline(lines, line);)
        if (line.starts_with("shakedown_result{")) series.insert(line);
    EXPECT_EQ(series.size(), 8);
}

TEST(Subjects, WhatGoesWithoutSayingMayBeLeftOut) {
    const std::string terse = table_of_subjects(
        {",n1,0,K20,-,,,", "Node,n1,N/A,,,,,", ",n1,,,rail0,,,", ",n1,0,,,,1,", ",n1,0,,,,2,",
         ",n1,,,rail0,n2,,", ",n1,,,rail0,n3,,", ",,,,,,,\"n3,n1,n2\""});
    EXPECT_EQ(exported_again(terse, ExportFormat::csv),
              exported_again(every_subject, ExportFormat::csv));
}

TEST(Subjects, ATableOfLinksNeedsNoDeviceAndMayHaveAnEmptyDiagonal) {
    const ImportedTable table = import_table(
        "node,peer_node,metric,better,value\nn1,n1,t,higher,N/A\nn1,n2,t,higher,5\n", {});
    ASSERT_EQ(table.runs.at(0).at(0).results.size(), 1);
    EXPECT_TRUE(table.runs[0][0].devices.empty());
    EXPECT_THAT(table.notes, testing::ElementsAre(HasSubstr("with itself")));
}

TEST(Subjects, ARowThatContradictsItselfIsRefused) {
    for (const auto& [row, cause] : std::vector<std::pair<std::string, std::string>>{
             {",n1,,,,,,", "device is empty"},
             {"node,n1,0,,,,,", "device \"0\" does not go with this row's node"},
             {"device,n1,0,K20,,,1,", "--set peer= ignores"},
             {"pair,n1,0,,rail0,n2,1,", "port \"rail0\" does not go"},
             {"pair,n1,,,rail0,,rail0,", "peer_node is empty"},
             {"pair,n1,,,,n2,rail0,", "has no sender"},
             {"port,n1,,,unknown,,,", "is a placeholder"},
             {"group,n1,,,,,,n[1-", "is no host list"},
             {"switch,n1,,,,,,", "has no results"}})
        EXPECT_THAT(refusal_of(table_of_subjects({row})), HasSubstr(cause)) << row;
}

}  // namespace
}  // namespace shakedown::exchange
