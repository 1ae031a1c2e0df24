#include "orchestrator/text/findings.hpp"

#include <fmt/format.h>

#include <map>

#include "model/xid_catalog.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/link_faults.hpp"
#include "orchestrator/text/repairs.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::text {
namespace {

using namespace verdict;

/// By a health rule's name, or a counter's. FindingWords fills them from the finding's detail.
std::string_view health_wording(std::string_view name) {
    static const std::map<std::string_view, std::string_view> wordings = {
        {counter::ecc_uncorrected, "uncorrectable ECC error"},
        {counter::rows_remapped_uncorrected, "uncorrectable memory row"},
        {counter::pages_retired_uncorrected, "uncorrectable memory page"},
        {counter::ecc_corrected, "corrected ECC error"},
        {counter::pcie_replays, "PCIe replay"},
        {counter::xid_events, "Xid event"},
        {counter::remap_pending, "a row remap is pending: the GPU needs a reset"},
        {counter::retirement_pending, "a page retirement is pending: the driver needs a reload"},
        {counter::remap_failed, "a row remap has failed"},
        {counter::sram_threshold_exceeded,
         "uncorrectable SRAM errors have passed NVIDIA's threshold for a return"},
        {counter::unrepairable_memory, "the driver reports memory that can no longer be repaired"},
        {counter::banks_without_spare_rows, "there is no spare row left in {} of its memory banks"},
        {port_counter::link_downed, "link drop"},
        {port_counter::buffer_overruns, "buffer overrun"},
        {port_counter::link_integrity, "link integrity error"},
        {port_counter::symbol_errors, "symbol error"},
        {"port_firmware", "its {} is {}, and {} on its peers"},
        {"old_errors",
         "the count of uncorrectable ECC errors was {} before the run: reset the GPU, and test it "
         "again"},
        {"corrected_error_storm",
         "a storm of corrected ECC errors: {} during the run, where the limit is {}"},
        {"retired_pages", "its count of retired memory pages is {}, where the limit is {}"},
        {"uncorrectable_pages",
         "{} memory pages are retired after uncorrectable errors; over {}, return the GPU if more "
         "follow"},
        {"remapped_rows",
         "its count of memory rows remapped after uncorrectable errors is {}, where the limit is "
         "{}"},
        {"nvlinks_down", "it has {} of its {} NVLinks up"},
        {"settings", "{} is {}, and {} on its peers"},
        {"pcie_width", "the PCIe link runs at x{} under load, and is capable of x{}"},
        {"pcie_generation", "the PCIe link runs at generation {} under load, and is capable of {}"},
        {"nvlinks", "{} NVLinks are up, and {} on its peers"},
        {"power_limit", "the power limit is {} W, and {} W by default"},
        {"driver", "the driver is {}, and {} on its peers"},
        {"vbios", "the VBIOS is {}, and {} on its peers"},
        {"thermal_slowdown", "thermal slowdown for {} of {} ({})"},
        {"hardware_slowdown", "hardware slowdown for {} of {} ({})"},
        {"runs_hot", "it is at {:.0f} C under full power, and its peers at {:.0f} C"},
        {"other_process", "another process used the GPU during {}"},
        {"shared_core", "the worker waited for its CPU core during {}"},
    };
    return wordings.at(name);
}

std::string_view advice_in_words(XidAdvice advice) {
    using enum XidAdvice;
    switch (advice) {
        case ignore: return "ignore it";
        case carry_on: return "carry on, and ask its support if it recurs";
        case debug_program: return "restart the program, and debug it if it recurs";
        case restart_program: return "restart the program, and ask its support if it recurs";
        case reset_later: return "reset the GPU when that suits";
        case reset: return "reset the GPU, and ask its support if it recurs";
        case reset_if_fatal:
            return "read its line in the kernel's log, and reset the GPU if it is fatal";
        case restart_node: return "restart the node, and ask its support";
        case check_cables: return "check the board's seating and power cables";
        case update: return "update the driver and the firmware";
        case follow_others: return "act on the Xid that came with it";
        case follow_others_or_restart_fabric:
            return "act on the Xid that came with it, or without one restart the fabric manager";
        case follow_driver: return "take the recovery action that nvidia-smi -q shows";
        case ask_support: return "ask its support";
        case unstated: break;
    }
    return "none yet";
}

std::string_view action_in_words(RecoveryAction action) {
    using enum RecoveryAction;
    switch (action) {
        case reset: return "a reset of the GPU";
        case reboot: return "a reboot of the node";
        case drain_p2p: return "an end to all traffic between this GPU and others";
        case drain_and_reset: return "a reset of the GPU, once its work has ended";
        case none: break;
    }
    return "nothing";
}

std::string_view fabric_in_words(FabricState state) {
    using enum FabricState;
    switch (state) {
        case not_started:
            return "has not begun to join the NVLink fabric: start the fabric manager";
        case in_progress:
            return "is still waiting to join the NVLink fabric: check the fabric manager";
        case failed: return "has failed to join the NVLink fabric: read the fabric manager's log";
        case degraded:
            return "has less than its full bandwidth, or a bad route, in the NVLink fabric";
        case complete: break;
    }
    return "has joined the NVLink fabric";
}

struct CauseWording {
    std::string_view phrase;
    std::string_view evidence;
};

CauseWording wording_of(Cause cause) {
    constexpr std::string_view clock =
        "{value:.0f} MHz during the benchmark {task}, against {reference:.0f} MHz on its peers";
    constexpr std::string_view throttled =
        "throttled {share} of the time during the benchmark {task}{heat}";
    constexpr std::string_view memory = "{value:.0f} GiB, against {reference:.0f} GiB on its peers";
    constexpr std::string_view setting = "{found}, against {expected} {where}";
    static const std::map<std::string_view, CauseWording> wordings = {
        {"wrong_answer", {"data corruption"}},
        {"split_vote", {"data corruption, on this GPU or another"}},
        {"broke_off", {"a benchmark was aborted"}},
        {"test_failed", {"a site's own test failed"}},
        {"inventory", {"not the expected inventory"}},
        {"replaced", {"a replaced GPU has come back"}},
        {"failing_memory", {"failing memory"}},
        {"corrected_errors", {"weak memory cells"}},
        {"xid", {"a GPU fault that the driver reported (Xid)"}},
        {"minor_xid", {"an error after which the GPU can go on (Xid)"}},
        {"old_errors", {"memory errors from before the run"}},
        {"recovery_action", {"a fault from which the driver has not recovered"}},
        {"nvlink_fabric", {"an NVLink fabric that is not ready"}},
        {"settings", {"a different setting"}},
        {"application_xid", {"a program's fault (Xid)"}},
        {"pcie_width", {"a narrow PCIe link", "running at x{value}, capable of x{reference}"}},
        {"pcie_generation",
         {"a slow PCIe link", "running at generation {value}, capable of {reference}"}},
        {"pcie_replays", {"a noisy PCIe link"}},
        {"nvlinks", {"an NVLink that is down"}},
        {"power_limit",
         {"a lowered power limit", "set to {value:.0f} W, against a default of {reference:.0f} W"}},
        {"thermal_slowdown", {"overheating (thermal slowdown)", throttled}},
        {"hardware_slowdown", {"hardware slowdown (power brake)", throttled}},
        {"other_process", {"another process on the GPU", "during the benchmark {task}"}},
        {"shared_core",
         {"the worker shared its CPU core",
          "it waited {share} of the time during the benchmark {task}"}},
        {"shared_uplink",
         {"GPUs that share a PCIe uplink were measured at once", "{value} GPUs share it"}},
        {"mps", {"an MPS server, which may limit or share the GPU"}},
        {"application_clock",
         {"a clock that is set low",
          "set to {value:.0f} MHz, against a default of {reference:.0f} MHz"}},
        {"memory_clock", {"a low memory clock", clock}},
        {"sm_clock", {"a low SM clock", clock}},
        {"capped_clock", {"a low clock at its power limit", clock}},
        {"hot_at_same_power",
         {"hotter than its peers at the same power (check its cooling)",
          "{value:.0f} W during the benchmark {task}"}},
        {"slow_at_same_power", {"slower than its peers at the same power", clock}},
        {"driver", {"a different driver", setting}},
        {"vbios", {"a different VBIOS", setting}},
        {"ecc_mode", {"a different ECC mode", setting}},
        {"other_pcie_width", {"a different PCIe width", setting}},
        {"governor", {"a different CPU governor", setting}},
        {"kernel", {"a different Linux kernel", setting}},
        {"slow_cable", {"a slow cable, or a port at either end of it"}},
        {"dead_cable", {"a cut cable, or a dead port at either end of it"}},
        {"all_its_ports", {"the node itself, as all its ports are affected"}},
        {"slow_uplink", {"a slow uplink, or one that has lost some of its cables"}},
        {"dead_uplink", {"an uplink that is cut"}},
        {"bad_route", {"the switches or the routing between two healthy ports"}},
        {"like_its_partners",
         {"unknown: its partners are as slow, so it may be the fabric's design or a setting"}},
        {"port_down", {"a port that is down"}},
        {"port_rate", {"a port that has come up at a lower rate"}},
        {"port_pcie", {"a narrow or slow PCIe link to the adapter"}},
        {"port_errors", {"errors on the cable"}},
        {"port_firmware", {"a different adapter or firmware"}},
        {"less_memory", {"less memory than its peers (a DIMM is missing or disabled)", memory}},
        {"other_memory", {"a different amount of memory, which may be by design", memory}},
        {"slow_memory", {"unknown: check the DIMMs' speed and the BIOS's memory settings"}},
        {"virtual_machine", {"a virtual machine, which may share its memory with others"}},
        {"shared_host", {"the run did not have the host to itself"}},
        {"every_link", {"slow with every partner"}},
        {"every_group", {"slow in every group that it joins"}},
        {"node_or_uplink", {"unknown: the node, or the uplinks between it and its partners"}},
        {"no_one_node", {"unknown: no single node explains it"}},
        {"link_or_end", {"unknown: the link, or either of its ends"}},
        {"cpu_device", {"unknown: a CPU device's figures follow the load on its host"}},
        {"nothing_unusual", {"unknown: the telemetry shows nothing unusual"}},
        {"no_telemetry", {"unknown: there is no telemetry"}},
        {"did_not_recur", {"unknown: it did not recur"}},
    };
    return wordings.at(cause.name);
}

std::string group_in_words(const SlowerGroup& group) {
    const auto difference = [](const auto& fact) {
        const auto& [name, setting] = fact;
        if (name == device_fact::power_limit_w)
            return fmt::format("power limit {} W against {} W", setting.found, setting.expected);
        return fmt::format("{} {} against {}", name == device_fact::vbios ? "VBIOS" : name,
                           setting.found, setting.expected);
    };
    return fmt::format(
        "; {} GPUs are this slow and {} are not{}{}", whole(group.slower), whole(group.faster),
        group.apart.empty() ? ", and no VBIOS, driver or power limit is seen to set them apart"
                            : ", set apart by " + in_words(each_of(group.apart, difference)),
        group.power_capped ? "; it ran at its power cap" : "");
}

/// A sentence for each kind of detail.
struct FindingWords {
    const Finding& finding;
    std::string title;

    std::string amount(double value) const { return quantity(value, finding.figure.unit); }
    bool is_cleared() const { return finding.cause == cause::did_not_recur; }

    std::string of_its_rule(const auto&... values) const {
        return fmt::format(fmt::runtime(health_wording(finding.rule.name)), values...);
    }

    std::string standing(const OffReference& off) const {
        switch (off.stands) {
            case OffReference::Stands::as_latest: break;
            case OffReference::Stands::as_imported:
                return "; that is in an imported table, which no measurement replaces";
            case OffReference::Stands::by_its_settings:
                return "; that was in run " + finding.run_id +
                       ", and no later run has its settings";
            case OffReference::Stands::until_cleared:
                return "; it was retested in " + off.retested_in +
                       ", where too few peers can clear it";
        }
        return {};
    }

    std::string operator()(const OffReference& off) const {
        const double value = finding.value;
        const double reference = finding.reference;
        const std::string earlier =
            has_value(finding.earlier) ? "; earlier it was " + amount(finding.earlier) : "";
        if (is_cleared()) return title + " is now " + amount(value) + earlier;
        const char* name = value < reference ? "the minimum" : "the maximum";
        if (finding.against == Against::peers) name = "the peers' median";
        if (finding.against == Against::baseline) name = "the baseline";
        if (off.group) name = "the faster group's median";
        if (off.groups > 0) name = "the other groups' figure";
        if (off.of_itself) name = "its own baseline";
        std::string text = fmt::format(
            "{} is {}, {}{} {} of {}", title, amount(value),
            reference == 0 ? "" : percent(std::abs((value - reference) / reference)) + " ",
            value < reference ? "below" : "above", name, amount(reference));
        if (!finding.clause.empty()) text += " (" + finding.clause + ")";
        if (off.group) text += group_in_words(*off.group);
        if (off.set_by_host)
            text +=
                "; this figure depends on the host, so without a known cause the failure "
                "threshold is " +
                percent(off.fails_at);
        else if (has_value(off.fails_at))
            text += fmt::format("; the failure threshold is {}{}", percent(off.fails_at),
                                off.widened ? ", given the peers' number and spread" : "");
        if (off.links > 0) text += "; that is the median of " + whole(off.links) + " slow links";
        if (off.groups > 0)
            text += "; that is the median of its " + whole(off.groups) +
                    " groups, whose other nodes do well without it";
        return text + standing(off) + earlier;
    }

    std::string operator()(BelowHardware below) const {
        if (is_cleared()) return (*this)(OffReference{});
        return fmt::format(
            "{} is {}, {} of its hardware's limit of {}; a healthy GPU should reach {} or more",
            title, amount(finding.value), percent(finding.value / finding.reference),
            amount(finding.reference), percent(below.healthy_share));
    }

    std::string operator()(const PortDown& down) const { return port_sentence(down); }
    std::string operator()(WeakPort weak) const { return port_sentence(weak, finding); }

    std::string operator()(LoweredClock clock) const {
        return fmt::format(
            "the {} clock is held at {} MHz by its application clocks, and is {} MHz by default",
            clock.of_memory ? "memory" : "SM", finding.value, finding.reference);
    }

    std::string operator()(NoisyTail tail) const {
        return fmt::format("{} has high tail latency: its {} is {}, and {} on its peers", title,
                           tail.of_mean ? "mean" : "99th percentile", amount(finding.value),
                           amount(finding.reference));
    }

    std::string operator()(Fall fall) const {
        return fmt::format(
            "{} {} by {} under load{}",
            is_cleared() ? "in an earlier run, " + label_of(finding.figure) : title,
            finding.figure.better == Better::higher ? "falls" : "rises",
            percent((is_cleared() ? finding.earlier : finding.value) / 100),
            fall.has_peers ? ", and by " + percent(finding.reference / 100) + " on its peers" : "");
    }

    std::string operator()(const HashVote& vote) const {
        if (vote.voters == 1) return title + " had another hash in another run";
        return fmt::format("{} has the hash {} on {} of {} identical GPUs; {}", title, vote.hash,
                           vote.votes, vote.voters,
                           finding.level == Grade::fail
                               ? "the majority agrees on another"
                               : "none has a majority, so measure more GPUs with them");
    }

    std::string operator()(const Note& note) const {
        if (finding.rule == rule::broke_off)
            return (note.topic == Topic::result ? "in an earlier run, " : "") + sentence(note);
        if (finding.rule == rule::test_failed)
            return with_reason(label_of(finding.figure) + " failed", reason_of(note));
        const std::string what =
            note.topic == Topic::device_state ? "the trial kernel" : label_of(finding.figure);
        return with_reason(what + " returned incorrect results", reason_of(note));
    }

    std::string operator()(const Setting& setting) const {
        if (finding.rule != rule::inventory) return of_its_rule(setting.found, setting.expected);
        return fmt::format("{} is {}, and should be {} ({})", finding.figure.metric, setting.found,
                           setting.expected, setting.place);
    }

    std::string operator()(const Counter& counter) const {
        return fmt::format(
            "{} during the run (from {} to {})",
            counted(counter.rise(), "new " + std::string(health_wording(counter.name))),
            *counter.before, *counter.after);
    }

    std::string operator()(const Flag& flag) const {
        return fmt::format(fmt::runtime(health_wording(flag.name)), finding.value,
                           finding.reference);
    }

    std::string operator()(Xid xid) const {
        return fmt::format("Xid {} during the run ({}): {}", xid.code,
                           counted(static_cast<std::uint64_t>(finding.value), "event"),
                           xid_in_words(xid.code));
    }

    std::string operator()(const Recovery& recovery) const {
        const auto known = from_name<RecoveryAction>(recovery.action);
        return known ? fmt::format("the driver asks for {}", action_in_words(*known))
                     : fmt::format("the driver asks for recovery action {}; see nvidia-smi -q",
                                   recovery.action);
    }

    std::string operator()(const OddSetting& odd) const {
        return of_its_rule(odd.name, odd.found, odd.usual);
    }

    std::string operator()(FabricState state) const {
        return fmt::format("the GPU {}", fabric_in_words(state));
    }

    std::string operator()(Slowdown slowdown) const {
        return of_its_rule(duration(slowdown.slowed_s), duration(slowdown.watched_s),
                           percent(finding.value / 100));
    }

    std::string operator()(const DuringTasks& during) const {
        return of_its_rule(in_words(during.tasks, 3));
    }

    std::string operator()(const WrongSerial& wrong) const { return sentence(wrong); }
    std::string operator()(const Returned& returned) const { return sentence(returned); }

    std::string operator()(std::monostate /*only_figures*/) const {
        return of_its_rule(finding.value, finding.reference);
    }
};

}  // namespace

std::string sentence(const Finding& finding, const std::string& title) {
    const FindingWords words{finding, title.empty() ? label_of(finding.figure) : title};
    const std::string text =
        finding.link ? link_sentence(finding, words.title) : std::visit(words, finding.detail);
    return text + waiver_clause(finding);
}

std::string xid_in_words(std::uint64_t code) {
    const XidInfo xid = xid_info(code);
    return fmt::format("{}. NVIDIA's advice: {}", xid.meaning, advice_in_words(xid.advice));
}

std::string phrase(Cause cause) {
    return std::string(wording_of(cause).phrase);
}

std::string evidence_of(const Finding& finding) {
    if (!finding.evidence) return {};
    const auto& [task, value, reference, temperature_c, setting] = *finding.evidence;
    const std::string heat =
        has_value(temperature_c) ? fmt::format(", at {:.0f} C", temperature_c) : "";
    const std::string share = percent(value);
    return fmt::format(fmt::runtime(wording_of(finding.cause).evidence), fmt::arg("task", task),
                       fmt::arg("value", value), fmt::arg("reference", reference),
                       fmt::arg("share", share), fmt::arg("heat", heat),
                       fmt::arg("where", setting.of_baseline ? "in the baseline" : "on its peers"),
                       fmt::arg("found", setting.found), fmt::arg("expected", setting.expected));
}

}  // namespace shakedown::text
