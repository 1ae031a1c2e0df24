#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "orchestrator/compare/comparison.hpp"
#include "orchestrator/output/html/charts/range.hpp"
#include "orchestrator/output/html/vocabulary.hpp"
#include "orchestrator/verdict/assess.hpp"
#include "orchestrator/verdict/missing_gpus.hpp"

namespace shakedown::html {

/// What a fleet leaves out, for one device.
struct SampledDevice {
    std::size_t device = 0;
    bool picked = false;  // for its fault, and not as a fair sample of the fleet
    std::map<QuantityId, std::vector<double>> samples;
    std::vector<Reading> under_load;
};

/// The devices of one model, or the nodes, ports or groups that are peers.
struct Kind {
    std::string name;
    std::string label;                 // `V100`, where so short a name tells it from the others
    std::vector<std::size_t> devices;  // see Fleet::subject
    std::map<QuantityId, Range> ranges;
    /// A few, so that 10,000 GPUs are quick; the most typical first.
    std::vector<SampledDevice> sampled;
};

/// All that the page is about.
class PageData {
public:
    /// Of devices, it reads a few reports again, for their samples.
    explicit PageData(const verdict::Assessment& assessed, SubjectKind parts = SubjectKind::device);

    /// The same for the nodes, the ports and the groups, where they have figures.
    std::vector<PageData> other_parts() const;

    const Kind& kind_of(std::size_t device) const;

    /// `gpu03 GPU-8932f937`. This, `worst_first` and `cause_of` take the index of any subject.
    std::string name_of_device(std::size_t device) const;

    /// Beside its node's name: `GPU-8932f937`, `port rail1` or `whole node`.
    std::string name_of_part(std::size_t subject) const;

    /// The figure that comes nearest to failing, or fails by most. Null if none was judged.
    const Deviation* worst_of(std::size_t device) const;

    /// All its judged figures, in that order.
    std::vector<const Deviation*> worst_first(std::size_t device) const;

    /// A few words for why it did not pass, or why a slow port did. Otherwise empty.
    std::string cause_of(std::size_t device) const;

    /// Another tool's figures may name no headlines; then all of them are.
    bool is_headline(QuantityId quantity) const;

    std::vector<QuantityId> quantities_of(const std::string& metric) const;

    /// Where the metric stands in `metrics`.
    std::size_t place_of(const Metric& metric) const { return places_.at(metric.name); }

    const verdict::Assessment& assessment;
    const Fleet& fleet;
    const verdict::Verdict& verdict;
    SubjectKind about;  // what `kinds` hold
    std::vector<verdict::MissingGpus> missing_gpus;
    std::string device_noun;
    compare::Comparison models;           // empty where there is only one
    std::vector<Kind> kinds;              // the oldest generation first
    std::vector<std::size_t> charted;     // the kinds that charts hold, one for each colour
    std::vector<const Metric*> metrics;   // in the order in which they were measured
    std::vector<std::string> drift_only;  // the patterns that the drift section follows

private:
    bool has_headlines_;
    std::map<std::string, std::size_t> places_;
};

/// Chooses the devices whose samples and readings are drawn, and reads those: the most typical
/// device, some more from across the fleet, and the hottest or slowest of those that failed.
std::vector<SampledDevice> sample_devices(const Kind& kind, const verdict::Assessment& assessment);

}  // namespace shakedown::html
