#include "orchestrator/site/job.hpp"

#include "kernels/catalog.hpp"
#include "orchestrator/campaign/campaign.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/cli/run_options.hpp"
#include "orchestrator/output/terminal/run_summary.hpp"

namespace shakedown::cli {
namespace {

class JobCommand final : public Command {
public:
    void declare(Arguments& arguments) override {
        declare_run_options(arguments, options_,
                            {"$SHAKEDOWN_SUITE, else full", "results/<job id>"});
        arguments.refuse("--rules", "set SHAKEDOWN_RULES instead");
        arguments.refuse("--baseline", "set SHAKEDOWN_BASELINE instead");
        for (const char* name : {"-N,--nodes", "-p,--partition", "-w,--nodelist", "-t,--time",
                                 "--gres", "--constraint", "--exclude"})
            arguments.refuse(name,
                             "that is an option of sbatch, and goes before the script's name");
        arguments.add_examples(
            "  sbatch --partition=gpu --nodes=200 jobs/full_suite.slurm\n"
            "  salloc --nodes=2 --exclusive --mem=0 shakedown job quick");
    }

    ExitStatus run() override {
        const std::filesystem::path usual_folder = site::default_job_folder();
        if (options_.folder.empty()) options_.folder = usual_folder;
        if (!options_.commands.empty())
            throw InputError("--commands is for `run`; `--set site.NAME=off` leaves a command out");
        options_.suite = site_suite(options_, "full");
        if (options_.dry_run || options_.prepare) {
            site::forget_request();
            return campaign::run(options_, kernels::benchmark_infos(), output::print_run_summary);
        }
        site::Words between_nodes;
        for (const BenchmarkInfo& info : kernels::benchmark_infos())
            if (info.scope == Scope::port_pair || info.scope == Scope::group)
                between_nodes.push_back(info.name);
        return site::run_job({.run = measuring_arguments(options_),
                              .folder = options_.folder,
                              .resume = options_.resume,
                              .on_cpus = measures_cpus(options_),
                              .between_nodes = between_nodes});
    }

private:
    campaign::RunOptions options_;
};

}  // namespace

std::unique_ptr<Command> job_command() {
    return std::make_unique<JobCommand>();
}

}  // namespace shakedown::cli
