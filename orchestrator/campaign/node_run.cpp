#include "orchestrator/campaign/node_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <list>
#include <thread>

#include "model/fabric_run.hpp"
#include "orchestrator/campaign/fabric_run.hpp"
#include "orchestrator/campaign/host_run.hpp"
#include "orchestrator/campaign/nccl_run.hpp"
#include "orchestrator/campaign/team_host.hpp"
#include "orchestrator/cluster/mpi_library.hpp"
#include "orchestrator/placement/launch.hpp"
#include "orchestrator/site/host.hpp"
#include "orchestrator/text/format.hpp"

namespace shakedown::campaign {
namespace {

/// How long a node's devices wait for one another at the start of a benchmark.
constexpr double barrier_patience_s = 5;

}  // namespace

void record_host(const Orders& orders, Recorder& recorder) {
    for (const Event& event : orders.resume.notes) recorder.add(event);
    Facts host = site::read_facts();
    host[host_fact::mpi] = cluster::mpi_version();
    if (!orders.switches.empty()) {
        host[host_fact::switches] = orders.switches;
        host[host_fact::holds_leaf] = orders.holds_leaf ? "yes" : "no";
    }
    recorder.add(store::HostFacts{std::move(host)});
}

NodeRun::NodeRun(cluster::Cluster& cluster, const Orders& orders, const supervisor::Stop& stop)
    : cluster_(cluster),
      orders_(orders),
      programs_(supervisor::find_programs(supervisor::program_folders())),
      terms_{orders.node.name, orders.run.suite.timeout_s, placement::allowed_cpus(), stop},
      backends_(backends_of(programs_, orders.run.suite.backends,
                            fact(orders.run.options, option::worker))) {
    // The drivers, NVML and hwloc each take a good part of a quick run to start: all start at once.
    for (Backend& backend : backends_)
        if (orders.run.suite.every_backend || &backend == &backends_.front())
            begin_discovery(backend, terms_);
    monitor_.emplace(programs_.monitor, terms_);
    std::future<placement::Topology> topology;
    if (cluster.is_leader()) {
        monitor_->begin_survey();
        topology = std::async(std::launch::async, [] { return placement::load_topology(); });
    }

    const auto survey = cluster.is_leader() ? monitor_->finish_survey() : protocol::Surveyed{};
    std::vector<RankDiscovery> discoveries;
    for (const auto& payload : cluster.gather_on_node(encode(discover(survey))))
        discoveries.push_back(payload ? decode<RankDiscovery>(*payload) : RankDiscovery{});
    std::optional<std::string> assignment;
    if (cluster.is_leader())
        assignment = encode(assign_devices(discoveries, expectation(survey), topology.get()));
    assignment_ = decode<DeviceAssignment>(lead_or_follow(std::move(assignment)));
}

RankDiscovery NodeRun::discover(const protocol::Surveyed& survey) {
    const std::optional<GpuNames> visible = visible_gpus();
    // A health check has no time for dozens of slices, and most faults are their board's.
    const GpuNames wanted =
        wanted_gpus(visible, survey.devices,
                    is_idle_only(orders_.run) ? Slices::one_of_each_board : Slices::all);
    RankDiscovery seen{.allowed = terms_.cpus, .named = visible.value_or(GpuNames{})};
    for (Backend& backend : backends_) {
        finish_discovery(backend, terms_, wanted);
        seen.backends.push_back(*backend.discovery);
        if (!orders_.run.suite.every_backend && sees_enough(*backend.discovery)) break;
    }
    return seen;
}

/// Whether the later back ends need asking only for a device that this one turns out not to serve.
bool NodeRun::sees_enough(const Discovery& discovery) const {
    const auto gpus = std::ranges::count(discovery.devices, DeviceType::gpu, &DeviceRecord::type);
    // Each of the node's ranks may see only its own share.
    return gpus > 0 && gpus * cluster_.own_node().ranks.size() >= orders_.node.gpus.value_or(0);
}

Expectation NodeRun::expectation(protocol::Surveyed survey) const {
    return {.choice = device_choice(orders_.run),
            .gpus = orders_.node.gpus,
            .pci_gpus = site::gpus_on_pci_bus(),
            .surveyed = std::move(survey.devices),
            .survey_problem = std::move(survey.problem),
            .visibility_hint = placement::visibility_hint(),
            .every_backend = orders_.run.suite.every_backend,
            .idle_only = is_idle_only(orders_.run),
            .needs_no_device = needs_no_device(orders_.run)};
}

/// Gives every rank the leader's answer.
std::string NodeRun::lead_or_follow(std::optional<std::string> answer) {
    answer = cluster_.spread_on_node(std::move(answer));
    if (!answer)
        throw std::runtime_error(fmt::format("rank {} on {} has fallen silent",
                                             cluster_.own_node().leader(), terms_.node));
    return std::move(*answer);
}

void NodeRun::measure(Recorder& recorder, config::Catalog catalog, bool profile) {
    if (cluster_.is_leader()) record_node(recorder, catalog);
    std::vector<int> rank_of_device;
    std::vector<Team::Place> places;
    for (const placement::Binding& binding : assignment_.bindings) {
        rank_of_device.push_back(cluster_.own_node().ranks.at(binding.rank));
        places.push_back({binding.device, rank_of_device.back()});
    }
    NcclRun nccl(cluster_, orders_, catalog, places, model_of_devices(), recorder);
    if (cluster_.is_leader()) nccl.announce();
    PairRun pairs(orders_, catalog, std::move(places), assignment_.team_backend, recorder);
    if (cluster_.is_leader()) pairs.announce();
    FabricRun fabric(cluster_, orders_, catalog, terms_, recorder);
    std::optional<HostRun> host;
    if (cluster_.is_leader()) host.emplace(orders_, catalog, recorder);
    const std::size_t own_devices = std::ranges::count(rank_of_device, cluster_.rank());

    StartBarrier barrier(cluster_, rank_of_device, std::min(barrier_patience_s, terms_.timeout_s),
                         terms_.stop);
    Progress progress(
        fmt::format("{}, {}", terms_.node, text::counted(rank_of_device.size(), "device")),
        cluster_.rank() == 0 ? own_devices : 0);
    const RankContext context{orders_,
                              catalog,
                              profile,
                              recorder,
                              barrier,
                              progress,
                              pairs.needs_workers() || nccl.needs_workers()};
    std::list<DeviceRun> runs;
    for (std::size_t binding = 0; binding < rank_of_device.size(); ++binding)
        if (rank_of_device[binding] == cluster_.rank())
            runs.emplace_back(context, equip_device(binding, runs.size()));
    backends_.clear();
    monitor_.reset();

    // No result may come before every rank has journalled what it owes. A rank that died sooner
    // would leave no trace of its device, and the others' results would pass for the whole node.
    cluster_.gather_on_node({});
    if (host) host->run(programs_.host, terms_);  // while all else on the node waits
    lead_or_follow("");

    measure_devices(runs);
    if (pairs.needs_workers()) {
        recorder.flush();
        const std::vector<DeviceRecord> unfit = unfit_devices(runs);
        with_teams(runs, [&] { pairs.run(cluster_, terms_, unfit); });
    }
    if (fabric.has_rounds()) fabric.measure(runs, programs_.fabric);
    if (nccl.takes_part()) {
        recorder.flush();
        with_teams(runs, [&] { nccl.run(terms_); });
    }
    if (context.pairs_follow)
        for (DeviceRun& run : runs) run.finish_pairs();
    fabric.finish();
}

std::string NodeRun::model_of_devices() const {
    for (const Backend& backend : backends_)
        if (backend.discovery && !backend.discovery->devices.empty())
            return backend.discovery->devices.front().model;
    return {};
}

void NodeRun::measure_devices(std::list<DeviceRun>& runs) const {
    std::vector<std::jthread> threads;
    threads.reserve(runs.size());
    for (DeviceRun& run : runs)
        threads.emplace_back([&run, spare = spare_cpus()] {
            supervisor::pin_this_thread(spare);
            run.run();
        });
}

/// The leader learns which of the node's devices have turned out busy or broken.
std::vector<DeviceRecord> NodeRun::unfit_devices(const std::list<DeviceRun>& runs) const {
    std::vector<DeviceRecord> own;
    for (const DeviceRun& run : runs)
        if (run.device().state != DeviceState::ready) own.push_back(run.device());
    std::vector<DeviceRecord> all;
    for (const auto& payload : cluster_.gather_on_node(encode(own)))
        if (payload)
            std::ranges::move(decode<std::vector<DeviceRecord>>(*payload), std::back_inserter(all));
    return all;
}

void NodeRun::with_teams(std::list<DeviceRun>& runs,
                         const std::function<void()>& coordinate) const {
    std::async(std::launch::async, [&] {
        supervisor::pin_this_thread(spare_cpus());
        host_teams(cluster_, runs, coordinate);
    }).get();
}

void NodeRun::record_node(Recorder& recorder, config::Catalog catalog) const {
    for (const Event& event : assignment_.events) recorder.add(event);
    record_host(orders_, recorder);
    for (const Task& task : orders_.run.suite.tasks) {
        const BenchmarkInfo& info = info_of(task, catalog);
        for (Metric metric : info.metrics) {
            if (is_repeated(info, orders_.run.suite)) metric.order = SampleOrder::series;
            recorder.add(std::move(metric));
        }
    }
}

/// The first device that can use a child from discovery gets it, and saves a driver's start.
AssignedDevice NodeRun::equip_device(std::size_t binding, std::size_t on_rank) {
    const placement::Binding& place = assignment_.bindings[binding];
    DeviceRecord device;
    std::vector<Backend> usable;
    for (Backend& backend : backends_) {
        const DeviceRecord* listed =
            backend.discovery ? backend.discovery->find(place.device) : nullptr;
        if (backend.discovery && listed == nullptr) continue;
        if (listed != nullptr && usable.empty())
            device = {listed->id, listed->model, listed->type, {}, {}, listed->facts};
        usable.push_back(
            {backend.name, backend.workers, backend.discovery, std::move(backend.process)});
    }
    const auto numa_node = site::numa_node_of(fact(device.facts, device_fact::pci_address));
    device.facts[device_fact::numa_node] = numa_node ? std::to_string(*numa_node) : unavailable;
    device.facts[device_fact::cpu_binding] = placement::format_cpus(place.cpus);

    if (on_rank > 0 || !monitor_->is_alive()) monitor_.emplace(programs_.monitor, terms_);
    monitor_->pin(spare_cpus());
    ChildTerms pinned = terms_;
    pinned.cpus = place.cpus;
    return {binding, on_rank, std::move(device), std::move(usable), pinned, std::move(*monitor_)};
}

/// Where journals and telemetry disturb no worker; empty if there is no such CPU.
placement::CpuSet NodeRun::spare_cpus() const {
    placement::CpuSet spare = terms_.cpus;
    for (const placement::Binding& binding : assignment_.bindings)
        std::erase_if(spare,
                      [&](unsigned cpu) { return std::ranges::binary_search(binding.cpus, cpu); });
    return spare;
}

}  // namespace shakedown::campaign
