#include "orchestrator/campaign/host_run.hpp"

#include <memory>

#include "model/backends.hpp"
#include "orchestrator/campaign/device_log.hpp"

namespace shakedown::campaign {
namespace {

class HostWorker final : public TaskWorkers {
public:
    HostWorker(std::filesystem::path program, const ChildTerms& terms)
        : program_(std::move(program)), terms_(terms) {}

    std::size_t size() const override { return 1; }

    void open() override {
        if (!process_)
            process_ = std::make_unique<supervisor::Worker>(program_, terms_.cpus, terms_.stop);
    }
    void begin(const protocol::Measure& request, supervisor::Allowance allowance) override {
        process_->send(request, allowance);
    }
    protocol::WorkerReply receive(supervisor::Allowance allowance) override {
        return process_->receive(allowance);
    }
    void reject(std::string_view what_was_sent) override { process_->reject(what_was_sent); }
    void close(double /*grace_s*/) override { process_.reset(); }

private:
    std::filesystem::path program_;
    const ChildTerms& terms_;
    std::unique_ptr<supervisor::Worker> process_;
};

}  // namespace

HostRun::HostRun(const Orders& orders, config::Catalog catalog, Recorder& recorder)
    : orders_(orders),
      recorder_(recorder),
      queue_(orders, catalog, Scope::node, {.backend = host_backend}, recorder) {
    queue_.announce();
}

void HostRun::run(const std::optional<std::filesystem::path>& program, const ChildTerms& terms) {
    if (is_idle_only(orders_.run)) return queue_.waive_all("a job may be using the host");
    if (!program) return queue_.abandon_all({.reason = "shakedown-host is not installed"});

    HostWorker worker(*program, terms);
    FailureCounts failures;
    ResultLog log(recorder_, terms.node);
    const auto halt = queue_.run_each([&](const PlannedTask& planned) -> TaskOutcome {
        TaskRun task(worker, failures, orders_.run.suite, planned,
                     orders_.resume.settled_of(task_of(planned.row)),
                     [&](const Result& result) { log.add(result); });
        if (!task.prepare()) return {.halt = task.halt()};
        return task.measure();
    });
    if (halt) queue_.abandon_all(*halt);
}

}  // namespace shakedown::campaign
