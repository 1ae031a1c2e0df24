#include <algorithm>
#include <cmath>

#include "orchestrator/exchange/import.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace shakedown::fuzz {
namespace {

void check_log_report(const NodeReport& report) {
    require(!report.node.name.empty() && !report.results.empty(), "a log gives a node a result");
    for (const Result& result : report.results) {
        require(result.metric.starts_with("site."), "a result is a site's");
        require((result.status == Status::ok) == std::isfinite(result.value()),
                "a result has a figure if it is ok, and only then");
        require(result.device.empty() ||
                    std::ranges::count(report.devices, result.device, &DeviceRecord::id) == 1,
                "a result's device is listed");
    }
}

}  // namespace

/// Every reader gets every input: each leaves another tool's text at once.
void try_input(std::string_view input) {
    using enum ImportFormat;
    for (const ImportFormat format : {nccl_tests, nvbandwidth, dcgmi, hpl, gpu_burn}) {
        const auto table = unless_refused<InputError>(
            [&] { return exchange::import_log(format, input, {.constants = {"node=n1"}}); });
        if (!table) continue;
        require(table->runs.size() == 1 && table->runs[0].size() == 1, "a log gives one report");
        check_log_report(table->runs[0][0]);
    }
}

}  // namespace shakedown::fuzz
