#include <functional>

#include "orchestrator/cli/commands.hpp"
#include "orchestrator/store/folder_layout.hpp"
#include "orchestrator/store/posix.hpp"
#include "orchestrator/store/signoff.hpp"
#include "orchestrator/store/stored_run.hpp"
#include "orchestrator/store/verification.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/message.hpp"
#include "orchestrator/text/printer.hpp"

namespace shakedown::cli {
namespace {

ExitStatus verify_and_print(const std::string& run) {
    const bool is_signoff = store::is_signoff(run);
    const store::Verification found = is_signoff ? store::verify_signoff(run) : store::verify(run);
    text::Printer printer = text::standard_output();
    for (const store::Damage& damage : found.damage) printer.line(damage.message);
    for (const auto* lines : {&found.unsealed, &found.notes})
        for (const std::string& line : *lines) printer.line(line);
    if (!found.damage.empty()) return ExitStatus::failed;
    if (!found.unsealed.empty()) return ExitStatus::incomplete;
    printer.line(run + ": intact (" + text::counted(found.sound_files, "file") + ")");
    if (is_signoff) printer.line("fingerprint " + store::fingerprint_of(run));
    return ExitStatus::done;
}

/// One run that cannot be read must not keep the others from being checked.
ExitStatus verify_all_under(const std::string& path) {
    store::FoundRuns found = store::is_folder(path) ? store::find_runs(path) : store::FoundRuns{};
    if (found.runs.empty() || store::is_signoff(path)) return verify_and_print(path);
    if (store::layout::is_or_was_run(path)) {
        // What its owner keeps in a run is not missed, unless it is another run.
        found.left_out.clear();
        std::erase_if(found.runs, std::not_fn(store::layout::is_or_was_run));
    }

    text::Printer printer = text::standard_output();
    ExitStatus status = found.left_out.empty() ? ExitStatus::done : ExitStatus::incomplete;
    for (const std::filesystem::path& signoff : found.signoffs)
        status = worse(status, verify_and_print(signoff));
    std::size_t intact = 0;
    for (const std::filesystem::path& run : found.runs) {
        ExitStatus own = ExitStatus::incomplete;
        try {
            own = verify_and_print(run);
        } catch (const InputError& error) {
            printer.line(error.what());
        }
        intact += own == ExitStatus::done ? 1 : 0;
        status = worse(status, own);
    }
    for (const std::string& line : found.left_out) printer.line(line);
    if (found.runs.size() + found.left_out.size() > 1)
        printer.line(path + ": " + text::whole(intact) + " of " +
                     text::counted(found.runs.size(), "run") + " intact");
    return status;
}

class VerifyCommand : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.add("RUN", runs_, "Runs, sign-offs, folders that hold them, or single reports",
                      Need::required);
        arguments.add_examples("  shakedown verify archive\n");
    }

    ExitStatus run() override {
        ExitStatus status = ExitStatus::done;
        for (const std::string& run : runs_) {
            try {
                status = worse(status, verify_all_under(run));
            } catch (const InputError& error) {
                text::say(error.what());
                status = ExitStatus::bad_input;
            }
        }
        return status;
    }

private:
    std::vector<std::string> runs_;
};

}  // namespace

std::unique_ptr<Command> verify_command() {
    return std::make_unique<VerifyCommand>();
}

}  // namespace shakedown::cli
