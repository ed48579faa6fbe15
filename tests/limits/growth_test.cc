// Long graphs, on a small stack. //tests/bench:growth has their times.

#include <string>

#include "gtest/gtest.h"
#include "tests/core/onnx/writer.h"
#include "tests/limits/capped.h"
#include "tests/limits/long_models.h"

namespace tenon::test {
namespace {

class Growth : public testing::TestWithParam<LongModel> {
 protected:
  static int64_t MemoryFor(int nodes) {
    const std::string bytes = ModelBytes(GetParam().graph(nodes));
    return RunCapped(
        [&] { EXPECT_EQ(Must(RunOnOne(Must(Load(bytes)))), GetParam().answer(nodes)); });
  }
};

TEST_P(Growth, TenTimesTheNodesTakeAboutTenTimesTheMemory) {
  const int64_t few = MemoryFor(10'000);
  // Vectors and hash tables grow in steps.
  EXPECT_LT(MemoryFor(100'000), 13 * few);
}

INSTANTIATE_TEST_SUITE_P(, Growth, testing::ValuesIn(LongModels().begin(), LongModels().end()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace tenon::test
