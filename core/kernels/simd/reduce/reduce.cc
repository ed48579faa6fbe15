// Sums, means and extremes over any axes, global pooling among them. The input is seen as
// (outer, reduced, inner), so inner axes and channels-last images both need no copy.
#include "core/ops/tensor/reduce.h"

#include <algorithm>
#include <any>
#include <array>

#include "core/base/arithmetic.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/reduce_rows.h"
#include "core/ops/nn/pool.h"

namespace tenon::simd {
namespace {

ReduceParams ReductionOf(const Problem& problem) {
  const auto* pool = std::any_cast<PoolParams>(&problem.resolved);
  if (pool == nullptr) return problem.params<ReduceParams>();
  ReduceParams params{.kind = pool->kind == PoolKind::kMax ? ReduceKind::kMax : ReduceKind::kMean,
                      .length = pool->window.input.product()};
  for (int axis = 2; axis < problem.inputs[0].rank(); ++axis) params.axes.push_back(axis);
  return params;
}

// The input's order of axes, with the reduced ones gathered where the innermost of them lies.
// Axis 0 goes first, so that the size of a batch cannot change the order of a sample's sums.
Dims GatheredOrder(const Layout& input, const Dims& reduced) {
  Dims order = input.StrideOrder();
  if (order.empty()) return order;
  int64_t* batch = std::ranges::find(order, 0);
  std::rotate(order.begin(), batch, batch + 1);
  int split = order.size();
  for (int i = 0; i < order.size(); ++i) {
    if (reduced.contains(order[i]) && input.shape[order[i]] != 1) split = i;
  }
  Dims gathered;
  for (int i = 0; i < split; ++i) {
    if (!reduced.contains(order[i])) gathered.push_back(order[i]);
  }
  for (const int64_t axis : order) {
    if (reduced.contains(axis)) gathered.push_back(axis);
  }
  for (int i = split; i < order.size(); ++i) {
    if (!reduced.contains(order[i])) gathered.push_back(order[i]);
  }
  return gathered;
}

void Arrange(Problem& problem) {
  const ReduceParams params = ReductionOf(problem);
  View& input = problem.inputs[0];
  const Dims order = GatheredOrder(input, params.axes);
  input.strides = Layout::InOrder(input.dtype, input.shape, order).strides;
  Dims kept = input.shape;
  for (const int64_t axis : params.axes) kept[axis] = 1;
  Dims strides = Layout::InOrder(input.dtype, kept, order).strides;
  for (int i = params.axes.size() - 1; i >= 0 && !params.keep_dims; --i) {
    strides.erase(static_cast<int>(params.axes[i]));
  }
  problem.outputs[0].strides = strides;
}

const Reducer& ReducerFor(ReduceKind kind) {
  if (kind == ReduceKind::kMax) return BestReduceRows().max;
  return kind == ReduceKind::kMin ? BestReduceRows().min : BestReduceRows().sum;
}

// The distance between the elements that make one result.
int64_t InnerCount(const Layout& input, const ReduceParams& params) {
  if (params.length <= 1) return 1;
  int64_t inner = INT64_MAX;
  for (const int64_t axis : params.axes) {
    if (input.shape[axis] != 1) inner = std::min(inner, input.strides[axis]);
  }
  return inner;
}

absl::Status RunReduce(const KernelArgs& args) {
  const ReduceParams params = ReductionOf(args.problem);
  const Reducer& reducer = ReducerFor(params.kind);
  const float* input = args.inputs[0].as<float>();
  auto* output = args.outputs[0].as<float>();
  const int64_t length = params.length;
  const int64_t inner = InnerCount(args.inputs[0], params);
  const double divisor = params.kind == ReduceKind::kMean ? static_cast<double>(length) : 1;
  // Threads share out whole cache lines of columns.
  const int64_t grain = RoundUp<int64_t>(CeilDiv<int64_t>(8192, length + 1), inner == 1 ? 1 : 16);
  const int64_t results = args.outputs[0].count();
  args.threads.ParallelRanges(results, grain, [&](int64_t begin, int64_t end, int /*thread*/) {
    std::array<double, Reducer::kMaxColumns> totals;  // NOLINT(*-member-init): written first.
    while (begin < end) {
      int64_t count = 1;
      if (inner == 1) {
        totals[0] = reducer.row(input + begin * length, length);
      } else {
        const int64_t column = begin % inner;
        count = std::min({Reducer::kMaxColumns, inner - column, end - begin});
        reducer.columns(input + (begin - column) * length + column, length, inner, count,
                        totals.data());
      }
      for (int64_t i = 0; i < count; ++i) output[begin++] = static_cast<float>(totals[i] / divisor);
    }
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kReduce = {
    .name = "simd.reduce",
    .operators = {"ReduceSum", "ReduceMean", "ReduceMin", "ReduceMax", "GlobalAveragePool",
                  "GlobalMaxPool"},
    .attributes = kReproducible,
    .applies = IsF32,
    .arrange = Arrange,
    .run = RunReduce,
};

}  // namespace tenon::simd
