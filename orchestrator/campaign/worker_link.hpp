#pragma once

#include <string>

#include "orchestrator/campaign/discovery.hpp"
#include "orchestrator/campaign/task_workers.hpp"

namespace shakedown::campaign {

/// The way to one device through one back end: a worker that has it open, and a fresh one whenever
/// that is lost.
class WorkerLink final : public TaskWorkers {
public:
    WorkerLink(Backend backend, DeviceRecord device, ChildTerms terms, bool profile);

    const std::string& backend() const { return backend_.name; }
    const ChildTerms& terms() const { return terms_; }

    std::size_t size() const override { return 1; }

    /// Takes the newest program that runs its trial kernel on the device.
    void open() override;

    /// The same, with a worker that is shown these devices beside its own: a fresh one, unless the
    /// present one is.
    void open_with(std::vector<std::string> partners);

    void begin(const protocol::Measure& request, supervisor::Allowance allowance) override {
        send(request, allowance);
    }
    void send(const protocol::WorkerRequest& request, supervisor::Allowance allowance) const {
        backend_.process->send(request, allowance);
    }
    bool has_reply() const { return backend_.process->has_news(); }
    protocol::WorkerReply receive(supervisor::Allowance allowance) override {
        return backend_.process->receive(allowance);
    }
    void reject(std::string_view what_was_sent) override {
        backend_.process->reject(what_was_sent);
    }
    void close(double grace_s) override;

    /// The program that has opened the device; empty if none has yet.
    const std::string& served_by() const { return served_by_; }
    const Facts& facts() const { return facts_; }

    /// Workers that outlived SIGKILL, and so still count as processes on the device.
    unsigned stuck_workers() const { return stuck_workers_; }

private:
    protocol::Opened try_first_worker();

    Backend backend_;
    DeviceRecord device_;
    ChildTerms terms_;
    bool profile_;
    std::vector<std::string> partners_;
    bool is_open_ = false;
    std::string served_by_;
    Facts facts_;
    unsigned stuck_workers_ = 0;
};

/// `; build a worker with CUDA 11`, for a GPU whose compute capability is known.
std::string toolkit_advice(const Facts& device);

}  // namespace shakedown::campaign
