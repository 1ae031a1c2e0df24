#include "orchestrator/campaign/within.hpp"

#include <gtest/gtest.h>

namespace shakedown::campaign {
namespace {

TEST(Within, GivesTheAnswerOrLeavesACallThatHangs) {
    EXPECT_EQ(within(300, [] { return 7; }), 7);
    std::promise<int> release;
    EXPECT_EQ(within(0.01, [held = release.get_future().share()] { return held.get(); }),
              std::nullopt);
    release.set_value(7);
}

}  // namespace
}  // namespace shakedown::campaign
