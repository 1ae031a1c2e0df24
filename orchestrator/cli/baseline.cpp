#include "orchestrator/verdict/baseline.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <iostream>
#include <set>

#include "kernels/catalog.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/output/terminal/missing.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/message.hpp"
#include "orchestrator/text/printer.hpp"
#include "orchestrator/verdict/assess.hpp"

namespace shakedown::cli {
namespace {

/// A slip such as `-o contract.yaml` or `-o nodes/*.h5` must not cost that file.
verdict::Baseline baseline_to_replace(const std::filesystem::path& file) {
    std::error_code unreadable;
    if (!is_regular_file(file, unreadable) || file_size(file, unreadable) == 0) return {};
    try {
        return verdict::read_baseline(file.string());
    } catch (const InputError&) {
        throw InputError(file.string() + " exists and is not a baseline, so it is not replaced");
    }
}

void require_its_models(const verdict::Baseline& baseline, const verdict::Baseline& replaced,
                        const std::string& file) {
    std::set<std::string_view> kinds;
    for (const verdict::Reference& reference : baseline.references) kinds.insert(reference.kind);
    for (const verdict::Reference& reference : replaced.references)
        if (!kinds.contains(reference.kind))
            throw InputError(fmt::format(
                "{} has figures for {}, and these runs give none, so it is not replaced", file,
                reference.kind));
}

void tell_of_outliers(const verdict::Assessment& source, const verdict::Rules& rules,
                      const verdict::Baseline& baseline) {
    const verdict::Verdict held = judge(source.fleet, rules, baseline, source.verdict.replacements);
    std::size_t outliers = 0;
    for (std::size_t i = 0; i < held.devices.size(); ++i)
        if (held.devices[i].grade == verdict::Grade::fail &&
            source.verdict.devices[i].grade != verdict::Grade::fail)
            ++outliers;
    if (outliers > 0)
        text::say(fmt::format("{} that did not fail against peers would fail this baseline",
                              text::counted(outliers, "device")));
}

/// What has no report is in no count of those left out.
void tell_of_what_was_not_read(const fleet::Fleet& fleet) {
    for (const fleet::Absence& gap : fleet.missing.gaps)
        if (gap.kind == fleet::Absence::Kind::bad_file) text::say(gap.reason);
    text::Printer messages(std::cerr);
    output::print_gaps(messages, fleet);
}

class BaselineCommand final : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.add("RUN", inputs_.runs, "Run folders or node reports", Need::required);
        arguments.add("-o,--output", output_, "The YAML file to write", Need::required);
        arguments.add("--rules", inputs_.rules, "The rules that say which devices are healthy");
        arguments.add_flag("--per-gpu", per_gpu_,
                           "Keep each GPU's own figures too, to hold it to itself");
        arguments.add_examples("  shakedown baseline results/1234 -o h100.yaml");
    }

    ExitStatus run() override {
        const verdict::Baseline replaced = baseline_to_replace(output_);
        const verdict::Assessment assessment = verdict::assess(inputs_);
        const verdict::Verdict& verdict = assessment.verdict;
        const verdict::Rules& rules = assessment.rules;
        const verdict::Baseline baseline =
            make_baseline(assessment.fleet, verdict, rules, per_gpu_);
        if (baseline.references.empty())
            throw InputError(
                "no healthy device has a figure for a baseline (`shakedown check` says why)");
        require_its_models(baseline, replaced, output_);
        store::write_file(output_, to_yaml(baseline));

        std::size_t healthy =
            verdict.count(verdict::Grade::pass) + verdict.count(verdict::Grade::warn);
        for (const verdict::SubjectVerdict& own : verdict.subjects)
            if (own.grade <= verdict::Grade::warn) ++healthy;
        text::say(fmt::format(
            "wrote {}: {} from {}; {} left out as failed or incomplete", output_,
            text::counted(baseline.references.size(), "figure"),
            text::counted(healthy, verdict.subjects.empty() ? "healthy device" : "healthy subject"),
            verdict.size() - healthy));
        tell_of_outliers(assessment, rules, baseline);
        tell_of_what_was_not_read(assessment.fleet);
        return ExitStatus::done;
    }

private:
    verdict::Inputs inputs_{.catalog = kernels::benchmark_infos()};
    bool per_gpu_ = false;
    std::string output_;
};

}  // namespace

std::unique_ptr<Command> baseline_command() {
    return std::make_unique<BaselineCommand>();
}

}  // namespace shakedown::cli
