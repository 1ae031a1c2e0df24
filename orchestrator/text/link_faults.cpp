#include "orchestrator/text/link_faults.hpp"

#include <fmt/format.h>

#include "orchestrator/text/findings.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::text {
namespace {

using verdict::Finding;
using verdict::LinkFault;
using Part = LinkFault::Part;

constexpr std::size_t most_named_partners = 4;

std::string tries_in_words(std::size_t tries) {
    return tries == 1 ? "1 try" : whole(tries) + " tries";
}

/// What the partners' own figures say.
std::string partners_in_words(const LinkFault& fault) {
    if (fault.part == Part::route) return "; both ports do well with others";
    if (fault.partners.empty()) return {};
    const bool one = fault.partners.size() == 1;
    const std::string with = " with " + in_words(fault.partners, most_named_partners);
    if (!fault.or_partners)
        return with + (one ? ", which does" : ", which do") + " well with others";
    return with + (one ? ", which does" : ", which do") + " no better with any other";
}

/// Why it only warns.
const char* doubt_in_words(const LinkFault& fault) {
    if (fault.is_shared)
        return "; other jobs may have loaded it, as this one did not hold every node under the "
               "leaf";
    return fault.is_unsteady ? "; its tries scatter so widely that busy hosts may be the cause"
                             : "";
}

std::string figure_of_uplink(const Finding& finding, const std::string& title) {
    const LinkFault& fault = *finding.link;
    const std::string value = quantity(finding.value, finding.figure.unit);
    const std::string reference = quantity(finding.reference, finding.figure.unit);
    const std::string load = counted(fault.flows, "link") + " at once";
    if (finding.rule == verdict::rule::limit)
        return fmt::format("with {}, {} is {} on each, below the minimum of {}", load, title, value,
                           reference);
    return fmt::format("with {} it carries {}, {} less than the {} of {}", load, value,
                       percent(1 - (finding.value / finding.reference)), reference,
                       fault.by_other_rails ? "the same leaves on other rails" : "other leaves");
}

std::string figure_of_link(const Finding& finding, const std::string& title) {
    if (finding.link->part == Part::uplink) return figure_of_uplink(finding, title);
    if (finding.rule == verdict::rule::hardware)
        return fmt::format("{} is {}, {} of the {} that its rate and its PCIe link allow", title,
                           quantity(finding.value, finding.figure.unit),
                           percent(finding.value / finding.reference),
                           quantity(finding.reference, finding.figure.unit));
    Finding bare = finding;
    bare.link.reset();
    bare.waiver.reset();
    return sentence(bare, title);
}

std::string slowness_in_words(const Finding& finding, const std::string& title) {
    const LinkFault& fault = *finding.link;
    const std::string part = name_of_part(fault);
    if (finding.cause == verdict::cause::did_not_recur)
        return fmt::format("{} now reaches {}; earlier it was {}", part,
                           quantity(finding.value, finding.figure.unit),
                           quantity(finding.earlier, finding.figure.unit));
    if (fault.part == Part::cable && fault.by_other_rails)
        return fmt::format(
            "{} is slow: {} is {}, and {} on another rail; a third node would tell "
            "which",
            part, title, quantity(finding.value, finding.figure.unit),
            quantity(finding.reference, finding.figure.unit));
    const char* way = fault.way == LinkFault::Way::sending ? " in sending" : " in receiving";
    const bool tells_way = fault.way != LinkFault::Way::both && !fault.or_partners;
    return fmt::format("{} is slow{}: {}; that is the best of {}{}{}{}", part, tells_way ? way : "",
                       figure_of_link(finding, title), tries_in_words(fault.tries),
                       fault.part == Part::node ? " on " + fault.rails.front() : "",
                       partners_in_words(fault), doubt_in_words(fault));
}

}  // namespace

std::string name_of_part(const LinkFault& fault) {
    const std::string& rail = fault.rails.front();
    if (fault.part == Part::route)
        return fmt::format("the route from {} to {} on {}", fault.owner, fault.partners.front(),
                           rail);
    if (fault.part == Part::node)
        return fmt::format("{}, on {} its ports,", fault.owner,
                           fault.rails.size() == 2 ? "both" : "all");
    const std::string owners =
        fault.owner + "'s" +
        (fault.or_partners && fault.partners.size() == 1 ? " or " + fault.partners.front() + "'s"
                                                         : "");
    if (fault.part == Part::uplink) return owners + " uplink on " + rail;
    return fmt::format("{} cable{} on {}", owners,
                       fault.or_leaf.empty() ? "" : ", or " + fault.or_leaf + "'s uplink,", rail);
}

std::string link_sentence(const Finding& finding, const std::string& title) {
    const auto* result = std::get_if<verdict::Note>(&finding.detail);
    if (result == nullptr) return slowness_in_words(finding, title);
    const LinkFault& fault = *finding.link;
    if (finding.rule == verdict::rule::broke_off)
        return fmt::format("a transfer on {} was aborted, and both ports worked afterwards ({})",
                           name_of_part(fault), sentence(*result));
    if (finding.cause == verdict::cause::did_not_recur)
        return name_of_part(fault) + " works again; earlier it carried nothing";
    return fmt::format("{} carried nothing in {}{} ({})", name_of_part(fault),
                       tries_in_words(fault.tries), partners_in_words(fault), sentence(*result));
}

std::string port_sentence(const verdict::PortDown& down) {
    const std::string state = down.link_state == unavailable || down.link_state == "down"
                                  ? ""
                                  : " (" + down.link_state + ")";
    if (down.peers_up > 0)
        return fmt::format("{}'s port {} is down{}, and up on {} of {} like it", down.node,
                           down.port, state, whole(down.peers_up), counted(down.peers, "node"));
    return fmt::format(
        "{}'s port {} {}{}", down.node, down.port,
        down.was_named ? "is named by --ports, and is down" : "went down during the run", state);
}

std::string port_sentence(verdict::WeakPort weak, const Finding& finding) {
    const auto against_peers = [&](std::string_view what, std::string_view before,
                                   std::string_view after) {
        return fmt::format("{0} runs at {1}{3}{2}, and at {1}{4}{2} on its peers", what, before,
                           after, finding.value, finding.reference);
    };
    if (weak.fact == port_fact::rate_gbit_s) return against_peers("the port", "", " Gbit/s");
    const std::string_view link = "the adapter's PCIe link";
    if (weak.fact == device_fact::pcie_generation) return against_peers(link, "generation ", "");
    if (weak.fact == device_fact::pcie_width) return against_peers(link, "x", "");
    return fmt::format("{} runs at x{}, and is capable of x{}", link, finding.value,
                       finding.reference);
}

}  // namespace shakedown::text
