#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "orchestrator/output/html/limits.hpp"
#include "orchestrator/output/html/sections/sections.hpp"
#include "orchestrator/output/html/wording.hpp"
#include "orchestrator/output/next_steps.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/headline.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::html {
namespace {

/// So many rows fit on a screen. A longer list starts shorter, below a summary by cause.
constexpr std::size_t troubles_on_a_screen = 16;
constexpr std::size_t troubles_at_first = 10;

/// A subject that did not pass, a node whose devices share a fault, or something that is missing.
struct Trouble {
    Grade grade = Grade::fail;
    std::string node;
    std::string cause;
    verdict::SharedFault fault;          // without subjects for what is missing,
    const verdict::Note* gap = nullptr;  // which this tells of

    std::size_t count() const { return std::max<std::size_t>(fault.subjects.size(), 1); }
};

std::vector<Trouble> troubles_of(const PageData& page) {
    std::vector<Trouble> troubles;
    for (const Grade grade : {Grade::fail, Grade::incomplete, Grade::warn})
        for (const verdict::SharedFault& fault : faults_of(page.verdict, grade))
            troubles.push_back(
                {grade, page.verdict.of(fault.worst()).node, page.cause_of(fault.worst()), fault});
    for (const verdict::Gap& missing : page.verdict.missing)
        troubles.push_back({Grade::incomplete, missing.node, "Missing", {}, &missing.what});
    std::ranges::stable_sort(troubles, std::greater{}, &Trouble::grade);
    return troubles;
}

std::vector<Markup> cells_of_trouble(const PageData& page, const Trouble& trouble) {
    const auto cause = [&](const std::string& detail) -> Markup {
        return tag("span", tag("b", trouble.cause), " ", tag("small", shortened(detail, 300)));
    };
    if (trouble.gap != nullptr) {
        const auto gpus =
            std::ranges::find(page.missing_gpus, trouble.node, &verdict::MissingGpus::node);
        const std::string slots =
            gpus == page.missing_gpus.end() ? "" : text::in_words(gpus->slots, 1);
        return {
            badge(trouble.grade), trouble.node, {}, slots, {}, cause(text::sentence(*trouble.gap))};
    }
    const std::size_t subject = trouble.fault.worst();
    const SubjectVerdict& own = page.verdict.of(subject);
    const auto title = own.findings.empty() ? "" : title_of(own.findings.front(), page.fleet);
    const std::string detail = text::chief_fault(own, title);
    if (!own.is_device()) {
        const Markup part = link_to_device(subject).add(page.name_of_part(subject));
        return {badge(trouble.grade), trouble.node, part, {}, {}, cause(detail)};
    }

    const std::string model = page.kinds.size() > 1 ? page.kind_of(subject).label : "";
    const std::string id = text::short_id(own.device);
    if (trouble.fault.is_of_node()) {
        const std::string sharers = text::sharers_of(trouble.fault, page.device_noun);
        return {
            badge(trouble.grade),
            trouble.node,
            link_to_device(subject).add(sharers),
            {},
            model,
            cause(own.grade == Grade::incomplete ? detail : "the worst is " + id + ": " + detail)};
    }
    const std::string_view address =
        fact(page.fleet.devices[subject].facts, device_fact::pci_address);
    return {badge(trouble.grade),
            trouble.node,
            link_to_device(subject).add(id),
            address == unavailable ? "" : address,
            model,
            cause(detail)};
}

Markup trouble_table(const PageData& page, const std::vector<Trouble>& troubles) {
    constexpr std::size_t most_rows = 1000;
    Table table({{"Verdict"},
                 {"Node"},
                 {"Part", Holds::codes},
                 {"PCI address", Holds::codes},
                 {"Model"},
                 {"Cause"}});
    for (const Trouble& trouble : troubles)
        if (table.size() < most_rows) table.add_row(cells_of_trouble(page, trouble));
    const bool all_fit = troubles.size() <= troubles_on_a_screen;
    Element listing = tag("div.troubles", all_fit ? Markup() : tag("h4", "One by one"),
                          table.sortable(all_fit ? troubles.size() : troubles_at_first));
    if (troubles.size() > most_rows)
        listing.add(tag("p.footnote", "These are the first ", whole(most_rows), " of ",
                        whole(troubles.size()), ". The inventory has every part and its cause."));
    return listing;
}

/// Never cut inside a name, which would then be another node's.
std::string start_of_host_list(const std::vector<std::string>& nodes, const Fleet& fleet) {
    constexpr std::size_t most = 72;
    const std::string list = output::host_list(nodes, fleet);
    const std::size_t comma = list.rfind(',', most);
    return shortened(list, list.size() > most && comma != std::string::npos ? comma + 1 : most);
}

/// In a large fleet every figure has a few near misses, and a row for each would be noise.
bool is_near_miss(const PageData& page, const Trouble& trouble) {
    if (trouble.grade != Grade::warn || trouble.gap != nullptr) return false;
    const auto& findings = page.verdict.of(trouble.fault.worst()).findings;
    return !findings.empty() && !findings.front().cause.is_known && !findings.front().is_waived() &&
           findings.front().against != verdict::Against::health;
}

std::string noun_of(const PageData& page, const Trouble& trouble) {
    if (trouble.gap != nullptr) return {};
    const SubjectVerdict& own = page.verdict.of(trouble.fault.worst());
    return own.is_device() ? page.device_noun : text::noun_of(own.kind());
}

/// Where there are too many to list at once, the first screen still names every kind of fault.
Markup cause_table(const PageData& page, const std::vector<Trouble>& troubles) {
    constexpr std::size_t most_rows = 100;
    using Heading = std::tuple<Grade, std::string, std::string>;  // with the cause and the noun
    std::map<Heading, std::vector<std::string>> by_cause;
    for (const Trouble& trouble : troubles) {
        const std::string cause =
            is_near_miss(page, trouble) ? "Close to a failure threshold" : trouble.cause;
        std::vector<std::string>& nodes = by_cause[{trouble.grade, cause, noun_of(page, trouble)}];
        const bool is_uplink = trouble.node.empty() && trouble.gap == nullptr;
        nodes.insert(
            nodes.end(), trouble.count(),
            is_uplink ? page.verdict.of(trouble.fault.worst()).network_switch : trouble.node);
    }
    std::vector<std::pair<Heading, std::vector<std::string>>> rows(by_cause.begin(),
                                                                   by_cause.end());
    std::ranges::stable_sort(rows, std::greater{}, [](const auto& row) {
        return std::pair(std::get<Grade>(row.first), row.second.size());
    });
    rows.resize(std::min(rows.size(), most_rows));
    Table table({{"Verdict"}, {"Parts", Holds::figures}, {"Cause"}, {"Where"}});
    for (const auto& [heading, nodes] : rows) {
        const auto& [grade, cause, noun] = heading;
        table.add_row({badge(grade), noun.empty() ? "" : text::counted(nodes.size(), noun),
                       tag("b", cause), start_of_host_list(nodes, page.fleet)});
    }
    return tag("div.causes", tag("h4", "By cause"), table.sortable(troubles_on_a_screen));
}

/// Of the devices, or in a run without any of the ports, or of the nodes. They add up as the
/// first line does, in which a warning passes.
Markup grade_counts(const PageData& page) {
    const verdict::Verdict& verdict = page.verdict;
    const std::size_t missing = total_of(page.missing_gpus);
    const bool of_devices = verdict.devices.size() + missing > 0;
    const bool has_ports =
        std::ranges::count(verdict.subjects, SubjectKind::port, &SubjectVerdict::kind) > 0;
    const SubjectKind kind = has_ports ? SubjectKind::port : SubjectKind::node;
    const auto count_of = [&](Grade grade) -> std::size_t {
        if (of_devices) return verdict.count(grade);
        return std::ranges::count_if(verdict.subjects, [&](const SubjectVerdict& own) {
            return own.kind() == kind && own.grade == grade && own.is_listed();
        });
    };
    Element tiles("dl");
    const std::size_t warned = count_of(Grade::warn);
    for (const Grade grade : {Grade::pass, Grade::fail, Grade::incomplete}) {
        const std::size_t count = count_of(grade) + (grade == Grade::pass ? warned : 0);
        tiles.add(tag("div", tag("dt", name_of(grade)), tag("dd", whole(count)))
                      .add_class(count > 0 ? name_of(grade) : "none"));
    }
    if (missing > 0)
        tiles.add(tag("div.incomplete.missing", tag("dt", "missing"), tag("dd", whole(missing))));
    const std::string noun = of_devices ? page.device_noun : text::noun_of(kind);
    const std::string share = text::share_missing(page.missing_gpus, verdict.devices.size());
    return tag("div.counts", tiles,
               tag("p", capitalised(noun), "s", share.empty() ? "" : ": " + share,
                   tag("span", warned > 0 ? whole(warned) + " passed with a warning" : "")));
}

Markup what_was_run(const PageData& page) {
    const auto models = text::each_of(page.kinds, [](const Kind& kind) {
        return whole(kind.devices.size()) + " × " + kind.name;
    });
    if (page.fleet.runs.empty()) return {};
    const RunInfo& run = page.fleet.runs.back();
    const std::size_t runs = page.fleet.runs.size();
    const std::string when =
        dotted({suite_of(run), run.job_id.empty() ? "" : "job " + run.job_id,
                text::date_and_time(run.started),
                runs > 1 ? "the latest of " + text::counted(runs, "run") : ""});
    return tag("p.muted.what", tag("span", text::in_words(models, 4)), tag("span", when));
}

/// A pass must say what it does not cover.
Markup what_was_left_out(const PageData& page) {
    const verdict::Verdict& verdict = page.verdict;
    if (verdict.grade != Grade::pass || verdict.notes.empty()) return {};
    const bool has_limits = std::ranges::any_of(verdict.groups, [&](const auto& group) {
        return Limits(group, page.fleet.quantities[group.quantity].better).any();
    });
    return tag("p.muted",
               has_limits ? "" : "Speed was not judged: that takes peers or a baseline. ",
               tag("a", text::counted(verdict.notes.size(), "note"), " on what was left out")
                   .set("href", "#method"));
}

Markup commands_to_paste(const PageData& page) {
    const output::NextSteps steps = output::next_steps(page.assessment);
    Markup withheld;
    if (!steps.ambiguous.empty())
        withheld = tag("p.muted", "No commands for ", text::in_words(steps.ambiguous),
                       ": the reports cannot tell machines of one name apart.");
    if (steps.exclude.empty()) return withheld;
    const auto lines = [](const std::vector<std::string>& commands) {
        Markup all;
        for (const std::string& command : commands) all += tag("code", command);
        return all;
    };
    return withheld +=
           fold(tag("span", "Next steps", tag("small", "commands for the administrator")),
                tag("dl.commands", entry("Keep jobs off", lines(steps.exclude)),
                    steps.drain.empty()
                        ? Markup()
                        : entry(steps.cluster.empty() ? "Drain" : "Drain, on " + steps.cluster,
                                lines(steps.drain)),
                    entry("Retest", tag("code", steps.retest))));
}

}  // namespace

Markup verdict_summary(const PageData& page) {
    const Grade grade = page.verdict.grade;
    const std::vector<std::string> news = text::news_of(page.assessment);
    const std::string other = text::join({news.begin() + 1, news.end()}, "; ");
    const Markup words = tag(
        "div", tag("h2", tag("b", heading_from(name_of(grade))), " ", tag("span", news.front())),
        tag("p", other), what_was_run(page), what_was_left_out(page), caveats(page));
    Element summary =
        tag("div.card.verdict", tag("header", words, grade_counts(page)).add_class(name_of(grade)));

    const std::vector<Trouble> troubles = troubles_of(page);
    if (troubles.size() > troubles_on_a_screen) summary.add(cause_table(page, troubles));
    if (!troubles.empty()) summary.add(trouble_table(page, troubles));

    return summary.add(commands_to_paste(page));
}

}  // namespace shakedown::html
