#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace shakedown {

/// A thread that calls `work` after each pause, and ends at once when it is destroyed.
inline std::jthread periodic(std::chrono::seconds pause, std::function<void()> work) {
    return std::jthread([pause, work = std::move(work)](const std::stop_token& ending) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any alarm;
        while (!alarm.wait_for(lock, ending, pause, [&] { return ending.stop_requested(); }))
            work();
    });
}

}  // namespace shakedown
