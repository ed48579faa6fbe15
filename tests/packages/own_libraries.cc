// A program with its own Abseil and XNNPACK links beside the sealed archive, and each side keeps
// its own copy.

#include <xnnpack.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tenon/tenon.h"
#include "tests/capi/harness.h"

namespace {

int own_allocations = 0;

void* Allocate(void* /*context*/, size_t alignment, size_t size) {
  ++own_allocations;
  return std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

void Free(void* /*context*/, void* data) { std::free(data); }

}  // namespace

// Tenon has a function of this name too.
extern "C" bool xnn_host_has_feature(const char* /*name*/) { return false; }

TEST(SealedArchive, LinksBesideAnotherAbseil) {
  tenon_op* op = nullptr;
  EXPECT_EQ(tenon_op_create(nullptr, "Nothing", nullptr, 0, nullptr, &op), TENON_UNSUPPORTED);
  EXPECT_EQ(absl::UnknownError(absl::StrCat(1, ": ", tenon_last_error())).ToString(),
            "UNKNOWN: 1: operator 'Nothing' is not supported");
}

// XNNPACK keeps the first allocator that it is given, so one shared copy would show in the count.
TEST(SealedArchive, RunsBesideAnotherXnnpack) {
  const xnn_allocator own = {
      .allocate = [](void*, size_t size) { return Allocate(nullptr, 16, size); },
      .deallocate = Free,
      .aligned_allocate = Allocate,
      .aligned_deallocate = Free};
  ASSERT_EQ(xnn_initialize(&own), xnn_status_success);
  const std::array<float, 32> x = {1, 2, 3};
  std::array<float, 3> theirs{};
  xnn_operator_t softmax = nullptr;
  ASSERT_EQ(xnn_create_softmax_nc_f32(0, &softmax), xnn_status_success);
  ASSERT_EQ(xnn_reshape_softmax_nc_f32(softmax, 3, 3, 3, 1, nullptr), xnn_status_success);
  ASSERT_EQ(xnn_setup_softmax_nc_f32(softmax, x.data(), theirs.data()), xnn_status_success);
  ASSERT_EQ(xnn_run_operator(softmax, nullptr), xnn_status_success);
  xnn_delete_operator(softmax);
  const int allocations = own_allocations;
  EXPECT_GT(allocations, 0);

  const char* const operators[] = {"Softmax"};
  const bytes file = chain_model(operators, 1);
  const tenon_policy policy = {.struct_size = sizeof(policy), .backend = TENON_BACKEND_XNNPACK};
  const tenon_model_options options = {.struct_size = sizeof(options), .policy = &policy};
  const int64_t shape[] = {1, 3};
  const tenon_named_view input = {"x", tenon_dense_view(x.data(), TENON_F32, 2, shape)};
  tenon_model* model = nullptr;
  tenon_runner* runner = nullptr;
  tenon_view ours{};
  tenon_step_info step = {.struct_size = sizeof(step)};
  ASSERT_FALSE(tenon_model_from_bytes(nullptr, file.data, file.size, &options, &model) ||
               tenon_runner_create(model, nullptr, &runner) ||
               tenon_runner_run(runner, &input, 1) || tenon_runner_output(runner, "y", &ours) ||
               tenon_runner_step(runner, 0, &step))
      << tenon_last_error();
  EXPECT_STREQ(step.algorithm, "xnnpack.softmax");
  EXPECT_EQ(own_allocations, allocations);
  for (size_t i = 0; i < 3; ++i) {
    const float expected = std::exp(x[i]) / (std::exp(1.0F) + std::exp(2.0F) + std::exp(3.0F));
    EXPECT_NEAR(theirs[i], expected, 1e-6);
    EXPECT_NEAR(static_cast<float*>(ours.data)[i], expected, 1e-6);
  }
  tenon_runner_release(runner);
  tenon_model_release(model);
}
