#include "orchestrator/verdict/health.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "model/xid_catalog.hpp"
#include "orchestrator/verdict/causes.hpp"

namespace shakedown::verdict {
namespace {

using Check = std::function<void(Checkup&)>;

/// Reports each of the counters once, from the first run in which `judge` finds it bad.
void check_counters(Checkup& checkup, const std::vector<std::string_view>& names, auto judge) {
    for (const std::string_view name : names) {
        const std::size_t known = checkup.findings.size();
        for (const Visit& visit : checkup.device.visits)
            for (const Counter& counter : visit.counters)
                if (counter.name == name && checkup.findings.size() == known) judge(visit, counter);
    }
}

Check rises(std::vector<std::string_view> counters) {
    return [names = std::move(counters)](Checkup& checkup) {
        check_counters(checkup, names, [&](const Visit& visit, const Counter& counter) {
            checkup.has_data |= counter.before && counter.after;
            if (counter.rise() > 0)
                checkup.report(visit, {.value = static_cast<double>(*counter.after),
                                       .reference = static_cast<double>(*counter.before),
                                       .detail = counter});
        });
    };
}

Check is_raised(std::vector<std::string_view> flags) {
    return [names = std::move(flags)](Checkup& checkup) {
        check_counters(checkup, names, [&](const Visit& visit, const Counter& flag) {
            const std::optional<std::uint64_t> last = flag.after ? flag.after : flag.before;
            checkup.has_data |= last.has_value();
            if (last > 0U)
                checkup.report(visit, {.value = 1, .reference = 0, .detail = Flag{flag.name}});
        });
    };
}

bool awaits_recovery(const Device& device) {
    const std::string_view action = fact(device.facts, device_fact::recovery_action);
    return action != unavailable && action != name_of(RecoveryAction::none);
}

void needs_recovery(Checkup& checkup) {
    const std::string_view action = fact(checkup.device.facts, device_fact::recovery_action);
    checkup.has_data = action != unavailable;
    if (awaits_recovery(checkup.device)) checkup.report({.detail = Recovery{std::string(action)}});
}

Check has_xids(bool of_applications) {
    return [=](Checkup& checkup) {
        std::map<std::uint64_t, std::vector<const Visit*>> by_code;
        for (const Visit& visit : checkup.device.visits)
            for (const Event& xid : visit.xids) by_code[xid.code].push_back(&visit);
        if (by_code.empty() && !of_applications) return rises({counter::xid_events})(checkup);
        checkup.has_data = true;
        const bool was_fatal = by_code.contains(recovery_xid) || awaits_recovery(checkup.device);
        for (const auto& [code, visits] : by_code) {
            const bool is_listed =
                std::ranges::count(checkup.context.rules.application_xids, code) > 0;
            const XidWeight weight = is_listed ? XidWeight::fault : xid_info(code).weight;
            if (is_listed != of_applications || weight == XidWeight::none) continue;
            Finding finding{
                .value = static_cast<double>(visits.size()), .reference = 0, .detail = Xid{code}};
            if (weight == XidWeight::minor || (weight == XidWeight::either && !was_fatal)) {
                finding.level = Grade::warn;
                finding.cause = {"minor_xid"};
            }
            checkup.report(*visits.front(), std::move(finding));
        }
    };
}

Check differs_from_peers(const char* name) {
    return [=](Checkup& checkup) {
        const std::string own(fact(checkup.device.facts, name));
        checkup.has_data = own != unavailable;
        if (const auto usual = checkup.context.settings.rival(checkup.device, name))
            checkup.report({.detail = Setting{own, std::string(*usual)}});
    };
}

/// Those that have no rule of their own. A power limit below the default has one.
void has_odd_settings(Checkup& checkup) {
    using namespace device_fact;
    const Device& device = checkup.device;
    const PeerSettings& settings = checkup.context.settings;
    const auto compare = [&](const char* name, Cause cause = {}) {
        if (const auto usual = settings.rival(device, name))
            checkup.report({.detail = OddSetting{name, std::string(settings.setting(device, name)),
                                                 std::string(*usual)},
                            .cause = cause});
    };
    checkup.has_data = fact(device.facts, compute_mode) != unavailable;
    compare(ecc_mode, {"ecc_mode"});
    compare(host_fact::governor, {"governor"});
    for (const char* name : {mig_mode, compute_mode, persistence_mode, default_power_limit_w,
                             max_sm_clock_mhz, max_memory_clock_mhz, sm_count, peer_access})
        compare(name);
    if (numeric_fact(device.facts, power_limit_w) >
        numeric_fact(device.facts, default_power_limit_w))
        compare(power_limit_w);
}

/// A limit that most of its peers share is the site's choice, and only warns.
void has_lowered_power_limit(Checkup& checkup) {
    checkup.hold_to(device_fact::power_limit_w, device_fact::default_power_limit_w);
    const PeerSettings& settings = checkup.context.settings;
    if (!checkup.findings.empty() &&
        settings.sharing(checkup.device, device_fact::power_limit_w) > 1 &&
        !settings.rival(checkup.device, device_fact::power_limit_w))
        checkup.findings.back().level = Grade::warn;
}

/// No more than a single reading may stand for, in a run that had others.
bool is_one_glimpse(const Slowdown& slowdown) {
    return slowdown.slowed_s < 1.01 * sampling_period_s &&
           2 * slowdown.slowed_s <= slowdown.watched_s;
}

/// Run by run, so that a cool retest does not thin out a hot run. The worst is reported.
Check is_slowed(double Strain::* slowed) {
    return [=](Checkup& checkup) {
        const Rules& rules = checkup.context.rules;
        std::pair worst(Grade::pass, 0.0);
        for (const Visit& visit : checkup.device.visits) {
            Slowdown slowdown;
            for (const Strain& task : visit.strains) {
                if (!has_value(task.*slowed)) continue;
                checkup.has_data = true;
                slowdown.slowed_s += task.*slowed;
                slowdown.watched_s += task.seconds;
            }
            const double share = std::min(slowdown.slowed_s / slowdown.watched_s, 1.0);
            if (!(share >= std::min(rules.slowdown_warn, rules.slowdown_fail))) continue;
            const bool fails = share >= rules.slowdown_fail && !is_one_glimpse(slowdown);
            const std::pair found(fails ? Grade::fail : Grade::warn, share);
            if (found <= worst) continue;
            worst = found;
            checkup.findings.clear();
            checkup.report(visit, {.level = found.first,
                                   .figure = {.unit = "%"},
                                   .value = share * 100,
                                   .reference = rules.slowdown_fail * 100,
                                   .detail = slowdown});
        }
    };
}

/// Only where it touches a standing figure: an undisturbed retest puts it in the past.
Check is_disturbed(Cause by) {
    return [=](Checkup& checkup) {
        const Device& device = checkup.device;
        std::set<std::string> tasks;
        std::uint16_t latest = 0;
        for (const Figure* figure : device.standing()) {
            const Strain* task =
                figure->judged ? strain_behind(device, *figure, checkup.context.fleet) : nullptr;
            if (task == nullptr) continue;
            checkup.has_data |= has_value(task->other_processes);
            if (by == cause::other_process ? !(task->other_processes > 0)
                                           : !shared_its_core(*figure, *task, checkup.context))
                continue;
            tasks.insert(task->task);
            latest = std::max(latest, figure->visit);
        }
        if (!tasks.empty())
            checkup.report(device.visits[latest],
                           {.detail = DuringTasks{{tasks.begin(), tasks.end()}}});
    };
}

void has_lowered_clock(Checkup& checkup) {
    const Visit& latest = checkup.device.visits.back();
    if (const auto clock = clock_under_default(checkup.device, latest))
        checkup.report(latest, {.value = clock->mhz,
                                .reference = clock->default_mhz,
                                .detail = LoweredClock{clock->of_memory}});
}

struct HealthRule {
    std::string_view name;
    Check check;
    std::string_view cause;    // empty: it is its own, unless a finding names one
    bool needs_driver = true;  // so a note tells where it had no data
};

/// A new rule takes a row here and its wording in text/findings.cpp. It fails a device, unless
/// jobs/acceptance.yaml or a site's rules say otherwise.
const std::vector<HealthRule>& health_rules() {
    using namespace counter;
    static const std::vector<HealthRule> rules = {
        {"uncorrected_errors",
         rises({ecc_uncorrected, rows_remapped_uncorrected, pages_retired_uncorrected}),
         "failing_memory"},
        {"old_errors", has_old_errors},
        {"corrected_errors", rises({ecc_corrected})},
        {"corrected_error_storm", has_error_storm, "corrected_errors"},
        {"pending_remap", is_raised({remap_pending, retirement_pending}), "failing_memory"},
        {"failed_remap", is_raised({remap_failed}), "failing_memory"},
        {"retired_pages", has_retired_pages, "failing_memory"},
        {"remapped_rows", has_remapped_rows, "failing_memory"},
        {"sram_threshold", is_raised({sram_threshold_exceeded}), "failing_memory"},
        {"recovery_action", needs_recovery},
        {"xid", has_xids(false)},
        {.name = "application_xid", .check = has_xids(true), .needs_driver = false},
        {"pcie_width", has_narrow_pcie},
        {"pcie_generation", has_slow_pcie},
        {"pcie_replays", rises({pcie_replays})},
        {"nvlinks", has_fewer_nvlinks},
        {"nvlinks_down", has_nvlinks_down, "nvlinks"},
        {"nvlink_fabric", has_unready_fabric},
        {"power_limit", has_lowered_power_limit},
        {.name = "application_clock", .check = has_lowered_clock, .needs_driver = false},
        {"driver", differs_from_peers(device_fact::driver)},
        {"vbios", differs_from_peers(device_fact::vbios)},
        {"settings", has_odd_settings},
        {"thermal_slowdown", is_slowed(&Strain::thermal_slowdown_s)},
        {"hardware_slowdown", is_slowed(&Strain::hardware_slowdown_s)},
        // This one is judged with the figures, by FigureCheck::falling.
        {.name = rule::falling_load.name, .check = [](Checkup&) {}, .needs_driver = false},
        // And this one by check_full_power.
        {.name = rule::runs_hot.name, .check = [](Checkup&) {}, .needs_driver = false},
        {"other_process", is_disturbed(cause::other_process)},
        {.name = "shared_core", .check = is_disturbed(cause::shared_core), .needs_driver = false},
    };
    return rules;
}

}  // namespace

std::vector<std::string_view> health_rule_names() {
    std::vector<std::string_view> names;
    for (const HealthRule& each : health_rules()) names.push_back(each.name);
    using namespace rule;  // these are port_health.cpp's
    for (const Rule each : {port_down, port_rate, port_pcie, port_errors, port_firmware})
        names.push_back(each.name);
    return names;
}

std::vector<Finding> check_health(const Device& device, const Context& context) {
    if (device.type == DeviceType::cpu) {
        ++context.notes[{Topic::cpu_device}].devices;
        return {};
    }
    std::vector<Finding> findings;
    Note unchecked{Topic::unchecked};
    bool has_telemetry = false;
    for (const HealthRule& each : health_rules()) {
        Checkup checkup{device, context};
        each.check(checkup);
        has_telemetry |= each.needs_driver && checkup.has_data;
        const Grade ceiling = context.rules.ceiling_of({each.name});
        if (ceiling == Grade::pass) continue;
        if (each.needs_driver && !checkup.has_data) unchecked.items.emplace_back(each.name);
        for (Finding& finding : checkup.findings) {
            finding.rule = {each.name};
            finding.level = std::min(finding.level, ceiling);
            finding.figure.metric = each.name;
            if (finding.cause.name.empty())
                finding.cause = {each.cause.empty() ? each.name : each.cause};
            findings.push_back(std::move(finding));
        }
    }
    if (!has_telemetry)
        ++context.notes[{Topic::no_telemetry}].devices;
    else if (!unchecked.items.empty())
        ++context.notes[unchecked].devices;
    return findings;
}

}  // namespace shakedown::verdict
