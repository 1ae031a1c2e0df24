#include "orchestrator/fleet/node_summary.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "model/by_name.hpp"
#include "model/fabric_run.hpp"
#include "model/params.hpp"
#include "orchestrator/fleet/coverage.hpp"
#include "orchestrator/hostlist/hostlist.hpp"

namespace shakedown::fleet {
namespace {

/// A Result and a Key name these members alike.
auto key_fields(const auto& k) {
    return std::tie(k.metric, k.params, k.backend, k.timer, k.method, k.mode, k.unit, k.better);
}

/// Compares the first and the last third, by their medians, so that no single step decides.
float fall_of(const Result& result) {
    const auto third = std::ssize(result.samples) / 3;
    if (third < 2 || result.better == Better::neither) return 0;
    const double start = median({result.samples.begin(), result.samples.begin() + third});
    const double end = median({result.samples.end() - third, result.samples.end()});
    if (start == 0) return 0;
    const double rise = (end - start) / std::abs(start);
    return static_cast<float>(result.better == Better::higher ? -rise : rise);
}

Figure figure_of(const Result& result, QuantityId quantity, const Metric* described) {
    const Summary& summary = result.summary;
    Figure figure{.quantity = quantity,
                  .n = static_cast<std::uint32_t>(std::min<std::uint64_t>(
                      summary.n, std::numeric_limits<std::uint32_t>::max())),
                  .value = summary.median,
                  .mean = static_cast<float>(summary.mean),
                  .p99 = static_cast<float>(summary.p99),
                  .precision = static_cast<float>(summary.precision),
                  .judged = result.judged && result.better != Better::neither};
    if (described != nullptr && described->order == SampleOrder::series)
        figure.fall = fall_of(result);
    return figure;
}

Shortfall& add_shortfall(SubjectSummary& device, Status status, const std::string& reason,
                         QuantityId quantity) {
    auto found = std::ranges::find_if(device.shortfalls, [&](const Shortfall& shortfall) {
        return shortfall.status == status && shortfall.reason == reason;
    });
    if (found == device.shortfalls.end())
        found = device.shortfalls.insert(found, {.status = status, .reason = reason});
    found->quantities.push_back(quantity);
    return *found;
}

void add_known(double& total, double part) {
    if (has_value(part)) total = has_value(total) ? total + part : part;
}

/// Of two it takes the higher: the reading before a task may be that of an idle GPU.
double middle_reading(const std::vector<Reading>& readings, double Reading::* gauge) {
    std::vector<double> values;
    values.reserve(readings.size());
    for (const Reading& reading : readings)
        if (has_value(reading.*gauge)) values.push_back(reading.*gauge);
    if (values.empty()) return no_value;
    const auto middle = values.begin() + (std::ssize(values) / 2);
    std::ranges::nth_element(values, middle);
    return *middle;
}

/// A soak measures each task many times; times add up, and the worst readings stand.
void add_measurement(Visit& visit, const Measurement& measurement) {
    auto strain = std::ranges::find_if(visit.strains, [&](const Strain& known) {
        return known.task == measurement.task && known.backend == measurement.backend;
    });
    if (strain == visit.strains.end())
        strain = visit.strains.insert(strain,
                                      {.backend = measurement.backend, .task = measurement.task});

    const Conditions& conditions = measurement.conditions;
    strain->seconds += measurement.seconds;
    add_known(strain->thermal_slowdown_s, conditions.thermal_slowdown_s);
    add_known(strain->hardware_slowdown_s, conditions.hardware_slowdown_s);
    add_known(strain->power_capped_s, conditions.power_capped_s);
    add_known(strain->core_waited_s, measurement.core.waited_s);
    if (conditions.other_processes)
        strain->other_processes =
            std::fmax(strain->other_processes, static_cast<double>(*conditions.other_processes));
    const auto middle = [&](double Reading::* gauge) {
        return middle_reading(conditions.readings, gauge);
    };
    strain->sm_clock_mhz = std::fmin(strain->sm_clock_mhz, middle(&Reading::sm_clock_mhz));
    strain->memory_clock_mhz =
        std::fmin(strain->memory_clock_mhz, middle(&Reading::memory_clock_mhz));
    strain->temperature_c = std::fmax(strain->temperature_c, middle(&Reading::temperature_c));
    strain->power_w = std::fmax(strain->power_w, middle(&Reading::power_w));
    strain->at_set_clock |= std::ranges::any_of(conditions.readings, [](const Reading& reading) {
        return (reading.throttle_reasons.value_or(0) &
                (throttle::application_clocks | throttle::idle)) == throttle::application_clocks;
    });
}

void add_hash(Visit& visit, const Result& result, QuantityId quantity) {
    if (result.details.find(detail_key::hash_of) == std::string::npos) return;
    Params details = split_params(result.details);
    visit.hashes.push_back({quantity, details[detail_key::hash_of], details[detail_key::hash]});
}

void add_result(SubjectSummary& device, const Result& result, const Metric* described,
                const RunInfo& run, QuantityTable& quantities) {
    const QuantityId quantity = quantities.intern(result, described);
    if (result.status != Status::ok) {
        add_shortfall(device, result.status, result.reason, quantity).interrupted |=
            result.why_not_run == WhyNotRun::interrupted;
    } else if (!std::isfinite(result.value())) {
        add_shortfall(device, Status::error, "the result has no value", quantity);
    } else {
        device.measured = true;
        add_hash(device, result, quantity);
        if (is_told_by_its_rows(run)) device.points.push_back(quantity);
        if (quantities.selected(quantity))
            device.figures.push_back(figure_of(result, quantity, described));
    }
}

/// Finds or makes a subject's entry; a pair's is its sender's. Even results of a device that the
/// report does not list must count: they may be wrong answers.
SubjectSummary& entry_in(ReportSummary& summary, const std::string& device,
                         const Subject& subject = {}) {
    const Subject own =
        device.empty() ? Subject{.port = subject.port, .members = subject.members} : Subject{};
    return summary.subjects[{device, own}];
}

/// Gives each row that is not a pair's to `add`, with its entry. A subject's rows stand together.
void add_rows(ReportSummary& summary, const auto& rows, const auto& add) {
    SubjectSummary* entry = nullptr;
    for (auto row = rows.begin(); row != rows.end(); ++row) {
        if (subject_kind(*row) == SubjectKind::pair) continue;
        if (entry == nullptr || row->device != row[-1].device || row->subject != row[-1].subject)
            entry = &entry_in(summary, row->device, row->subject);
        add(*entry, *row);
    }
}

/// A health check does not miss the pairs of a GPU that it left alone.
bool is_left_alone(const Result& pair, const NodeReport& report) {
    return pair.status == Status::not_run && is_idle_only(report.run) &&
           std::ranges::any_of(report.devices, [&](const DeviceRecord& device) {
               return may_be_in_use(device.state) &&
                      (device.id == pair.device || device.id == pair.subject.peer);
           });
}

/// The links of one quantity that one end sends on.
struct SentLinks {
    std::vector<Figure> figures;
    FabricRound round;

    /// A loaded round tells of uplinks, and a resume measures its ports anew.
    void add(const Figure& figure, const FabricRound& its_round) {
        if (its_round.purpose == Purpose::uplinks || its_round.began < round.began) return;
        if (its_round.began > round.began) figures.clear();
        round = its_round;
        figures.push_back(figure);
    }

    /// A port's best try, since its partner or a busy host can only lower one. Otherwise the
    /// median, and of two in the middle the better.
    const Figure& representative(Better better) {
        std::ranges::sort(figures, {}, [&](const Figure& figure) {
            return better == Better::lower ? figure.value : -figure.value;
        });
        return figures[round ? 0 : (figures.size() - 1) / 2];
    }
};

/// Passes each pair's result on, and gives each sender a figure that speaks for its links.
void add_pairs(const NodeReport& report, ReportSummary& summary, QuantityTable& quantities,
               const LinkSink& add_link) {
    const ByName metrics(report.metrics);
    std::map<std::tuple<std::string_view, std::string_view, QuantityId>, SentLinks> sent;
    for (const Result& result : report.results) {
        if (subject_kind(result) != SubjectKind::pair || is_left_alone(result, report)) continue;
        const QuantityId quantity = quantities.intern(result, metrics.find(result.metric));
        Figure figure = figure_of(result, quantity, nullptr);
        figure.of_links = true;
        add_link(result, figure);

        const bool is_ok = result.status == Status::ok && std::isfinite(result.value());
        entry_in(summary, result.device, result.subject).measured |= is_ok;
        if (!result.device.empty() && result.subject.peer_node == report.node.name)
            entry_in(summary, result.subject.peer).measured |= is_ok;
        // A GPU's paths count towards its verdict even where their figures do not.
        if (is_ok && (quantities.selected(quantity) || !result.device.empty()))
            sent[{result.device, result.subject.port, quantity}].add(figure,
                                                                     round_in(result.details));
    }
    for (auto& [sender, links] : sent) {
        const auto& [device, port, quantity] = sender;
        if (!links.figures.empty())
            entry_in(summary, std::string(device), {.port = std::string(port)})
                .figures.push_back(links.representative(quantities[quantity].better));
    }
}

void add_event(ReportSummary& summary, const Event& event) {
    const std::string whom = event.subject == Subject{}
                                 ? event.device
                                 : label_of(summary.node.node.name, event.device, event.subject);
    Absence recorded{.node = summary.node.node.name,
                     .reason = (whom.empty() ? "" : whom + ": ") + event.message};
    if (event.kind == EventKind::note) summary.node.recorded.notes.push_back(recorded);
    recorded.resumable = event.code == damaged_journal_code;
    if (event.kind == EventKind::gap) summary.node.recorded.gaps.push_back(recorded);
    // A note's code is the Status that a resume found, if it tells of one.
    const bool was_retried = event.kind == EventKind::note && event.code != 0;
    if (event.device.empty() && event.subject != Subject{}) {
        if (was_retried) entry_in(summary, {}, event.subject).retried.insert(event.message);
        return;
    }
    // One that names none of the devices may concern any of them.
    const bool named = !event.device.empty() && summary.subjects.contains({event.device, {}});
    for (auto& [whose, device] : summary.subjects) {
        if (whose.first.empty() || (named && whose.first != event.device)) continue;
        if (event.kind == EventKind::xid) device.xids.push_back(event);
        if (was_retried) device.retried.insert(event.message);
    }
}

void add_record(SubjectSummary& device, const DeviceRecord& record) {
    device.model = record.model;
    device.kind = kind_of(record);
    device.type = record.type;
    device.state = record.state;
    device.reason = record.reason;
    device.facts = std::make_shared<Facts>(record.facts);
    device.counters = record.counters;
}

Facts settings_in(const Facts& device, const Facts& host) {
    using namespace device_fact;
    Facts settings;
    const auto take = [&](const Facts& facts, const char* name) {
        if (const auto value = fact(facts, name); value != unavailable) settings[name] = value;
    };
    for (const char* name : {driver, vbios, ecc_mode, power_limit_w, pcie_width, pcie_generation,
                             mps, driver_variables})
        take(device, name);
    for (const char* name : {host_fact::governor, host_fact::kernel}) take(host, name);
    return settings;
}

void complete_entry(SubjectSummary& entry, bool is_device, const NodeReport& report) {
    const bool left_alone = may_be_in_use(entry.state) && is_idle_only(report.run);
    for (Shortfall& shortfall : entry.shortfalls)
        shortfall.made_up = left_alone && shortfall.status == Status::not_run;

    entry.node = report.node.name;
    if (const std::string_view cpu = fact(report.host, host_fact::cpu); cpu != unavailable)
        entry.cpu = cpu;
    entry.driver = fact(*entry.facts, device_fact::driver);
    entry.vbios = fact(*entry.facts, device_fact::vbios);
    entry.settings = std::make_shared<Facts>(settings_in(*entry.facts, report.host));
    entry.blank = is_device && !entry.measured && !left_alone && !needs_no_device(report.run) &&
                  std::ranges::all_of(entry.shortfalls, [](const Shortfall& shortfall) {
                      return shortfall.status == Status::unsupported;
                  });
    std::vector<FinishedTask> tasks;
    tasks.reserve(entry.strains.size());
    for (const Strain& strain : entry.strains) tasks.push_back({strain.backend, strain.task});
    entry.tasks = std::make_shared<std::vector<FinishedTask>>(std::move(tasks));
    entry.strains.shrink_to_fit();
    entry.figures.shrink_to_fit();
}

}  // namespace

Metric describe(const Key& key, const Metric* described) {
    if (described != nullptr) return *described;
    return {.name = key.metric, .title = key.metric, .unit = key.unit, .better = key.better};
}

QuantityId QuantityTable::intern(const Result& result, const Metric* described) {
    const std::hash<std::string> hash_of;
    const std::size_t hash =
        (((hash_of(result.metric) * 31) + hash_of(result.params)) * 31) + hash_of(result.backend);
    const auto [first, last] = by_hash_.equal_range(hash);
    const auto known = std::find_if(first, last, [&](const auto& entry) {
        const Quantity& quantity = quantities_[entry.second];
        return key_fields(quantity) == key_fields(result) && quantity.task == result.task &&
               quantity.headline == result.headline && quantity.judged == result.judged;
    });
    if (known != last) return known->second;

    Quantity& quantity = quantities_.emplace_back(
        Quantity{{result.metric, result.params, result.backend, result.timer, result.method,
                  result.mode, result.unit, result.better},
                 result.task,
                 result.headline,
                 result.judged});
    selected_.push_back(quantity.judged || selection_(quantity, describe(quantity, described)));
    return by_hash_.emplace(hash, static_cast<QuantityId>(quantities_.size() - 1))->second;
}

std::pair<std::vector<Quantity>, std::vector<QuantityId>> QuantityTable::sorted() const {
    std::vector<QuantityId> order(quantities_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [this](QuantityId id) { return key_fields(quantities_[id]); });

    // Results of one key may describe themselves differently: a failed one is rarely `judged`.
    std::vector<Quantity> unique;
    std::vector<QuantityId> places(order.size());
    for (const QuantityId id : order) {
        const Quantity& next = quantities_[id];
        if (unique.empty() || key_fields(unique.back()) != key_fields(next)) unique.push_back(next);
        Quantity& quantity = unique.back();
        quantity.task = std::max(quantity.task, next.task);
        quantity.headline |= next.headline;
        quantity.judged |= next.judged;
        places[id] = static_cast<QuantityId>(unique.size() - 1);
    }
    return {std::move(unique), std::move(places)};
}

std::string model_of(const Subject& subject, const std::vector<DeviceRecord>& devices) {
    if (!subject.port.empty()) return "port " + subject.port;
    if (!subject.members.empty())
        return "group of " + std::to_string(hostlist::count(subject.members)) + " nodes";
    return devices.empty() || devices[0].model.empty() ? "node" : "node with " + devices[0].model;
}

ReportSummary summarise(const NodeReport& report, const std::string& file,
                        QuantityTable& quantities, const LinkSink& add_link) {
    ReportSummary summary{{.kind = NodeSummary::Kind::reported,
                           .node = report.node,
                           .file = file,
                           .host = report.host}};
    for (const DeviceRecord& record : report.devices)
        add_record(entry_in(summary, record.id), record);
    for (const PortRecord& record : report.ports) {
        SubjectSummary& port = entry_in(summary, {}, {.port = record.name});
        port.facts = std::make_shared<Facts>(record.facts);
        port.counters = record.counters;
    }
    const ByName metrics(report.metrics);
    add_rows(summary, report.results, [&](SubjectSummary& entry, const Result& result) {
        add_result(entry, result, metrics.find(result.metric), report.run, quantities);
    });
    add_pairs(report, summary, quantities, add_link);
    add_rows(summary, report.measurements, add_measurement);
    for (const Event& event : report.events) add_event(summary, event);

    for (auto& [whose, entry] : summary.subjects) {
        const auto& [id, subject] = whose;
        if (id.empty()) {
            entry.model = model_of(subject, report.devices);
            entry.kind = kind_of(DeviceRecord{.model = entry.model, .facts = *entry.facts});
        }
        entry.report = file;
        complete_entry(entry, !id.empty(), report);
        summary.node.devices += id.empty() ? 0 : 1;
        summary.node.has_others |= id.empty();
    }
    return summary;
}

}  // namespace shakedown::fleet
