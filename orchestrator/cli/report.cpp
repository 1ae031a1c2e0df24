#include "kernels/catalog.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/output/html/document.hpp"
#include "orchestrator/output/html/page.hpp"
#include "orchestrator/store/files.hpp"
#include "orchestrator/text/message.hpp"
#include "orchestrator/text/printer.hpp"

namespace shakedown::cli {
namespace {

class ReportCommand final : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.add("RUN", inputs_.runs,
                      "Run folders or nodes' .h5 files; several runs show drift", Need::required);
        arguments.add("-o,--output", output_, "The HTML file to write", Need::required);
        arguments.add("--baseline", inputs_.baseline, "Reference values, as for check");
        arguments.add("--rules", inputs_.rules, "Acceptance rules, as for check");
        arguments.add("--retest-of", inputs_.retest_of, "An earlier run, as for check");
        arguments.add("--only", only_, "The metrics that the drift section follows; repeatable");
        arguments.add("--sheet", sheets_,
                      "Only the evidence sheets of this node, GPU or serial number; repeatable");
        arguments.add_examples(
            "  shakedown report results/4711 -o report.html\n"
            "  shakedown report results/4711 -o rma.html --sheet GPU-f8d2fbdd\n"
            "  shakedown report results/* -o drift.html --baseline baseline.yaml");
    }

    /// The page tells of failed devices; the status only says that it was written.
    ExitStatus run() override {
        html::require_new_or_page(output_);
        store::write_file(output_, sheets_.empty() ? html::report_page(inputs_, only_)
                                                   : html::sheets_page(inputs_, sheets_));
        text::say("wrote " + output_);
        return ExitStatus::done;
    }

private:
    verdict::Inputs inputs_{.catalog = kernels::benchmark_infos()};
    std::string output_;
    std::vector<std::string> only_;
    std::vector<std::string> sheets_;
};

}  // namespace

std::unique_ptr<Command> report_command() {
    return std::make_unique<ReportCommand>();
}

}  // namespace shakedown::cli
