// A stand-in for a node of eight GPUs: the CUDA worker, which lists its first GPU eight times.
// See peer_pairs.sh.
#include <fmt/format.h>

#include "worker/cuda/backend.hpp"
#include "worker/serve.hpp"

namespace shakedown::worker {
namespace {

class Eightfold : public Backend {
public:
    std::string name() const override { return real_->name(); }

    std::vector<DeviceRecord> devices(const std::string& node) override {
        std::vector<DeviceRecord> copies(8, real_->devices(node).at(0));
        for (std::size_t i = 0; i < copies.size(); ++i) copies[i].id = fmt::format("copy{}", i);
        return copies;
    }

    std::unique_ptr<kernels::Device> open(const std::string& node,
                                          const std::string& /*id*/) override {
        return real_->open(node, real_->devices(node).at(0).id);
    }

private:
    std::unique_ptr<Backend> real_ = cuda::make_backend();
};

}  // namespace
}  // namespace shakedown::worker

int main() {
    shakedown::worker::Eightfold backend;
    return shakedown::worker::serve(backend);
}
