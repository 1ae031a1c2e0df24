#include <gtest/gtest.h>

#include <random>

#include "model/codec.hpp"
#include "model/protocol.hpp"

namespace shakedown {
namespace {

Result random_result(std::mt19937_64& random) {
    const auto text = [&] {
        std::string bytes(random() % 40, '\0');
        for (char& byte : bytes) byte = static_cast<char>(random());
        return bytes;
    };
    Result result{
        .device = text(), .metric = text(), .params = text(), .judged = random() % 2 == 0};
    std::vector<double> samples(random() % 20);
    for (double& sample : samples) sample = static_cast<double>(random()) / 7;
    set_samples(result, samples);
    return result;
}

struct WithDefaults {
    std::map<std::string, std::string> entries{{"key", "default"}};
    std::vector<std::string> values{"default"};

    static auto fields(auto& w) { return std::tie(w.entries, w.values); }
};

TEST(Codec, ReplacesTheDefaultsOfAMember) {
    WithDefaults sent;
    sent.entries["key"] = "sent";
    sent.values.clear();
    const auto received = decode<WithDefaults>(encode(sent));
    EXPECT_EQ(received.entries, sent.entries);
    EXPECT_EQ(received.values, sent.values);
}

TEST(Wire, MessagesSurviveAnyCuttingOfTheStream) {
    std::mt19937_64 random(1);
    std::vector<Result> sent;
    std::string stream;
    for (int i = 0; i < 300; ++i)
        stream += frame(encode(protocol::WorkerReply(sent.emplace_back(random_result(random)))));

    FrameReader reader;
    std::size_t received = 0;
    for (std::string_view rest = stream; !rest.empty();) {
        const std::string_view piece = rest.substr(0, random() % 500);
        rest.remove_prefix(piece.size());
        reader.feed(piece);
        for (; const auto payload = reader.next(); ++received) {
            const auto result = std::get<Result>(decode<protocol::WorkerReply>(*payload));
            ASSERT_EQ(result.params, sent.at(received).params);
            ASSERT_EQ(result.samples, sent.at(received).samples);
            ASSERT_EQ(encode(result), encode(sent.at(received)));
        }
    }
    EXPECT_EQ(received, sent.size());
    EXPECT_FALSE(reader.mid_frame());
}

TEST(Wire, NoFlippedBitGivesAPayload) {
    const std::string whole = frame("some payload");
    for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
        std::string damaged = whole;
        damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
        FrameReader reader;
        reader.feed(damaged);
        try {
            EXPECT_EQ(reader.next(), std::nullopt) << bit;  // a longer length waits for more
        } catch (const WireError&) {
            continue;
        }
    }
}

TEST(Wire, GarbageAndOversizedFramesAreRefusedAtOnce) {
    for (const std::string& bytes :
         {std::string("h"), "SKD2" + std::string(8, '\xff'), std::string("SKD1")}) {
        FrameReader reader;
        reader.feed(bytes);
        EXPECT_THROW(reader.next(), WireError);
    }
}

TEST(Wire, AMessageCutShortOrPaddedIsRefused) {
    std::mt19937_64 random(2);
    const std::string bytes = encode(random_result(random));
    for (std::size_t size = 0; size < bytes.size(); ++size)
        EXPECT_THROW(decode<Result>(bytes.substr(0, size)), WireError) << size;
    EXPECT_THROW(decode<Result>(bytes + "x"), WireError);
}

}  // namespace
}  // namespace shakedown
