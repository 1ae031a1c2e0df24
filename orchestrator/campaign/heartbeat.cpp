#include "orchestrator/campaign/heartbeat.hpp"

#include "model/clock.hpp"
#include "model/codec.hpp"
#include "model/periodic.hpp"

namespace shakedown::campaign {

Heartbeat::Heartbeat(cluster::Cluster& cluster, supervisor::Stop& stop)
    : cluster_(cluster),
      stop_(stop),
      thread_(periodic(std::chrono::seconds(1), [this] { beat(); })) {}

void Heartbeat::beat() {
    cluster_.tick();
    if (wall_time() >= stop_time_) stop_.request(supervisor::Stop::time_limit);
    if (const auto message = cluster_.poll(cluster::Topic::stop))
        stop_.request(decode<int>(message->payload));

    // Another rank's stop stays its own: one node that shuts down must not end the run.
    if (cluster_.rank() != 0 || !stop_.requested() || stop_passed_on_) return;
    stop_passed_on_ = true;
    for (int rank = 1; rank < cluster_.size(); ++rank)
        cluster_.send(rank, cluster::Topic::stop, encode(stop_.cause()));
}

}  // namespace shakedown::campaign
