#include "worker/cuda/memory.hpp"

namespace shakedown::worker::cuda {
namespace {

class CudaBuffer : public kernels::Buffer {
public:
    CudaBuffer(OwnedMemory memory, std::uint64_t bytes)
        : memory_(std::move(memory)), bytes_(bytes) {}

    void* address() const { return memory_.get(); }
    std::uint64_t bytes() const override { return bytes_; }

    void fill(std::uint8_t byte) override {
        check(cudaMemset(address(), byte, bytes_), "cudaMemset");
        check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    }

    void write_bytes(std::span<const std::byte> source) override {
        check(cudaMemcpy(address(), source.data(), source.size(), cudaMemcpyHostToDevice),
              "cudaMemcpy");
        check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    }

    void read_bytes(std::span<std::byte> target) const override {
        check(cudaMemcpy(target.data(), address(), target.size(), cudaMemcpyDeviceToHost),
              "cudaMemcpy");
    }

private:
    OwnedMemory memory_;
    std::uint64_t bytes_;
};

class CudaPinnedMemory : public kernels::PinnedMemory {
public:
    explicit CudaPinnedMemory(std::uint64_t bytes)
        : memory_(create<HostMemory>("cudaMallocHost", cudaMallocHost, bytes)), bytes_(bytes) {}

    std::span<std::uint32_t> words() override {
        return {static_cast<std::uint32_t*>(memory_.get()), bytes_ / sizeof(std::uint32_t)};
    }

private:
    HostMemory memory_;
    std::uint64_t bytes_;
};

class CudaCopy : public RuntimeWork<kernels::Work> {
public:
    CudaCopy(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind,
             cudaStream_t stream)
        : target_(target), source_(source), bytes_(bytes), kind_(kind), stream_(stream) {}

    void enqueue() override {
        check(cudaMemcpyAsync(target_, source_, bytes_, kind_, stream_), "cudaMemcpyAsync");
    }

private:
    void* target_;
    const void* source_;
    std::size_t bytes_;
    cudaMemcpyKind kind_;
    cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<kernels::Buffer> make_buffer(std::uint64_t bytes) {
    return make_buffer({create<DeviceMemory>("cudaMalloc", cudaMalloc, bytes).release(), cudaFree},
                       bytes);
}

std::unique_ptr<kernels::Buffer> make_buffer(OwnedMemory memory, std::uint64_t bytes) {
    return std::make_unique<CudaBuffer>(std::move(memory), bytes);
}

std::unique_ptr<kernels::PinnedMemory> make_pinned(std::uint64_t bytes) {
    return std::make_unique<CudaPinnedMemory>(bytes);
}

std::unique_ptr<kernels::Work> make_copy(kernels::PinnedMemory& host, kernels::Buffer& device,
                                         kernels::Direction direction, cudaStream_t stream) {
    const std::span<std::uint32_t> words = host.words();
    if (direction == kernels::Direction::to_device)
        return std::make_unique<CudaCopy>(address_of(device), words.data(), words.size_bytes(),
                                          cudaMemcpyHostToDevice, stream);
    return std::make_unique<CudaCopy>(words.data(), address_of(device), words.size_bytes(),
                                      cudaMemcpyDeviceToHost, stream);
}

std::unique_ptr<kernels::Work> make_copy(kernels::Buffer& target, const kernels::Buffer& source) {
    return std::make_unique<CudaCopy>(address_of(target), address_of(source), source.bytes(),
                                      cudaMemcpyDeviceToDevice, nullptr);
}

void* address_of(const kernels::Buffer& buffer) {
    return dynamic_cast<const CudaBuffer&>(buffer).address();
}

}  // namespace shakedown::worker::cuda
