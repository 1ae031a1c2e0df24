#include <fmt/format.h>

#include <algorithm>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::text {
namespace {

using verdict::Note;

std::string unless_empty(const std::string& before, const std::string& text,
                         const char* after = "") {
    return text.empty() ? "" : before + text + after;
}

std::string limit_of(const Note& note) {
    return fmt::format("the limit on {}{}{} ({}{})", label_of(note.figure),
                       unless_empty(" in ", note.figure.unit), unless_empty(" for ", note.kind),
                       unless_empty("", note.wanted, ", "), note.place);
}

std::string nearest_of(const Note& note) {
    return note.items.empty() ? "" : "; the nearest is `" + note.items.front() + "`";
}

std::string why_unmatched(const Note& note) {
    if (note.name.empty()) return {};
    if (note.name == "metric") return ": no metric has that name" + nearest_of(note);
    std::vector<std::string> quoted = note.items;
    for (std::string& item : quoted) item = fmt::format("`{}`", item);
    return fmt::format(": for `{}` the run has {}", note.name, in_words(quoted, 4));
}

const char* state_in_words(DeviceState state) {
    if (state == DeviceState::not_compiled) return "no worker can serve the device";
    if (state == DeviceState::misconfigured) return "the driver is not set up to use the device";
    if (state == DeviceState::skipped) return "the device was skipped";
    return state == DeviceState::busy ? "the device was busy" : "the device is broken";
}

std::string why_unused(const Note& note) {
    if (!note.name.empty()) return "its " + note.name + " differs";
    if (!note.kind.empty()) return "its figures for " + note.kind + " were not measured";
    return "it is for " + in_words(note.items, 4) + ", and the run has no such model";
}

/// Without the reason that was recorded.
std::string topic_in_words(const Note& note) {
    using enum verdict::Topic;
    const std::string of_kind = note.kind + ": ";
    const std::string place = " (" + note.place + ")";
    switch (note.topic) {
        case recorded: break;
        case no_node_report: return "the node has no report";
        case no_later_report: return "the node has no report in a later run";
        case gpus_not_found:
            return fmt::format("only {} of {} expected GPUs were found", note.found, note.expected);
        case no_device: return "no device was found";
        case loose_reports: return "missing nodes cannot be seen in a folder of loose reports";
        case ambiguous_node: return "the reports cannot tell machines of this name apart";

        case result:
            return fmt::format(
                "{}: {}{}", name_of(note.status), label_of(note.figure),
                note.found > 1 ? " and " + counted(note.found - 1, "more result") : "");
        case resume:
            return "to measure what was not run, repeat the run's command with `--resume -o RUN`";
        case unsupported: return of_kind + "some results are unsupported";
        case oddly_unsupported:
            return "unsupported, where its peers have a value: " + in_words(note.items, 3);
        case no_row: return "no value, where its peers have one, for " + in_words(note.items, 3);
        case nothing_measured: return "nothing was measured";
        case disturbed: return "no undisturbed measurement: " + phrase(note.cause);
        case device_state: return state_in_words(note.state);
        case left_alone:
            return note.state == DeviceState::busy ? "busy, and so left alone" : "skipped";
        case no_report: return "the run holds no report";
        case no_cluster_command: return "a command for the cluster has not run";
        case pairs_unsupported: return "some pairs are unsupported";
        case no_collective:
            return fmt::format("{} is left out through {}", note.name,
                               note.wanted == "mpi"
                                   ? "MPI: it takes two nodes, and the job or `run --mpi-allreduce`"
                                   : "NCCL: it takes two NVIDIA GPUs");
        case pairs_unlisted:
            return fmt::format("only {} of {} pairs with one fault are listed",
                               whole(note.expected), whole(note.found));

        case limit_unmatched: return limit_of(note) + " matches no result" + why_unmatched(note);
        case limit_unmeasured: return "no result for " + limit_of(note);
        case unknown_fact:
            return "no report has the fact `" + note.name + "`" + place + nearest_of(note);
        case fact_unavailable:
            return note.name + " is unavailable, and should be " + note.wanted + place;
        case too_few_gpus:
            return fmt::format("only {} of {} {}GPUs in the inventory were found{}", note.found,
                               note.expected, unless_empty("", note.kind, " "), place);
        case extra_gpus: return "more GPUs than the inventory has" + place;
        case node_absent: return "in the inventory" + place + ", but not in the run";
        case not_in_inventory: return "not in the inventory";

        case no_successor:
            return fmt::format("{} is replaced{}, and no run has a GPU in its slot{} since",
                               short_id(note.name), place, unless_empty(" at ", note.wanted));
        case successor_untested:
            return fmt::format("it replaces {}, and has not had the suite of run {}",
                               short_id(note.name), note.wanted);
        case replaced_unmatched: return "listed under `replaced`, but in none of these runs";
        case displaced:
            return "another GPU has its slot now; if it was exchanged, list it under `replaced`";
        case waiver_unused: return "a waiver matches no finding";
        case serial_missing:
            return fmt::format("on the delivery list{}, but not found: {}{}", place,
                               note.found < note.items.size() ? whole(note.found) + " of " : "",
                               in_words(note.items, 8));
        case not_on_delivery_list: return "the delivery list" + place + " has no row for the node";
        case delivery_unused: return "on the delivery list, but not among the inventory's `nodes`";
        case own_nodes_only:
            return "only the retest's nodes are judged; for the cluster, check all runs together";
        case signed_otherwise: return "the verdict that was signed is `" + note.wanted + "`";

        case cpu_device:
            return "a CPU device is a stand-in: it has no telemetry, and against peers it warns at "
                   "most";
        case no_telemetry: return "no telemetry, so no health check but for data corruption";
        case unchecked:
            return "not checked, for lack of data: " + in_words(note.items, note.items.size());
        case rule_off: return "turned off in the rules";

        case small_group:
            return fmt::format("{}a sample of {} is too small to judge by peers ({} are needed)",
                               of_kind, counted(note.found, noun_of(note.of)), note.expected);
        case fast_minority:
            return of_kind + "some are far better than the median, so most may be slow";
        case nothing_judged: return "no figure of a kind that is judged";
        case tolerance_unmatched: return "a tolerance in the rules matches no metric";
        case no_baseline:
            return "no baseline was given, so a loss that all peers share shows only against the "
                   "hardware's limits";
        case baseline_origin: return "the baseline comes from " + note.name + " figures";
        case not_in_baseline: return of_kind + "not in the baseline";
        case only_in_baseline: return of_kind + "in the baseline, but not measured";
        case unlike_baseline:
            return of_kind + "not compared with the baseline, whose " + note.name + " differs";
        case wide_baseline:
            return of_kind +
                   "healthy devices may fail the baseline, whose spread is wide for its tolerance";
        case widened_baseline:
            return of_kind + "the tolerance is widened, as the baseline's devices scatter";
        case baseline_unused:
            return "no entry of the baseline matches a result: " + why_unused(note);
        case baseline_versions:
            return fmt::format("{}`{}` is {}, and {} in the baseline", of_kind, note.name,
                               note.wanted, in_words(note.items, 3));
        case host_groups:
            return of_kind + "two kinds of host or slot differ in speed, and are judged apart";
        case no_time: return "a time of 0 or below is no measurement: " + label_of(note.figure);

        case unknown_architecture:
            return of_kind + "not judged against its hardware, as its architecture" +
                   unless_empty(" (", note.name, ")") + " is unknown";
        case no_hardware_limit:
            return of_kind +
                   "not judged against its hardware, for lack of a fact or of a large buffer";
        case beyond_hardware:
            return of_kind +
                   "not judged against its hardware, as it exceeds the limit by way of a cache or "
                   "another link";

        case ports_absent:
            return "no port " + in_words(note.items) +
                   " was found, where most nodes like it have one";
        case too_few_ports:
            return fmt::format("only {} of {} ports in the inventory are up{}", note.found,
                               note.expected, place);
        case unconfirmed:
            return label_of(note.figure) +
                   " was slow, and not measured again with a healthy partner";
        case silent_rail:
            return "no two ports of a rail reached each other; if it leads to no other node, leave "
                   "it "
                   "out with `--ports`";
        case oversubscribed:
            return fmt::format(
                "oversubscribed by {}.{} to 1 on every leaf alike, which is taken for "
                "the fabric's design and fails only a limit",
                note.found / 10, note.found % 10);
        case share_over_tcp:
            return fmt::format(
                "over TCP the ports reach {}% of their stated rate, which is not judged",
                note.found > 0 ? std::to_string(note.found) : "under 1");
        case no_topology:
            return "Slurm names no switches, so no uplink was tested, and latency is not judged by "
                   "peers";

        case several_nodes:
            return "listed under several nodes, and judged once, under the node with most of its "
                   "samples";
        case partial_suite: return "a run measured only part of its suite";
        case still_running:
            return fmt::format("still running; `shakedown status {}` shows how far it has come",
                               shell_word(note.reason));
        case journals_remain: return "journals remain, in which `shakedown collect` may find more";
        case settings_differ:
            return "a figure replaces only its like, and the runs' settings differ";
    }
    return {};
}

}  // namespace

std::string reason_of(const Note& note) {
    if (note.links < 2) return note.reason;
    return unless_empty("", note.reason, " ") + "(on " + whole(note.links) + " of its links)";
}

std::string sentence(const Note& note) {
    if (note.topic == verdict::Topic::recorded) return note.reason;
    return with_reason(topic_in_words(note), reason_of(note));
}

std::vector<std::string> sentences(const std::vector<Note>& notes) {
    return each_of(notes, [](const Note& note) { return sentence(note); });
}

std::vector<std::string> sentences(const verdict::Notes& notes) {
    std::vector<std::string> all;
    for (const auto& [note, concerned] : notes) {
        const auto& [names, nodes, devices] = concerned;
        std::string& text = all.emplace_back(sentence(note));
        if (devices > 0) text += " (" + counted(devices, "device") + ")";
        text += unless_empty(" (on ", hostlist::compress(nodes), ")");
        text += unless_empty(": ", in_words({names.begin(), names.end()}, 4));
    }
    std::ranges::sort(all);
    return all;
}

}  // namespace shakedown::text
