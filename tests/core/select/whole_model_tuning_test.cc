#include "core/select/whole_model_tuning.h"

#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

namespace tenon {
namespace {

class WholeModelTuningTest : public testing::Test {
 protected:
  // The first run after each change of the cache is slow, as it packs.
  absl::StatusOr<bool> Judge(uint64_t before, const absl::StatusOr<uint64_t>& after) {
    uint64_t planned = 0;
    return KeepIfFaster(replacements_, cache_, [&]() -> absl::StatusOr<uint64_t> {
      if (std::exchange(planned, cache_.revision()) != cache_.revision()) return 1'000'000'000;
      return Choices() == "c d" ? after : before;
    });
  }

  std::string Choices() const { return *cache_.Find("first") + " " + *cache_.Find("second"); }

 private:
  const std::vector<Replacement> replacements_ = {{"first", "a", "c"}, {"second", "b", "d"}};
  TuningCache cache_{"", [](const std::string& message) { ADD_FAILURE() << message; }};
};

TEST_F(WholeModelTuningTest, KeepsWinnersThatMakeTheModelFaster) {
  EXPECT_TRUE(Judge(1000, 980).value());
  EXPECT_EQ(Choices(), "c d");
}

TEST_F(WholeModelTuningTest, WithdrawsWinnersThatGainNothing) {
  for (const uint64_t after : {995, 1100}) {
    EXPECT_FALSE(Judge(1000, after).value());
    EXPECT_EQ(Choices(), "a b");
  }
}

TEST_F(WholeModelTuningTest, KeepsNoUnprovenWinnerAfterAFailure) {
  EXPECT_TRUE(absl::IsCancelled(Judge(1000, absl::CancelledError()).status()));
  EXPECT_EQ(Choices(), "a b");
}

}  // namespace
}  // namespace tenon
