#include "kernels/catalog.hpp"
#include "orchestrator/campaign/campaign.hpp"
#include "orchestrator/cli/commands.hpp"
#include "orchestrator/cli/run_options.hpp"
#include "orchestrator/output/terminal/run_summary.hpp"

namespace shakedown::cli {
namespace {

class RunCommand final : public Command {
public:
    void declare(Arguments& arguments) override {
        declare_run_options(arguments, options_, {"full", "results/<date and time>"});
        arguments.add_flag("--mpi-allreduce", adds_mpi_allreduce_,
                           "Add the all-reduce through MPI to a run, with a rank on each node");
        arguments.add_examples(
            "  shakedown run quick\n"
            "  srun --mpi=pmix shakedown run full -o results/acceptance\n"
            "  shakedown run --only 'latency.*' --set timeout=10s\n"
            "  shakedown run --resume -o results/acceptance");
    }

    ExitStatus run() override {
        if (adds_mpi_allreduce_)
            return campaign::run_mpi_allreduce(options_, kernels::benchmark_infos());
        return campaign::run(options_, kernels::benchmark_infos(), output::print_run_summary);
    }

private:
    campaign::RunOptions options_;
    bool adds_mpi_allreduce_ = false;
};

}  // namespace

std::unique_ptr<Command> run_command() {
    return std::make_unique<RunCommand>();
}

}  // namespace shakedown::cli
