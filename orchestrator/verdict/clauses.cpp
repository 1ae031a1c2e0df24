#include "orchestrator/verdict/clauses.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "orchestrator/verdict/missing_gpus.hpp"

namespace shakedown::verdict {
namespace {

Clause::Kind clause_behind(const Finding& finding) {
    using enum Clause::Kind;
    if (finding.rule == rule::limit) return limit;
    if (finding.rule == rule::inventory) return inventory;
    if (finding.rule == rule::wrong_answer || finding.rule == rule::split_vote) return correctness;
    return finding.against == Against::health || finding.against == Against::limit ? health : speed;
}

std::string_view entry_behind(const Finding& finding) {
    if (const auto* wrong = std::get_if<WrongSerial>(&finding.detail)) return wrong->place;
    const auto* setting = std::get_if<Setting>(&finding.detail);
    return setting == nullptr ? std::string_view() : setting->place;
}

Standing standing_of(const Finding& finding) {
    if (finding.is_waived()) return Standing::waived;
    return finding.level == Grade::fail ? Standing::fails : Standing::passes;
}

bool has_telemetry(const Device& device) {
    return std::ranges::any_of(device.visits, [](const Visit& visit) {
        return !visit.counters.empty() ||
               std::ranges::any_of(visit.strains, [](const Strain& each) {
                   return has_value(each.thermal_slowdown_s);
               });
    });
}

bool may_explain(const SubjectVerdict& blamed, const SubjectVerdict& end) {
    return (blamed.device.empty() || blamed.device == end.device) &&
           (blamed.subject.port.empty() || blamed.subject.port == end.subject.port);
}

/// Gathers one clause.
class ClauseTally {
public:
    ClauseTally(const Assessment& assessment, const std::vector<MissingGpus>& missing,
                Clause clause)
        : fleet_(assessment.fleet),
          verdict_(assessment.verdict),
          missing_(missing),
          clause_(std::move(clause)) {}

    Clause of_limit() && {
        const Limit& limit = *clause_.limit;
        for (std::size_t i = 0; i < fleet_.subject_count(); ++i) hold_figures(i);
        hold_links_in_nodes();
        for (std::size_t i = fleet_.devices.size(); i < verdict_.size(); ++i) hold_in_fabric(i);
        take_gaps([&](const Note& note) { return note.place == limit.place; });
        if (clause_.parts.contains(SubjectKind::device)) count_unmeasured_devices();
        return std::move(clause_);
    }

    Clause of_inventory() && {
        const InventoryEntry& entry = *clause_.entry;
        const auto has_node = [&](const std::string& node) {
            return entry.is_for(fleet_.address_of(node));
        };
        const auto is_its_gap = [&](const Note& note) { return note.place == entry.place; };
        for (std::size_t i = 0; i < verdict_.size(); ++i) {
            const SubjectVerdict& own = verdict_.of(i);
            const bool is_asked_for =
                own.is_device() ? entry.is_for(fleet_.subject(i))
                                : entry.ports && own.kind() == SubjectKind::port && own.measured;
            const bool is_held = is_asked_for && has_node(own.node);
            const bool lacks = std::ranges::any_of(own.lacks, is_its_gap);
            count_by_findings(own, is_held, lacks, [&](const Finding& finding) {
                return finding.rule == rule::inventory && entry_behind(finding) == entry.place;
            });
        }
        take_gaps(is_its_gap);
        count_missing(has_node);
        return std::move(clause_);
    }

    /// Of correctness, health or speed.
    Clause of_findings() && {
        for (std::size_t i = 0; i < verdict_.size(); ++i) {
            const SubjectVerdict& own = verdict_.of(i);
            const bool is_checked = was_checked(i);
            count_by_findings(own, is_counted_always(own) || is_checked, !is_checked,
                              [&](const Finding& f) { return clause_behind(f) == clause_.kind; });
            if (clause_.kind == Clause::Kind::speed) take_deviations(own);
        }
        count_missing([](const std::string& /*node*/) { return true; });
        return std::move(clause_);
    }

    Clause of_completeness() && {
        for (std::size_t i = 0; i < verdict_.size(); ++i)
            if (const SubjectVerdict& own = verdict_.of(i);
                is_counted_always(own) || !own.lacks.empty())
                ++clause_.parts[own.kind()][own.lacks.empty() && !own.left_alone
                                                ? Standing::passes
                                                : Standing::unchecked];
        take_gaps([](const Note& /*note*/) { return true; });
        count_missing([](const std::string& /*node*/) { return true; });
        return std::move(clause_);
    }

private:
    static bool is_counted_always(const SubjectVerdict& own) {
        return own.is_device() ||
               (own.kind() == SubjectKind::port && (own.measured || own.grade != Grade::pass));
    }

    bool was_checked(std::size_t subject) const {
        const SubjectVerdict& own = verdict_.of(subject);
        if (clause_.kind == Clause::Kind::speed)
            return std::ranges::any_of(
                own.deviations, [](const Deviation& each) { return has_value(each.fail_at); });
        if (!own.is_device()) return own.measured && own.kind() == SubjectKind::port;
        return clause_.kind == Clause::Kind::health ? has_telemetry(fleet_.subject(subject))
                                                    : own.measured;
    }

    void take_worst(Standing standing, double badness, Clause::Worst worst) {
        const std::pair rank(standing, badness);
        if (rank_ && rank <= *rank_) return;
        rank_ = rank;
        clause_.worst = std::move(worst);
    }

    /// A figure says more than any finding or gap.
    void take_figure(double badness, Clause::Worst worst) {
        take_worst(Standing::fails, badness, std::move(worst));
    }

    /// A part that is not `is_held` to the clause counts only where it has a finding under it.
    void count_by_findings(const SubjectVerdict& own, bool is_held, bool is_unchecked,
                           const auto& is_its_finding) {
        std::optional<Standing> standing;
        if (is_held) standing = is_unchecked ? Standing::unchecked : Standing::passes;
        for (const Finding& finding : own.findings) {
            if (!is_its_finding(finding)) continue;
            standing = std::max(standing.value_or(Standing::passes), standing_of(finding));
            if (finding.is_waived()) clause_.waivers.insert(finding.waiver->number);
            take_worst(standing_of(finding), -HUGE_VAL, {.part = &own, .finding = &finding});
        }
        if (is_held || standing > Standing::passes) ++clause_.parts[own.kind()][*standing];
    }

    void take_deviations(const SubjectVerdict& own) {
        for (const Deviation& each : own.deviations)
            if (has_value(each.fail_at) && has_value(each.worse_by))
                take_figure(each.worse_by / verdict_.groups[each.group].tolerance,
                            {&own, &fleet_.quantities[each.quantity], each.value, each.worse_by});
    }

    /// Of a figure that misses the limit, by the findings of a part that was or may be blamed.
    std::optional<Standing> standing_by(const SubjectVerdict& own, QuantityId quantity) {
        std::optional<Standing> standing;
        for (const Finding& finding : own.findings) {
            const bool is_its_figure =
                finding.figure == static_cast<const Key&>(fleet_.quantities[quantity]) ||
                std::ranges::count(finding.also, quantity) > 0;
            if (finding.rule != rule::limit || finding.clause != clause_.limit->name ||
                !is_its_figure)
                continue;
            if (finding.is_waived()) clause_.waivers.insert(finding.waiver->number);
            // It only warns where the figure was disturbed.
            standing = std::max(standing.value_or(Standing::unchecked), standing_of(finding));
        }
        return standing;
    }

    /// Below 0 within the limit.
    double excess_of(double value) const {
        return std::fmax(clause_.limit->min - value, value - clause_.limit->max);
    }

    void take_limited(const Figure& figure, const SubjectVerdict& own,
                      const SubjectVerdict* receiver = nullptr) {
        take_figure(excess_of(figure.value),
                    {&own, &fleet_.quantities[figure.quantity], figure.value, no_value, receiver});
    }

    void hold_figures(std::size_t subject) {
        const Limit& limit = *clause_.limit;
        const Device& device = fleet_.subject(subject);
        const SubjectVerdict& own = verdict_.of(subject);
        std::optional<Standing> worst;
        for (const Figure* figure : device.standing()) {
            if (figure->of_links || !limit.applies_to(fleet_.quantities[figure->quantity]) ||
                !limit.applies_to(device.visit_of(*figure)))
                continue;
            // A miss without a finding was put right by the same work, done one GPU at a time.
            const std::optional<Standing> standing = limit.is_missed_by(figure->value)
                                                         ? standing_by(own, figure->quantity)
                                                         : Standing::passes;
            worst = std::max({worst, standing, std::optional(Standing::passes)});
            if (standing && standing != Standing::unchecked) take_limited(*figure, own);
        }
        const bool lacks = std::ranges::count(own.lacks, limit.place, &Note::place) > 0;
        if (worst || lacks) ++clause_.parts[own.kind()][worst.value_or(Standing::unchecked)];
        clause_.is_incomplete |= worst == Standing::unchecked;
    }

    void count_unmeasured_devices() {
        const auto applies = [&](const Device& device) {
            return clause_.limit->applies_to(device);
        };
        for (const Device& device : fleet_.devices)
            if (!device.measured && applies(device)) {
                ++clause_.parts[SubjectKind::device][Standing::unchecked];
                clause_.is_incomplete = true;
            }
        // Nothing tells the model of a GPU that is missing.
        if (std::ranges::all_of(fleet_.devices, applies))
            count_missing([](const std::string& /*node*/) { return true; });
    }

    using Blamed = std::multimap<std::string, const SubjectVerdict*>;  // by node

    /// Nothing for a miss that the verdict lays on nobody.
    std::optional<Standing> standing_of_link(const Link& link, const Blamed& blamed) {
        if (!clause_.limit->is_missed_by(link.value)) return Standing::passes;
        std::optional<Standing> standing;
        for (const SubjectVerdict* end : {&verdict_.of(link.from), &verdict_.of(link.to)})
            for (auto [each, last] = blamed.equal_range(end->node); each != last; ++each)
                if (may_explain(*each->second, *end))
                    standing = std::max(standing, standing_by(*each->second, link.quantity));
        return standing;
    }

    /// A single round between ports proves little, so there the ports count, and whatever is
    /// blamed.
    void hold_in_fabric(std::size_t subject) {
        const Limit& limit = *clause_.limit;
        const SubjectVerdict& own = verdict_.of(subject);
        const auto misses_it = [&](const Finding& finding) {
            return finding.link && finding.rule == rule::limit && finding.clause == limit.name &&
                   limit.applies_to(finding.figure) && limit.is_missed_by(finding.value);
        };
        bool is_held = false;
        if (in_fabric_.contains(subject))
            for (const Figure& figure : fleet_.subject(subject).figures) {
                if (!figure.of_links || !limit.applies_to(fleet_.quantities[figure.quantity]))
                    continue;
                is_held = true;
                if (!limit.is_missed_by(figure.value)) take_limited(figure, own);
            }
        // A port that is down or cut off has no figure, and is owed one all the same.
        const bool is_owed = !is_held && !in_fabric_.empty() && own.kind() == SubjectKind::port &&
                             own.grade > Grade::warn;
        const bool is_unchecked = is_owed || (is_held && !own.lacks.empty());
        count_by_findings(own, is_held || is_owed, is_unchecked, misses_it);
        clause_.is_incomplete |= is_unchecked;
        for (const Finding& finding : own.findings)
            if (misses_it(finding))
                take_figure(excess_of(finding.value), {&own, &finding.figure, finding.value});
    }

    void hold_links_in_nodes() {
        const Limit& limit = *clause_.limit;
        Blamed blamed;
        for (std::size_t i = 0; i < verdict_.size(); ++i)
            if (std::ranges::count(verdict_.of(i).findings, rule::limit, &Finding::rule) > 0)
                blamed.emplace(verdict_.of(i).node, &verdict_.of(i));
        std::vector<bool> limited;
        limited.reserve(fleet_.quantities.size());
        for (const Quantity& each : fleet_.quantities) limited.push_back(limit.applies_to(each));

        std::map<std::pair<std::uint32_t, std::uint32_t>, Standing> pairs;
        for (const Link& link : fleet_.links) {
            if (link.status != Status::ok || !limited[link.quantity] ||
                !limit.applies_to(fleet_.subject(link.from)))
                continue;
            if (link.round) {
                in_fabric_.insert(link.from);
                continue;
            }
            const std::optional<Standing> standing = standing_of_link(link, blamed);
            if (!standing) continue;
            Standing& of_pair = pairs[{link.from, link.to}];
            of_pair = std::max(of_pair, *standing);
            take_limited(link, verdict_.of(link.from), &verdict_.of(link.to));
        }
        for (const auto& [ends, standing] : pairs) ++clause_.parts[SubjectKind::pair][standing];
    }

    void take_gaps(const auto& is_its_gap) {
        const auto take = [&](const SubjectVerdict* part, const std::string& node,
                              const Note& gap) {
            if (!is_its_gap(gap)) return;
            clause_.is_incomplete = true;
            take_worst(Standing::unchecked, 0, {.part = part, .gap = &gap, .node = node});
        };
        for (const Gap& gap : verdict_.missing) take(nullptr, gap.node, gap.what);
        for (std::size_t i = 0; i < verdict_.size(); ++i)
            for (const Note& lack : verdict_.of(i).lacks) take(&verdict_.of(i), {}, lack);
    }

    void count_missing(const auto& is_its_node) {
        for (const MissingGpus& gpus : missing_) {
            if (!is_its_node(gpus.node)) continue;
            clause_.parts[SubjectKind::device][Standing::unchecked] += gpus.count;
            clause_.is_incomplete = true;
        }
    }

    const Fleet& fleet_;
    const Verdict& verdict_;
    const std::vector<MissingGpus>& missing_;
    Clause clause_;
    std::set<std::size_t> in_fabric_;                  // the ports that have a figure for the limit
    std::optional<std::pair<Standing, double>> rank_;  // of `clause_.worst`
};

}  // namespace

std::size_t Clause::count(Standing standing) const {
    std::size_t sum = 0;
    for (const auto& [subject_kind, counts] : parts)
        if (counts.contains(standing)) sum += counts.at(standing);
    return sum;
}

std::vector<Clause> clauses_of(const Assessment& assessment) {
    using enum Clause::Kind;
    const std::vector<MissingGpus> missing = missing_gpus(assessment);
    const auto tally = [&](Clause clause) {
        return ClauseTally(assessment, missing, std::move(clause));
    };
    std::vector<Clause> clauses;
    clauses.reserve(assessment.rules.limits.size() + assessment.rules.inventory.size());
    for (const Limit& each : assessment.rules.limits)
        clauses.push_back(tally({.kind = limit, .limit = &each}).of_limit());
    for (const InventoryEntry& each : assessment.rules.inventory)
        clauses.push_back(tally({.kind = inventory, .entry = &each}).of_inventory());
    for (const Clause::Kind kind : {correctness, health, speed})
        clauses.push_back(tally({kind}).of_findings());
    clauses.push_back(tally({completeness}).of_completeness());
    return clauses;
}

}  // namespace shakedown::verdict
