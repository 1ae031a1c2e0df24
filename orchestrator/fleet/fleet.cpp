#include "orchestrator/fleet/fleet.hpp"

#include <algorithm>

namespace shakedown::fleet {
namespace {

/// A Device and a DeviceRecord name these members alike.
std::string kind_name(const auto& device) {
    if (device.type == DeviceType::cpu) return device.model + " (CPU)";
    if (const auto adapter = fact(device.facts, port_fact::adapter); adapter != unavailable)
        return device.model + " (" + std::string(adapter) + ")";
    const std::string_view profile = fact(device.facts, device_fact::mig_profile);
    const bool has_profile = profile != unavailable && !profile.empty();
    if (has_profile) {
        const bool in_name = device.model.find(profile) != std::string::npos;
        return in_name ? device.model : device.model + " MIG " + std::string(profile);
    }
    if (!device.id.starts_with("MIG-")) return device.model;
    // Without NVML the profile is unknown, but slices of different sizes must still stay apart.
    const std::string_view sms = fact(device.facts, device_fact::sm_count);
    return device.model + " MIG " + (sms == unavailable ? "slice" : std::string(sms) + " SMs");
}

}  // namespace

std::string label_of(const Key& key) {
    std::string label = key.metric;
    if (!key.params.empty()) label += " " + key.params;
    if (!key.backend.empty()) label += " (" + key.backend + ")";
    return label;
}

std::string label_of(const std::string& node, const std::string& device, const Subject& subject) {
    const auto end = [](const std::string& host, const std::string& part) {
        return part.empty() ? host : host + " " + part;
    };
    if (!subject.members.empty()) return subject.members;
    const std::string own = end(node, device + subject.port);
    return shakedown::kind_of(device, subject) == SubjectKind::pair
               ? own + " -> " + end(subject.peer_node, subject.peer)
               : own;
}

std::vector<const Figure*> Device::standing() const {
    std::vector<const Figure*> all;
    all.reserve(figures.size() + unlike.size());
    for (const Figure& figure : figures) all.push_back(&figure);
    for (const Figure& figure : unlike) all.push_back(&figure);
    std::ranges::inplace_merge(all, all.begin() + std::ssize(figures), {}, &Figure::quantity);
    return all;
}

std::vector<const Figure*> Device::all_figures() const {
    std::vector<const Figure*> all;
    for (const Visit& visit : visits)
        for (const Figure& figure : visit.replaced) all.push_back(&figure);
    for (const Figure* figure : standing()) all.push_back(figure);
    return all;
}

std::vector<const Figure*> Device::replaced_by(const Figure& figure) const {
    std::vector<const Figure*> replaced;
    for (const Visit& visit : visits)
        if (const Figure* earlier = find_figure(visit.replaced, figure.quantity);
            earlier != nullptr && earlier->work == figure.work)
            replaced.push_back(earlier);
    return replaced;
}

const Figure* find_figure(const std::vector<Figure>& figures, QuantityId quantity) {
    const auto found = std::ranges::lower_bound(figures, quantity, {}, &Figure::quantity);
    return found != figures.end() && found->quantity == quantity ? &*found : nullptr;
}

Identity identity_of(const std::string& id, DeviceType type, const std::string& node) {
    return {id, type == DeviceType::gpu && has_uuid(id) ? "" : node};
}

std::string kind_of(const Device& device) {
    return kind_name(device);
}

std::string kind_of(const DeviceRecord& device) {
    return kind_name(device);
}

std::vector<DeviceKind> kinds_among(const std::vector<Device>& devices) {
    std::vector<DeviceKind> kinds;
    for (const Device& device : devices) {
        const std::string name = kind_of(device);
        auto kind = std::ranges::find(kinds, name, &DeviceKind::name);
        if (kind == kinds.end()) kind = kinds.insert(kind, {.name = name});
        kind->devices.push_back(&device);
    }
    return kinds;
}

std::vector<std::string> gpu_kind_by_node(const Fleet& fleet) {
    std::vector<std::string> kinds(fleet.nodes.size());
    for (const Device& device : fleet.devices)
        if (device.type != DeviceType::cpu) kinds[device.node] = kind_of(device);
    return kinds;
}

ExitStatus Missing::exit_status() const {
    const auto fails = [](const Absence& gap) {
        return exit_status_of(gap.status) == ExitStatus::failed;
    };
    if (std::ranges::any_of(gaps, fails)) return ExitStatus::failed;
    return gaps.empty() ? ExitStatus::done : ExitStatus::incomplete;
}

std::span<const Absence> about(const std::vector<Absence>& all,
                               std::optional<std::size_t> subject) {
    return std::ranges::equal_range(all, subject, {}, &Absence::subject);
}

Subject Fleet::subject_of(const Link& link) const {
    const Device& receiver = subject(link.to);
    return {.port = subject(link.from).subject.port,
            .peer_node = node_of(receiver).name,
            .peer = receiver.id + receiver.subject.port};
}

NodeAddress Fleet::address_of(const std::string& node) const {
    const auto known = addresses.find(node);
    return known != addresses.end() ? known->second : NodeAddress{.name = node};
}

bool Fleet::has_origin(Origin origin) const {
    return std::ranges::find(runs, origin, &RunInfo::origin) != runs.end();
}

}  // namespace shakedown::fleet
