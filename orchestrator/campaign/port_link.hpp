#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "orchestrator/campaign/discovery.hpp"
#include "orchestrator/campaign/fabric_messages.hpp"
#include "orchestrator/campaign/task_run.hpp"

namespace shakedown::campaign {

/// What a port's rank tells the node's leader, at the start and after each turn.
struct PortNews {
    std::string port;
    std::vector<Result> results;
    std::string address;  // empty if no worker has the port open, and then:
    protocol::Opened obstacle;

    static auto fields(auto& n) { return std::tie(n.port, n.results, n.address, n.obstacle); }
};

/// The way to one network port: a worker that has it open, and a fresh one whenever that is lost or
/// has lost its link.
class PortLink final : private TaskWorkers {
public:
    /// `gpu` is the one whose memory it may use; empty if none.
    PortLink(std::optional<std::filesystem::path> program, std::string port, std::string gpu,
             ChildTerms terms);

    const std::string& port() const { return port_; }

    /// Starts a worker if it needs one, without waiting. That ends with the calling thread.
    void start();

    /// Waits for that worker, and hands over the results so far.
    PortNews take_news();

    /// Takes one end of a pair, on any thread. Whatever goes wrong ends up in the results.
    void measure(const Suite& suite, const PlannedTask& planned, const port::End& end);

private:
    std::size_t size() const override { return 2; }  // the ends agree, so each answers for both
    void open() override {}
    void begin(const protocol::Measure& request, supervisor::Allowance allowance) override;
    protocol::WorkerReply receive(supervisor::Allowance allowance) override;
    void reject(std::string_view what_was_sent) override { worker_->reject(what_was_sent); }
    void close(double grace_s) override;

    void await_address();
    void fail_to_open(protocol::Opened why);

    std::optional<std::filesystem::path> program_;
    std::string port_;
    std::string gpu_;
    ChildTerms terms_;
    std::unique_ptr<supervisor::Worker> worker_;
    std::string address_;
    std::optional<protocol::Opened> obstacle_;  // for good
    int losses_ = 0;
    bool is_spoilt_ = false;
    port::End end_;
    std::vector<Result> results_;
};

}  // namespace shakedown::campaign
