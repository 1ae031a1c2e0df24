#pragma once

#include <atomic>
#include <string>

#include "model/descriptor.hpp"

namespace shakedown::supervisor {

/// A request to stop measuring and write what there is. It ends every wait for a child at once.
class Stop {
public:
    /// The one cause that is no signal.
    static constexpr int time_limit = -1;

    Stop();
    Stop(const Stop&) = delete;
    Stop& operator=(const Stop&) = delete;
    ~Stop();

    /// Makes SIGTERM, SIGINT, SIGUSR1 and SIGHUP request this stop, for as long as it lives.
    void catch_signals();
    static bool is_stop_signal(int signal);

    /// Safe in a signal handler. The first request stands.
    void request(int cause);

    bool requested() const { return cause_ != 0; }
    int cause() const { return cause_; }
    /// `interrupted by SIGTERM`
    std::string reason() const;

    /// Readable once the stop is requested.
    int descriptor() const { return event_.get(); }

private:
    Descriptor event_;
    std::atomic<int> cause_ = 0;
};

/// `SIGSEGV`, under any locale.
std::string signal_name(int signal);

}  // namespace shakedown::supervisor
