#include "orchestrator/compare/members.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::compare {
namespace {

/// Those that a device has: one, or by back end as many as it has figures from.
std::set<std::string> traits_of(const Member& member, Grouping by, const std::string& run) {
    const fleet::Device& device = *member.device;
    if (by == Grouping::run || by == Grouping::group) return {run};
    if (by == Grouping::model) return {fleet::kind_of(device)};
    if (by == Grouping::node) return {member.node};
    if (by == Grouping::host) return {device.visits.back().cpu};
    if (by == Grouping::driver) {
        const std::string_view driver = fact(device.facts, device_fact::driver);
        return {std::string(
            driver != unavailable ? driver : fact(device.facts, device_fact::opencl_driver))};
    }
    std::set<std::string> backends;
    for (const fleet::Figure& figure : device.figures)
        backends.insert(member.fleet->quantities[figure.quantity].backend);
    return backends;
}

/// Puts the members that are one device together, with the latest first.
void mark_earlier(std::vector<Member>& members) {
    const auto identity = [](const Member& member) {
        const fleet::Device& device = *member.device;
        return fleet::identity_of(device.id + device.subject.port + device.subject.members,
                                  device.type, member.node);
    };
    std::ranges::stable_sort(members, std::greater{}, [&](const Member& member) {
        const RunInfo& run = member.fleet->runs[member.device->visits.back().run];
        return std::tuple(identity(member), run.started, run.id);
    });
    for (std::size_t i = 1; i < members.size(); ++i)
        members[i].is_earlier = identity(members[i]) == identity(members[i - 1]);
}

class Grouper {
public:
    Grouper(std::vector<Grouping> by, bool name_clusters)
        : by_(std::move(by)), name_clusters_(name_clusters) {}

    /// Runs of the same `place` are one group.
    void add(const fleet::Fleet& fleet, const std::string& name, std::size_t place,
             SubjectKind kind) {
        run_ = name;
        place_ = place;
        // A run in which nothing was measured must still show.
        if (by_.size() == 1 && is_given(by_[0]))
            lists_[fmt::format("{}\t", place)].traits = {{by_[0], name}};
        for (std::size_t i = 0; i < fleet.subject_count(); ++i) {
            const fleet::Device& subject = fleet.subject(i);
            if (subject.subject_kind() != kind || subject.is_spare_port()) continue;
            const std::string& node = fleet.node_of(subject).name;
            file({&fleet, &subject, name_clusters_ ? fleet.address_of(node).full_name() : node}, {},
                 {});
        }
    }

    std::vector<MemberList> take() && {
        std::vector<MemberList> lists;
        for (auto& [order, list] : lists_) {
            if (!list.members.empty() && list.members.front().fleet != list.members.back().fleet)
                mark_earlier(list.members);
            lists.push_back(std::move(list));
        }
        return lists;
    }

private:
    static bool is_given(Grouping by) { return by == Grouping::run || by == Grouping::group; }

    /// Runs stay as they were given, and models read from old to new.
    std::string order_of(const Member& member, Grouping by, const std::string& trait) {
        if (is_given(by)) return std::to_string(place_);
        if (by != Grouping::model) return trait;
        const double capability =
            numeric_fact(member.device->facts, device_fact::compute_capability);
        const double generation =
            generations_.try_emplace(trait, has_value(capability) ? capability : 0).first->second;
        return fmt::format("{:.1f} {}", generation, trait);
    }

    /// Follows one grouping after another, down to each list that the member belongs in.
    void file(const Member& member, const MemberList& so_far, const std::string& order) {
        if (so_far.traits.size() == by_.size())
            return lists_.try_emplace(order, so_far).first->second.members.push_back(member);
        const Grouping by = by_[so_far.traits.size()];
        for (const std::string& trait : traits_of(member, by, run_)) {
            MemberList narrower = so_far;
            narrower.traits.emplace_back(by, trait.empty() ? std::string(unavailable) : trait);
            if (by == Grouping::backend) narrower.backend = trait;
            file(member, narrower, order + order_of(member, by, trait) + "\t");
        }
    }

    std::vector<Grouping> by_;
    bool name_clusters_;
    std::string run_;
    std::size_t place_ = 0;
    std::map<std::string, double> generations_;
    std::map<std::string, MemberList, hostlist::NaturalOrder> lists_;
};

}  // namespace

std::vector<MemberList> member_lists(std::span<const NamedFleet> runs, const Question& question,
                                     SubjectKind kind) {
    std::set<std::string> clusters;
    for (const NamedFleet& run : runs)
        clusters.insert(run.fleet.clusters.begin(), run.fleet.clusters.end());
    Grouper grouper(question.by, clusters.size() > 1);
    for (const NamedFleet& run : runs) {
        const NamedFleet& first = question.is_by(Grouping::group)
                                      ? *std::ranges::find(runs, run.name, &NamedFleet::name)
                                      : run;
        grouper.add(run.fleet, run.name, &first - runs.data(), kind);
    }
    return std::move(grouper).take();
}

std::vector<MemberList> lists_by_model(const fleet::Fleet& fleet) {
    Grouper grouper({Grouping::model}, false);
    grouper.add(fleet, {}, 0, SubjectKind::device);
    return std::move(grouper).take();
}

}  // namespace shakedown::compare
