#include "worker/fabric/region.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace shakedown::worker::fabric {
namespace {

/// Without RDMA nothing pins it, so it costs only the pages that a slow link gets to.
std::shared_ptr<std::byte> map_pages(std::size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        throw std::system_error(errno, std::generic_category(), "no memory for the messages");
    madvise(pages, bytes, MADV_HUGEPAGE);
    return {static_cast<std::byte*>(pages), [bytes](std::byte* start) { munmap(start, bytes); }};
}

}  // namespace

Region::Region(ucp_context_h context, const Gpu* gpu, std::size_t bytes)
    : gpu_(gpu), memory_(gpu == nullptr ? map_pages(bytes) : gpu->allocate(bytes)) {
    const ucp_mem_map_params_t parameters{.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                        UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                                                        UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE,
                                          .address = data(),
                                          .length = bytes,
                                          .memory_type = type()};
    ucp_mem_h handle = nullptr;
    check(ucx().mem_map(context, &parameters, &handle),
          gpu == nullptr ? "register memory, for which `ulimit -l` must be unlimited in the job"
                         : "register the GPU's memory");
    registration_ = {handle, [context](ucp_mem_h each) { ucx().mem_unmap(context, each); }};
}

ucs_memory_type_t Region::type() const {
    return gpu_ == nullptr ? UCS_MEMORY_TYPE_HOST : UCS_MEMORY_TYPE_CUDA;
}

ucp_request_param_t Region::request_parameters() const {
    return {.op_attr_mask = UCP_OP_ATTR_FIELD_MEMORY_TYPE | UCP_OP_ATTR_FIELD_MEMH,
            .memory_type = type(),
            .memh = registration_.get()};
}

void Region::write(std::span<const std::byte> source) const {
    if (gpu_ == nullptr)
        std::ranges::copy(source, data());
    else
        gpu_->write(data(), source);
}

std::span<const std::byte> Region::read(std::size_t offset, std::size_t bytes) {
    if (gpu_ == nullptr) return {data() + offset, bytes};
    copy_.resize(bytes);
    gpu_->read(copy_, data() + offset);
    return copy_;
}

}  // namespace shakedown::worker::fabric
