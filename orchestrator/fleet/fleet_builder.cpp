#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "orchestrator/fleet/group_gaps.hpp"
#include "orchestrator/fleet/links.hpp"
#include "orchestrator/fleet/load.hpp"
#include "orchestrator/fleet/missing.hpp"
#include "orchestrator/fleet/node_identity.hpp"
#include "orchestrator/fleet/node_summary.hpp"
#include "orchestrator/fleet/retest.hpp"
#include "orchestrator/fleet/run_order.hpp"
#include "orchestrator/fleet/suite_settings.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::fleet {
namespace {

void renumber(SubjectSummary& device, const std::vector<QuantityId>& places) {
    for (QuantityId& point : device.points) point = places[point];
    for (Figure& figure : device.figures) figure.quantity = places[figure.quantity];
    std::ranges::stable_sort(device.figures, {}, &Figure::quantity);
    const auto twice = std::ranges::unique(device.figures, {}, &Figure::quantity);
    device.figures.erase(twice.begin(), twice.end());
    for (AnswerHash& hash : device.hashes) hash.quantity = places[hash.quantity];
    for (Shortfall& shortfall : device.shortfalls)
        for (QuantityId& quantity : shortfall.quantities) quantity = places[quantity];
}

void sort_devices(std::vector<Device>& devices) {
    std::ranges::sort(devices, [](const Device& a, const Device& b) {
        const auto place = [](const Device& device) {
            return std::pair(device.node, fact(device.facts, device_fact::pci_address));
        };
        return place(a) != place(b) ? place(a) < place(b) : hostlist::natural_less(a.id, b.id);
    });
}

/// Each device, node, port and group, as each report has it.
using SubjectReports = std::map<std::pair<Identity, Subject>, std::vector<SubjectSummary>>;

/// A pair is in its sender's report, so no report need know its receiver. Gives whether one does.
bool add_receiver(const LinkTable::Receiver& receiver, SubjectReports& subjects) {
    const End& end = receiver.end;
    const Subject subject{.port = end.port};
    for (const DeviceType type : {DeviceType::gpu, DeviceType::cpu}) {
        const auto known = subjects.find({identity_of(end.device, type, end.node), subject});
        if (known == subjects.end()) continue;
        const auto report = std::ranges::find(known->second, end.node, &Visit::node);
        if (report == known->second.end()) continue;
        report->received |= receiver.measured;
        return true;
    }
    const std::string model = end.device.empty() ? model_of(subject, {}) : "";
    subjects[{identity_of(end.device, DeviceType::gpu, end.node), subject}].push_back(
        {{.run = receiver.run,
          .node = end.node,
          .model = model,
          .kind = model,
          .driver = std::string(unavailable),
          .vbios = std::string(unavailable),
          .measured = receiver.measured}});
    return false;
}

/// The fleet must have its nodes.
void add_subjects(Fleet& fleet, SubjectReports& subjects) {
    RunWorks works(fleet.runs);
    for (auto& [whose, reports] : subjects) {
        Device device = merge_reports(std::move(reports), fleet, works);
        device.id = whose.first.first;
        device.subject = whose.second;
        device.node = std::ranges::lower_bound(fleet.nodes, device.visits.back().node,
                                               hostlist::NaturalOrder{}, &Node::name) -
                      fleet.nodes.begin();
        (device.id.empty() ? fleet.others : fleet.devices).push_back(std::move(device));
    }
    sort_devices(fleet.devices);
    std::ranges::stable_sort(fleet.others, {}, &Device::node);
}

void rename_nodes(NodeSummaries& nodes, const NodeNamer& name_in_fleet) {
    for (auto& [old_name, summaries] : std::exchange(nodes, {}))
        for (NodeSummary& summary : summaries) {
            const std::string name = name_in_fleet(summary.run, old_name);
            summary.node.name = name;
            for (auto* absences : {&summary.recorded.gaps, &summary.recorded.notes})
                for (Absence& absence : *absences) absence.node = name;
            nodes[name].push_back(std::move(summary));
        }
}

void rename_nodes(SubjectReports& subjects, const NodeNamer& name_in_fleet) {
    for (auto& [whose, reports] : std::exchange(subjects, {}))
        for (SubjectSummary& report : reports) {
            report.node = name_in_fleet(report.run, report.node);
            Subject subject = whose.second;
            std::vector<std::string> members = hostlist::expand(subject.members);
            for (std::string& member : members) member = name_in_fleet(report.run, member);
            subject.members = hostlist::compress(std::move(members));
            const Identity identity = identity_of(whose.first.first, report.type, report.node);
            subjects[{identity, subject}].push_back(std::move(report));
        }
}

Node node_from(const std::string& name, const std::vector<NodeSummary>& summaries,
               const Fleet& fleet) {
    Node node{.name = name};
    for (const NodeSummary& summary : summaries) {
        const bool overrules = fleet.runs[summary.run].origin != Origin::imported;
        for (const auto& [key, value] : summary.host)
            if (value != unavailable && (overrules || !node.host.contains(key)))
                node.host[key] = value;
        if (summary.kind == NodeSummary::Kind::reported)
            node.reports.push_back({summary.run, summary.file, summary.node.gpus});
    }
    return node;
}

std::set<std::size_t> runs_without_a_file(const std::vector<NodeSummary>& summaries) {
    std::set<std::size_t> runs;
    for (const NodeSummary& summary : summaries)
        if (is_unreported(summary, summaries)) runs.insert(summary.run);
    return runs;
}

/// Leaves what a history needs: the counters that are not 0, and the slowdown of all tasks as one.
void shrink_telemetry(Visit& visit) {
    std::erase_if(visit.counters,
                  [](const Counter& each) { return !(each.before > 0U || each.after > 0U); });
    visit.counters.shrink_to_fit();
    visit.hashes = std::vector<AnswerHash>();
    Strain total{.thermal_slowdown_s = 0, .hardware_slowdown_s = 0};
    for (const Strain& task : std::exchange(visit.strains, {})) {
        if (!has_value(task.thermal_slowdown_s) && !has_value(task.hardware_slowdown_s)) continue;
        total.seconds += task.seconds;
        total.thermal_slowdown_s += std::fmax(task.thermal_slowdown_s, 0);
        total.hardware_slowdown_s += std::fmax(task.hardware_slowdown_s, 0);
    }
    if (total.thermal_slowdown_s + total.hardware_slowdown_s > 0) visit.strains = {total};
}

}  // namespace

struct FleetBuilder::State {
    /// Holds equal values once. Each is a list of pairs of strings.
    template <class T>
    class SharedValues {
    public:
        void share(std::shared_ptr<const T>& value) { value = *values_.insert(value).first; }

    private:
        struct ByValue {
            std::size_t operator()(const std::shared_ptr<const T>& pairs) const {
                std::size_t hash = 0;
                for (const auto& [first, second] : *pairs)
                    hash = hash * 31 + std::hash<std::string>{}(second);
                return hash;
            }
            bool operator()(const auto& a, const auto& b) const { return *a == *b; }
        };
        std::unordered_set<std::shared_ptr<const T>, ByValue, ByValue> values_;
    };

    struct Run {
        bool is_retest = false;
        std::map<std::string, Metric, std::less<>> metrics;
        std::map<std::pair<QuantityId, bool>, std::uint32_t> works;  // by Figure::of_links too
    };

    QuantityTable quantities;
    LinkTable links;
    RunOrder order;
    NodeIdentities identities;
    std::map<std::size_t, Run> runs;  // by their number in `order`
    std::map<std::tuple<std::string, bool, bool>, std::uint32_t> works;
    Missing of_no_node;
    NodeSummaries nodes;
    SubjectReports subjects;
    SharedValues<Facts> facts;
    SharedValues<std::vector<FinishedTask>> tasks;

    void add_node(const RunInfo& run, NodeSummary summary) {
        summary.run = order.number_of(run);
        identities.expect(summary.run, summary.node.name);
        nodes[summary.node.name].push_back(std::move(summary));
    }

    /// A figure that is not judged must not replace one that is, so that is other work too.
    void set_work(Figure& figure, Run& run, const RunInfo& info) {
        const auto [known, is_new] = run.works.try_emplace({figure.quantity, figure.of_links});
        if (is_new) {
            const Quantity& quantity = quantities[figure.quantity];
            const std::tuple work{work_of(info, quantity.task, quantity.params), figure.judged,
                                  figure.of_links};
            known->second =
                works.try_emplace(work, static_cast<std::uint32_t>(works.size())).first->second;
        }
        figure.work = known->second;
    }

    /// Until here a node goes by what its own run calls it.
    void identify_nodes(Fleet& fleet) {
        const bool renames = identities.settle();
        fleet.clusters = identities.clusters();
        const auto name_in_fleet = [&](std::size_t run, const std::string& node) {
            return identities.enter(run, node, fleet);
        };
        rename_nodes(nodes, name_in_fleet);
        if (renames) {
            rename_nodes(subjects, name_in_fleet);
            links.rename_nodes(name_in_fleet);
        }
        for (const std::string& node : fleet.ambiguous_nodes)
            of_no_node.notes.push_back({.kind = Absence::Kind::ambiguous, .node = node});
    }

    /// Moves the runs and their metrics into the fleet, and gives each run's place there.
    std::vector<std::size_t> order_runs(Fleet& fleet) {
        std::vector<std::size_t> places;
        std::tie(fleet.runs, places) = order.sorted();
        std::map<std::size_t, Run*> oldest_first;
        for (auto& [number, run] : runs) oldest_first[places[number]] = &run;
        for (const auto& [place, run] : oldest_first) {
            if (run->is_retest) fleet.retests.insert(place);
            // An import knows less of a metric than the benchmark that measured it.
            const bool overrules = fleet.runs[place].origin != Origin::imported;
            for (auto& [name, metric] : run->metrics)
                if (overrules || !fleet.metrics.contains(name))
                    fleet.metrics[name] = std::move(metric);
        }
        return places;
    }
};

FleetBuilder::FleetBuilder(Selection selection, LoadOptions options)
    : options_(std::move(options)),
      state_(std::make_unique<State>(State{.quantities = QuantityTable(std::move(selection))})) {}

FleetBuilder::~FleetBuilder() = default;

void FleetBuilder::expect(const Manifest& manifest) {
    state_->order.number_of(manifest.run);
    for (const std::string& note : manifest.notes)
        state_->of_no_node.notes.push_back({.reason = note});
    for (const ExpectedNode& node : manifest.nodes) state_->add_node(manifest.run, {.node = node});
}

void FleetBuilder::expect_retest(const Manifest& retest, const RunInfo& first) {
    expect(retest);
    state_->order.put_after(retest.run, first);
    const std::size_t number = state_->order.number_of(retest.run);
    state_->runs[number].is_retest = true;
    state_->identities.add_retest(number, state_->order.number_of(first));
}

void FleetBuilder::add(const NodeReport& report, const std::filesystem::path& file) {
    const std::size_t number = state_->order.number_of(report.run);
    State::Run& run = state_->runs[number];
    state_->identities.add(number, report);
    for (const Metric& metric : report.metrics) run.metrics.try_emplace(metric.name, metric);
    const auto add_link = [&](const Result& result, const Figure& figure) {
        Link link{figure};
        link.run = static_cast<std::uint32_t>(number);
        state_->set_work(link, run, report.run);
        state_->links.add(report.node.name, result, link);
    };
    ReportSummary summary = summarise(report, file.string(), state_->quantities, add_link);
    Facts lasting = report.host;
    lasting.erase(host_fact::slurm_job);
    auto host = std::make_shared<const Facts>(std::move(lasting));
    state_->facts.share(host);
    for (auto& [whose, entry] : summary.subjects) {
        entry.run = number;
        for (Figure& figure : entry.figures) state_->set_work(figure, run, report.run);
        state_->facts.share(entry.facts);
        state_->facts.share(entry.settings);
        state_->tasks.share(entry.tasks);
        entry.host = host;
        if (!options_.telemetry) shrink_telemetry(entry);
        state_->subjects[{identity_of(whose.first, entry.type, entry.node), whose.second}]
            .push_back(std::move(entry));
    }
    state_->add_node(report.run, std::move(summary.node));
}

void FleetBuilder::note_folder(Absence::Kind kind, const std::filesystem::path& folder) {
    Missing& missing = state_->of_no_node;
    (kind == Absence::Kind::running ? missing.gaps : missing.notes)
        .push_back({.kind = kind, .reason = folder.string()});
}

void FleetBuilder::add_damaged(const RunInfo& run, const std::string& node,
                               const std::string& why) {
    const Absence gap{.kind = Absence::Kind::bad_file, .node = node, .reason = why};
    if (node.empty()) return state_->of_no_node.gaps.push_back(gap);
    state_->add_node(run, {.kind = NodeSummary::Kind::damaged,
                           .node = ExpectedNode{node},
                           .recorded = {.gaps = {gap}}});
}

void FleetBuilder::add_lost(const RunInfo& run, const std::string& node, const std::string& why) {
    const Absence gap{
        .kind = Absence::Kind::bad_file, .node = node, .reason = why, .resumable = true};
    state_->add_node(
        run,
        {.kind = NodeSummary::Kind::lost, .node = ExpectedNode{node}, .recorded = {.gaps = {gap}}});
}

Fleet FleetBuilder::finish() && {
    Fleet fleet;
    state_->identify_nodes(fleet);
    const std::vector<std::size_t> run_places = state_->order_runs(fleet);
    std::vector<QuantityId> quantity_places;
    std::tie(fleet.quantities, quantity_places) = state_->quantities.sorted();
    for (const Quantity& quantity : fleet.quantities)
        fleet.metrics.try_emplace(quantity.metric, describe(quantity, {}));

    std::set<std::string> receivers;
    for (const LinkTable::Receiver& receiver : state_->links.receivers()) {
        if (add_receiver(receiver, state_->subjects)) continue;
        receivers.insert(receiver.end.node);
        state_->nodes.try_emplace(receiver.end.node);
        fleet.runs_of_node[receiver.end.node].insert(run_places[receiver.run]);
    }

    for (auto& [name, summaries] : state_->nodes) {
        for (NodeSummary& summary : summaries) {
            summary.in_retest = state_->runs[summary.run].is_retest;
            summary.run = run_places[summary.run];
            fleet.runs_of_node[name].insert(summary.run);
        }
        std::ranges::sort(summaries, {}, [](const NodeSummary& summary) {
            return std::tie(summary.run, summary.file, summary.recorded.gaps);
        });
        for (const std::size_t run : runs_without_a_file(summaries))
            fleet.unreported.push_back({run, name});
        if (receivers.contains(name) ||
            std::ranges::count(summaries, NodeSummary::Kind::reported, &NodeSummary::kind) > 0)
            fleet.nodes.push_back(node_from(name, summaries, fleet));
    }
    for (auto& [whose, reports] : state_->subjects)
        for (SubjectSummary& report : reports) {
            report.run = run_places[report.run];
            renumber(report, quantity_places);
        }
    add_subjects(fleet, state_->subjects);
    state_->links.move_into(fleet, run_places, quantity_places);
    make_up_for_groups(fleet);
    fleet.missing = what_is_missing(fleet, state_->nodes, std::move(state_->of_no_node));
    return fleet;
}

}  // namespace shakedown::fleet
