#include <iostream>

#include "kernels/catalog.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/output/formats.hpp"
#include "orchestrator/text/words.hpp"
#include "orchestrator/verdict/assess.hpp"

namespace shakedown::cli {
namespace {

class CheckCommand final : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.add("RUN", inputs_.runs,
                      "Run folders or node reports; a figure replaces its earlier like",
                      Need::required);
        arguments.add("--baseline", inputs_.baseline,
                      "Reference values, from `shakedown baseline`");
        arguments.add("--rules", inputs_.rules,
                      "Tolerances, limits and inventory; see jobs/acceptance.yaml");
        arguments.add("--retest-of", inputs_.retest_of,
                      "An earlier run, for its peers: only RUN's nodes are judged; repeatable");
        arguments.add_choice(
            "--format", format_, text::each_of(output::formats, &output::Format::name),
            "csv: the failed parts; suspects: the nodes that a retest could clear; line: one line");
        arguments.add_examples(
            "  shakedown check results/1234\n"
            "  shakedown check results/1234 results/1240 --baseline h100.yaml --rules "
            "contract.yaml");
    }

    ExitStatus run() override {
        const verdict::Assessment assessment = verdict::assess(inputs_);
        for (const output::Format& format : output::formats)
            if (format_ == format.name) std::cout << format.write(assessment);
        return assessment.verdict.exit_status();
    }

private:
    verdict::Inputs inputs_{.catalog = kernels::benchmark_infos()};
    std::string format_ = output::formats.front().name;
};

}  // namespace

std::unique_ptr<Command> check_command() {
    return std::make_unique<CheckCommand>();
}

}  // namespace shakedown::cli
