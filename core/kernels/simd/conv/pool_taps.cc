// The pools that visit each tap in turn: MaxPool that also gives its indices, and LpPool, whose
// squares need f64 to be safe from overflow.
#include <array>
#include <cmath>
#include <limits>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/pool_window.h"

namespace tenon::simd {
namespace {

bool Applies(const Problem& problem) {
  const auto& params = problem.params<PoolParams>();
  return IsF32(problem) && params.window.rank() <= 3 &&
         (params.kind == PoolKind::kLp
              ? params.p == 1 || params.p == 2
              : problem.outputs.size() == 2 && !params.column_major_indices);
}

class PoolTapsKernel : public Kernel {
 public:
  explicit PoolTapsKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    window_ = WithRank(problem.params<PoolParams>().window, 3);
    for (int axis = 0; axis < 3; ++axis) covers_[axis] = CoversOf(window_, axis, false);
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<PoolParams>();
    const float* x = args.inputs[0].as<float>();
    float* y = args.outputs[0].as<float>();
    if (params.kind == PoolKind::kLp) {
      ForEachWindow(args, [&, squares = params.p == 2](int64_t output, const auto& for_each_tap) {
        double sum = 0;
        for_each_tap(
            [&](int64_t tap) { sum += squares ? double{x[tap]} * x[tap] : std::abs(x[tap]); });
        y[output] = static_cast<float>(squares ? std::sqrt(sum) : sum);
      });
      return absl::OkStatus();
    }
    ForEachWindow(args, [&, indices = args.outputs[1].as<int64_t>()](int64_t output,
                                                                     const auto& for_each_tap) {
      float largest = -std::numeric_limits<float>::infinity();
      int64_t index = -1;
      bool has_nan = false;
      // Without branches, which the data would make unpredictable.
      for_each_tap([&](int64_t tap) {
        index += (tap - index) & -static_cast<int64_t>((x[tap] > largest) | (index < 0));
        largest = std::max(largest, x[tap]);
        has_nan |= std::isnan(x[tap]);
      });
      if (has_nan) {
        for_each_tap([&](int64_t tap) {
          if (std::isnan(x[tap]) && (!std::isnan(x[index]) || tap < index)) index = tap;
        });
      }
      y[output] = has_nan ? x[index] : largest;
      indices[output] = index;
    });
    return absl::OkStatus();
  }

 private:
  // Calls `pool(offset of an output, for_each_tap)`. That in turn visits offsets in the input.
  template <typename Pool>
  void ForEachWindow(const KernelArgs& args, const Pool& pool) const {
    const Dims& input = window_.input;
    const Dims& step = window_.dilations;
    const Dims lines = {args.inputs[0].shape.slice(0, 2).product(), window_.output[0],
                        window_.output[1]};
    const int64_t width = window_.output[2];
    args.threads.ParallelRanges(
        lines.product(), CeilDiv<int64_t>(2048, width),
        [&](int64_t begin, int64_t end, int /*thread*/) {
          InterruptPoller poller;
          Dims at = IndexAt(lines, begin);
          for (int64_t line = begin; line < end; ++line, NextIndex(lines, at)) {
            const Cover z = covers_[0][at[1]];
            const Cover y = covers_[1][at[2]];
            for (int64_t i = 0; i < width; ++i) {
              const Cover x = covers_[2][i];
              if (poller.Interrupted(1 + z.taps * y.taps * x.taps)) return;
              pool(line * width + i, [&](const auto& visit) {
                for (int64_t layer = 0; layer < z.taps; ++layer) {
                  const int64_t top =
                      (at[0] * input[0] + z.first + layer * step[0]) * input[1] + y.first;
                  for (int64_t row = 0; row < y.taps; ++row) {
                    const int64_t left = (top + row * step[1]) * input[2] + x.first;
                    for (int64_t tap = 0; tap < x.taps; ++tap) visit(left + tap * step[2]);
                  }
                }
              });
            }
          }
        });
  }

  Window window_;  // Of rank 3.
  std::array<CountedVector<Cover>, 3> covers_;
};

}  // namespace

constexpr Algorithm kPoolTaps = {
    .name = "simd.pool_taps",
    .operators = {"MaxPool", "LpPool"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = ArrangeDense,
    .create = Create<PoolTapsKernel>,
};

}  // namespace tenon::simd
