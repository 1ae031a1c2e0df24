#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "model/exit_status.hpp"
#include "model/metric.hpp"
#include "model/names.hpp"
#include "model/statistics.hpp"
#include "model/subject.hpp"

namespace shakedown {

/// `failed` is the word of a site's command or of another tool. Unlike a wrong answer, a later run
/// can clear it.
enum class Status { ok, unsupported, wrong_answer, error, timeout, crashed, not_run, failed };
constexpr auto names_of(Status) {
    return words("ok", "unsupported", "wrong_answer", "error", "timeout", "crashed", "not_run",
                 "failed");
}

constexpr ExitStatus exit_status_of(Status status) {
    if (status == Status::ok || status == Status::unsupported) return ExitStatus::done;
    return status == Status::wrong_answer || status == Status::failed ? ExitStatus::failed
                                                                      : ExitStatus::incomplete;
}

/// Why a row has the status `not_run`.
enum class WhyNotRun {
    none,               // it has another status, or an imported table did not say
    interrupted,        // the run was cut off from outside, so a resume can add it
    device_unusable,    // a device that it needs is busy or broken, or no worker serves it
    repeated_failures,  // the points before it cost too many workers
};
constexpr auto names_of(WhyNotRun) {
    return words("none", "interrupted", "device_unusable", "repeated_failures");
}

/// Whether a node's GPUs were measured at the same time or one after another.
enum class Mode { concurrent, isolated };
constexpr auto names_of(Mode) {
    return words("concurrent", "isolated");
}

/// The keys of `Result::details` that are read. Devices that agree in `hash_of` must in `hash`.
namespace detail_key {
inline constexpr const char* hash = "hash";
inline constexpr const char* hash_of = "hash_of";
inline constexpr const char* caveat = "caveat";  // why the figure is not judged
}  // namespace detail_key

/// One metric at one set of parameters, of one subject through one back end. Two results are
/// comparable only if their metric, params, backend, timer, method and mode all agree.
struct Result {
    std::string device;
    std::string backend;  // cuda, opencl
    std::string task;     // the catalog's benchmark that gave it; finds its Measurement
    std::string metric;
    std::string params;  // see join_params
    std::string unit;
    Better better = Better::neither;
    Status status = Status::not_run;
    std::string reason;  // why the status is not `ok`
    std::string timer;   // host, events, or counter (read inside the kernel)
    std::string method;  // a name and its version: pointer-chase/1
    Mode mode = Mode::concurrent;
    bool headline = false;  // shown first
    bool judged = false;    // `check` holds it against peers and baselines
    std::string details;    // what calibration found, and the like, in the form of `params`
    Summary summary;        // without figures unless the status is `ok`
    std::vector<double> samples;
    Subject subject;  // with `device`; empty for a device's own result
    WhyNotRun why_not_run = WhyNotRun::none;

    double value() const { return summary.median; }

    static auto fields(auto& r) {
        return std::tie(r.device, r.backend, r.task, r.metric, r.params, r.unit, r.better, r.status,
                        r.reason, r.timer, r.method, r.mode, r.headline, r.judged, r.details,
                        r.summary, r.samples, r.subject, r.why_not_run);
    }
};

/// Makes the result `ok` with these samples, or an `error` if there are none or one is not finite.
void set_samples(Result& result, std::vector<double> samples);

/// Gives the result a status other than `ok`, and takes its figures away.
void set_failure(Result& result, Status status, std::string reason);

}  // namespace shakedown
