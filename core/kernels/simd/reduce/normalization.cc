#include "core/ops/nn/normalization.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/reduce_rows.h"

namespace tenon::simd {
namespace {

// Scale and B must each be one whole row, which serves all the rows.
bool Applies(const Problem& problem) {
  const auto& params = problem.params<LayerNormParams>();
  const int row_rank = problem.inputs[0].rank() - params.axis;
  const auto is_row = [&](const View& view) {
    const int outer_rank = std::max(view.rank() - row_rank, 0);
    return view.dtype == DType::kF32 && view.count() == params.columns &&
           view.shape.slice(0, outer_rank).product() == 1;
  };
  const auto is_f32 = [](const Layout& output) { return output.dtype == DType::kF32; };
  return IsF32(problem) && params.columns != 0 && std::ranges::all_of(problem.outputs, is_f32) &&
         is_row(problem.inputs[1]) && (!problem.inputs[2].present() || is_row(problem.inputs[2]));
}

absl::Status RunLayerNorm(const KernelArgs& args) {
  const auto& params = args.problem.params<LayerNormParams>();
  const auto normalize = BestReduceRows().normalize;
  const float* bias = args.inputs[2].present() ? args.inputs[2].as<float>() : nullptr;
  const auto store = [&](size_t output, int64_t row, double value) {
    if (output < args.outputs.size())
      args.outputs[output].as<float>()[row] = static_cast<float>(value);
  };
  const int64_t grain = CeilDiv<int64_t>(2048, params.columns);
  args.threads.ParallelRanges(params.rows, grain, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t start = row * params.columns;
      const Moments moments =
          normalize(args.inputs[0].as<float>() + start, args.inputs[1].as<float>(), bias,
                    params.epsilon, args.outputs[0].as<float>() + start, params.columns);
      store(1, row, moments.mean);
      store(2, row, moments.inverse_deviation);
    }
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kLayerNorm = {
    .name = "simd.layer_norm",
    .operators = {"LayerNormalization"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = ArrangeDense,
    .run = RunLayerNorm,
};

}  // namespace tenon::simd
