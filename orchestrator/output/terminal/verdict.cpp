#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <span>
#include <sstream>

#include "orchestrator/hostlist/hostlist.hpp"
#include "orchestrator/output/by_turns.hpp"
#include "orchestrator/output/formats.hpp"
#include "orchestrator/output/next_steps.hpp"
#include "orchestrator/output/terminal/hardware_shares.hpp"
#include "orchestrator/output/terminal/vocabulary.hpp"
#include "orchestrator/text/format.hpp"
#include "orchestrator/text/headline.hpp"
#include "orchestrator/text/repairs.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

using verdict::Finding;
using verdict::Grade;
using verdict::SharedFault;

/// Beyond these the text sums up, and the JSON has the rest.
constexpr std::size_t most_bad_devices = 40;
constexpr std::size_t most_other_devices = 10;
constexpr std::size_t most_lines_of_a_kind = 4;
constexpr std::size_t most_list_lines = 40;

Style style_of(Grade grade) {
    if (grade == Grade::pass) return Style::good;
    return grade == Grade::fail ? Style::bad : Style::warning;
}

class VerdictText {
public:
    VerdictText(const verdict::Assessment& assessment, Printer& printer)
        : assessment_(assessment),
          fleet_(assessment.fleet),
          verdict_(assessment.verdict),
          noun_(text::device_noun(fleet_)),
          printer_(printer) {}

    void print() {
        print_summary();
        print_devices("Failed", Grade::fail, most_bad_devices);
        print_devices("Incomplete", Grade::incomplete, most_bad_devices);
        print_missing();
        print_devices("Warnings", Grade::warn, most_other_devices);
        print_list("Waived", text::waivers_in_words(verdict_, assessment_.rules));
        print_list("Replaced", text::each_of(verdict_.replacements, text::replacement_in_words));
        print_cleared();
        print_hardware_shares(printer_, fleet_);
        print_list("Left out, and other notes", text::sentences(verdict_.notes));
        print_next_steps();
    }

private:
    void print_summary() {
        printer_.paragraph({text::headline(assessment_), style_of(verdict_.grade)});
        for (const std::string& sentence : text::provenance(fleet_))
            printer_.paragraph({sentence, Style::warning});
        for (const RunInfo& run : fleet_.runs) {
            std::string text = "run " + run.id;
            if (!run.suite.name.empty()) text += ", suite " + run.suite.name;
            if (const auto changes = departures_of(run, assessment_.inputs.catalog);
                !changes.empty())
                text += " with " + changes;
            if (!run.job_id.empty()) text += ", job " + run.job_id;
            printer_.paragraph({text + ", " + text::date_and_time(run.started), Style::faint});
        }
        const verdict::Inputs& inputs = assessment_.inputs;
        if (!inputs.baseline.empty())
            printer_.paragraph({"baseline " + inputs.baseline, Style::faint});
        if (!inputs.rules.empty()) printer_.paragraph({"rules " + inputs.rules, Style::faint});
        if (inputs.signing)
            printer_.paragraph(
                {"as of its signing, " + text::date_and_time(inputs.signing->time), Style::faint});
    }

    void print_devices(std::string_view title, Grade grade, std::size_t most) {
        std::vector<SharedFault> faults = faults_of(verdict_, grade);
        if (faults.empty()) return;

        printer_.heading(title);
        if (faults.size() > most) {
            print_tally(faults);
            faults = chief_of(faults, most_other_devices, [&](const SharedFault& fault) {
                return text::complaint(verdict_.of(fault.worst()));
            });
            printer_.gap();
            printer_.paragraph("Some of them follow; --format json has all.", 2);
        }
        for (const SharedFault& fault : faults) {
            if (fault.is_of_node())
                print_node(fault);
            else
                print_device(fault.worst());
        }
    }

    void print_tally(const std::vector<SharedFault>& faults) {
        std::map<std::pair<std::string, std::string>, std::vector<std::string>> by_complaint;
        for (const SharedFault& fault : faults) {
            const verdict::SubjectVerdict& own = verdict_.of(fault.worst());
            auto& nodes = by_complaint[{text::complaint(own),
                                        own.is_device() ? noun_ : text::noun_of(own.kind())}];
            nodes.insert(nodes.end(), fault.subjects.size(), own.node + own.network_switch);
        }
        for (const auto& [reason, nodes] : by_complaint) {
            const std::string list = hostlist::compress(nodes);
            printer_.item("  - ", fmt::format("{}: {}{}", reason.first,
                                              text::counted(nodes.size(), reason.second),
                                              list.empty() ? "" : ", on " + list));
        }
    }

    void print_name(std::size_t index) {
        const verdict::SubjectVerdict& own = verdict_.of(index);
        std::string name = fmt::format("{}  {}", own.label(), text::noun_of(own.kind()));
        if (own.is_device()) {
            const Device& device = fleet_.devices[index];
            name = own.node + "  " + device.id + "  " + kind_of(device);
            if (const auto address = fact(device.facts, device_fact::pci_address);
                address != unavailable)
                name.append("  ").append(address);
        }
        printer_.item("  ", {name, Style::strong});
    }

    void print_device(std::size_t index) {
        print_name(index);
        print_faults(verdict_.of(index).lacks, verdict_.of(index).findings);
    }

    /// What its devices share, by the worst of them; then each that has more against it.
    void print_node(const SharedFault& fault) {
        const verdict::SubjectVerdict& worst = verdict_.of(fault.worst());
        const auto findings_of = [&](std::size_t device, bool shared) {
            std::vector<Finding> findings = verdict_.of(device).findings;
            std::erase_if(findings, [&](const Finding& finding) {
                return is_shared(finding, fault, verdict_) != shared;
            });
            return findings;
        };
        const bool lack_alike = std::ranges::all_of(
            fault.subjects, [&](std::size_t i) { return verdict_.of(i).lacks == worst.lacks; });
        const std::vector<verdict::Note> none;

        const std::vector<Finding> shared = findings_of(fault.worst(), true);
        const std::string example =
            shared.empty() ? "" : "; the figures are those of " + text::short_id(worst.device);
        printer_.item(
            "  ", {worst.node + "  " + text::sharers_of(fault, noun_) + example, Style::strong});
        if (fault.subjects.size() < fault.devices_in_node) {
            const auto id = [&](std::size_t i) { return text::short_id(verdict_.of(i).device); };
            printer_.item({"    which  ", Style::faint},
                          text::in_words(text::each_of(fault.subjects, id), 16));
        }
        print_faults(lack_alike ? worst.lacks : none, shared);
        for (const std::size_t device : fault.subjects) {
            const std::vector<Finding> findings = findings_of(device, false);
            const std::vector<verdict::Note>& lacks = lack_alike ? none : verdict_.of(device).lacks;
            if (findings.empty() && lacks.empty()) continue;
            print_name(device);
            print_faults(lacks, findings);
        }
    }

    void print_faults(const std::vector<verdict::Note>& lacks, std::span<const Finding> findings) {
        print_some(text::sentences(lacks), "    why    ");
        for (auto first = findings.begin(); first != findings.end();) {
            const auto last = std::find_if(first, findings.end(), [&](const Finding& finding) {
                return finding.cause != first->cause;
            });
            print_cause({first, last});
            first = last;
        }
    }

    void print_some(const std::vector<std::string>& lines, const char* label) {
        for (std::size_t i = 0; i < std::min(lines.size(), most_lines_of_a_kind); ++i)
            printer_.item({label, Style::warning}, lines[i]);
        if (lines.size() > most_lines_of_a_kind)
            printer_.item("           ",
                          fmt::format("and {} more", lines.size() - most_lines_of_a_kind));
    }

    /// The findings that share a cause, and then that cause, once.
    void print_cause(std::span<const Finding> findings) {
        std::size_t others = 0;
        std::string evidence;
        for (std::size_t i = 0; i < findings.size(); ++i) {
            const Finding& finding = findings[i];
            if (i < most_lines_of_a_kind)
                printer_.item(
                    {fmt::format("    {}   ", name_of(finding.level)), style_of(finding.level)},
                    text::sentence(finding));
            else
                ++others;
            others += finding.also.size();
            if (evidence.empty()) evidence = text::evidence_of(finding);
        }
        if (others > 0)
            printer_.item("           ", "and " + text::counted(others, "more finding"));
        printer_.item({"    cause  ", Style::faint},
                      text::with_reason(text::phrase(findings.front().cause), evidence));
    }

    void print_list(std::string_view title, const std::vector<std::string>& lines) {
        if (lines.empty()) return;
        printer_.heading(title);
        for (std::size_t i = 0; i < std::min(lines.size(), most_list_lines); ++i)
            printer_.item("  - ", lines[i]);
        if (lines.size() > most_list_lines)
            printer_.item("  - ", fmt::format("and {} more; --format json has all",
                                              lines.size() - most_list_lines));
    }

    void print_missing() {
        const std::vector<verdict::MissingGpus> gpus = missing_gpus(assessment_);
        std::map<std::string, std::vector<std::string>> by_message;
        for (const verdict::Gap& missing : verdict_.missing)
            by_message[text::sentence(missing.what)].push_back(missing.node);
        for (const verdict::MissingGpus& each : gpus)
            if (!each.slots.empty())
                by_message["no GPU answers in " + text::slots_of(each)].push_back(each.node);
        std::vector<std::string> lines;
        for (const auto& [message, nodes] : by_message) {
            const std::string list = hostlist::compress(nodes);
            lines.push_back(list.empty() ? message : fmt::format("{}: {}", list, message));
        }
        std::ranges::sort(lines, hostlist::natural_less);
        if (!gpus.empty())
            lines.insert(lines.begin(),
                         noun_ + "s: " + text::share_missing(gpus, verdict_.devices.size()));
        print_list("Missing", lines);
    }

    void print_cleared() {
        std::size_t devices = 0;
        for (std::size_t i = 0; i < verdict_.size(); ++i) {
            const std::vector<Finding>& cleared = verdict_.of(i).cleared;
            if (cleared.empty() || ++devices > most_bad_devices) continue;
            if (devices == 1) printer_.heading("Cleared by a retest");
            print_name(i);
            const auto messages =
                text::each_of(cleared, [](const Finding& each) { return text::sentence(each); });
            print_some(messages, "           ");
        }
        if (devices > most_bad_devices)
            printer_.paragraph("and " + text::counted(devices - most_bad_devices, "more device"),
                               2);
    }

    void print_next_steps() {
        const NextSteps steps = next_steps(assessment_);
        if (!steps.unusable.empty()) {
            printer_.heading("No commands for these nodes, whose names are no host names");
            printer_.paragraph(text::in_words(steps.unusable), 2);
        }
        if (!steps.ambiguous.empty()) {
            printer_.heading("No commands for these nodes, whose names may mean several machines");
            printer_.paragraph(text::in_words(steps.ambiguous) + "; check each site's runs alone",
                               2);
        }
        if (steps.exclude.empty()) return;
        printer_.heading("To keep a job off these nodes");
        for (const std::string& option : steps.exclude) printer_.line("  " + option);
        if (!steps.drain.empty())
            printer_.heading(fmt::format(
                "To drain them{} (Shakedown never changes a node's state)",
                steps.cluster.empty() ? "" : ", only on the cluster `" + steps.cluster + "`"));
        for (const std::string& command : steps.drain) printer_.line("  " + command);
        printer_.heading(fleet_.has_origin(Origin::imported)
                             ? "To measure them with Shakedown (only the tool behind an imported "
                               "figure can retest it)"
                             : "To retest them, before the drain or after a repair (then check "
                               "both runs together)");
        printer_.line("  " + steps.retest);
    }

    const verdict::Assessment& assessment_;
    const Fleet& fleet_;
    const verdict::Verdict& verdict_;
    std::string noun_;
    Printer& printer_;
};

}  // namespace

std::string to_text(const verdict::Assessment& assessment) {
    std::ostringstream out;
    Printer printer(out, text::wants_colour(STDOUT_FILENO));
    VerdictText(assessment, printer).print();
    return out.str();
}

}  // namespace shakedown::output
