#include "orchestrator/fleet/group_gaps.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "model/collective.hpp"
#include "orchestrator/fleet/suite_settings.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::fleet {
namespace {

/// The collectives that gave a figure, by node.
class GroupFigures {
public:
    explicit GroupFigures(const Fleet& fleet) : fleet_(fleet) {
        for (const Device& group : fleet.others)
            for (const std::string& node : hostlist::expand(group.subject.members))
                for (const Figure* figure : group.standing())
                    if (figure->judged)
                        by_node_[node].push_back(
                            {&group, figure->quantity, group.visit_of(*figure).run});
    }

    bool make_up_for(const Device& group, const Shortfall& gap) {
        const std::size_t run = group.visits[gap.visit].run;
        const Quantity& lacking = fleet_.quantities[gap.quantities.front()];
        std::map<const Device*, std::size_t> members_in;
        std::size_t unproven = 0;
        for (const std::string& node : hostlist::expand(group.subject.members)) {
            std::vector<Done> done = by_node_[node];
            std::erase_if(done,
                          [&](const Done& each) { return !is_same_work(each, lacking, run); });
            if (std::ranges::any_of(done, [&](const Done& each) { return each.run > run; }))
                continue;
            ++unproven;
            for (const Done& each : done) members_in[each.group] += each.group == &group ? 0 : 1;
        }
        return unproven == 0 || std::ranges::any_of(members_in, [&](const auto& entry) {
                   return entry.second >= unproven;
               });
    }

private:
    struct Done {
        const Device* group;
        QuantityId quantity;
        std::size_t run;
    };

    bool is_same_work(const Done& done, const Quantity& lacking, std::size_t run) {
        const Quantity& held = fleet_.quantities[done.quantity];
        return done.run >= run && held.task == lacking.task && held.backend == lacking.backend &&
               works_.are_same(done.run, run, held.task);
    }

    const Fleet& fleet_;
    RunWorks works_{fleet_.runs};
    std::unordered_map<std::string, std::vector<Done>> by_node_;
};

}  // namespace

void make_up_for_groups(Fleet& fleet) {
    std::optional<GroupFigures> figures;
    for (Device& group : fleet.others)
        for (Shortfall& gap : group.shortfalls) {
            if (group.subject.members.empty() || gap.made_up ||
                exit_status_of(gap.status) != ExitStatus::incomplete ||
                !collective::library_in(fleet.quantities[gap.quantities.front()].params))
                continue;
            if (!figures) figures.emplace(fleet);
            gap.made_up = figures->make_up_for(group, gap);
        }
}

}  // namespace shakedown::fleet
