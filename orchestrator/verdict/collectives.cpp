#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "orchestrator/groups/diagnosis.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/verdict/checks.hpp"
#include "orchestrator/verdict/completeness.hpp"
#include "orchestrator/verdict/named_faults.hpp"

namespace shakedown::verdict {
namespace {

using collective::Library;

/// Whose a group's trial is, and how it ended.
struct TrialSource {
    std::size_t subject = 0;
    std::size_t run = 0;
    QuantityId quantity = 0;
    const Shortfall* shortfall = nullptr;  // none if it has a figure
};

double loss_in(const Finding& finding) {
    return 1 - (finding.value / finding.reference);
}

/// The collectives through one library. The other checks have judged each group by itself; this
/// one moves what is wrong to the node that explains it, or drops it where that is named already.
class CollectiveCheck {
    using Fault = NamedFaults::Fault;

public:
    CollectiveCheck(Library library, const NamedFaults& named, const Context& context,
                    Verdict& verdict)
        : library_(library),
          named_(named),
          context_(context),
          fleet_(context.fleet),
          verdict_(verdict) {}

    void run() {
        for (std::size_t i = fleet_.devices.size(); i < fleet_.subject_count(); ++i) gather(i);
        if (trials_.empty()) return;
        blame_.resize(nodes_.size());
        const Metric& metric = fleet_.metric_of(sources_[0].quantity);
        if (!context_.rules.names_tolerance_of(metric)) leeway_ = collective::leeway_of(library_);
        readings_ = groups::read_trials(
            nodes_, trials_, std::max(context_.rules.tolerance_of(metric), leeway_.usual));
        // The search has held the groups against each other, as far as that can be done.
        for (auto& [note, concerned] : context_.notes)
            if (note.topic == Topic::small_group && note.of == SubjectKind::group)
                concerned.names.erase(metric.name);
        std::erase_if(context_.notes, [](const auto& entry) {
            return entry.first.topic == Topic::small_group && entry.second.names.empty();
        });
        std::set<std::size_t> runs;
        for (const TrialSource& source : sources_) runs.insert(source.run);
        for (const std::size_t run : runs) diagnose_run(run);

        for (std::uint32_t node = 0; node < nodes_.size(); ++node) charge(node);
        for (const auto& [subject, members] : members_) relieve(subject, members);
        for (const auto& [subject, members] : members_) fold_into_larger(subject, members);
    }

private:
    /// Trials, by their places.
    struct NodeBlame {
        std::vector<std::size_t> slow;  // in the latest run that found it so
        std::optional<std::size_t> good_since;
        std::vector<std::size_t> broken;
        std::vector<std::size_t> wrong;
        std::set<std::size_t> slow_runs;
        std::set<std::size_t> cleared_runs;
        bool fails = false;
        bool is_incomplete = false;
    };

    bool is_own(const Key& key) const { return collective::library_in(key.params) == library_; }

    void gather(std::size_t subject) {
        const Device& group = fleet_.subject(subject);
        if (group.subject.members.empty()) return;
        const auto add = [&](double rate, std::uint64_t work, TrialSource source) {
            const auto [known, is_new] = members_.try_emplace(subject);
            if (is_new)
                for (const std::string& name : hostlist::expand(group.subject.members))
                    known->second.push_back(place_of(name));
            std::ranges::sort(known->second);
            trials_.push_back({known->second, rate, work});
            sources_.push_back(source);
        };
        for (const Figure* figure : group.all_figures())
            if (figure->judged && is_own(fleet_.quantities[figure->quantity]))
                add(figure->value, (std::uint64_t{figure->quantity} << 32) + figure->work,
                    {subject, group.visit_of(*figure).run, figure->quantity});
        for (const Shortfall& shortfall : group.shortfalls)
            if (const QuantityId id = shortfall.quantities.front(); is_own(fleet_.quantities[id]))
                add(no_value, 0, {subject, group.visits[shortfall.visit].run, id, &shortfall});
    }

    std::uint32_t place_of(const std::string& name) {
        const auto [known, is_new] = places_.try_emplace(name, nodes_.size());
        if (!is_new) return known->second;
        names_.push_back(name);
        groups::Node& node = nodes_.emplace_back();
        const auto found =
            std::ranges::lower_bound(fleet_.nodes, name, hostlist::NaturalOrder{}, &Node::name);
        if (found == fleet_.nodes.end() || found->name != name) return known->second;
        if (found->host.contains(host_fact::switches))
            node.leaf = fact(found->host, host_fact::switches);
        node.kind = fact(found->host, host_fact::cpu);
        const auto gpus = std::ranges::equal_range(
            fleet_.devices, static_cast<std::size_t>(found - fleet_.nodes.begin()), {},
            &Device::node);
        if (!gpus.empty()) node.kind += fmt::format(" {} {}", gpus.size(), gpus.front().model);
        return known->second;
    }

    Fault uplinks_of(const groups::Members& members) const {
        std::vector<std::string_view> switches;
        for (const std::uint32_t node : members) switches.emplace_back(nodes_[node].leaf);
        return named_.between(switches);
    }

    bool has_status(std::size_t trial, std::initializer_list<Status> statuses) const {
        const Shortfall* shortfall = sources_[trial].shortfall;
        return shortfall != nullptr && std::ranges::count(statuses, shortfall->status) > 0;
    }

    void diagnose_run(std::size_t run) {
        const auto find = [&](const auto& is_good, const auto& is_bad) {
            return groups::diagnose(
                nodes_.size(), trials_,
                [&](std::size_t i) { return sources_[i].run == run && is_good(i); },
                [&](std::size_t i) {
                    return sources_[i].run == run && is_bad(i) &&
                           uplinks_of(trials_[i].members) == Fault::none;
                });
        };
        const auto is_good = [&](std::size_t i) { return readings_[i].pace == groups::Pace::good; };
        const auto is_slow = [&](std::size_t i) { return readings_[i].pace == groups::Pace::slow; };
        const auto has_rate = [&](std::size_t i) { return has_value(trials_[i].rate); };
        const auto broke_off = [&](std::size_t i) {
            return has_status(i, {Status::timeout, Status::error, Status::crashed});
        };
        const auto is_wrong = [&](std::size_t i) { return has_status(i, {Status::wrong_answer}); };

        for (std::size_t i = 0; i < trials_.size(); ++i)
            if (sources_[i].run == run && is_good(i))
                for (const std::uint32_t node : trials_[i].members) {
                    blame_[node].good_since = i;
                    blame_[node].cleared_runs.insert(run);
                }
        for (auto& [node, trials] : find(is_good, is_slow).blamed) {
            blame_[node].slow = std::move(trials);
            blame_[node].good_since.reset();
            blame_[node].slow_runs.insert(run);
        }
        for (const auto& [node, trials] : find(has_rate, broke_off).blamed)
            for (const std::size_t i : trials)
                if (!sources_[i].shortfall->made_up) blame_[node].broken.push_back(i);
        for (auto& [node, trials] : find(has_rate, is_wrong).blamed)
            blame_[node].wrong = std::move(trials);
    }

    SubjectVerdict& verdict_of(std::uint32_t node) {
        const auto known = std::ranges::find_if(verdict_.subjects, [&](const SubjectVerdict& own) {
            return own.node == names_[node] && own.kind() == SubjectKind::node;
        });
        return known != verdict_.subjects.end()
                   ? *known
                   : verdict_.subjects.emplace_back(SubjectVerdict{names_[node]});
    }

    /// The middle group speaks for the others.
    Finding slowness_in(std::vector<std::size_t> slow) const {
        std::ranges::sort(
            slow, {}, [this](std::size_t i) { return trials_[i].rate / readings_[i].reference; });
        const std::size_t middle = slow[slow.size() / 2];
        // Between leaves, it may have been other jobs' traffic.
        const bool is_sure = std::ranges::any_of(slow, [this](std::size_t i) {
            return !groups::crosses_leaves(nodes_, trials_[i].members);
        });
        const bool is_gross =
            trials_[middle].rate < readings_[middle].reference * (1 - leeway_.at_most);
        return {.rule = rule::peers,
                .level = is_sure && is_gross ? Grade::fail : Grade::warn,
                .against = Against::peers,
                .run_id = fleet_.runs[sources_[middle].run].id,
                .figure = fleet_.quantities[sources_[middle].quantity],
                .value = trials_[middle].rate,
                .reference = readings_[middle].reference,
                .detail = OffReference{.groups = slow.size()},
                .cause = {is_sure ? "every_group" : "node_or_uplink", is_sure}};
    }

    Note note_on_trial(std::size_t trial) const {
        const TrialSource& source = sources_[trial];
        return note_on(source.quantity, source.shortfall->status, source.shortfall->reason, fleet_);
    }

    void charge(std::uint32_t node) {
        NodeBlame& blame = blame_[node];
        const NamedFaults::OfNode named = named_.of_node(names_[node]);
        blame.fails = named.under(library_) == Fault::failing;
        if (!blame.slow.empty() && !blame.fails && !named.is_waived) {
            Finding finding = slowness_in(blame.slow);
            if (blame.good_since) {
                finding.earlier = std::exchange(finding.value, trials_[*blame.good_since].rate);
                finding.cause = cause::did_not_recur;
            }
            blame.fails = !blame.good_since && finding.level == Grade::fail;
            (blame.good_since ? verdict_of(node).cleared : verdict_of(node).findings)
                .push_back(std::move(finding));
        }
        if (!blame.wrong.empty() && !named.corrupts) {
            const Note note = note_on_trial(blame.wrong.front());
            verdict_of(node).findings.push_back(
                {.rule = rule::wrong_answer,
                 .run_id = fleet_.runs[sources_[blame.wrong.front()].run].id,
                 .figure = note.figure,
                 .detail = note,
                 .cause = cause::wrong_answer});
        }
        blame.is_incomplete = named.is_incomplete || named.under(library_) == Fault::failing;
        if (!blame.broken.empty() && !std::exchange(blame.is_incomplete, true))
            verdict_of(node).lacks.push_back(note_on_trial(blame.broken.front()));
    }

    /// Whether a group's rate is low for no cause that has a name.
    bool is_slow_by_itself(std::size_t subject, const groups::Members& members) const {
        for (std::size_t i = 0; i < trials_.size(); ++i) {
            if (sources_[i].subject != subject || readings_[i].pace != groups::Pace::slow) continue;
            if (!has_slow_member(members, sources_[i].run)) return true;
        }
        return false;
    }

    bool has_slow_member(const groups::Members& members, std::size_t run) const {
        return uplinks_of(members) != Fault::none ||
               std::ranges::any_of(members, [&](std::uint32_t node) {
                   return blame_[node].slow_runs.contains(run) ||
                          named_.of_node(names_[node]).under(library_) != Fault::none;
               });
    }

    void relieve(std::size_t subject, const groups::Members& members) {
        SubjectVerdict& own = verdict_.of(subject);
        const std::size_t run = fleet_.subject(subject).visits.back().run;
        const auto any = [&](const auto& has) { return std::ranges::any_of(members, has); };
        const bool has_failing_uplink = uplinks_of(members) == Fault::failing;
        const bool has_failing_part =
            has_failing_uplink || any([&](std::uint32_t node) { return blame_[node].fails; });
        const auto is_explained = [&](const Finding& finding) {
            if (finding.rule == rule::wrong_answer)
                return any([&](std::uint32_t node) {
                    return !blame_[node].wrong.empty() || named_.of_node(names_[node]).corrupts;
                });
            if (finding.rule == rule::baseline && loss_in(finding) < leeway_.usual) return true;
            if (finding.rule == rule::peers) return !is_slow_by_itself(subject, members);
            // A contract's figure is owed again once the part is mended. The search's pairs are
            // not.
            if (finding.rule == rule::limit && members.size() > 2) return has_failing_part;
            return finding.rule != rule::broke_off && has_slow_member(members, run);
        };
        std::erase_if(own.findings, [&](const Finding& finding) {
            return is_own(finding.figure) && is_explained(finding);
        });
        if (has_failing_uplink ||
            any([&](std::uint32_t node) { return blame_[node].is_incomplete; }))
            std::erase_if(own.lacks, [&](const Note& lack) { return is_own(lack.figure); });
        soften(own, members, run);
    }

    /// Other jobs may load an uplink; and two nodes that each do well with others are not broken.
    void soften(SubjectVerdict& own, const groups::Members& members, std::size_t run) const {
        const auto is_cleared = [&](std::uint32_t node) {
            return blame_[node].cleared_runs.contains(run);
        };
        const bool is_in_doubt = groups::crosses_leaves(nodes_, members) ||
                                 (members.size() == 2 && std::ranges::all_of(members, is_cleared));
        Grade worst = Grade::pass;
        for (Finding& finding : own.findings) {
            if (!is_own(finding.figure) || finding.rule == rule::wrong_answer ||
                finding.rule == rule::broke_off)
                continue;
            if (finding.rule != rule::limit && (is_in_doubt || loss_in(finding) < leeway_.at_most))
                finding.level = Grade::warn;
            finding.cause = {.name = "no_one_node", .is_known = false};
            worst = std::max(worst, finding.level);
        }
        for (Deviation& deviation : own.deviations)
            if (is_own(fleet_.quantities[deviation.quantity]))
                deviation.grade = std::min(deviation.grade, worst);
    }

    /// The pairs into which a leaf was split in vain say no more than the leaf does.
    void fold_into_larger(std::size_t subject, const groups::Members& members) {
        SubjectVerdict& pair = verdict_.of(subject);
        if (members.size() > 2 || (pair.findings.empty() && pair.lacks.empty())) return;
        for (const auto& [other, its_members] : members_) {
            if (its_members.size() <= 2 || !std::ranges::includes(its_members, members)) continue;
            const SubjectVerdict& larger = verdict_.of(other);
            std::erase_if(pair.findings, [&](const Finding& own) {
                return std::ranges::any_of(larger.findings, [&](const Finding& its) {
                    return its.rule == own.rule && its.figure == own.figure &&
                           its.level >= own.level;
                });
            });
            std::erase_if(pair.lacks, [&](const Note& own) {
                return std::ranges::count(larger.lacks, own.figure, &Note::figure) > 0;
            });
        }
    }

    Library library_;
    const NamedFaults& named_;
    const Context& context_;
    const Fleet& fleet_;
    Verdict& verdict_;
    collective::Leeway leeway_;

    std::map<std::string, std::uint32_t> places_;  // of the next three
    std::vector<std::string> names_;
    std::vector<groups::Node> nodes_;
    std::vector<NodeBlame> blame_;
    std::map<std::size_t, groups::Members> members_;  // by subject
    std::vector<groups::Trial> trials_;
    std::vector<TrialSource> sources_;  // of `trials_`, as is the next
    std::vector<groups::Reading> readings_;
};

/// A GPU that fails, or a link between two, explains its node's own all-reduce.
void relieve_nodes(Verdict& verdict) {
    const NamedFaults named(verdict);
    for (SubjectVerdict& own : verdict.subjects)
        if (own.kind() == SubjectKind::node &&
            named.of_node(own.node).of_gpus == NamedFaults::Fault::failing)
            std::erase_if(own.findings, [](const Finding& finding) {
                return collective::library_in(finding.figure.params) &&
                       finding.rule != rule::wrong_answer;
            });
}

void note_if_left_out(Library library, const Context& context) {
    const auto is_through_it = [&](const Quantity& quantity) {
        return collective::library_in(quantity.params) == library;
    };
    if (std::ranges::any_of(context.fleet.quantities, is_through_it)) return;
    for (const RunInfo& run : context.fleet.runs)
        for (const Task& task : run.suite.tasks)
            if (run.origin == Origin::measured && collective::is_through(task, library))
                context.notes[{.topic = Topic::no_collective,
                               .name = task.benchmark,
                               .wanted = std::string(name_of(library))}];
}

}  // namespace

void check_collectives(const Context& context, Verdict& verdict, std::set<std::size_t>& in_doubt) {
    relieve_nodes(verdict);
    const NamedFaults named(verdict);
    for (const Library library : {Library::nccl, Library::mpi}) {
        CollectiveCheck(library, named, context, verdict).run();
        note_if_left_out(library, context);
    }
    std::erase_if(in_doubt, [&](std::size_t i) {
        const SubjectVerdict& own = verdict.of(i);
        return own.kind() == SubjectKind::group && own.lacks.empty() && !has_failure(own.findings);
    });
}

}  // namespace shakedown::verdict
