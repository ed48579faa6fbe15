// AffineGrid, a row of points at a time.
#include <algorithm>
#include <array>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/sampling/algorithms.h"

namespace tenon::simd {
namespace {

// From -1 to 1 along an axis.
struct Places {
  Places(int64_t length, bool align_corners)
      : span(align_corners ? std::max<int64_t>(length - 1, 1) : length),
        first(align_corners ? -span : 1 - span),
        unit(1 / static_cast<double>(span)) {}

  // The middle is exactly 0.
  double operator[](int64_t index) const { return static_cast<double>(first + 2 * index) * unit; }

  int64_t span;
  int64_t first;
  double unit;
};

template <int kAxes>
void FillGrid(const KernelArgs& args) {
  const bool align_corners = args.problem.op->Flag("align_corners");
  const Dims rows = args.outputs[0].shape.slice(0, kAxes);
  const int64_t width = args.outputs[0].shape[kAxes];
  const Places across(width, align_corners);
  args.threads.ParallelRanges(
      rows.product(), CeilDiv<int64_t>(1 << 14, width),
      [&](int64_t begin, int64_t end, int /*thread*/) {
        InterruptPoller poller;
        for (int64_t row = begin; row < end && !poller.Interrupted(width); ++row) {
          const Dims index = IndexAt(rows, row);
          std::array<double, kAxes> origin;
          std::array<double, kAxes> slope;
          for (int i = 0; i < kAxes; ++i) {
            const float* theta = args.inputs[0].as<float>() + (index[0] * kAxes + i) * (kAxes + 1);
            slope[i] = theta[0];
            origin[i] = theta[kAxes];
            for (int term = 1; term < kAxes; ++term)
              origin[i] +=
                  theta[term] * Places(rows[kAxes - term], align_corners)[index[kAxes - term]];
          }
          float* point = args.outputs[0].as<float>() + row * width * kAxes;
          for (int64_t column = 0; column < width; ++column) {
            for (int i = 0; i < kAxes; ++i)
              *point++ = static_cast<float>(origin[i] + slope[i] * across[column]);
          }
        }
      });
}

absl::Status RunAffineGrid(const KernelArgs& args) {
  args.outputs[0].shape.back() == 2 ? FillGrid<2>(args) : FillGrid<3>(args);
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kAffineGrid = {
    .name = "simd.affine_grid",
    .operators = {"AffineGrid"},
    .attributes = kReproducible,
    .applies = IsF32,
    .arrange = ArrangeDense,
    .run = RunAffineGrid,
};

}  // namespace tenon::simd
