#include <gmock/gmock.h>

#include <cstring>

#include "kernels/device/errors.hpp"
#include "model/params.hpp"
#include "model/text.hpp"
#include "orchestrator/supervisor/child.hpp"
#include "worker/fabric/messages.hpp"

namespace shakedown::worker::fabric {
namespace {

using supervisor::Allowance;
using testing::HasSubstr;

/// A worker that has the loopback interface open.
class End {
public:
    explicit End(const std::string& gpu = "")
        : worker_(PORT_WORKER, {}, never_, {{"CUDA_VISIBLE_DEVICES", gpu}}) {
        const auto opened = worker_.ask<protocol::Opened>(protocol::Open{"n", "lo"}, Allowance(60));
        if (opened.state != DeviceState::ready) throw std::runtime_error(opened.reason);
        address_ = worker_.expect<protocol::Offer>(Allowance(60)).bytes;
    }

    void begin(const End& partner, protocol::Measure request, std::uint64_t member) {
        request.member = member;
        worker_.send(protocol::Offers{{partner.address_}}, Allowance(60));
        worker_.send(request, Allowance(60));
    }

    std::vector<Result> results() {
        std::vector<Result> rows;
        for (;;) {
            const protocol::WorkerReply reply = worker_.receive(Allowance(60));
            if (const auto* row = std::get_if<Result>(&reply)) rows.push_back(*row);
            if (const auto* end = std::get_if<protocol::Finished>(&reply)) {
                is_poisoned = end->poisoned;
                return rows;
            }
        }
    }

    bool is_poisoned = false;

private:
    supervisor::Stop never_;
    supervisor::Worker worker_;
    std::string address_;
};

protocol::Measure request_for(const std::string& benchmark, const std::string& stall = "30s") {
    protocol::Measure request;
    request.task.benchmark = benchmark;
    request.task.settings = {{"duration", {"50ms"}}, {"bytes", {"1MiB"}}, {"stall", {stall}}};
    return request;
}

/// The sender's rows, which the receiver's must equal.
std::vector<Result> measure(End& sender, End& receiver, const protocol::Measure& request) {
    sender.begin(receiver, request, 0);
    receiver.begin(sender, request, 1);
    std::vector<Result> rows = sender.results();
    EXPECT_EQ(encode(rows), encode(receiver.results()));
    return rows;
}

TEST(PortWorker, MeasuresBothWaysAndLeavesOutTheMemoryOfAGpuThatIsNotThere) {
    End a;
    End b;
    for (const char* benchmark : {"fabric.bandwidth", "fabric.latency"}) {
        for (const auto& rows :
             {measure(a, b, request_for(benchmark)), measure(b, a, request_for(benchmark))}) {
            ASSERT_EQ(rows.size(), 2);
            EXPECT_EQ(rows[0].status, Status::ok) << rows[0].reason;
            EXPECT_GE(rows[0].samples.size(), 5);
            EXPECT_EQ(split_params(rows[0].details).at("port_counters"), "agree");
            EXPECT_EQ(rows[1].params, "memory=device");
            EXPECT_EQ(rows[1].status, Status::unsupported);
        }
    }
}

TEST(PortWorker, SendsFromTheMemoryOfAGpu) {
    if (!is_given_gpu()) GTEST_SKIP() << "CUDA_VISIBLE_DEVICES holds no GPU's UUID";
    End a(environment("CUDA_VISIBLE_DEVICES"));
    End b(environment("CUDA_VISIBLE_DEVICES"));
    End without_gpu;
    for (const char* benchmark : {"fabric.bandwidth", "fabric.latency"}) {
        const Result row = measure(a, b, request_for(benchmark)).at(1);
        if (row.status == Status::unsupported) GTEST_SKIP() << row.reason;
        EXPECT_EQ(row.status, Status::ok) << row.reason;

        const std::vector<Result> rows = measure(a, without_gpu, request_for(benchmark));
        EXPECT_EQ(rows.at(0).status, Status::ok);
        EXPECT_EQ(rows.at(1).status, Status::unsupported);
    }
}

TEST(PortWorker, GoesOnWithAnotherPartnerWhenTheLastHasGone) {
    End end;
    for (int round = 0; round < 3; ++round) {
        End partner;
        EXPECT_EQ(measure(end, partner, request_for("fabric.bandwidth")).at(0).status, Status::ok);
    }
}

TEST(PortWorker, GivesUpOnAPartnerThatIsSilentOrDead) {
    for (const bool is_dead : {false, true}) {
        End end;
        std::optional<End> partner(std::in_place);
        if (is_dead) measure(end, *partner, request_for("fabric.latency"));
        end.begin(*partner, request_for("fabric.bandwidth", "200ms"), 0);
        if (is_dead) partner.reset();
        const std::vector<Result> rows = end.results();
        ASSERT_EQ(rows.size(), 1);
        EXPECT_EQ(rows[0].status, Status::timeout) << rows[0].reason;
        EXPECT_TRUE(end.is_poisoned);
    }
}

TEST(PortWorker, BothEndsLearnOfWrongBytesAndStayInStep) {
    End a;
    End b;
    const protocol::Measure request = request_for("fabric.bandwidth");
    protocol::Measure other_bytes = request;
    ++other_bytes.technique.seed;
    a.begin(b, other_bytes, 0);
    b.begin(a, request, 1);
    EXPECT_EQ(a.results().at(0).status, Status::wrong_answer);
    EXPECT_EQ(b.results().at(0).status, Status::wrong_answer);
    EXPECT_EQ(measure(a, b, request).at(0).status, Status::ok);
}

TEST(PortWorker, ChecksTheLastBitOfABatchAndTakesNoEarlierOneForIt) {
    const Port port(find_port_files("lo").value());
    Messages messages(port, PortMemory::host, 64 << 20, 1);
    const Batch batch = messages.next_batch(3, messages.largest());
    for (std::uint64_t i = 0; i < batch.count; ++i) {
        const Piece source = messages.source(batch, i);
        const Piece target = messages.target(batch, i);
        std::memcpy(target.region.data() + target.offset, source.region.data() + source.offset,
                    source.bytes);
    }
    messages.check_all(batch);
    EXPECT_THROW(messages.check_all(messages.next_batch(3, batch.message_bytes)),
                 kernels::WrongAnswer);

    messages.target(batch, 0).region.data()[batch.bytes() - 1] ^= std::byte{1};
    EXPECT_THAT([&] { messages.check_all(batch); },
                testing::ThrowsMessage<kernels::WrongAnswer>(
                    HasSubstr("byte 2097151 of a message of 2097152")));
}

}  // namespace
}  // namespace shakedown::worker::fabric
