#include <algorithm>
#include <map>
#include <optional>

#include "orchestrator/verdict/blame.hpp"
#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/completeness.hpp"
#include "orchestrator/verdict/figure_check.hpp"

namespace shakedown::verdict {
namespace {

/// Between nodes, for one fault of one metric. The verdict is settled long before.
constexpr std::size_t most_listed_pairs = 1000;

using Links = std::vector<const Link*>;

class LinkCheck {
public:
    LinkCheck(const Peers& peers, const Context& context, Verdict& verdict)
        : peers_(peers),
          context_(context),
          fleet_(context.fleet),
          verdict_(verdict),
          is_gap_(fleet_.links.size()) {
        for (const Absence& gap : about(fleet_.missing.gaps, {}))
            for (const std::size_t link : gap.links)
                is_gap_[link] = gap.status != Status::wrong_answer &&
                                !(fleet_.links[link].round && fleet_.links[link].broke_off());
    }

    /// Of one metric.
    void check_statuses(const Links& links) {
        const auto charge_if = [&](const auto& is_bad) {
            charge(
                links,
                [&](const Link& link) -> std::optional<bool> {
                    if (link.status == Status::ok) return false;
                    return is_bad(link) ? std::optional(true) : std::nullopt;
                },
                [this](std::size_t subject, const Links& bad) { add_shortfall(subject, bad); });
        };
        charge_if([](const Link& link) { return link.status == Status::wrong_answer; });
        charge_if(
            [this](const Link& link) -> bool { return is_gap_[&link - fleet_.links.data()]; });
    }

    /// Of one quantity; each has a peer group.
    void check_figures(const Links& links) {
        std::vector<bool> failed(fleet_.subject_count());
        for (const Grade level : {Grade::fail, Grade::warn})
            charge(
                links,
                [&](const Link& link) -> std::optional<bool> {
                    if (failed[link.from] || failed[link.to]) return std::nullopt;
                    const Grade grade = check_for(link).grade_of(link.value);
                    if (grade == Grade::pass) return false;
                    return grade == level ? std::optional(true) : std::nullopt;
                },
                [&](std::size_t subject, const Links& bad) {
                    if (subject < failed.size()) failed[subject] = true;
                    add_slowness(subject, bad);
                });
    }

    /// What broke off and was made up for leaves a warning.
    void check_past_faults() {
        Links links;
        for (const Link& link : fleet_.links_made_up) links.push_back(&link);
        charge(
            links, [](const Link& /*link*/) { return std::optional(true); },
            [this](std::size_t subject, const Links& bad) {
                const Link& link = *bad.front();
                const Quantity& quantity = quantity_of(link);
                verdict_.of(subject).findings.push_back(
                    {.rule = rule::broke_off,
                     .level = Grade::warn,
                     .run_id = fleet_.runs[link.run].id,
                     .figure = {quantity.metric},
                     .detail = Note{.topic = Topic::result,
                                    .figure = {quantity.metric, quantity.params, quantity.backend},
                                    .status = link.status,
                                    .found = 1,
                                    .links = bad.size(),
                                    .reason = fleet_.link_reasons[link.reason]},
                     .cause = cause::broke_off});
            });
    }

    std::set<std::size_t> suspects() && { return std::move(suspects_); }

private:
    const Quantity& quantity_of(const Link& link) const { return fleet_.quantities[link.quantity]; }

    const Yardstick& yardstick_of(const Link& link) const {
        return peers_.yardsticks()[peers_.group_of(link.from, link).value_or(0)];
    }

    FigureCheck check_for(const Link& link) const {
        return {quantity_of(link), yardstick_of(link), context_.rules};
    }

    /// `is_bad` gives nothing for a link that is neither good nor bad.
    void charge(const Links& links, const auto& is_bad, const auto& record) {
        Links known;
        std::vector<Edge> edges;
        for (const Link* link : links)
            if (const std::optional<bool> bad = is_bad(*link)) {
                known.push_back(link);
                edges.push_back({link->from, link->to, *bad});
            }
        const Blame found = blame(edges, fleet_.subject_count());
        for (const auto& [end, places] : found.ends) {
            Links explained;
            for (const std::size_t place : places) explained.push_back(known[place]);
            record(end, explained);
        }
        std::size_t between_nodes = 0;
        for (const std::size_t place : found.pairs) {
            const Link& link = *known[place];
            if (is_noise(link)) continue;
            if (fleet_.subject(link.from).node == fleet_.subject(link.to).node ||
                ++between_nodes <= most_listed_pairs)
                record(subject_for(link), Links{&link});
        }
        if (between_nodes > most_listed_pairs)
            context_
                .notes[{.topic = Topic::pairs_unlisted,
                        .found = between_nodes,
                        .expected = most_listed_pairs}]
                .names.insert(quantity_of(*known.front()).metric);
    }

    /// Among many pairs, some are always a near miss by distance alone.
    bool is_noise(const Link& link) const {
        if (link.status != Status::ok) return false;
        const FigureCheck check = check_for(link);
        return check.grade_of(link.value) == Grade::warn &&
               worse_by(link.value, check.reference_for(link.value), quantity_of(link).better) <
                   yardstick_of(link).group.tolerance;
    }

    std::size_t subject_for(const Link& link) {
        const auto [known, is_new] = pairs_.try_emplace({link.from, link.to}, verdict_.size());
        if (is_new) {
            const Device& sender = fleet_.subject(link.from);
            verdict_.subjects.push_back(
                {fleet_.node_of(sender).name, sender.id, fleet_.subject_of(link)});
        }
        return known->second;
    }

    /// The first link speaks for the others, as if its result were the subject's own.
    void add_shortfall(std::size_t subject, const Links& bad) {
        const Link& link = *bad.front();
        add_link_fault(link, bad.size(), fleet_, verdict_.of(subject));
        if (link.status == Status::not_run && fleet_.runs[link.run].origin != Origin::imported)
            context_.notes[{Topic::resume}];
    }

    /// The middle link speaks for the others.
    void add_slowness(std::size_t subject, Links bad) {
        const auto middle = bad.begin() + (std::ssize(bad) / 2);
        std::ranges::nth_element(bad, middle, {}, [](const Link* link) { return link->value; });
        const Link& link = **middle;
        const bool is_end = subject < fleet_.subject_count();
        SubjectVerdict& own = verdict_.of(subject);
        for (Finding& finding : check_for(link).findings_for(link.value)) {
            if (is_end) std::get<OffReference>(finding.detail).links = bad.size();
            finding.run_id = fleet_.runs[link.run].id;
            finding.cause = {.name = is_end ? "every_link" : "link_or_end", .is_known = is_end};
            own.findings.push_back(finding);
            if (finding.level == Grade::fail) suspects_.insert(subject);
            for (Deviation& deviation : own.deviations)
                if (deviation.quantity == link.quantity)
                    deviation.grade = std::max(deviation.grade, finding.level);
        }
    }

    const Peers& peers_;
    const Context& context_;
    const Fleet& fleet_;
    Verdict& verdict_;
    std::vector<bool> is_gap_;  // by link; what broke off in a round is check_fabric's
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> pairs_;
    std::set<std::size_t> suspects_;
};

}  // namespace

std::set<std::size_t> check_links(const Peers& peers, const Context& context, Verdict& verdict) {
    std::map<std::string_view, Links> by_metric;
    std::map<QuantityId, Links> by_quantity;
    for (const Link& link : context.fleet.links) {
        by_metric[context.fleet.quantities[link.quantity].metric].push_back(&link);
        if (link.status == Status::ok && !link.round && peers.group_of(link.from, link))
            by_quantity[link.quantity].push_back(&link);
    }
    LinkCheck check(peers, context, verdict);
    for (const auto& [metric, links] : by_metric) check.check_statuses(links);
    for (const auto& [quantity, links] : by_quantity) check.check_figures(links);
    check.check_past_faults();
    return std::move(check).suspects();
}

}  // namespace shakedown::verdict
