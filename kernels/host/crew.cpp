#include "kernels/host/crew.hpp"

#include <algorithm>
#include <ctime>
#include <future>
#include <iterator>

namespace shakedown::kernels::host {
namespace {

constexpr std::uint64_t block_bytes = words_in_block * sizeof(std::uint64_t);

/// Sites keep a few cores for their daemons, and the rest still fill the memory's channels.
constexpr double spare_cores = 0.25;
constexpr double least_time_on_core = 0.95;

std::uint64_t bytes_for_each_core(const Options& options, const NumaNode& node) {
    const std::uint64_t cores = node.usable.size();
    // A virtual machine of two cores may be told of a whole socket's cache.
    const std::uint64_t bytes =
        options.is_auto("bytes")
            ? std::clamp<std::uint64_t>(4 * node.cache_bytes / cores, 16 << 20, 128 << 20)
            : options.whole("bytes") / cores;
    return std::max(bytes / block_bytes, std::uint64_t{1}) * block_bytes;
}

double thread_seconds() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

}  // namespace

Parameter bytes_parameter() {
    return {.name = "bytes",
            .help = "on each NUMA node; auto: four times its cache, within 16 to 128MiB a core",
            .kind = ValueKind::bytes,
            .defaults = {"auto"},
            .least = block_bytes,
            .most = 0x1p40,
            .choices = {"auto"}};
}

Crew::Crew(const Bench& bench, const NumaNode& node) : host_(bench.host()), node_(node) {
    if (node.memory_bytes == 0) throw Unsupported("this NUMA node has no memory");
    if (node.usable.empty()) throw Unsupported("the run has no core on this NUMA node");
    const std::uint64_t bytes = bytes_for_each_core(bench.options(), node) * size();
    if (bytes > node.memory_bytes / 2)
        throw Unsupported("it would take more than half of this NUMA node's memory");
    memory_ = host_.allocate(node, bytes);
}

std::span<std::uint64_t> Crew::share_of(std::size_t member) const {
    const std::size_t length = words().size() / size();
    return words().subspan(member * length, length);
}

void Crew::prepare(const Job& job) const {
    run(size(), job, {});
}

void Crew::measure(std::size_t members, const Job& job, const std::function<void()>& meanwhile) {
    std::vector<unsigned> others;
    std::ranges::set_difference(node_.cpus, std::span(node_.usable).first(members),
                                std::back_inserter(others));
    const Stopwatch watch;
    const double busy_before = host_.busy_seconds(others);
    const double time_on_core = run(members, job, meanwhile);
    const double busy_cpus = (host_.busy_seconds(others) - busy_before) / watch.seconds();
    was_crowded_ = time_on_core < least_time_on_core ||
                   busy_cpus > std::max(spare_cores * static_cast<double>(node_.cores), 0.5);
}

Figures Crew::figures(Samples samples) const {
    return {.samples = std::move(samples),
            .details = {{"buffer_bytes", std::to_string(words().size_bytes())},
                        {"cores", std::to_string(size())},
                        {"memory_bytes", std::to_string(node_.memory_bytes)}},
            .caveat = caveat()};
}

double Crew::run(std::size_t members, const Job& job,
                 const std::function<void()>& meanwhile) const {
    std::vector<std::future<double>> threads;
    threads.reserve(members);
    for (std::size_t member = 0; member < members; ++member)
        threads.push_back(std::async(std::launch::async, [&, member] {
            host_.pin_this_thread(node_.usable[member]);
            const Stopwatch watch;
            const double before = thread_seconds();
            job(member);
            return (thread_seconds() - before) / watch.seconds();
        }));
    if (meanwhile) meanwhile();
    double sum = 0;
    for (std::future<double>& thread : threads) sum += thread.get();
    return sum / static_cast<double>(members);
}

const char* Crew::caveat() const {
    if (static_cast<double>(size()) < (1 - spare_cores) * static_cast<double>(node_.cores))
        return "the run has too few of the host's cores";
    if (!memory_->is_bound() && host_.numa_nodes().size() > 1)
        return "memory cannot be bound to a NUMA node here";
    return was_crowded_ ? "other work was running on the host" : "";
}

void measure_numa_nodes(Bench& bench, const Metric& metric, const char* method,
                        Samples (*take)(const Bench& bench, Crew& crew)) {
    for (const NumaNode& node : bench.host().numa_nodes())
        bench.measure({metric,
                       {{"numa", std::to_string(node.number)}},
                       method,
                       Timer::host,
                       Standing::judged},
                      [&] {
                          Crew crew(bench, node);
                          return crew.figures(take(bench, crew));
                      });
}

}  // namespace shakedown::kernels::host
