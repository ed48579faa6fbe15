// XNNPACK's memory belongs to the context that asked for it.
#include <array>

#include "core/select/single_op.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

constexpr int64_t kChannels = 4096;

absl::StatusOr<std::unique_ptr<SingleOp>> MakeConv(const ContextPtr& context, int64_t groups,
                                                   int64_t outputs) {
  return SingleOp::Create(context, Op("Conv", {{"group", groups}}),
                          {.policy = Policy{.algorithm = "xnnpack.conv"},
                           .constants = {Tensor(), Filled({outputs, kChannels / groups, 3, 3}, 0.5),
                                         Filled({outputs}, 0)}});
}

TEST(XnnpackMemoryTest, RunnersShareOnePackedCopy) {
  for (const auto [groups, outputs] : {std::array<int64_t, 2>{1, 32}, {kChannels, kChannels}}) {
    const ContextPtr context = Context::Create({.threads = 1}).value();
    const size_t weight_bytes = outputs * (kChannels / groups) * 9 * sizeof(float);
    {
      const std::unique_ptr<SingleOp> conv = MakeConv(context, groups, outputs).value();
      const size_t packed = context->allocator()->bytes_in_use();
      EXPECT_GE(packed, weight_bytes);

      const std::array inputs = {View{F32({1, kChannels, 3, 3}).layout}, conv->bound()->constant(1),
                                 conv->bound()->constant(2)};
      EXPECT_EQ(inputs[1].data, nullptr);
      Operation runner(conv->bound(), Threads());
      ASSERT_TRUE(runner.Resolve(inputs, 1).ok());
      ASSERT_TRUE(runner.Select(std::array{View()}).ok());
      EXPECT_GT(context->allocator()->bytes_in_use(), packed);
      EXPECT_LT(context->allocator()->bytes_in_use(), packed + weight_bytes / 8);
    }
    EXPECT_EQ(context->allocator()->bytes_in_use(), 0);
  }
}

TEST(XnnpackMemoryTest, EveryFailedAllocationNamesTheLimitAndLeaksNothing) {
  const Tensor input = Filled({1, kChannels, 3, 3}, 2);
  int failures = 0;
  for (size_t limit = 256;; limit += limit / 16) {
    const ContextPtr context = Context::Create({.threads = 1, .memory_limit = limit}).value();
    const absl::Status status = [&]() -> absl::Status {
      TENON_ASSIGN_OR_RETURN(const auto conv, MakeConv(context, kChannels, kChannels));
      TENON_ASSIGN_OR_RETURN(const auto outputs, conv->Evaluate(std::array{input.view()}, 1));
      EXPECT_THAT(ToDoubles(outputs[0].view()), testing::Each(9.0));
      return absl::OkStatus();
    }();
    EXPECT_EQ(context->allocator()->bytes_in_use(), 0);
    if (status.ok()) break;
    ++failures;
    ASSERT_EQ(status.code(), absl::StatusCode::kResourceExhausted) << status;
    EXPECT_THAT(status.message(), testing::HasSubstr("memory limit"));
  }
  EXPECT_GT(failures, 50);
}

}  // namespace
}  // namespace tenon
