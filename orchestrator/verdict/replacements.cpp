#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "model/backends.hpp"
#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/fleet/removal.hpp"
#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/verdict/assess.hpp"
#include "orchestrator/verdict/checks.hpp"

namespace shakedown::verdict {
namespace {

/// The time that a GPU spent in one slot.
struct Stay {
    const Device* device = nullptr;
    std::string node;
    std::string address;         // empty where no report tells
    std::set<std::size_t> runs;  // never empty

    std::size_t first_run() const { return *runs.begin(); }
    std::size_t last_run() const { return *runs.rbegin(); }
};

/// Oldest first.
std::vector<Stay> stays_of(const Device& device) {
    std::vector<Stay> stays;
    for (const Visit& visit : device.visits) {
        std::string address(fact(*visit.facts, device_fact::pci_address));
        if (address == unavailable) address.clear();
        const auto is_here = [&](const Stay& stay) {
            return stay.node == visit.node &&
                   (stay.address == address || stay.address.empty() || address.empty());
        };
        if (stays.empty() || !is_here(stays.back())) stays.push_back({&device, visit.node});
        if (!address.empty()) stays.back().address = address;
        stays.back().runs.insert(visit.run);
    }
    return stays;
}

/// Where each GPU was seen last.
class Occupants {
public:
    explicit Occupants(const Fleet& fleet) {
        for (const Device& device : fleet.devices) {
            Stay last = std::move(stays_of(device).back());
            by_node_[last.node].push_back(std::move(last));
        }
        for (auto& [node, stays] : by_node_) std::ranges::stable_sort(stays, {}, &Stay::first_run);
    }

    /// The next GPU at that address, or null. A board's GPUs or slices may share one.
    const Device* next_at(const Stay& vacated) {
        return claim(vacated, [&](const Stay& later) {
            return !vacated.address.empty() && later.address == vacated.address &&
                   !later.runs.contains(vacated.last_run());
        });
    }

    /// A report may lack addresses, and a new baseboard may have others.
    const Device* newcomer_after(const Stay& vacated) {
        return claim(vacated, [&](const Stay& later) {
            return !claimed_.contains(later.device) &&
                   std::ranges::none_of(later.device->visits, [&](const Visit& visit) {
                       return visit.node == vacated.node && visit.run <= vacated.last_run();
                   });
        });
    }

private:
    const Device* claim(const Stay& vacated, const auto& fits) {
        for (const Stay& later : by_node_[vacated.node])
            if (later.device != vacated.device && later.last_run() > vacated.last_run() &&
                fits(later))
                return *claimed_.insert(later.device).first;
        return nullptr;
    }

    std::map<std::string, std::vector<Stay>> by_node_;
    std::set<const Device*> claimed_;
};

const ReplacedDevice* entry_for(const Device& device, const Rules& rules) {
    const auto entry = std::ranges::find_if(rules.replaced, [&](const ReplacedDevice& each) {
        return names_device(each.device, device);
    });
    return entry == rules.replaced.end() ? nullptr : &*entry;
}

struct Vacancy {
    Stay stay;
    const Device* successor = nullptr;
    bool is_gone = true;  // or else it has turned up in another slot
};

std::vector<Vacancy> vacancies_in(const Fleet& fleet, const Rules& rules) {
    Occupants slots(fleet);
    std::vector<Vacancy> vacancies;
    for (const Device& device : fleet.devices)
        // A health check sees no history, so to it a replaced GPU can only have turned up again.
        if (entry_for(device, rules) != nullptr && !fleet::only_health_checked(device, fleet)) {
            const Stay last = stays_of(device).back();
            vacancies.push_back({last, slots.next_at(last)});
        }
    std::ranges::stable_sort(vacancies, {}, [](const Vacancy& v) { return v.stay.last_run(); });
    for (Vacancy& vacancy : vacancies) {
        if (vacancy.successor == nullptr) vacancy.successor = slots.newcomer_after(vacancy.stay);
        // A GPU that was moved to see whether its fault follows is gone once its last slot is
        // filled.
        const std::vector<Stay> stays = stays_of(*vacancy.stay.device);
        if (vacancy.successor != nullptr || stays.size() == 1) continue;
        vacancy = {stays.front(), slots.next_at(stays.front()), false};
        if (vacancy.successor == nullptr) vacancy.successor = slots.newcomer_after(vacancy.stay);
    }
    return vacancies;
}

/// As a retest's command chooses it.
std::size_t most_thorough_run(const Stay& stay, const Fleet& fleet) {
    return *std::ranges::max_element(stay.runs, {}, [&](std::size_t run) {
        return std::pair(fleet.runs[run].suite.tasks.size(), run);
    });
}

bool is_corrupt_on_gpus(const Finding& finding) {
    return finding.rule == rule::wrong_answer &&
           std::ranges::count(backend_names(), finding.figure.backend) > 0;
}

/// Whether the GPU, or the GPUs of its node together, were blamed for a wrong answer.
bool was_blamed(const Stay& stay, const Verdict& before) {
    const auto is_it = [&](const SubjectVerdict& own) {
        return own.node == stay.node && std::ranges::any_of(own.findings, is_corrupt_on_gpus) &&
               (own.device == stay.device->id || own.kind() == SubjectKind::node);
    };
    return std::ranges::any_of(before.devices, is_it) ||
           std::ranges::any_of(before.subjects, is_it);
}

/// Where a test computes on all the GPUs of a node or a group, its wrong answers go with a GPU that
/// took part in them, once it has been repeated without that GPU. No retest repeats a group, so
/// there it is enough that the GPU was blamed. Those of the host stay.
bool explains_wrong_answers(const Stay& stay, std::size_t subject, bool is_blamed,
                            const Fleet& fleet) {
    const Device& whole = fleet.subject(subject);
    const auto was_repeated = [&](QuantityId id) {
        return std::ranges::any_of(whole.standing(), [&](const Figure* figure) {
            return figure->judged && whole.visit_of(*figure).run > stay.last_run() &&
                   fleet.quantities[figure->quantity].task == fleet.quantities[id].task;
        });
    };
    const auto is_explained = [&](QuantityId id) {
        return std::ranges::count(backend_names(), fleet.quantities[id].backend) > 0 &&
               ((is_blamed && whole.subject_kind() == SubjectKind::group) || was_repeated(id));
    };
    return std::ranges::all_of(about(fleet.missing.gaps, subject), [&](const Absence& gap) {
        return gap.status != Status::wrong_answer ||
               (stay.runs.contains(gap.run) && std::ranges::all_of(gap.quantities, is_explained));
    });
}

void take_over_wrong_answers(const Stay& stay, const Verdict& before, Fleet& fleet,
                             Replacement& replacement) {
    const bool is_blamed = was_blamed(stay, before);
    for (std::size_t i = fleet.devices.size(); i < fleet.subject_count(); ++i) {
        const SubjectVerdict& whole = before.of(i);
        if (whole.kind() == SubjectKind::port ||
            std::ranges::count(whole.nodes_behind(), stay.node) == 0 ||
            !explains_wrong_answers(stay, i, is_blamed, fleet))
            continue;
        std::erase_if(fleet.missing.gaps, [&](const Absence& gap) {
            return gap.subject == i && gap.status == Status::wrong_answer;
        });
        std::erase_if(fleet.others[i - fleet.devices.size()].shortfalls,
                      [](const Shortfall& each) { return each.status == Status::wrong_answer; });
        std::ranges::copy_if(whole.findings, std::back_inserter(replacement.findings),
                             is_corrupt_on_gpus);
    }
}

void miss_successor(const Replacement& replacement, Verdict& verdict) {
    const auto is_vacant_here = [&](const Replacement& each) {
        return each.node == replacement.node && each.successor.empty();
    };
    const auto slots =
        std::ranges::count(verdict.devices, replacement.node, &SubjectVerdict::node) +
        std::ranges::count_if(verdict.replacements, is_vacant_here);
    verdict.missing.push_back({replacement.node,
                               {.topic = Topic::no_successor,
                                .name = replacement.device,
                                .wanted = replacement.pci_address,
                                .place = replacement.place,
                                .expected = static_cast<std::uint64_t>(slots)}});
}

void check_successor(const Replacement& replacement, const Fleet& fleet, Verdict& verdict) {
    if (replacement.successor.empty()) return miss_successor(replacement, verdict);
    const RunInfo& run = fleet.runs[replacement.run];
    if (run.origin == Origin::imported || is_idle_only(run)) return;
    // The slot's present GPU, which may be the successor of a successor.
    const Replacement* last = &replacement;
    for (const Replacement& next : verdict.replacements)
        if (next.node == last->node && next.device == last->successor) last = &next;
    const Note untested{
        .topic = Topic::successor_untested, .name = replacement.device, .wanted = run.id};
    for (std::size_t i = 0; i < fleet.devices.size(); ++i)
        if (verdict.devices[i].device == last->successor && verdict.devices[i].node == last->node &&
            std::ranges::none_of(fleet.devices[i].visits, [&](const Visit& visit) {
                return fleet::covers(fleet.runs[visit.run], run);
            }))
            verdict.devices[i].lacks.push_back(untested);
}

void fail_if_replaced(const Device& device, const Context& context, SubjectVerdict& verdict) {
    const ReplacedDevice* entry = entry_for(device, context.rules);
    if (entry == nullptr) return;
    verdict.findings.push_back({.rule = rule::replaced,
                                .against = Against::limit,
                                .run_id = context.fleet.runs[device.visits.back().run].id,
                                .figure = {std::string(rule::replaced.name)},
                                .detail = Returned{entry->reason, entry->place},
                                .cause = cause::replaced});
}

/// Those whose last slot another GPU has taken.
std::vector<Stay> displaced_in(const Fleet& fleet) {
    std::vector<Stay> displaced;
    if (fleet.runs.size() < 2) return displaced;
    // MIG slices come and go on one board.
    const auto is_whole = [](const Device* device) {
        return device != nullptr && has_uuid(device->id) && !device->id.starts_with("MIG-");
    };
    Occupants slots(fleet);
    for (const Device& device : fleet.devices)
        if (Stay last = stays_of(device).back(); is_whole(&device) && is_whole(slots.next_at(last)))
            displaced.push_back(std::move(last));
    return displaced;
}

/// Without this hint, a repaired node would only go on failing.
void note_displaced(const Context& context, const Verdict& verdict) {
    for (const Stay& stay : displaced_in(context.fleet))
        context.notes[{Topic::displaced}].names.insert(stay.device->id);
    for (const Replacement& replacement : verdict.replacements)
        if (replacement.place.empty())
            context.notes[{Topic::displaced}].names.insert(replacement.device);
}

void note_unmatched_entries(const Context& context, const Verdict& verdict) {
    for (const ReplacedDevice& entry : context.rules.replaced) {
        const auto has_left = [&](const Replacement& each) {
            return names_device(entry.device,
                                {.id = each.device, .facts = {{device_fact::serial, each.serial}}});
        };
        const auto is_named = [&](const Device& each) { return names_device(entry.device, each); };
        if (std::ranges::none_of(verdict.replacements, has_left) &&
            std::ranges::none_of(context.fleet.devices, is_named))
            context.notes[{Topic::replaced_unmatched}].names.insert(entry.device);
    }
}

}  // namespace

void presume_replaced(const Fleet& fleet, Rules& rules) {
    for (const Stay& stay : displaced_in(fleet))
        if (entry_for(*stay.device, rules) == nullptr)
            rules.replaced.push_back({.device = stay.device->id});
}

std::vector<Replacement> take_out_replaced(Fleet& fleet, const Rules& rules,
                                           const Baseline& baseline) {
    if (rules.replaced.empty()) return {};
    const std::vector<Vacancy> vacancies = vacancies_in(fleet, rules);
    if (vacancies.empty()) return {};

    const Verdict before = judge(fleet, rules, baseline);
    std::vector<bool> gone(fleet.subject_count());
    std::vector<Replacement> replacements;
    for (const auto& [stay, successor, is_gone] : vacancies) {
        const ReplacedDevice& entry = *entry_for(*stay.device, rules);
        const auto index = static_cast<std::size_t>(stay.device - fleet.devices.data());
        Replacement replacement{stay.node,
                                stay.address,
                                stay.device->id,
                                serial_of(*stay.device),
                                entry.reason,
                                entry.place,
                                most_thorough_run(stay, fleet),
                                successor != nullptr ? successor->id : "",
                                successor != nullptr ? serial_of(*successor) : "",
                                before.devices[index].findings,
                                before.devices[index].lacks};
        std::erase_if(replacement.findings,
                      [](const Finding& finding) { return finding.rule == rule::replaced; });
        if (is_gone) take_over_wrong_answers(stay, before, fleet, replacement);
        gone[index] = is_gone;
        replacements.push_back(std::move(replacement));
    }
    fleet::remove_subjects(fleet, gone);
    std::ranges::stable_sort(replacements, hostlist::NaturalOrder{}, &Replacement::node);
    return replacements;
}

void check_replacements(const Context& context, Verdict& verdict) {
    for (const Replacement& replacement : verdict.replacements)
        check_successor(replacement, context.fleet, verdict);
    for (std::size_t i = 0; i < context.fleet.devices.size(); ++i)
        fail_if_replaced(context.fleet.devices[i], context, verdict.devices[i]);
    note_displaced(context, verdict);
    note_unmatched_entries(context, verdict);
}

}  // namespace shakedown::verdict
