#pragma once

#include <memory>

#include "orchestrator/cli/command.hpp"

namespace shakedown::cli {

std::unique_ptr<Command> run_command();
std::unique_ptr<Command> job_command();
std::unique_ptr<Command> health_check_command();
std::unique_ptr<Command> doctor_command();
std::unique_ptr<Command> devices_command();
std::unique_ptr<Command> list_command();
std::unique_ptr<Command> status_command();
std::unique_ptr<Command> show_command();
std::unique_ptr<Command> collect_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> import_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> baseline_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> runs_command();
std::unique_ptr<Command> history_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> signoff_command();
std::unique_ptr<Command> verify_command();

}  // namespace shakedown::cli
