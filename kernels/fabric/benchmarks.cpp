#include "kernels/fabric/benchmarks.hpp"

#include "kernels/harness/options.hpp"
#include "model/port_memory.hpp"

namespace shakedown::kernels::fabric {
namespace {

BenchmarkInfo between_ports(const Metric& metric, const char* summary,
                            std::vector<Parameter> parameters) {
    parameters.insert(
        parameters.end(),
        {sweep_of<PortMemory>(port_memory_key,
                              "where the bytes lie; `device` is the GPU nearest the port"),
         {.name = "pairs",
          .help = "a few rounds that are planned from the topology, or every pair of nodes",
          .kind = ValueKind::word,
          .defaults = {"planned"},
          .choices = {"planned", "all"}},
         {.name = "stall",
          .help = "a link that carries nothing for this long is dead",
          .kind = ValueKind::duration,
          .defaults = {"5s"},
          .least = 0.1,
          .most = 600}});
    return {.name = metric.name,
            .summary = summary,
            .parameters = std::move(parameters),
            .metrics = {metric},
            .scope = Scope::port_pair};
}

}  // namespace

BenchmarkInfo bandwidth() {
    return between_ports({.name = "fabric.bandwidth",
                          .title = "Transfers from one node's port to another's",
                          .unit = "GB/s",
                          .better = Better::higher,
                          .side = Side::host,
                          .tolerance = 0.10},
                         "Streams from each network port to ports of other nodes, verified",
                         {{.name = "duration",
                           .help = "of the stream in each direction",
                           .kind = ValueKind::duration,
                           .defaults = {"400ms"},
                           .least = 0.01,
                           .most = 60},
                          {.name = "bytes",
                           .help = "the most that a port receives between two checks",
                           .kind = ValueKind::bytes,
                           .defaults = {"128MiB"},
                           .least = 1 << 20,
                           .most = 0x1p33}});
}

BenchmarkInfo latency() {
    return between_ports({.name = "fabric.latency",
                          .title = "A message from one node's port to another's",
                          .unit = "us",
                          .better = Better::lower,
                          .side = Side::host,
                          .tolerance = 0.25},
                         "Half the round trip of 8 bytes between two network ports, verified", {});
}

}  // namespace shakedown::kernels::fabric
