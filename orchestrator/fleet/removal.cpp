#include "orchestrator/fleet/removal.hpp"

#include <algorithm>
#include <limits>

namespace shakedown::fleet {
namespace {

/// For each item that a list had, where it is now.
using NewPlaces = std::vector<std::size_t>;
constexpr std::size_t no_place = std::numeric_limits<std::size_t>::max();

/// `stays` is given each item with its index. Places count from `first`.
template <class Item>
NewPlaces keep_if(std::vector<Item>& items, const auto& stays, std::size_t first = 0) {
    NewPlaces places(items.size(), no_place);
    std::vector<Item> kept;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (!stays(items[i], i)) continue;
        places[i] = first + kept.size();
        kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
    return places;
}

NewPlaces keep_links(std::vector<Link>& links, const NewPlaces& subjects) {
    return keep_if(links, [&](Link& link, std::size_t /*index*/) {
        if (subjects[link.from] == no_place || subjects[link.to] == no_place) return false;
        link.from = static_cast<std::uint32_t>(subjects[link.from]);
        link.to = static_cast<std::uint32_t>(subjects[link.to]);
        return true;
    });
}

void keep_absences(std::vector<Absence>& absences, const NewPlaces& subjects,
                   const NewPlaces& links) {
    keep_if(absences, [&](Absence& absence, std::size_t /*index*/) {
        if (absence.subject) absence.subject = subjects[*absence.subject];
        for (std::size_t& link : absence.links) link = links[link];
        const bool lost_its_links =
            std::erase(absence.links, no_place) > 0 && absence.links.empty();
        return absence.subject != no_place && !lost_its_links;
    });
}

}  // namespace

void remove_subjects(Fleet& fleet, const std::vector<bool>& removed) {
    const std::size_t devices = fleet.devices.size();
    NewPlaces subjects = keep_if(
        fleet.devices, [&](const Device& /*device*/, std::size_t i) { return !removed[i]; });
    const NewPlaces others = keep_if(
        fleet.others, [&](const Device& /*other*/, std::size_t i) { return !removed[devices + i]; },
        fleet.devices.size());
    subjects.insert(subjects.end(), others.begin(), others.end());

    const NewPlaces links = keep_links(fleet.links, subjects);
    keep_links(fleet.links_made_up, subjects);
    keep_absences(fleet.missing.gaps, subjects, links);
    keep_absences(fleet.missing.notes, subjects, links);
}

void keep_nodes(Fleet& fleet, const std::set<std::string>& names) {
    const NewPlaces nodes = keep_if(fleet.nodes, [&](const Node& node, std::size_t /*index*/) {
        return names.contains(node.name);
    });
    for (auto* subjects : {&fleet.devices, &fleet.others})
        for (Device& subject : *subjects) subject.node = nodes[subject.node];
    std::erase_if(fleet.runs_of_node,
                  [&](const auto& each) { return !names.contains(each.first); });
    std::erase_if(fleet.unreported, [&](const auto& each) { return !names.contains(each.node); });
    for (auto* absences : {&fleet.missing.gaps, &fleet.missing.notes})
        std::erase_if(*absences, [&](const Absence& absence) {
            return !absence.node.empty() && !names.contains(absence.node);
        });
}

}  // namespace shakedown::fleet
