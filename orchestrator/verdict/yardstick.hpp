#pragma once

#include <optional>
#include <set>
#include <vector>

#include "orchestrator/verdict/baseline.hpp"
#include "orchestrator/verdict/two_groups.hpp"
#include "orchestrator/verdict/witnesses.hpp"

namespace shakedown::verdict {

/// The figures of one peer group.
struct Members {
    const Device* example = nullptr;  // the last figure's
    std::vector<const Figure*> figures;
    std::vector<const Visit*> visits;  // of `figures`
    std::vector<std::size_t> devices;  // or the numbers of pairs
    std::vector<const Link*> links;    // `figures`, where those are of pairs
    std::vector<std::uint32_t> works;
    bool measured = false;
    std::size_t latest_run = 0;

    /// A device's figures must come together, and its later ones last.
    void add(const Fleet& fleet, const Device& owner, std::size_t device, const Figure& figure);

    /// A limit or a baseline may name a figure that peers do not judge.
    bool judged() const { return figures.front()->judged; }

    /// Each figure is the best of a port's tries.
    bool are_bests() const { return figures.front()->of_links && links.empty(); }

    template <class Member>
    std::vector<double> each(Member member) const {
        std::vector<double> values;
        values.reserve(figures.size());
        for (const Figure* figure : figures) values.push_back(figure->*member);
        return values;
    }
};

/// Peers that fall into two groups. The yardstick is then the faster one's.
struct Split {
    TwoGroups groups;
    Margins among_slower;
    double centre_of_all = no_value;
    Margins among_all;
    bool of_one_work = true;  // else the suites' settings may be what parts them
};

/// A peer group, with all that is needed to judge one of its figures.
struct Yardstick {
    PeerGroup group;
    Margins among_peers;
    std::optional<Split> split;
    const Reference* reference = nullptr;  // in the baseline
    Margins from_baseline;
    Margins from_itself;                 // for a GPU of which the baseline holds its own figure
    bool has_binding_tolerance = false;  // the rules name it
    Scale means;                         // this and `tails`: of a distribution only
    Scale tails;
    Scale falls;  // of a series only
    std::vector<const Limit*> limits;
    Witnesses witnesses;
    std::size_t failed_elsewhere = 0;  // the members that came here with a failed figure

    /// Whether its members show what is good: they are enough to fail one, and mostly not suspect.
    bool can_clear() const {
        return has_value(among_peers.fail) && 2 * failed_elsewhere < group.size;
    }
};

inline bool has_peers(const Quantity& quantity) {
    return quantity.judged && quantity.better != Better::neither;
}

/// Sets each group's yardstick, and notes what it has nothing to be measured by.
class YardstickMaker {
public:
    YardstickMaker(const Fleet& fleet, const Rules& rules, const Baseline& baseline, Notes& notes)
        : fleet_(fleet), rules_(rules), baseline_(baseline), notes_(notes) {}

    Yardstick make(PeerGroup group, const Members& members);

    void note_unused_references();

private:
    void note(const PeerGroup& group, Note what);
    void set_by_peers(Yardstick& yardstick, const Members& members);
    void split_in_two(Yardstick& yardstick, const Members& members);
    void allow_for_hosts(Yardstick& yardstick, const Members& members) const;
    void note_fast_minority(const Yardstick& yardstick, const Members& members);
    void find_reference(Yardstick& yardstick);
    double spread_behind(const Reference& reference, const PeerGroup& group);
    void set_by_baseline(Yardstick& yardstick);
    void set_by_limits(Yardstick& yardstick, const Visit& example) const;
    void call_witnesses(Yardstick& yardstick, const Members& members) const;

    const Fleet& fleet_;
    const Rules& rules_;
    const Baseline& baseline_;
    ReferenceIndex references_{baseline_};
    Notes& notes_;
    std::set<const Reference*> met_;
    std::map<std::string_view, double> usual_spreads_;  // by Reference::kind
};

}  // namespace shakedown::verdict
