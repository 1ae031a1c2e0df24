#include "orchestrator/verdict/completeness.hpp"

#include <algorithm>

namespace shakedown::verdict {
namespace {

void add_lack(SubjectVerdict& verdict, Note lack) {
    if (std::ranges::count(verdict.lacks, lack) == 0) verdict.lacks.push_back(std::move(lack));
}

/// A result that is not `ok` may have no timer, method or unit, so these alone name it.
Key name_of_result(QuantityId id, const Fleet& fleet) {
    const Quantity& quantity = fleet.quantities[id];
    return {quantity.metric, quantity.params, quantity.backend};
}

/// Of an Absence or a Shortfall.
Note note_on_results(const auto& results, const Fleet& fleet) {
    Note note =
        note_on(std::ranges::min(results.quantities), results.status, results.reason, fleet);
    note.found = results.quantities.size();
    return note;
}

Finding wrong_answer(const RunInfo& run, const Key& figure, const Note& note) {
    return {.rule = rule::wrong_answer,
            .run_id = run.id,
            .figure = figure,
            .detail = note,
            .cause = cause::wrong_answer};
}

Finding failed_test(const RunInfo& run, const Note& note) {
    return {.rule = rule::test_failed,
            .run_id = run.id,
            .figure = note.figure,
            .detail = note,
            .cause = cause::test_failed};
}

/// One wrong answer speaks for the others of its metric.
void add_wrong_answers(const Absence& wrong, const Fleet& fleet, SubjectVerdict& verdict) {
    const RunInfo& run = fleet.runs[wrong.run];
    if (wrong.kind == Absence::Kind::state)
        verdict.findings.push_back(wrong_answer(run, {"trial_kernel"}, note_on(wrong, fleet)));
    for (const QuantityId id : wrong.quantities) {
        const auto leader = std::ranges::find_if(verdict.findings, [&](const Finding& finding) {
            return finding.rule == rule::wrong_answer &&
                   finding.figure.metric == fleet.quantities[id].metric;
        });
        if (leader != verdict.findings.end())
            leader->also.push_back(id);
        else
            verdict.findings.push_back(
                wrong_answer(run, name_of_result(id, fleet), note_on(wrong, fleet)));
    }
}

void add_past_faults(const Device& device, const Fleet& fleet, SubjectVerdict& verdict) {
    const auto add = [&](const Visit& visit, const std::string& metric, const Note& note) {
        verdict.findings.push_back(
            {.rule = rule::broke_off,
             .level = Grade::warn,
             .run_id = fleet.runs[visit.run].id,
             .figure = {metric},
             .detail = note,
             .cause = note.status == Status::failed ? cause::test_failed : cause::broke_off});
    };
    for (const Shortfall& shortfall : device.shortfalls)
        if (shortfall.made_up && shortfall.status != Status::not_run &&
            shortfall.status != Status::unsupported) {
            const Note note = note_on_results(shortfall, fleet);
            add(device.visits[shortfall.visit], note.figure.metric, note);
        }
    for (const Visit& visit : device.visits)
        for (const std::string& message : visit.retried) add(visit, "resume", {.reason = message});
}

void add_subject_note(const Absence& absence, const Device& device, const Context& context,
                      SubjectVerdict& verdict) {
    if (absence.kind == Absence::Kind::state) {
        verdict.left_alone = true;
        Note note{.topic = Topic::left_alone, .state = device.state, .reason = absence.reason};
        if (device.state == DeviceState::busy) note.reason.clear();  // it differs from GPU to GPU
        ++context.notes[note].devices;
        return;
    }
    for (const QuantityId id : absence.quantities) {
        const Quantity& lacking = context.fleet.quantities[id];
        const auto by_another_backend = [&](const Figure& figure) {
            const Quantity& held = context.fleet.quantities[figure.quantity];
            return figure.judged && held.metric == lacking.metric && held.params.empty();
        };
        if (std::ranges::none_of(device.figures, by_another_backend))
            context.notes[{Topic::unsupported, kind_of(device)}].names.insert(lacking.metric);
    }
}

}  // namespace

Note note_on(QuantityId id, Status status, const std::string& reason, const Fleet& fleet) {
    return {.topic = Topic::result,
            .figure = name_of_result(id, fleet),
            .status = status,
            .found = 1,
            .reason = reason};
}

Note note_on(const Link& link, const Fleet& fleet) {
    return note_on(link.quantity, link.status, fleet.link_reasons[link.reason], fleet);
}

Note note_on(const Absence& absence, const Fleet& fleet) {
    Note note{.found = absence.found, .expected = absence.expected, .reason = absence.reason};
    switch (absence.kind) {
        case Absence::Kind::no_report:
            note.topic = absence.node.empty() ? Topic::no_report : Topic::no_node_report;
            break;
        case Absence::Kind::no_later_report: note.topic = Topic::no_later_report; break;
        case Absence::Kind::too_few_gpus: note.topic = Topic::gpus_not_found; break;
        case Absence::Kind::no_device: note.topic = Topic::no_device; break;
        case Absence::Kind::running: note.topic = Topic::still_running; break;
        case Absence::Kind::loose_reports: note.topic = Topic::loose_reports; break;
        case Absence::Kind::ambiguous: note.topic = Topic::ambiguous_node; break;
        case Absence::Kind::nothing_measured: note.topic = Topic::nothing_measured; break;
        case Absence::Kind::cluster_command: note.topic = Topic::no_cluster_command; break;
        case Absence::Kind::no_rows: note.topic = Topic::no_row; break;
        case Absence::Kind::state:
            note.topic = Topic::device_state;
            note.state = fleet.subject(absence.subject.value_or(0)).state;
            break;
        case Absence::Kind::results:
            if (absence.status != Status::unsupported) return note_on_results(absence, fleet);
            note.topic = Topic::oddly_unsupported;
            break;
        default: break;
    }
    for (const QuantityId id : absence.quantities)
        note.items.push_back(label_of(fleet.quantities[id]));
    return note;
}

/// Between ports it is mostly the transfers from GPU memory alone.
std::string name_of_links(const Absence& note, const Fleet& fleet) {
    const fleet::Quantity& quantity = fleet.quantities[note.quantities.front()];
    const bool is_of_ports = static_cast<bool>(fleet.links[note.links.front()].round);
    return is_of_ports ? quantity.metric + ' ' + quantity.params : quantity.metric;
}

void check_runs_and_nodes(const Context& context, Verdict& verdict) {
    const Fleet& fleet = context.fleet;
    for (const Absence& gap : about(fleet.missing.gaps, {}))
        if (gap.kind != Absence::Kind::links)  // check_links finds whom to blame
            verdict.missing.push_back({gap.node, note_on(gap, fleet)});
    for (const Absence& note : about(fleet.missing.notes, {})) {
        if (note.kind == Absence::Kind::journals && fleet.missing.is_running()) continue;
        if (note.kind == Absence::Kind::journals)
            context.notes[{Topic::journals_remain}].names.insert(note.reason);
        else if (note.kind == Absence::Kind::links)
            context.notes[{Topic::pairs_unsupported}].names.insert(name_of_links(note, fleet));
        else if (Concerned& concerned = context.notes[note_on(note, fleet)]; !note.node.empty())
            concerned.nodes.push_back(note.node);
    }
}

void hold_back_while_running(const Fleet& fleet, Verdict& verdict) {
    if (!fleet.missing.is_running()) return;
    std::erase_if(verdict.missing,
                  [](const Gap& gap) { return gap.what.topic != Topic::still_running; });
    verdict.notes.erase({Topic::resume});
    verdict.exclude.clear();
}

bool check_results(std::size_t subject, const Context& context, SubjectVerdict& verdict) {
    const Fleet& fleet = context.fleet;
    const Device& device = fleet.subject(subject);
    bool calls_for_retest = false;
    for (const Absence& gap : about(fleet.missing.gaps, subject)) {
        if (gap.status == Status::wrong_answer)
            add_wrong_answers(gap, fleet, verdict);
        else if (gap.status == Status::failed)
            verdict.findings.push_back(failed_test(fleet.runs[gap.run], note_on(gap, fleet)));
        else
            add_lack(verdict, note_on(gap, fleet));
        calls_for_retest |= gap.status == Status::unsupported;
        if (gap.kind == Absence::Kind::results && gap.status == Status::not_run &&
            fleet.runs[gap.run].origin != Origin::imported)
            context.notes[{Topic::resume}];
    }
    for (const Absence& note : about(fleet.missing.notes, subject))
        add_subject_note(note, device, context, verdict);
    add_past_faults(device, fleet, verdict);
    return calls_for_retest;
}

void add_link_fault(const Link& link, std::size_t links, const Fleet& fleet,
                    SubjectVerdict& verdict) {
    Note note = note_on(link, fleet);
    note.links = links;
    if (link.status == Status::wrong_answer)
        return verdict.findings.push_back(wrong_answer(fleet.runs[link.run], note.figure, note));
    if (link.status == Status::failed)
        return verdict.findings.push_back(failed_test(fleet.runs[link.run], note));
    if (link.status == Status::unsupported) {
        note.topic = Topic::oddly_unsupported;
        note.items = {label_of(note.figure)};
    }
    add_lack(verdict, note);
}

}  // namespace shakedown::verdict
