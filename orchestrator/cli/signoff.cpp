#include "orchestrator/store/signoff.hpp"

#include <set>

#include "kernels/catalog.hpp"
#include "model/clock.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/output/formats.hpp"
#include "orchestrator/output/html/page.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/text/headline.hpp"
#include "orchestrator/text/printer.hpp"

namespace shakedown::cli {
namespace {

/// A later run has never seen a replaced GPU, so only its serial number can excuse the successor
/// from the delivery list.
std::vector<verdict::ReplacedDevice> serials_of_replaced(const verdict::Inputs& inputs) {
    if (verdict::read_rules(inputs.rules).replaced.empty()) return {};
    const verdict::Assessment assessment = verdict::assess(inputs);
    // A board's other GPUs may share the number, and stay.
    std::set<std::string> settled{""};
    for (const fleet::Device& device : assessment.fleet.devices)
        settled.emplace(fact(device.facts, device_fact::serial));
    for (const verdict::ReplacedDevice& entry : assessment.rules.replaced)
        settled.insert(entry.device);
    std::vector<verdict::ReplacedDevice> serials;
    for (const verdict::Replacement& each : assessment.verdict.replacements)
        if (settled.insert(each.serial).second)
            serials.push_back({.device = each.serial, .reason = each.reason});
    return serials;
}

class SignoffCommand final : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.add("RUN", given_.runs, "The folders of the first run and of every retest",
                      Need::required);
        arguments.add("-o,--output", folder_, "The new folder", Need::required);
        arguments.add("--rules", given_.rules, "The contract, with what was replaced and waived");
        arguments.add("--baseline", given_.baseline, "Reference values, as for check");
        arguments.add_examples(
            "  shakedown signoff results/1234 results/1240 --rules contract.yaml -o accepted");
    }

    /// The copies are judged, so the verdict is the one that `check` will find there.
    ExitStatus run() override {
        store::SignoffDraft draft(folder_);
        fill(draft);
        draft.seal(wall_time());

        // From here, what the verdict and the page say of a file holds wherever the folder goes.
        std::filesystem::current_path(draft.path().parent_path());
        const verdict::Assessment assessment = verdict::assess(
            {.runs = {draft.path().filename()}, .catalog = given_.catalog}, fleet::every_figure);
        draft.add_file(store::layout::verdict_file, output::to_json(assessment));
        draft.add_file(store::layout::page_file, html::report_page(assessment));
        draft.put_in_place();

        text::Printer printer = text::standard_output();
        printer.paragraph(text::headline(assessment));
        printer.line("sealed in " + folder_ + ", with the page to print and sign in report.html");
        printer.line("fingerprint " + assessment.inputs.signing->fingerprint);
        return assessment.verdict.exit_status();
    }

private:
    void fill(store::SignoffDraft& draft) const {
        // A new seal must not cover what an earlier one shows to be changed.
        for (const std::string& run : given_.runs)
            if (store::is_signoff(run))
                if (const auto damage = store::verify_signoff(run).damage; !damage.empty())
                    throw InputError(damage.front().message);

        const verdict::Inputs inputs = verdict::resolved(given_);
        // A fault in these files is told of by their own names and lines, and before any copying.
        const verdict::SelfContainedRules rules =
            verdict::fill_in_rules(inputs.rules, serials_of_replaced(inputs));
        verdict::read_baseline(inputs.baseline);

        for (const std::string& run : inputs.runs) draft.add_run(run);
        draft.add_file(store::layout::rules_file, rules.yaml);
        for (const auto& [name, file] : rules.tables) draft.add_copy(name, file);
        if (!inputs.baseline.empty()) draft.add_copy(store::layout::baseline_file, inputs.baseline);
    }

    verdict::Inputs given_{.catalog = kernels::benchmark_infos()};
    std::string folder_;
};

}  // namespace

std::unique_ptr<Command> signoff_command() {
    return std::make_unique<SignoffCommand>();
}

}  // namespace shakedown::cli
