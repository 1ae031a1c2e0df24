#include "worker/fabric/traffic_proof.hpp"

#include <gmock/gmock.h>

#include "tests/support/temp_folder.hpp"

namespace shakedown::worker::fabric {
namespace {

/// A made-up RDMA port, which counts words of four bytes.
class CountingPort : public testing::Test {
protected:
    void count(const std::string& sent, const std::string& received) const {
        folder.write("counters/port_xmit_data", sent);
        folder.write("counters/port_rcv_data", received);
    }

    support::TempFolder folder;
    PortFiles port{.name = "mlx5_0", .has_rdma = true, .folder = folder.path()};
};

TEST_F(CountingPort, MustHaveCarriedAllOfThePayload) {
    count("100", "500");
    const TrafficProof proof(port);
    count("1100", "510");
    EXPECT_TRUE(proof.require({.sent = 4000, .received = 40}, 0));
    EXPECT_THAT([&] { proof.require({.sent = 4000, .received = 41}, 0); },
                testing::ThrowsMessage<std::runtime_error>(
                    "the traffic took another port: mlx5_0 counted 40 of the 41 bytes received"));
}

TEST_F(CountingPort, ProvesNothingIfItDoesNotCountOrWasReset) {
    EXPECT_FALSE(TrafficProof(port).require({.sent = 1}, 0));
    count("0", "0");
    EXPECT_FALSE(TrafficProof(port).require({.sent = 1}, 0));
    count("100", "100");
    const TrafficProof proof(port);
    count("50", "50");
    EXPECT_FALSE(proof.require({.sent = 1}, 0));
}

}  // namespace
}  // namespace shakedown::worker::fabric
