#include "orchestrator/verdict/assess.hpp"

#include <algorithm>

#include "orchestrator/store/signoff.hpp"
#include "orchestrator/verdict/hardware.hpp"
#include "orchestrator/verdict/metric_names.hpp"
#include "orchestrator/verdict/peers.hpp"

namespace shakedown::verdict {
namespace {

/// Passes the rows of any metric that the rules or the baseline name. It runs for
/// every row of a fleet, so it remembers its answer for each metric.
class NeededRows {
public:
    NeededRows(const Rules& rules, const ReferenceIndex& baseline)
        : rules_(rules), baseline_(baseline) {}

    bool operator()(const store::ResultGlance& row) {
        const auto known = named_.find(row.metric);
        if (known != named_.end()) return known->second;
        return named_.emplace(row.metric, is_named(row.metric)).first->second;
    }

private:
    bool is_named(std::string_view metric) const {
        return tells_of_hardware(metric) || baseline_.has_metric(metric) ||
               std::ranges::any_of(rules_.limits, [&](const Limit& limit) {
                   return matches(limit.metric, metric);
               });
    }

    const Rules& rules_;
    const ReferenceIndex& baseline_;
    std::map<std::string, bool, std::less<>> named_;
};

std::vector<store::Signoff> signoffs_among(const Inputs& inputs) {
    std::vector<store::Signoff> signoffs;
    for (const std::string& path : inputs.all_runs())
        if (store::is_signoff(path)) signoffs.push_back(store::open_signoff(path));
    return signoffs;
}

Rules rules_for(const Inputs& inputs) {
    if (!inputs.signing) return read_rules(inputs.rules);
    Rules rules = read_signed_rules(inputs.rules);
    rules.now = inputs.signing->time;
    return rules;
}

/// A run tells of its own damaged files. This is for the rest: changed rules must not pass.
void add_damage(const store::Signoff& signoff, Fleet& fleet) {
    std::vector<Absence>& gaps = fleet.missing.gaps;
    for (const store::Damage& damage : store::verify_signoff(signoff.folder).damage)
        if (std::ranges::count(gaps, damage.message, &Absence::reason) == 0) {
            gaps.insert(gaps.begin(), {.kind = Absence::Kind::bad_file, .reason = damage.message});
            return;
        }
}

}  // namespace

Inputs resolved(Inputs inputs) {
    const std::vector<store::Signoff> signoffs = signoffs_among(inputs);
    if (signoffs.empty()) return inputs;
    const store::Signoff& latest = *std::ranges::max_element(signoffs, {}, &store::Signoff::time);
    if (inputs.all_runs().size() == 1 && inputs.rules.empty() && inputs.baseline.empty())
        inputs.signing = {latest.time, store::fingerprint_of(latest.folder)};
    if (inputs.rules.empty()) inputs.rules = latest.rules;
    if (inputs.baseline.empty()) inputs.baseline = latest.baseline;
    inputs.runs = store::with_signed_runs(inputs.runs);
    inputs.retest_of = store::with_signed_runs(inputs.retest_of);
    return inputs;
}

Assessment assess(const Inputs& given, const fleet::Selection& also) {
    Assessment assessment{.inputs = resolved(given)};
    auto& [inputs, fleet, verdict, rules] = assessment;
    rules = rules_for(inputs);
    const Baseline baseline = read_baseline(inputs.baseline);
    const ReferenceIndex references(baseline);

    fleet::LoadOptions options;
    if (!also) options.results = NeededRows(rules, references);
    const auto selection = [&](const Quantity& quantity, const Metric& metric) {
        return is_examined(quantity, assessment.rules, references) ||
               tells_of_hardware(quantity.metric) || (also && also(quantity, metric));
    };
    fleet = fleet::load_fleet(inputs.all_runs(), selection, options);
    const std::vector<store::Signoff> signoffs = signoffs_among(given);
    for (const store::Signoff& signoff : signoffs) add_damage(signoff, fleet);
    require_known_metrics(rules, fleet, inputs.catalog);

    if (!inputs.retest_of.empty()) presume_replaced(fleet, rules);
    std::vector<Replacement> replacements = take_out_replaced(fleet, rules, baseline);
    verdict = judge(fleet, rules, baseline, std::move(replacements));
    if (!inputs.retest_of.empty())
        narrow_to_retest(fleet::load_fleet(inputs.runs, selection, options), fleet, verdict);
    if (inputs.signing)
        if (const std::string& then = signoffs.front().verdict;
            !then.empty() && then != name_of(verdict.grade))
            verdict.notes[{.topic = Topic::signed_otherwise, .wanted = then}];
    return assessment;
}

std::vector<std::string> Inputs::all_runs() const {
    std::vector<std::string> all = retest_of;
    all.insert(all.end(), runs.begin(), runs.end());
    return all;
}

}  // namespace shakedown::verdict
