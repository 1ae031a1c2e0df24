#include "orchestrator/verdict/causes.hpp"

#include <algorithm>

#include "model/backends.hpp"
#include "orchestrator/verdict/host_causes.hpp"

namespace shakedown::verdict {
namespace {

using Lead = std::optional<Explanation>;

/// A clock this far below the peers' is no chance.
constexpr double low_clock = 0.97;

/// Any task waits a moment for its core now and then.
constexpr double least_wait_s = 0.01;

Lead blame(std::string_view cause, Evidence evidence) {
    return Explanation{{cause}, std::move(evidence)};
}

Lead slowdown_during(const Strain& strain, const Rules& rules) {
    const double least = rules.slowdown_warn * strain.seconds;
    const auto share = [&](double seconds) { return std::min(seconds / strain.seconds, 1.0); };
    if (strain.thermal_slowdown_s > least)
        return blame("thermal_slowdown", {.task = strain.task,
                                          .value = share(strain.thermal_slowdown_s),
                                          .temperature_c = strain.temperature_c});
    if (strain.hardware_slowdown_s > least)
        return blame("hardware_slowdown", {strain.task, share(strain.hardware_slowdown_s)});
    return std::nullopt;
}

Lead disturbance_of(const Figure& figure, const Strain& strain, const Context& context) {
    if (strain.other_processes > 0) return blame(cause::other_process.name, {strain.task});
    if (shared_its_core(figure, strain, context))
        return blame(cause::shared_core.name, {strain.task, strain.core_waited_s / strain.seconds});
    return std::nullopt;
}

/// MPS may give a client only some of the SMs, and hides its other clients from the driver's list.
Lead through_mps(const Visit& visit) {
    const std::string_view variables = fact(*visit.settings, device_fact::driver_variables);
    if (fact(*visit.settings, device_fact::mps) != "enabled" &&
        variables.find("CUDA_MPS_") == std::string_view::npos)
        return std::nullopt;
    return Explanation{cause::mps};
}

/// Holds each setting that might explain one figure against the evidence.
class Inquiry {
public:
    Inquiry(const Device& device, const Figure& figure, const Yardstick& yardstick,
            const Context& context)
        : device_(device), figure_(figure), yardstick_(yardstick), context_(context) {}

    Lead weak_link() const {
        using namespace device_fact;
        if (!transfers_over_pcie(device_)) return std::nullopt;
        const Lead narrow = lowered("pcie_width", pcie_width, max_pcie_width);
        return narrow ? narrow : lowered("pcie_generation", pcie_generation, max_pcie_generation);
    }

    Lead shared_uplink() const {
        const std::size_t gpus = context_.hardware.on_its_uplink(device_, figure_);
        if (gpus < 2 || measured_alone(device_, figure_, context_.fleet) != nullptr)
            return std::nullopt;
        return Explanation{cause::shared_uplink, Evidence{.value = static_cast<double>(gpus)}};
    }

    /// A limit that the peers share, and that the task never reached, explains nothing.
    Lead lowered_limit(const Strain& strain) const {
        using namespace device_fact;
        if (!(strain.power_capped_s > 0) && !parting(power_limit_w)) return std::nullopt;
        return lowered("power_limit", power_limit_w, default_power_limit_w);
    }

    /// A clock that the site has set lowers the hardware's limit, so only a baseline or a contract
    /// can be missed by it; peers that are faster show in `slow_clock`.
    Lead set_clock() const {
        const auto clock = clock_under_default(device_, device_.visit_of(figure_));
        const PeerGroup& group = yardstick_.group;
        const bool misses_its_reference = loss_of(figure_.value, group.baseline) > 0 ||
                                          figure_.value < group.min || figure_.value > group.max;
        if (!clock || loss_of(figure_.value, group.centre) >= group.tolerance / 2 ||
            !misses_its_reference)
            return std::nullopt;
        return blame("application_clock", {.value = clock->mhz, .reference = clock->default_mhz});
    }

    Lead odd_setting(Side side) const {
        struct Suspect {
            Side side;
            const char* setting;
            std::string_view cause;
        };
        for (const Suspect& suspect : {
                 Suspect{Side::device, device_fact::ecc_mode, "ecc_mode"},
                 Suspect{Side::host, device_fact::pcie_width, "other_pcie_width"},
                 Suspect{Side::host, host_fact::governor, "governor"},
                 Suspect{side, device_fact::driver, "driver"},
                 Suspect{Side::device, device_fact::vbios, "vbios"},
                 Suspect{Side::host, host_fact::kernel, "kernel"},
             }) {
            if (suspect.side != side) continue;
            if (const std::optional<Setting> setting = parting(suspect.setting))
                return blame(suspect.cause, {.setting = *setting});
        }
        return std::nullopt;
    }

private:
    std::string_view setting(const Figure& figure, std::string_view name) const {
        return fact(*device_.visit_of(figure).settings, name);
    }

    double loss_of(double value, double reference) const {
        return worse_by(value, reference, context_.fleet.quantities[figure_.quantity].better);
    }

    double loss_of(const Figure& figure) const {
        return std::fmax(loss_of(figure.value, yardstick_.group.centre),
                         loss_of(figure.value, yardstick_.group.baseline));
    }

    /// It was slow in every run in which it had this setting, and in no other.
    bool fits_in_time(std::string_view name) const {
        const double half = loss_of(figure_) / 2;
        return !(half > 0) || std::ranges::all_of(device_.all_figures(), [&](const Figure* other) {
            return other->quantity != figure_.quantity || setting(*other, name) == unavailable ||
                   (loss_of(*other) > half) == (setting(*other, name) == setting(figure_, name));
        });
    }

    std::optional<Setting> parting(std::string_view name) const {
        std::optional<Setting> apart = yardstick_.witnesses.parting(name, setting(figure_, name));
        return apart && fits_in_time(name) ? apart : std::nullopt;
    }

    Lead lowered(std::string_view cause, const char* name, const char* most) const {
        const Evidence evidence{.value = numeric_fact(*device_.visit_of(figure_).settings, name),
                                .reference = numeric_fact(device_.facts, most)};
        if (!(evidence.value < evidence.reference)) return std::nullopt;
        // Where it is no slower than the witnesses, they cannot speak against a cause.
        const bool is_refuted =
            loss_of(figure_) >= yardstick_.group.tolerance / 2 &&
            (yardstick_.witnesses.is_seen_healthy(name, setting(figure_, name)) ||
             !fits_in_time(name));
        return is_refuted ? std::nullopt : blame(cause, evidence);
    }

    const Device& device_;
    const Figure& figure_;
    const Yardstick& yardstick_;
    const Context& context_;
};

Lead slow_clock(const Device& device, const Strain& strain, const PeerSettings& settings) {
    const PeerSettings::Clocks usual = settings.clocks(device, strain);
    if (strain.memory_clock_mhz < low_clock * usual.memory_mhz)
        return blame("memory_clock", {strain.task, strain.memory_clock_mhz, usual.memory_mhz});
    if (strain.sm_clock_mhz < low_clock * usual.sm_mhz)
        return blame(strain.power_capped_s > 0 ? "capped_clock" : "sm_clock",
                     {strain.task, strain.sm_clock_mhz, usual.sm_mhz});
    return std::nullopt;
}

}  // namespace

const Strain* strain_behind(const Device& device, const Figure& figure, const Fleet& fleet) {
    const Quantity& quantity = fleet.quantities[figure.quantity];
    for (const Strain& strain : device.visit_of(figure).strains)
        if (strain.task == quantity.task && strain.backend == quantity.backend) return &strain;
    return nullptr;
}

bool shared_its_core(const Figure& figure, const Strain& strain, const Context& context) {
    const double least = std::max(context.rules.shared_core * strain.seconds, least_wait_s);
    return strain.core_waited_s >= least &&
           (context.fleet.metric_of(figure.quantity).side == Side::host ||
            context.fleet.quantities[figure.quantity].timer == "host");
}

Explanation likely_cause(const Device& device, const Figure& figure, const Yardstick& yardstick,
                         const Context& context) {
    if (device.type == DeviceType::cpu) return {{.name = "cpu_device", .is_known = false}};
    if (context.fleet.quantities[figure.quantity].backend == host_backend)
        return cause_in_host(device, figure, context);
    if (device.id.empty()) return {{.name = "no_telemetry", .is_known = false}};
    const Side side = context.fleet.metric_of(figure.quantity).side;
    const Strain* recorded = strain_behind(device, figure, context.fleet);
    const Strain strain = recorded != nullptr ? *recorded : Strain{};

    const Inquiry inquiry(device, figure, yardstick, context);
    Lead lead = slowdown_during(strain, context.rules);
    if (!lead) lead = disturbance_of(figure, strain, context);
    if (!lead && side == Side::host) lead = inquiry.weak_link();
    if (!lead) lead = inquiry.shared_uplink();
    if (!lead) lead = through_mps(device.visit_of(figure));
    if (!lead && side == Side::device) lead = inquiry.lowered_limit(strain);
    if (!lead && recorded != nullptr) lead = slow_clock(device, strain, context.settings);
    if (!lead && side == Side::device) lead = inquiry.set_clock();
    if (!lead) lead = inquiry.odd_setting(side);
    if (lead) return *lead;
    return {{.name = has_value(strain.sm_clock_mhz) ? "nothing_unusual" : "no_telemetry",
             .is_known = false}};
}

bool is_disturbance(Cause cause) {
    return cause == cause::other_process || cause == cause::shared_core ||
           cause == cause::shared_uplink || cause == cause::mps;
}

bool is_fault(Cause cause) {
    constexpr auto faults = words("thermal_slowdown", "hardware_slowdown", "pcie_width",
                                  "pcie_generation", "other_pcie_width", "governor");
    return std::ranges::count(faults, cause.name) > 0;
}

std::vector<std::pair<std::string_view, Setting>> what_parts(const Visit& visit,
                                                             const Yardstick& yardstick) {
    std::vector<std::pair<std::string_view, Setting>> apart;
    for (const char* name : {device_fact::vbios, device_fact::driver, device_fact::power_limit_w})
        if (auto setting = yardstick.witnesses.parting(name, fact(*visit.settings, name));
            setting && !setting->of_baseline)
            apart.emplace_back(name, std::move(*setting));
    return apart;
}

const Figure* measured_alone(const Device& device, const Figure& figure, const Fleet& fleet) {
    const Key& own = fleet.quantities[figure.quantity];
    Key alone = own;
    alone.mode = Mode::isolated;
    const auto found = std::ranges::find_if(device.figures, [&](const Figure& other) {
        const Key& key = fleet.quantities[other.quantity];
        return other.visit >= figure.visit && key == alone;
    });
    return found == device.figures.end() ? nullptr : &*found;
}

}  // namespace shakedown::verdict
