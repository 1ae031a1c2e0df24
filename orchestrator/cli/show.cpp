#include "orchestrator/output/terminal/show.hpp"

#include "orchestrator/cli/commands.hpp"

namespace shakedown::cli {
namespace {

class ShowCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.add("RUN", run_, "A run folder, or one node's .h5 file", Need::required);
        arguments.add("--only", only_, "Give every result of the benchmarks or metrics that match");
        arguments.add_flag("--command-output", command_output_,
                           "Print what the suite's commands printed");
        arguments.add_examples(
            "  shakedown show results/1234\n"
            "  shakedown show results/1234/nodes/gpu01.h5 --only launch.roundtrip");
    }

    ExitStatus run() override {
        text::Printer printer = text::standard_output();
        if (command_output_) return output::show_command_output(printer, run_, only_);
        return only_.empty() ? output::show_run(printer, run_)
                             : output::show_results(printer, run_, only_);
    }

private:
    std::string run_;
    std::vector<std::string> only_;
    bool command_output_ = false;
};

}  // namespace

std::unique_ptr<Command> show_command() {
    return std::make_unique<ShowCommand>();
}

}  // namespace shakedown::cli
