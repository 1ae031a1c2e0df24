#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <thread>
#include <utility>

namespace shakedown::campaign {

/// For a call that may block in the kernel, where nothing can interrupt it. If it takes longer it
/// is left to itself, so `work` must own all that it uses.
template <class Work>
auto within(double seconds, Work work) -> std::optional<decltype(work())> {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto answer = task.get_future();
    std::thread thread(std::move(task));
    if (answer.wait_for(std::chrono::duration<double>(seconds)) != std::future_status::ready) {
        thread.detach();
        return std::nullopt;
    }
    thread.join();
    return answer.get();
}

}  // namespace shakedown::campaign
