#include <gmock/gmock.h>

#include <map>

#include "orchestrator/text/headline.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/verdict/slots.hpp"

namespace shakedown::made_up {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Delivery : public testing::Test {
protected:
    static NodeReport two_gpus(int number) { return racked(number, {100, 100}); }

    verdict::Rules rules_with(const std::string& table, const std::string& more = {}) const {
        folder_.write("list.csv", table);
        return verdict::read_rules(
            folder_.write("rules.yaml", "inventory: [{devices: list.csv}]\n" + more));
    }

    static constexpr const char* both_nodes =
        "node,serial\ngpu01,0100\ngpu01,0101\ngpu02,0200\ngpu02,0201\n";

private:
    support::TempFolder folder_;
};

TEST_F(Delivery, AListIsReadAsSpreadsheetsSaveIt) {
    for (const char* table :
         {"node,serial\ngpu01,0100\ngpu01,0101\n",
          "node,serial\ngpu01.example.org,0100\ngpu01.example.org,0101\n",
          "\xEF\xBB\xBFPacking list 7\r\n\r\nPos;Serial Number;Hostname\r\n1;100;GPU01\r\n"
          "2;=\"0101\";gpu01\r\n;;\r\n;2;Total\r\n",
          "serial\tnode\n'0100\tgpu01\n101.0\t gpu01 \n"})
        EXPECT_EQ(text::headline(assessed({two_gpus(1)}, rules_with(table))),
                  "PASS: 2 of 2 GPUs pass")
            << table;
}

TEST_F(Delivery, AWrongNumberFailsAndOneInTheWrongNodeSaysWhereItBelongs) {
    const NodeReport first = refitted(two_gpus(1), 0, "GPU-aaaaaaaa", "0200");
    const NodeReport second = refitted(two_gpus(2), 0, "GPU-bbbbbbbb", "7777");
    const verdict::Verdict verdict = assessed({first, second}, rules_with(both_nodes)).verdict;
    ASSERT_EQ(grades(verdict), "F.F.");
    EXPECT_THAT(text::sentence(verdict.devices[0].findings.at(0)),
                HasSubstr("has its serial number 0200 in gpu02"));
    EXPECT_THAT(text::sentence(verdict.devices[2].findings.at(0)),
                testing::AllOf(HasSubstr("7777 is not on the"), HasSubstr("the node lacks 0200")));
}

TEST_F(Delivery, WhatIsListedAndNotFoundIsMissing) {
    const verdict::Assessment all = assessed({racked(1, {100})}, rules_with(both_nodes));
    EXPECT_EQ(text::headline(all),
              "INCOMPLETE: 1 of 4 GPUs passes; 3 are missing (1 on gpu01; all of gpu02)");
    EXPECT_THAT(missing_in(all.verdict),
                ElementsAre(HasSubstr("not found: 0101"), HasSubstr("gpu02: in the inventory")));
}

TEST_F(Delivery, NothingPassesUnchecked) {
    NodeReport unknown = two_gpus(1);
    unknown.devices[1].facts.erase(device_fact::serial);
    const verdict::Verdict verdict =
        assessed({unknown, two_gpus(2), two_gpus(3)}, rules_with(both_nodes)).verdict;
    EXPECT_EQ(grades(verdict), ".i....");
    EXPECT_THAT(verdict.exclude, ElementsAre("gpu01", "gpu03"));
}

TEST_F(Delivery, ASuccessorNeedsNoRowEvenIfNoRunSawTheGpuThatItReplaces) {
    const NodeReport repaired = in_run(2, refitted(two_gpus(2), 1, "GPU-aaaaaaaa"));
    for (const NodeReport& first : {two_gpus(2), racked(2, {100})}) {
        const std::vector reports{two_gpus(1), first, repaired};
        EXPECT_EQ(assessed(reports, rules_with(both_nodes)).verdict.grade, verdict::Grade::fail);
        EXPECT_EQ(
            text::headline(assessed(reports, rules_with(both_nodes, "replaced: [{device: 0201}]"))),
            "PASS: 4 of 4 GPUs pass");
    }
}

TEST_F(Delivery, BadInputNamesTheFileTheLineAndTheCause) {
    for (const auto& [table, message] : std::map<std::string, std::string>{
             {"node,seriel\ngpu01,1\n", "list.csv: line 1: no column `serial`; the nearest is"},
             {"node,serial\ngpu01,1.65492E+12\n", "line 2: \"1.65492E+12\" is not one serial"},
             {"node,serial\ngpu01,1\n,2\n", "line 3: the row has no node"},
             {"node,serial\ngpu01,1\ngpu02,\n", "line 3: the row has no serial number"},
             {"node,serial\ngpu01,1\ngpu02,01\n", "line 3: the serial number \"01\" is listed for"},
             {"node,serial\ngpu 01,1\n", "line 2: \"gpu 01\" is not one node's name"},
             {"node,serial\n", "no serial number follows"},
             {"node,serial\ngpu01,1,M\xFCller\n", "line 2"}}) {
        const std::string& bytes = table;
        EXPECT_THAT(refusal_by([&] { rules_with(bytes); }),
                    testing::AllOf(HasSubstr("rules.yaml:1: "), HasSubstr(message)));
    }
}

}  // namespace
}  // namespace shakedown::made_up
