#include "orchestrator/fleet/retest.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>

#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::fleet {
namespace {

std::uint64_t samples_in(const SubjectSummary& report) {
    std::uint64_t samples = 0;
    for (const Figure& figure : report.figures) samples += figure.n;
    return samples;
}

/// The figure that holds the middle sample, so that one stray row cannot outvote a hundred.
Figure weighted_median(std::vector<Figure> figures) {
    std::ranges::stable_sort(figures, {}, &Figure::value);
    std::uint64_t total = 0;
    for (const Figure& figure : figures) total += figure.n;
    std::uint64_t below = 0;
    return *std::ranges::find_if(figures, [&](const Figure& figure) {
        below += figure.n;
        return 2 * below >= total;
    });
}

/// One run can list a GPU under several nodes. Neither is the later, so their figures are pooled,
/// and go to the node with the most samples.
void pool(std::span<SubjectSummary> reports) {
    std::ranges::stable_sort(reports, {}, samples_in);
    std::map<QuantityId, std::vector<Figure>> by_quantity;
    for (SubjectSummary& report : reports) {
        for (const Figure& figure : report.figures) by_quantity[figure.quantity].push_back(figure);
        report.figures.clear();
    }
    for (auto& [quantity, figures] : by_quantity)
        reports.back().figures.push_back(weighted_median(std::move(figures)));
}

void pool_within_runs(std::vector<SubjectSummary>& reports) {
    for (auto first = reports.begin(); first != reports.end();) {
        const auto last = std::find_if(first, reports.end(), [&](const SubjectSummary& next) {
            return next.run != first->run;
        });
        if (first->node != std::prev(last)->node) pool({first, last});
        first = last;
    }
}

/// Whether `other` has done the very work that `report` lacks. A result that was never taken
/// has no method or timer, and may stand for its whole task, so its key matches no figure.
bool supplies(const SubjectSummary& other, const SubjectSummary& report, Status status,
              const Quantity& lacking, const Fleet& fleet, RunWorks& works) {
    const RunInfo& its_run = fleet.runs[other.run];
    const RunInfo& own_run = fleet.runs[report.run];
    const auto through_backend = [&](const std::string& backend) {
        return lacking.backend.empty() || backend == lacking.backend;
    };
    const auto is_of_task = [&](const auto& row) {
        return row.task == lacking.task && through_backend(row.backend);
    };
    const auto is_the_point = [&](QuantityId id) {
        const Quantity& quantity = fleet.quantities[id];
        return quantity.metric == lacking.metric && quantity.params == lacking.params &&
               through_backend(quantity.backend);
    };
    const auto leaves_it_open = [&](const Shortfall& shortfall) {
        if (shortfall.status == Status::not_run)
            return std::ranges::any_of(shortfall.quantities, [&](QuantityId id) {
                return is_of_task(fleet.quantities[id]);
            });
        // Work that was never done may turn out unsupported, but not work that broke off.
        const bool is_an_answer = shortfall.status == Status::unsupported && &other > &report &&
                                  (status == Status::not_run || status == Status::unsupported);
        return !is_an_answer && std::ranges::any_of(shortfall.quantities, is_the_point);
    };

    const bool has_point = std::ranges::any_of(other.points, is_the_point);
    const bool did_task = std::ranges::any_of(*other.tasks, is_of_task) &&
                          selects_as_much(its_run, own_run) &&
                          std::ranges::none_of(other.shortfalls, leaves_it_open);
    return (has_point || did_task) && works.are_same(other.run, report.run, lacking.task);
}

/// A later run makes up for any gap. An earlier one does so only where nothing broke off: a GPU
/// that hangs in its retest has shown something new.
bool is_made_up(const SubjectSummary& report, Status status, QuantityId id,
                const std::vector<SubjectSummary>& reports, const Fleet& fleet, RunWorks& works) {
    if (status == Status::wrong_answer) return false;
    const bool broke_off = status != Status::not_run && status != Status::unsupported;
    // The latest is the likeliest, which keeps a long archive linear.
    return std::any_of(reports.rbegin(), reports.rend(), [&](const SubjectSummary& other) {
        return (&other > &report || (&other < &report && !broke_off)) &&
               supplies(other, report, status, fleet.quantities[id], fleet, works);
    });
}

std::vector<Shortfall> settle_shortfalls(const std::vector<SubjectSummary>& reports,
                                         const Fleet& fleet, RunWorks& works) {
    std::vector<Shortfall> settled;
    for (const SubjectSummary& report : reports) {
        for (const Shortfall& shortfall : report.shortfalls) {
            Shortfall open{.status = shortfall.status,
                           .reason = shortfall.reason,
                           .visit = static_cast<std::uint16_t>(&report - reports.data()),
                           .interrupted = shortfall.interrupted};
            Shortfall closed = open;
            closed.made_up = true;
            for (const QuantityId id : shortfall.quantities) {
                const bool made_up =
                    shortfall.made_up || is_made_up(report, open.status, id, reports, fleet, works);
                (made_up ? closed : open).quantities.push_back(id);
            }
            if (!open.quantities.empty()) settled.push_back(std::move(open));
            if (!closed.quantities.empty()) settled.push_back(std::move(closed));
        }
    }
    return settled;
}

/// The latest figure of each work goes to the device. The others stay where they are, since in an
/// archive they are most of the memory.
void settle_figures(Device& device, std::vector<SubjectSummary>& reports) {
    if (reports.size() == 1) {
        device.figures = std::move(reports.front().figures);
        return;
    }
    std::set<std::pair<QuantityId, std::uint32_t>> taken;
    std::vector<Figure> standing;
    for (std::size_t i = reports.size(); i-- > 0;) {
        SubjectSummary& report = reports[i];
        for (Figure& figure : report.figures) figure.visit = static_cast<std::uint16_t>(i);
        report.replaced = std::move(report.figures);
        std::erase_if(report.replaced, [&](const Figure& figure) {
            const bool stands = taken.insert({figure.quantity, figure.work}).second;
            if (stands) standing.push_back(figure);
            return stands;
        });
        report.replaced.shrink_to_fit();
    }
    std::ranges::sort(standing, {}, [](const Figure& f) { return std::pair(f.quantity, f.visit); });
    for (auto figure = standing.begin(); figure != standing.end(); ++figure) {
        const bool is_latest =
            figure + 1 == standing.end() || figure[1].quantity != figure->quantity;
        (is_latest ? device.figures : device.unlike).push_back(*figure);
    }
}

void continue_with(Device& device, SubjectSummary& later, const Fleet& fleet) {
    device.measured |= later.measured || later.received;
    if (!later.model.empty()) device.model = later.model;
    const bool left_alone = may_be_in_use(later.state) && is_idle_only(fleet.runs[later.run]);
    if (device.visits.empty() || (device.state != DeviceState::wrong_answer && !left_alone)) {
        device.state = later.state;
        device.reason = later.reason;
        device.state_visit = device.visits.size();
    }
    for (const auto& [name, value] : *later.facts)
        if (value != unavailable || device.visits.empty()) device.facts[name] = value;
    device.visits.push_back(std::move(static_cast<Visit&>(later)));
}

}  // namespace

Device merge_reports(std::vector<SubjectSummary> reports, const Fleet& fleet, RunWorks& works) {
    // An import replaces no measurement, whatever its date.
    std::ranges::sort(reports, [&](const Visit& a, const Visit& b) {
        const auto age = [&](const Visit& each) {
            return std::pair(fleet.runs[each.run].origin != Origin::imported, each.run);
        };
        if (a.run != b.run) return age(a) < age(b);
        return a.node != b.node ? hostlist::natural_less(a.node, b.node) : a.report < b.report;
    });
    pool_within_runs(reports);

    Device device{.type = reports.front().type,
                  .shortfalls = settle_shortfalls(reports, fleet, works)};
    settle_figures(device, reports);
    device.visits.reserve(reports.size());
    for (SubjectSummary& report : reports) continue_with(device, report, fleet);
    return device;
}

}  // namespace shakedown::fleet
