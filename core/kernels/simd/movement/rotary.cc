// RotaryEmbedding, on heads that lie anywhere, such as in the slices of one projection.
#include "core/ops/nn/rotary.h"

#include <algorithm>
#include <cstdlib>

#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/rotary_rows.h"

namespace tenon::simd {
namespace {

void ArrangeDenseRows(Problem& problem) {
  const size_t cosines = problem.params<RotaryParams>().cosines;
  for (const size_t input : {size_t{0}, cosines, cosines + 1}) MakeRowsDense(problem.inputs[input]);
  MakeRowsDense(problem.outputs[0]);
}

absl::Status RunRotary(const KernelArgs& args) {
  const auto& params = args.problem.params<RotaryParams>();
  const HeadShape& shape = params.shape;
  if (params.Positions(args.inputs).present())
    TENON_RETURN_IF_ERROR(CheckValues(args, params.positions, 0, params.LastPosition(args.inputs)));
  const View x = SplitHeads(args.inputs[0], shape.heads);
  const View y = SplitHeads(args.outputs[0], shape.heads);
  const RotaryRows cosine_rows(params, args.inputs, params.cosines);
  const RotaryRows sine_rows(params, args.inputs, params.cosines + 1);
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
      const Angles angles = {
          args.inputs[params.cosines].as<float>() + cosine_rows.OffsetOf(at[0], head, token),
          args.inputs[params.cosines + 1].as<float>() + sine_rows.OffsetOf(at[0], head, token),
          params.second};
      rotate(head_of(x), angles, params.pairs, head_of(y));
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
    .operators = {"RotaryEmbedding", "com.microsoft.RotaryEmbedding", "RotateHalves"},
    .attributes = kReproducible,
    .applies = IsF32,
    .arrange = ArrangeDenseRows,
    .run = RunRotary,
};

}  // namespace tenon::simd
