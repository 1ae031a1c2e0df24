#include "orchestrator/fleet/links.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/fleet/suite_settings.hpp"

namespace shakedown::fleet {
namespace {

/// Which of a pair's results stand, by the rules that retest.cpp has for a device's.
class LinkRetests {
public:
    explicit LinkRetests(const Fleet& fleet) : fleet_(fleet) {}

    /// `pair` holds all the results of the link's pair, oldest first.
    bool stands(const Link& link, std::span<const Link> pair) {
        return link.round || link.status == Status::wrong_answer ||
               std::ranges::none_of(pair, [&](const Link& other) {
                   if (link.status != Status::ok) return makes_up(other, link, pair);
                   return &other > &link && other.status == Status::ok &&
                          other.quantity == link.quantity && other.work == link.work;
               });
    }

private:
    const Quantity& quantity_of(const Link& link) const { return fleet_.quantities[link.quantity]; }

    bool makes_up(const Link& other, const Link& gap, std::span<const Link> pair) {
        if (other.run == gap.run || (other.run < gap.run && gap.broke_off())) return false;
        const auto is_an_answer = [&](const Link& link) {
            return link.status == Status::ok ||
                   (link.status == Status::unsupported && link.run > gap.run && !gap.broke_off());
        };
        const Quantity& lacking = quantity_of(gap);
        const auto is_like = [&](const Link& link, std::string Quantity::* name) {
            return link.run == other.run && quantity_of(link).*name == lacking.*name &&
                   (lacking.backend.empty() || quantity_of(link).backend == lacking.backend);
        };
        const auto is_the_point = [&](const Link& link) {
            return is_like(link, &Quantity::metric) && quantity_of(link).params == lacking.params;
        };
        const auto leaves_it_open = [&](const Link& link) {
            return link.status == Status::not_run ? is_like(link, &Quantity::task)
                                                  : is_the_point(link) && !is_an_answer(link);
        };
        // A result that was never taken may stand for its whole task.
        const RunInfo& run = fleet_.runs[other.run];
        const bool did_task = run.origin != Origin::imported && is_like(other, &Quantity::task) &&
                              selects_as_much(run, fleet_.runs[gap.run]) &&
                              std::ranges::none_of(pair, leaves_it_open);
        return is_an_answer(other) && (is_the_point(other) || did_task) &&
               works_.are_same(other.run, gap.run, lacking.task);
    }

    const Fleet& fleet_;
    RunWorks works_{fleet_.runs};
};

void drop_replaced_links(std::vector<Link>& links, Fleet& fleet) {
    std::ranges::sort(links, {}, [](const Link& link) {
        return std::tuple(link.from, link.to, link.time(), link.quantity);
    });
    LinkRetests retests(fleet);
    std::vector<Link> pair;
    auto kept = links.begin();
    for (auto next = links.begin(); next != links.end();) {
        pair.assign(1, *next++);
        while (next != links.end() && next->from == pair[0].from && next->to == pair[0].to)
            pair.push_back(*next++);
        for (const Link& link : pair) {
            if (retests.stands(link, pair))
                *kept++ = link;
            else if (link.broke_off())
                fleet.links_made_up.push_back(link);
        }
    }
    links.erase(kept, links.end());
}

/// When each port last had a figure, of each metric and parameters.
class LatestFigures {
public:
    using Time = decltype(Link().time());

    explicit LatestFigures(const Fleet& fleet) : fleet_(fleet) {
        for (const Link& link : fleet.links)
            if (link.round && link.status == Status::ok)
                for (const std::uint32_t port : {link.from, link.to}) {
                    Time& latest = times_[point_of(port, link)];
                    latest = std::max(latest, link.time());
                }
    }

    Time of(std::uint32_t port, const Link& like) const {
        const auto known = times_.find(point_of(port, like));
        return known == times_.end() ? Time() : known->second;
    }

private:
    using Point = std::tuple<std::uint32_t, std::string_view, std::string_view>;

    Point point_of(std::uint32_t port, const Link& link) const {
        return {port, fleet_.quantities[link.quantity].metric,
                fleet_.quantities[link.quantity].params};
    }

    const Fleet& fleet_;
    std::map<Point, Time> times_;
};

}  // namespace

std::vector<bool> made_up_in_later_rounds(const Fleet& fleet) {
    std::vector<bool> made_up(fleet.links.size());
    const auto is_gap = [](const Link& link) {
        return link.round && link.status != Status::ok && link.status != Status::wrong_answer;
    };
    if (std::ranges::none_of(fleet.links, is_gap)) return made_up;
    const LatestFigures latest(fleet);
    for (std::size_t i = 0; i < made_up.size(); ++i) {
        const Link& gap = fleet.links[i];
        if (!is_gap(gap)) continue;
        const auto [first, last] = std::minmax({latest.of(gap.from, gap), latest.of(gap.to, gap)});
        const LatestFigures::Time phase{gap.run, gap.round.began, 0};
        const LatestFigures::Time next_phase{gap.run, gap.round.began + 1, 0};
        made_up[i] = gap.broke_off() ? first > gap.time() : first > phase && last > next_phase;
    }
    return made_up;
}

std::size_t LinkTable::Hash::operator()(const End& end) const {
    const std::hash<std::string> hash_of;
    return (((hash_of(end.node) * 31) + hash_of(end.device)) * 31) + hash_of(end.port);
}

std::uint32_t LinkTable::number_of(End end) {
    return ends_.try_emplace(std::move(end), ends_.size()).first->second;
}

void LinkTable::add(const std::string& node, const Result& result, Link link) {
    const Subject& subject = result.subject;
    End receiver{.node = subject.peer_node.empty() ? node : subject.peer_node};
    (result.device.empty() ? receiver.port : receiver.device) = subject.peer;
    link.from = number_of({node, result.device, result.device.empty() ? subject.port : ""});
    link.to = number_of(std::move(receiver));

    const bool lacks_value = result.status == Status::ok && !std::isfinite(result.value());
    link.status = lacks_value ? Status::error : result.status;
    if (result.device.empty()) link.round = round_in(result.details);
    link.interrupted = result.why_not_run == WhyNotRun::interrupted;
    if (link.status != Status::ok)
        link.reason = reasons_
                          .try_emplace(lacks_value ? "the result has no value" : result.reason,
                                       reasons_.size())
                          .first->second;
    links_.push_back(link);
}

void LinkTable::rename_nodes(const NodeNamer& name_in_fleet) {
    std::vector<End> ends(ends_.size());
    for (const auto& [end, number] : std::exchange(ends_, {})) ends[number] = end;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> numbers;
    for (Link& link : links_)
        for (std::uint32_t* end : {&link.from, &link.to}) {
            const auto [known, is_new] = numbers.try_emplace({link.run, *end});
            const auto& [node, device, port] = ends[*end];
            if (is_new) known->second = number_of({name_in_fleet(link.run, node), device, port});
            *end = known->second;
        }
}

std::vector<LinkTable::Receiver> LinkTable::receivers() const {
    std::vector<const Link*> example(ends_.size());
    for (const Link& link : links_)
        if (example[link.to] == nullptr || example[link.to]->status != Status::ok)
            example[link.to] = &link;
    std::vector<Receiver> receivers;
    for (const auto& [end, number] : ends_)
        if (const Link* link = example[number])
            receivers.push_back({end, link->run, link->status == Status::ok});
    return receivers;
}

void LinkTable::move_into(Fleet& fleet, const std::vector<std::size_t>& run_places,
                          const std::vector<QuantityId>& quantity_places) {
    std::vector<std::uint32_t> places(ends_.size());
    for (std::uint32_t i = 0; i < fleet.subject_count(); ++i) {
        const Device& subject = fleet.subject(i);
        if (subject.subject_kind() == SubjectKind::group) continue;
        for (const Visit& visit : subject.visits)
            if (const auto end = ends_.find({visit.node, subject.id, subject.subject.port});
                end != ends_.end())
                places[end->second] = i;
    }
    for (Link& link : links_) {
        link.from = places[link.from];
        link.to = places[link.to];
        link.quantity = quantity_places[link.quantity];
        link.run = static_cast<std::uint32_t>(run_places[link.run]);
        const std::vector<Visit>& visits = fleet.subject(link.from).visits;
        link.visit = static_cast<std::uint16_t>(std::ranges::find(visits, link.run, &Visit::run) -
                                                visits.begin());
    }
    drop_replaced_links(links_, fleet);
    fleet.links = std::move(links_);
    fleet.link_reasons.resize(reasons_.size());
    for (const auto& [reason, number] : reasons_) fleet.link_reasons[number] = reason;
}

}  // namespace shakedown::fleet
