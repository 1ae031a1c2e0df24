#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <thread>

/// Tells readers on any host that a run is still being measured. It is a hidden file that is
/// written again every few seconds, since not every shared file system has locks. One serves a run
/// and its retests.
namespace shakedown::store {

struct Liveness {
    double began = 0;                 // this attempt, which may resume an earlier one
    std::optional<double> stop_time;  // when the job's time limit ends the measuring
    std::string job_id;               // set where `shakedown job` speaks for all of its steps
};

/// Nothing if the run has ended, or its process has died or fallen silent.
std::optional<Liveness> liveness_of(const std::filesystem::path& run);

/// Removes the sign that a killed run has left.
void remove_stale_sign(const std::filesystem::path& run);

/// Keeps the sign up while it exists. No trouble with the disk stops a run.
class SignOfLife {
public:
    SignOfLife(const std::filesystem::path& run, Liveness liveness);
    SignOfLife(const SignOfLife&) = delete;
    SignOfLife& operator=(const SignOfLife&) = delete;
    ~SignOfLife();

private:
    void renew() const;

    std::filesystem::path file_;
    Liveness liveness_;
    std::jthread thread_;
};

}  // namespace shakedown::store
