#include <algorithm>

#include "orchestrator/exchange/csv_cell.hpp"
#include "orchestrator/output/formats.hpp"
#include "orchestrator/text/wording.hpp"
#include "orchestrator/text/words.hpp"

namespace shakedown::output {
namespace {

void add_once(std::vector<std::string>& list, std::string item) {
    if (!item.empty() && std::ranges::count(list, item) == 0) list.push_back(std::move(item));
}

std::string row_of_failed(const verdict::SubjectVerdict& own, const fleet::Device& part) {
    std::vector<std::string> causes;
    std::vector<std::string> evidence;
    if (own.kind() == SubjectKind::pair) evidence.push_back("the link " + own.label());
    for (const verdict::Finding& finding : own.findings) {
        if (finding.level != verdict::Grade::fail) continue;
        add_once(causes, text::phrase(finding.cause));
        add_once(evidence, text::sentence(finding));
        add_once(evidence, text::evidence_of(finding));
    }
    const auto known = [&](const char* name) {
        const std::string_view value = fact(part.facts, name);
        return std::string(value == unavailable ? "" : value);
    };
    const std::vector<std::string> cells{
        own.kind() == SubjectKind::group ? own.subject.members : own.node,
        own.device,
        own.is_device() ? part.model : known(port_fact::adapter),
        known(device_fact::serial),
        known(device_fact::pci_address),
        own.subject.port,
        own.network_switch,
        text::join(causes, "; "),
        text::join(evidence, "; ")};
    const auto cell = [](const std::string& each) {
        return exchange::text_cell(text::harmless(each));
    };
    return text::join(text::each_of(cells, cell), ",") + '\n';
}

}  // namespace

std::string to_csv(const verdict::Assessment& assessment) {
    const fleet::Fleet& fleet = assessment.fleet;
    const fleet::Device no_part;  // a link or an uplink has no facts of its own
    std::string table = "node,device,model,serial,pci_address,port,switch,cause,evidence\n";
    for (std::size_t i = 0; i < assessment.verdict.size(); ++i)
        if (const auto& own = assessment.verdict.of(i); own.grade == verdict::Grade::fail)
            table += row_of_failed(own, i < fleet.subject_count() ? fleet.subject(i) : no_part);
    return table;
}

}  // namespace shakedown::output
