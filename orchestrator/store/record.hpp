#pragma once

#include <tuple>
#include <variant>

#include "model/report.hpp"

namespace shakedown::store {

struct HostFacts {
    Facts facts;

    static auto fields(auto& r) { return std::tie(r.facts); }
};

/// A task that is to run on a subject through a back end. It is done once it has a Result and then
/// a Measurement; until then the report holds `row`, as `not_run`. So a sweep that was cut off half
/// way cannot pass for a whole one. A Result for the very point of `row` takes its place.
/// A port's results are those of its pairs, so its task needs only the Measurement.
struct Planned {
    Result row;  // subject, backend, task, a metric to stand for it, and the reason to give

    static auto fields(auto& r) { return std::tie(r.row); }
};

/// One thing that a rank learns about its node. model/codec.hpp encodes one, or a vector of them.
using Record = std::variant<HostFacts, DeviceRecord, Metric, Planned, Result, Measurement, Event,
                            PortRecord, CommandOutput>;

}  // namespace shakedown::store
