// RotaryEmbedding, on heads that lie anywhere, such as in the slices of one projection.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/rotary_rows.h"
#include "core/ops/nn/attention.h"

namespace tenon::simd {
namespace {

void ArrangeDenseRows(Problem& problem) {
  for (Layout* layout : std::array<Layout*, 4>{&problem.inputs[0], &problem.inputs[1],
                                               &problem.inputs[2], &problem.outputs[0]}) {
    if (layout->shape.back() > 1 && layout->strides.back() != 1)
      *layout = Layout::Dense(layout->dtype, layout->shape);
  }
}

absl::Status RunRotary(const KernelArgs& args) {
  const auto& params = args.problem.params<RotaryParams>();
  const HeadShape& shape = params.shape;
  const View& positions = args.inputs[3];
  TENON_RETURN_IF_ERROR(CheckValues(args, 3, 0, args.inputs[1].shape[0] - 1));
  const View x = SplitHeads(args.inputs[0], shape.heads);
  const View y = SplitHeads(args.outputs[0], shape.heads);
  // The strides by which a sample and a token find their position, or else their rows of the
  // caches.
  const auto strides_of = [&](const View& view) {
    Dims target = {shape.batch, shape.sequence, params.pairs};
    return view.BroadcastTo(target.slice(0, positions.present() ? 2 : 3)).strides;
  };
  const Dims cosine_strides = strides_of(positions.present() ? positions : args.inputs[1]);
  const Dims sine_strides = strides_of(positions.present() ? positions : args.inputs[2]);
  const auto row_of = [&](const View& cache, const Dims& strides, int64_t sample, int64_t token) {
    const int64_t offset = sample * strides[0] + token * strides[1];
    return cache.as<float>() +
           (positions.present() ? positions.as<int64_t>()[offset] * cache.strides[0] : offset);
  };
  // Heads and tokens are taken in the order in which they lie.
  const int inner = std::abs(x.strides[1]) < std::abs(x.strides[2]) ? 1 : 2;
  const Dims grid = {shape.batch, x.shape[3 - inner], x.shape[inner]};
  const Rotation rotate = BestRotation(params.interleaved);
  const auto run = [&](int64_t begin, int64_t end, int /*thread*/) {
    for (Dims at = IndexAt(grid, begin); begin < end; ++begin, NextIndex(grid, at)) {
      const int64_t head = at[3 - inner];
      const int64_t token = at[inner];
      const auto head_of = [&](const View& view) {
        return view.as<float>() + at[0] * view.strides[0] + head * view.strides[1] +
               token * view.strides[2];
      };
      rotate(head_of(x), row_of(args.inputs[1], cosine_strides, at[0], token),
             row_of(args.inputs[2], sine_strides, at[0], token), params.pairs, head_of(y));
      std::copy(head_of(x) + 2 * params.pairs, head_of(x) + shape.size,
                head_of(y) + 2 * params.pairs);
    }
  };
  args.threads.ParallelRanges(grid.product(), (1 << 14) / shape.size, run);
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kRotary = {
    .name = "simd.rotary",
    .operators = {"RotaryEmbedding"},
    .attributes = kReproducible,
    .applies = IsF32,
    .arrange = ArrangeDenseRows,
    .run = RunRotary,
};

}  // namespace tenon::simd
