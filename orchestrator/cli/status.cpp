#include "orchestrator/output/terminal/status.hpp"

#include "model/clock.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/text/message.hpp"

namespace shakedown::cli {
namespace {

class StatusCommand final : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.add("DIR", folder_, "The folder of a run, running or ended", Need::required);
        arguments.add_examples("  watch -n 10 shakedown status results/1234");
    }

    ExitStatus run() override {
        const fleet::Progress progress = fleet::read_progress(folder_);
        text::Printer printer = text::standard_output();
        output::print_status(printer, progress, folder_, wall_time());
        for (const std::string& problem : progress.unreadable) text::say(problem);
        return ExitStatus::done;
    }

private:
    std::string folder_;
};

}  // namespace

std::unique_ptr<Command> status_command() {
    return std::make_unique<StatusCommand>();
}

}  // namespace shakedown::cli
