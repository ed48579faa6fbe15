// A program with its own Abseil and XNNPACK. It prints what they give, and what Tenon gives for the
// Softmax model that is named.

#include <xnnpack.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "tenon/tenon.h"

namespace {

// XNNPACK reads past the three values that count.
constexpr std::array<float, 32> kInput = {1, 2, 3};

// XNNPACK keeps the first allocator that it is given, so one shared copy would show in the count.
int own_allocations = 0;

void* Allocate(void* /*context*/, size_t alignment, size_t size) {
  ++own_allocations;
  return std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

void Free(void* /*context*/, void* data) { std::free(data); }

void Report(const char* source, const float* y) {
  std::printf("%s: %.5f %.5f %.5f, %s\n", source, y[0], y[1], y[2],
              own_allocations > 0 ? "own allocator" : "other allocator");
  own_allocations = 0;
}

bool RunOwnXnnpack() {
  const xnn_allocator own = {
      .allocate = [](void*, size_t size) { return Allocate(nullptr, 16, size); },
      .deallocate = Free,
      .aligned_allocate = Allocate,
      .aligned_deallocate = Free};
  std::array<float, 3> y{};
  xnn_operator_t softmax = nullptr;
  if (xnn_initialize(&own) || xnn_create_softmax_nc_f32(0, &softmax) ||
      xnn_reshape_softmax_nc_f32(softmax, 3, 3, 3, 1, nullptr) ||
      xnn_setup_softmax_nc_f32(softmax, kInput.data(), y.data()) ||
      xnn_run_operator(softmax, nullptr)) {
    return false;
  }
  xnn_delete_operator(softmax);
  Report("XNNPACK", y.data());
  return true;
}

bool RunTenonsXnnpack(const char* path) {
  const tenon_policy policy = {.struct_size = sizeof(policy), .backend = TENON_BACKEND_XNNPACK};
  const tenon_model_options options = {.struct_size = sizeof(options), .policy = &policy};
  const int64_t shape[] = {1, 3};
  const tenon_named_view input = {"x", tenon_dense_view(kInput.data(), TENON_F32, 2, shape)};
  tenon_model* model = nullptr;
  tenon_runner* runner = nullptr;
  tenon_view y{};
  tenon_step_info step = {.struct_size = sizeof(step)};
  if (tenon_model_load(nullptr, path, &options, &model) ||
      tenon_runner_create(model, nullptr, &runner) || tenon_runner_run(runner, &input, 1) ||
      tenon_runner_output(runner, "y", &y) || tenon_runner_step(runner, 0, &step)) {
    return false;
  }
  Report(step.algorithm, static_cast<float*>(y.data));
  tenon_runner_release(runner);
  tenon_model_release(model);
  return true;
}

}  // namespace

// Tenon has a function of this name too.
extern "C" bool xnn_host_has_feature(const char* /*name*/) { return false; }

int main(int argc, char** argv) {
  if (argc != 2 || !RunOwnXnnpack()) return 2;
  if (RunTenonsXnnpack(argv[1])) return 0;
  std::puts(absl::UnknownError(absl::StrCat("Tenon: ", tenon_last_error())).ToString().c_str());
  return 1;
}
