#include "orchestrator/verdict/peers.hpp"

#include <algorithm>
#include <set>

#include "model/port_memory.hpp"
#include "orchestrator/verdict/figure_check.hpp"

namespace shakedown::verdict {
namespace {

/// The figures of one work stay together. Different devices are still better judged across settings
/// than without peers, so works that share no device are joined. The chief group comes first.
std::vector<Members> groups_in(std::map<std::uint32_t, Members> by_work) {
    std::vector<Members> works;
    for (auto& [work, members] : by_work) works.emplace_back(std::move(members)).works = {work};
    std::ranges::sort(works, std::greater{}, [](const Members& work) {
        return std::tuple(work.judged(), work.measured, work.devices.size(), work.latest_run,
                          work.devices[0]);
    });

    std::vector<Members> groups;
    for (Members& work : works) {
        const auto host = std::ranges::find_if(groups, [&](const Members& group) {
            return group.judged() == work.judged() && group.links.empty() == work.links.empty() &&
                   std::ranges::none_of(work.devices, [&](std::size_t device) {
                       return std::ranges::binary_search(group.devices, device);
                   });
        });
        if (host == groups.end()) {
            groups.push_back(std::move(work));
            continue;
        }
        host->example = work.example;
        host->works.push_back(work.works.front());
        host->links.insert(host->links.end(), work.links.begin(), work.links.end());
        host->figures.insert(host->figures.end(), work.figures.begin(), work.figures.end());
        host->visits.insert(host->visits.end(), work.visits.begin(), work.visits.end());
        host->devices.insert(host->devices.end(), work.devices.begin(), work.devices.end());
        std::ranges::sort(host->devices);
    }
    return groups;
}

/// Suspects are measured most often, so in rounds it is the ports that are peers, by their best.
std::set<std::pair<QuantityId, std::uint32_t>> works_of_rounds(const Fleet& fleet) {
    std::set<std::pair<QuantityId, std::uint32_t>> works;
    for (const Link& link : fleet.links)
        if (link.round) works.emplace(link.quantity, link.work);
    return works;
}

bool is_named(const Quantity& quantity, const Rules& rules, const ReferenceIndex& baseline) {
    return std::ranges::any_of(rules.limits,
                               [&](const Limit& limit) { return limit.applies_to(quantity); }) ||
           !baseline.about(quantity).empty();
}

}  // namespace

bool is_examined(const Quantity& quantity, const Rules& rules, const ReferenceIndex& baseline) {
    return has_peers(quantity) || is_named(quantity, rules, baseline);
}

Peers::Peers(const Fleet& fleet, const Rules& rules, const Baseline& baseline, Notes& notes)
    : fleet_(fleet) {
    place_visits();
    const ReferenceIndex references(baseline);
    std::vector<bool> named;
    for (const Quantity& quantity : fleet.quantities) {
        named.push_back(is_named(quantity, rules, references));
        host_side_.push_back(fleet.metrics.at(quantity.metric).side == Side::host);
        from_gpu_.push_back(is_from_gpu_memory(quantity.params));
    }

    const auto of_rounds = works_of_rounds(fleet);
    std::map<Cell, std::map<std::uint32_t, Members>> cells;
    for (std::size_t i = 0; i < fleet.subject_count(); ++i) {
        const Device& device = fleet.subject(i);
        for (const Figure* figure : device.all_figures())
            if ((!figure->of_links || of_rounds.contains({figure->quantity, figure->work})) &&
                (figure->judged || named[figure->quantity]))
                cells[cell_of(i, *figure)][figure->work].add(fleet, device, i, *figure);
    }
    std::size_t pair = fleet.subject_count();
    const Link* last = nullptr;
    for (const Link& link : fleet.links) {
        if (link.round || link.status != Status::ok || !(link.judged || named[link.quantity]))
            continue;
        if (last != nullptr && (last->from != link.from || last->to != link.to)) ++pair;
        last = &link;
        Members& members = cells[cell_of(link.from, link)][link.work];
        members.add(fleet, fleet.subject(link.from), pair, link);
        members.links.push_back(&link);
    }

    YardstickMaker maker(fleet, rules, baseline, notes);
    for (auto& [cell, by_work] : cells) {
        const auto [quantity, kind, cpu] = cell;
        PeerGroup group{.quantity = quantity, .kind = names_[kind], .cpu = names_[cpu]};
        for (const Members& members : groups_in(std::move(by_work))) {
            for (const std::uint32_t work : members.works)
                groups_[{cell, work}] = static_cast<std::uint32_t>(yardsticks_.size());
            yardsticks_.push_back(maker.make(group, members));
            ++group.variant;
        }
    }
    maker.note_unused_references();
    count_newcomers_that_failed(rules);
}

void Peers::place_visits() {
    const std::vector<std::string> gpu_of_node = fleet::gpu_kind_by_node(fleet_);
    const auto with_gpu = [&](std::size_t subject, const Visit& visit) {
        const Device& part = fleet_.subject(subject);
        if (part.subject.port.empty() || gpu_of_node[part.node].empty()) return visit.kind;
        return (visit.kind + " with ").append(gpu_of_node[part.node]);
    };
    std::set<std::string> names{""};
    for (std::size_t i = 0; i < fleet_.subject_count(); ++i)
        for (const Visit& visit : fleet_.subject(i).visits)
            names.insert({visit.kind, visit.cpu, with_gpu(i, visit)});
    names_.assign(names.begin(), names.end());

    const auto place = [this](const std::string& name) -> std::size_t {
        return std::ranges::lower_bound(names_, name) - names_.begin();
    };
    for (std::size_t i = 0; i < fleet_.subject_count(); ++i) {
        std::vector<Placing>& placings = placings_.emplace_back();
        for (const Visit& visit : fleet_.subject(i).visits)
            placings.push_back({place(visit.kind), place(visit.cpu), place(with_gpu(i, visit))});
    }
}

Peers::Cell Peers::cell_of(std::size_t device, const Figure& figure) const {
    const Placing& placing = placings_[device][figure.visit];
    return {figure.quantity, from_gpu_[figure.quantity] ? placing.kind_with_gpu : placing.kind,
            host_side_[figure.quantity] ? placing.cpu : 0};
}

void Peers::count_newcomers_that_failed(const Rules& rules) {
    const auto failed_there = [&](const Placed& earlier) {
        const Quantity& quantity = fleet_.quantities[earlier.figure->quantity];
        return FigureCheck(quantity, yardsticks_[earlier.group], rules)
            .fails(earlier.figure->value);
    };
    for (std::size_t i = 0; i < fleet_.subject_count(); ++i) {
        if (fleet_.subject(i).visits.size() == 1) continue;
        for (const Figure* figure : fleet_.subject(i).standing())
            if (const auto group = group_of(i, *figure);
                group && !figure->of_links &&
                std::ranges::any_of(left_behind(i, *figure), failed_there))
                ++yardsticks_[*group].failed_elsewhere;
    }
}

std::optional<std::uint32_t> Peers::group_of(std::size_t device, const Figure& figure) const {
    const auto found = groups_.find({cell_of(device, figure), figure.work});
    if (found == groups_.end()) return std::nullopt;
    return found->second;
}

std::vector<Peers::Placed> Peers::left_behind(std::size_t device, const Figure& standing) const {
    std::map<Cell, const Figure*> last_in;
    for (const Figure* earlier : fleet_.subject(device).replaced_by(standing))
        last_in[cell_of(device, *earlier)] = earlier;
    last_in.erase(cell_of(device, standing));
    std::vector<Placed> figures;
    for (const auto& [cell, figure] : last_in)
        if (const auto group = group_of(device, *figure)) figures.push_back({figure, *group});
    return figures;
}

}  // namespace shakedown::verdict
