#include <gmock/gmock.h>

#include <algorithm>

#include "model/text.hpp"
#include "orchestrator/exchange/import.hpp"
#include "orchestrator/exchange/tool_log.hpp"
#include "orchestrator/store/files.hpp"

namespace shakedown::exchange {
namespace {

using enum ImportFormat;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Lines = std::vector<std::string>;

std::string made_up_log(const std::string& name) {
    return store::read_file("exchange/logs/" + name, most_log_bytes);
}

std::string edited_log(const std::string& name, std::string_view from, std::string_view to) {
    std::string text = made_up_log(name);
    return text.replace(text.rfind(from), from.size(), to);
}

NodeReport report_of_log(ImportFormat format, std::string_view text,
                         Lines constants = {"node=n1"}) {
    return import_log(format, text, {.constants = std::move(constants)}).runs.at(0).at(0);
}

/// `gpu0 rate 1100`
Lines judged_in(const NodeReport& report) {
    Lines lines;
    for (const Result& result : report.results)
        if (result.judged && result.status == Status::ok)
            lines.push_back(result.device.substr(0, 5) + (result.subject.peer.empty() ? "" : ">") +
                            result.subject.peer + " " +
                            result.metric.substr(result.task.size() + 1) + " " +
                            std::to_string(static_cast<int>(result.value())));
    return lines;
}

/// `gpu1 failed`
Lines faults_in(ImportFormat format, std::string_view text) {
    Lines lines;
    for (const Result& result : report_of_log(format, text).results)
        if (exit_status_of(result.status) != ExitStatus::done)
            lines.push_back(result.device.substr(0, 5) + " " + std::string(name_of(result.status)));
    return lines;
}

std::string log_refusal(ImportFormat format, std::string_view text, Lines constants) {
    try {
        report_of_log(format, text, std::move(constants));
    } catch (const InputError& error) {
        return error.what();
    }
    return "accepted";
}

TEST(NcclTests, IsAboutItsNodesAndJudgedAtItsLargestSize) {
    const NodeReport report = report_of_log(nccl_tests, made_up_log("nccl-tests.log"), {});
    EXPECT_EQ(report.node.name, "gpu01");
    EXPECT_THAT(judged_in(report), ElementsAre(" busbw 40"));
    const Result& judged = *std::ranges::find_if(report.results, &Result::judged);
    EXPECT_EQ(judged.params, "bytes=1073741824 op=sum ranks=2 test=all_reduce type=float");
    EXPECT_EQ(judged.subject.members, "gpu[01-02]");
    // One of the three rows has a line of NCCL's in its middle.
    EXPECT_EQ(std::ranges::count(report.results, "site.nccl-tests.busbw", &Result::metric), 3);
}

TEST(NcclTests, ReadsTheColumnsOfOtherVersions) {
    const auto time_and_rate = [](const std::string& header, const std::string& row) {
        const NodeReport report = report_of_log(
            nccl_tests, "# Using devices\n# " + header + "\n" + row + "\n Avg bus bandwidth : 1\n");
        return std::pair(report.results.at(0).value(), report.results.at(1).value());
    };
    const std::string figures = "time algbw busbw error time algbw busbw error";
    EXPECT_EQ(time_and_rate("size count type " + figures, "64 2 float 17 2 3 N/A 18 4 5 N/A"),
              std::pair(17.0, 3.0));
    EXPECT_EQ(
        time_and_rate("size count type root " + figures, "64 2 int8 0 17 2 3 0e+00 18 4 5 0e+00"),
        std::pair(17.0, 3.0));
    EXPECT_EQ(time_and_rate("size count type redop " + figures, "64 2 float 17 2 3 N/A 18 4 5 N/A"),
              std::pair(17.0, 3.0));
    EXPECT_EQ(time_and_rate("bytes N type root time algbw busbw res", "64 2 float 0 0.5 2 3 0e+00"),
              std::pair(500.0, 3.0));
    EXPECT_EQ(time_and_rate("size count type time algbw busbw #wrong timestamp",
                            "64 2 float 17 2 3 0 2026-01-01 10:00:00"),
              std::pair(17.0, 3.0));
}

TEST(NcclTests, ItsOwnFailuresAreFailures) {
    const auto faults_with = [](std::string_view from, std::string_view to) {
        return faults_in(nccl_tests, edited_log("nccl-tests.log", from, to));
    };
    EXPECT_THAT(faults_with("41.00       0", "41.00      12"), ElementsAre(" wrong_answer"));
    EXPECT_THAT(faults_with(": 0 OK", ": 2 FAILED"), ElementsAre(" wrong_answer"));
    EXPECT_THAT(faults_with("16.995", "16.995 FAILED"), ElementsAre(" failed"));
    EXPECT_THAT(faults_with("# Out of", "gpu02: Test NCCL failure x.cu:1 'made up'\n"),
                ElementsAre(" failed"));
    EXPECT_THAT(faults_with("26844   40.00", "\n"), ElementsAre(" error"));
}

TEST(NcclTests, RunsOnOtherNodesStayApart) {
    const std::string first = made_up_log("nccl-tests.log");
    const std::string both = first + replace_each(first, "gpu0", "gpu1");
    EXPECT_EQ(import_log(nccl_tests, both, {}).runs.at(0).size(), 2U);
    EXPECT_THAT(log_refusal(nccl_tests, both, {"node=n1"}), HasSubstr("different nodes"));
}

TEST(Nvbandwidth, GivesFiguresOfGpusAndOfPairsInTheDirectionOfTheData) {
    const NodeReport report = report_of_log(nvbandwidth, made_up_log("nvbandwidth.log"), {});
    EXPECT_EQ(report.node.name, "gpu01");
    EXPECT_EQ(fact(report.devices.at(1).facts, device_fact::pci_address), "0000:2a:00.0");
    EXPECT_THAT(judged_in(report),
                ElementsAre("gpu0 host_to_device_memcpy_ce 50", "gpu1 host_to_device_memcpy_ce 51",
                            "gpu1>gpu0 device_to_device_memcpy_read_ce 300",
                            "gpu0>gpu1 device_to_device_memcpy_read_ce 310",
                            "gpu0>gpu1 device_to_device_bidirectional_memcpy_write_ce 570",
                            "gpu1>gpu0 device_to_device_bidirectional_memcpy_write_ce 570"));
    EXPECT_EQ(report.results.at(6).value(), 700);
    EXPECT_EQ(report.results.at(6).better, Better::lower);

    const NodeReport from_json = report_of_log(nvbandwidth, made_up_log("nvbandwidth.json"), {});
    EXPECT_EQ(from_json.node.name, "gpu01");
    EXPECT_EQ(judged_in(from_json).size(), 4U);
    EXPECT_THAT(judged_in(from_json), testing::IsSubsetOf(judged_in(report)));
}

TEST(Nvbandwidth, ItsOwnFailuresAreFailures) {
    const auto faults_with = [](std::string_view from, std::string_view to) {
        return faults_in(nvbandwidth, edited_log("nvbandwidth.log", from, to));
    };
    EXPECT_THAT(faults_with("Waived:", " Invalid value when checking the pattern at 0x1"),
                ElementsAre(" wrong_answer"));
    EXPECT_THAT(faults_with("Waived:", "[CUDA_ERROR_X] made up in expression f()"),
                ElementsAre(" failed"));
    EXPECT_THAT(faults_with("v0.8", "v0.4"), ElementsAre(" error"));
    EXPECT_THAT(faults_in(nvbandwidth, edited_log("nvbandwidth.json", "Waived", "Running")),
                ElementsAre(" error"));
}

TEST(Dcgmi, FailsTheGpuThatItNames) {
    EXPECT_THAT(faults_in(dcgmi, made_up_log("dcgmi-4.json")), ElementsAre("gpu1 failed"));
    const NodeReport report = report_of_log(dcgmi, made_up_log("dcgmi-4.json"));
    EXPECT_EQ(report.results.at(1).reason, "made-up fault");
    EXPECT_EQ(fact(report.devices.at(1).facts, device_fact::serial), "made-up-1");

    EXPECT_THAT(faults_in(dcgmi, edited_log("dcgmi-3.json", "Pass", "Fail")),
                ElementsAre("gpu1 failed"));
    EXPECT_THAT(faults_in(dcgmi, edited_log("dcgmi-3.json", "Pass", "Not Run")),
                ElementsAre("gpu1 error"));
    EXPECT_EQ(report_of_log(dcgmi, made_up_log("dcgmi-3.json")).devices.at(0).model,
              "NVIDIA device abcd");
}

TEST(Dcgmi, WhatNamesNoGpuIsTheNodes) {
    const auto test = [](const std::string& members) {
        return R"({"DCGM Diagnostic": {"test_categories": [{"tests": [{)" + members + "}]}]}}";
    };
    EXPECT_THAT(faults_in(dcgmi, test(R"("test_summary": {"status": "Fail"})")),
                ElementsAre(" failed"));
    EXPECT_THAT(faults_in(dcgmi, test(R"("results": [{"status": "Skip"}])")),
                ElementsAre(" error"));
    EXPECT_THAT(faults_in(dcgmi, R"({"DCGM Diagnostic": {"runtime_error": "no engine"}})"),
                ElementsAre(" error"));
    const std::string of_two = test(R"("results": [{"gpu_ids": "0,2", "status": "Fail"}])");
    EXPECT_THAT(faults_in(dcgmi, R"({"iterations": [)" + of_two + "]}"),
                ElementsAre("gpu0 failed", "gpu2 failed"));
}

TEST(Hpl, CountsOnlyARateWhoseSolutionWasChecked) {
    const NodeReport report = report_of_log(hpl, made_up_log("hpl.log"), {"node=n[2-3]"});
    EXPECT_THAT(judged_in(report), ElementsAre(" rate 1000", " rate 2000"));
    EXPECT_EQ(report.results.at(1).params, "n=80000 nb=1024 p=2 q=4 variant=WC0");
    EXPECT_EQ(report.results.at(1).subject.members, "n[2-3]");
    EXPECT_THAT(faults_in(hpl, edited_log("hpl.log", "PASSED", "FAILED")),
                ElementsAre(" wrong_answer"));
    EXPECT_THAT(faults_in(hpl, edited_log("hpl.log", "PASSED", "")), ElementsAre(" error"));
    EXPECT_THAT(faults_in(hpl, edited_log("hpl.log", "0 tests skipped", "1 tests skipped")),
                ElementsAre(" error"));
}

TEST(GpuBurn, TakesEachGpusRatesButItsFirst) {
    EXPECT_THAT(judged_in(report_of_log(gpu_burn, made_up_log("gpu-burn.log"))),
                ElementsAre("GPU-1 rate 1200", "GPU-2 rate 1100"));
    // Among unlike GPUs, CUDA's numbers need not be nvidia-smi's.
    EXPECT_THAT(judged_in(report_of_log(gpu_burn, edited_log("gpu-burn.log", "Made-up", "Other"))),
                ElementsAre("gpu0 rate 1200", "gpu1 rate 1100"));
}

TEST(GpuBurn, ItsOkIsNotTakenOnTrust) {
    const std::string log = made_up_log("gpu-burn.log");
    const auto faults_with = [&](std::string_view from, std::string_view to) {
        return faults_in(gpu_burn, edited_log("gpu-burn.log", from, to));
    };
    EXPECT_THAT(faults_with("1: OK", "1: FAULTY"), ElementsAre("GPU-2 wrong_answer"));
    EXPECT_THAT(faults_with("0 - 0 ", "7  (WARNING!)- 0 "), ElementsAre("GPU-1 wrong_answer"));
    EXPECT_THAT(faults_with("20 (1100 Gflop/s)   errors: 0 - 0",
                            "-1 (900 Gflop/s)   errors: 0 - 93  (DIED!)"),
                ElementsAre("GPU-2 failed"));
    const std::string idle =
        replace_each(replace_each(log, "- 10 (900", "- 0 (0"), "- 20 (1100", "- 0 (0");
    EXPECT_THAT(faults_in(gpu_burn, idle), ElementsAre("GPU-2 error"));
    const std::string hung =
        replace_each(replace_each(log, "50.0%", "1.0%"), "- 20 (1100", "- 10 (900");
    EXPECT_THAT(faults_in(gpu_burn, hung), ElementsAre("GPU-2 error"));
}

struct WholeLog {
    ImportFormat format;
    const char* name;
    std::string_view last_words;  // once they are there, no result is missing
};

const std::vector<WholeLog> whole_logs{
    {nccl_tests, "nccl-tests.log", "16.995\n"}, {nvbandwidth, "nvbandwidth.log", "may not reflect"},
    {nvbandwidth, "nvbandwidth.json", "}"},     {dcgmi, "dcgmi-3.json", "}"},
    {hpl, "hpl.log", "End of Tests"},           {gpu_burn, "gpu-burn.log", "GPU 1: OK"}};

TEST(ToolLogs, NoneThatIsCutShortPasses) {
    for (const auto& [format, name, last_words] : whole_logs) {
        const std::string text = made_up_log(name);
        EXPECT_THAT(faults_in(format, text), IsEmpty()) << name;
        const std::size_t whole = text.rfind(last_words) + last_words.size();
        for (std::size_t size = 0; size < whole; size += size + 150 < whole ? 13 : 1) {
            const std::string cut = text.substr(0, size);
            if (log_refusal(format, cut, {"node=n1"}) != "accepted") continue;
            ASSERT_THAT(faults_in(format, cut), testing::Contains(testing::EndsWith(" error")))
                << name << " " << size;
        }
        const std::string half = text.substr(0, text.size() * 3 / 4) + '\n';
        EXPECT_THAT(faults_in(format, half + text), testing::Contains(testing::EndsWith(" error")))
            << name;
        EXPECT_THAT(faults_in(format, text + half), testing::Contains(testing::EndsWith(" error")))
            << name;
    }
}

TEST(ToolLogs, ReadTheSameAsJobsAndTerminalsSaveThem) {
    for (const auto& [format, name, last_words] : whole_logs) {
        const std::string text = made_up_log(name);
        const Lines expected = judged_in(report_of_log(format, text));
        for (const std::string& saved :
             {replace_each(text, "\n", "\r\n"), "\uFEFF" + text,
              "job \xff began\n" + text + "bye\n", replace_each("\n" + text, "\n", "\n 0: "),
              replace_each("\n" + text, "\n", "\n[1,0]<stdout>:"),
              replace_each(text, "\n", "\x1b[0m\n")}) {
            EXPECT_EQ(judged_in(report_of_log(format, saved)), expected) << name;
            EXPECT_THAT(faults_in(format, saved), IsEmpty()) << name;
        }
    }
}

TEST(ToolLogs, WhatCannotBeReadIsRefusedWithItsCause) {
    const std::string text = made_up_log("hpl.log");
    EXPECT_EQ(log_refusal(gpu_burn, text, {"node=n1"}), "not the output of gpu-burn");
    EXPECT_THAT(log_refusal(hpl, text, {}), HasSubstr("--set node=NAME"));
    EXPECT_THAT(log_refusal(hpl, text, {"nod=n1"}), HasSubstr("a log takes node=NAME"));
    EXPECT_THAT(log_refusal(gpu_burn, made_up_log("gpu-burn.log"), {"node=n[1-2]"}),
                HasSubstr("one node's GPUs"));
}

TEST(Figures, EachMatchIsASampleAndAnythingElseAnError) {
    const auto found = [](std::string_view text) {
        return read_figures({{"triad", R"(^Triad:\s+(\S+)$)"}}, text, Side::host).rows.at(0);
    };
    EXPECT_THAT(found("µ\xff\r\nTriad: 1.5e3\r\nTriad:  7\n").samples, ElementsAre(1500, 7));
    EXPECT_EQ(found("Copy: 3").reason, "its pattern matches nothing in the output");
    EXPECT_EQ(found("Triad: 3\nTriad: nan").status, Status::error);
    EXPECT_EQ(found("Triad: 1,234").reason, "\"1,234\" is not a number");
}

}  // namespace
}  // namespace shakedown::exchange
