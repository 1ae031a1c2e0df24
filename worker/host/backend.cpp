#include "worker/host/backend.hpp"

#include <hwloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "kernels/device/host.hpp"
#include "model/backends.hpp"

namespace shakedown::worker::host {
namespace {

using kernels::NumaNode;
using Topology = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

void require_success(bool succeeded, const char* call) {
    if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

Bitmap make_bitmap() {
    return {hwloc_bitmap_alloc(), hwloc_bitmap_free};
}

/// With the cores that a cgroup keeps from this process, since other jobs may be using those.
Topology load_topology() {
    hwloc_topology_t opened = nullptr;
    require_success(hwloc_topology_init(&opened) == 0, "hwloc_topology_init");
    Topology topology(opened, hwloc_topology_destroy);
    hwloc_topology_set_flags(opened, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    // This one visits every CPU in turn, busy ones too.
    hwloc_topology_set_components(opened, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    require_success(hwloc_topology_load(opened) == 0, "hwloc_topology_load");
    return topology;
}

std::vector<hwloc_obj_t> objects_of(hwloc_topology_t topology, hwloc_obj_type_t type) {
    std::vector<hwloc_obj_t> objects;
    for (hwloc_obj_t next = nullptr;
         (next = hwloc_get_next_obj_by_type(topology, type, next)) != nullptr;)
        objects.push_back(next);
    return objects;
}

NumaNode describe(hwloc_topology_t topology, hwloc_obj_t numa, hwloc_const_cpuset_t allowed) {
    NumaNode node{.number = numa->os_index, .memory_bytes = numa->attr->numanode.local_memory};
    for (hwloc_obj_t cache : objects_of(topology, HWLOC_OBJ_L3CACHE))
        if (hwloc_bitmap_intersects(cache->cpuset, numa->cpuset) != 0)
            node.cache_bytes += cache->attr->cache.size;

    hwloc_obj_t last_core = nullptr;
    hwloc_obj_t last_used = nullptr;
    for (hwloc_obj_t cpu : objects_of(topology, HWLOC_OBJ_PU)) {
        if (hwloc_bitmap_isset(numa->cpuset, cpu->os_index) == 0) continue;
        hwloc_obj_t core = cpu->parent->type == HWLOC_OBJ_CORE ? cpu->parent : cpu;
        node.cpus.push_back(cpu->os_index);
        if (std::exchange(last_core, core) != core) ++node.cores;
        if (hwloc_bitmap_isset(allowed, cpu->os_index) != 0 &&
            std::exchange(last_used, core) != core)
            node.usable.push_back(cpu->os_index);
    }
    std::ranges::sort(node.cpus);
    std::ranges::sort(node.usable);
    return node;
}

/// hwloc gives memory without cores those that are near it. The kernel numbers such nodes last.
std::vector<NumaNode> find_numa_nodes(hwloc_topology_t topology) {
    const Bitmap allowed = make_bitmap();
    require_success(hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_THREAD) == 0,
                    "hwloc_get_cpubind");
    std::vector<hwloc_obj_t> all = objects_of(topology, HWLOC_OBJ_NUMANODE);
    std::ranges::sort(all, {}, &hwloc_obj::os_index);
    const Bitmap taken = make_bitmap();
    std::vector<NumaNode> nodes;
    for (hwloc_obj_t numa : all) {
        if (hwloc_bitmap_isincluded(numa->cpuset, taken.get()) != 0) continue;
        hwloc_bitmap_or(taken.get(), taken.get(), numa->cpuset);
        nodes.push_back(describe(topology, numa, allowed.get()));
    }
    return nodes;
}

class BoundMemory : public kernels::HostMemory {
public:
    BoundMemory(hwloc_topology_t topology, unsigned numa, std::size_t bytes)
        : topology_(topology), start_(hwloc_alloc(topology, bytes)), bytes_(bytes) {
        require_success(start_ != nullptr, "allocating the host's memory");
        // Whether a host has huge pages to spare follows from its past, and moves the figures.
        madvise(start_, bytes, MADV_NOHUGEPAGE);
        const Bitmap node = make_bitmap();
        hwloc_bitmap_only(node.get(), numa);
        is_bound_ = hwloc_set_area_membind(topology, start_, bytes, node.get(), HWLOC_MEMBIND_BIND,
                                           HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT) == 0;
    }
    BoundMemory(const BoundMemory&) = delete;
    BoundMemory& operator=(const BoundMemory&) = delete;
    ~BoundMemory() override { hwloc_free(topology_, start_, bytes_); }

    std::span<std::uint64_t> words() override {
        return {static_cast<std::uint64_t*>(start_), bytes_ / sizeof(std::uint64_t)};
    }
    bool is_bound() const override { return is_bound_; }

private:
    hwloc_topology_t topology_;
    void* start_;
    std::size_t bytes_;
    bool is_bound_ = false;
};

class ThisHost : public kernels::Host {
public:
    const std::vector<NumaNode>& numa_nodes() const override { return nodes_; }

    std::unique_ptr<kernels::HostMemory> allocate(const NumaNode& node,
                                                  std::uint64_t bytes) override {
        return std::make_unique<BoundMemory>(topology_.get(), node.number, bytes);
    }

    void pin_this_thread(unsigned cpu) const override {
        const Bitmap only = make_bitmap();
        hwloc_bitmap_only(only.get(), cpu);
        require_success(hwloc_set_cpubind(topology_.get(), only.get(), HWLOC_CPUBIND_THREAD) == 0,
                        "hwloc_set_cpubind");
    }

    /// From lines of `cpu7 USER NICE SYSTEM ...`, in ticks.
    double busy_seconds(std::span<const unsigned> cpus) const override {
        std::ifstream lines("/proc/stat");
        double ticks = 0;
        std::string line;
        std::getline(lines, line);  // the sum of all
        while (std::getline(lines, line) && line.starts_with("cpu")) {
            unsigned cpu = 0;
            double user = 0, nice = 0, system = 0;
            std::istringstream(line.substr(3)) >> cpu >> user >> nice >> system;
            if (std::ranges::binary_search(cpus, cpu)) ticks += user + nice + system;
        }
        return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
    }

private:
    Topology topology_ = load_topology();
    std::vector<NumaNode> nodes_ = find_numa_nodes(topology_.get());
};

class HostBackend : public Backend {
public:
    std::string name() const override { return host_backend; }
    std::vector<DeviceRecord> devices(const std::string& /*node*/) override { return {}; }

    std::unique_ptr<kernels::Device> open(const std::string& /*node*/,
                                          const std::string& /*id*/) override {
        throw kernels::Unsupported("the host's worker has no devices");
    }

    kernels::Host* host() override { return &host_; }

private:
    ThisHost host_;
};

}  // namespace

std::unique_ptr<Backend> make_backend() {
    return std::make_unique<HostBackend>();
}

}  // namespace shakedown::worker::host
