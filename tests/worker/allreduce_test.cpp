#include "kernels/catalog.hpp"
#include "kernels/collective/terms.hpp"
#include "model/collective.hpp"
#include "tests/worker/on_device.hpp"
#include "tests/worker/sick_device.hpp"

namespace shakedown::worker {
namespace {

using namespace kernels;

using Spoiler = std::function<void(std::vector<float>& sums, const std::vector<float>& earlier)>;

/// A stand-in for NCCL, the other members and their coordinator. This worker is member 0, and the
/// others' terms are worked out from its own, on the host.
class MadeUpGroup final : public SickDevice, public Coordinator, public Reporter {
public:
    using SickDevice::SickDevice;

    Result measure(std::size_t members, const Spoiler& spoil) {
        spoil_ = spoil;
        members_ = members;
        rounds_ = 0;
        const protocol::Measure request{.task = {"collective.allreduce", {{"bytes", {"20004"}}}},
                                        .members = members};
        Bench::run(find_benchmark(request.task.benchmark), request,
                   {this, "test", *this, false, this, true});
        return result_;
    }

private:
    struct HostSums final : Work {
        HostSums(MadeUpGroup& owner, const Buffer& in, Buffer& out)
            : group(owner), terms(in), sums(out) {}

        void enqueue() override {
            const std::size_t count = terms.bytes() / sizeof(float);
            std::vector<float> all = terms.read<float>(count);
            for (float& sum : all) {
                const float first = std::exchange(sum, 0.0F);
                for (std::size_t member = 0; member < group.members_; ++member)
                    sum += first + static_cast<float>(member % member_marks);
            }
            if (count > 1 && group.rounds_ > 1) group.spoil_(all, sums.read<float>(count));
            sums.write(all);
        }
        void wait() override {}

        MadeUpGroup& group;
        const Buffer& terms;
        Buffer& sums;
    };

    struct HostCommunicator final : Communicator {
        explicit HostCommunicator(MadeUpGroup& owner) : group(owner) {}

        std::string version() const override { return "made-up"; }
        std::unique_ptr<Work> bind_allreduce(const Buffer& terms, Buffer& sums) override {
            return std::make_unique<HostSums>(group, terms, sums);
        }

        MadeUpGroup& group;
    };

    std::unique_ptr<Communicator> join(const Membership& /*membership*/) override {
        return std::make_unique<HostCommunicator>(*this);
    }
    protocol::Offers ask(const protocol::Offer& own) override { return {{own.bytes}}; }
    protocol::Round ask(const protocol::NextRound& /*next*/) override {
        return ++rounds_ <= 2 ? protocol::Round{1} : protocol::Round{0, {1e-6}};
    }
    void started(const Result& /*point*/, double /*planned_s*/) override {}
    void finished(const Result& result) override { result_ = result; }

    Spoiler spoil_;
    std::size_t members_ = 0;
    int rounds_ = 0;
    Result result_;
};

using Allreduce = OnDevice;

TEST_P(Allreduce, SumsOfAnyNumberOfMembersAreExactAndGiveTheBusBandwidth) {
    MadeUpGroup group(*device);
    const Spoiler none = [](auto& /*sums*/, const auto& /*earlier*/) {};
    const Result two = group.measure(2, none);
    EXPECT_EQ(two.params, "bytes=20004 library=nccl");
    EXPECT_DOUBLE_EQ(two.value(), 20.004) << two.reason;
    EXPECT_DOUBLE_EQ(group.measure(8, none).value(), 20.004 * 1.75);
    EXPECT_EQ(group.measure(1000, none).status, Status::ok);
}

TEST_P(Allreduce, ASumThatIsOffByOneOrStaleOrNoNumberIsAWrongAnswer) {
    MadeUpGroup group(*device);
    const Result off = group.measure(8, [](auto& sums, const auto&) { sums.back() += 1; });
    EXPECT_EQ(off.status, Status::wrong_answer);
    EXPECT_THAT(off.reason, testing::HasSubstr("wrong sums: 1 of 5001; element 5000 is"));
    EXPECT_EQ(group.measure(8, [](auto& sums, const auto& earlier) { sums = earlier; }).status,
              Status::wrong_answer);
    EXPECT_EQ(group.measure(8, [](auto& sums, const auto&) { sums[7] = std::nanf(""); }).status,
              Status::wrong_answer);
}

INSTANTIATE_TEST_SUITE_P(On, Allreduce, testing::Values("opencl"), backend_name);

}  // namespace
}  // namespace shakedown::worker
