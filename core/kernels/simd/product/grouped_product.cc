// GroupedMatMul. The rows that chose one matrix are gathered, and multiplied by it together.
#include <algorithm>
#include <numeric>

#include "core/base/interrupt.h"
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/stack_product.h"

namespace tenon::simd {
namespace {

enum Input : size_t { kX, kWeights, kGroups, kBias };

class GroupedKernel : public Kernel {
 public:
  explicit GroupedKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const View& weights = problem.inputs[kWeights];
    const Layout matrix = {DType::kF32, weights.shape.slice(1), weights.strides.slice(1)};
    matrix_ = problem.op->Flag("transB") ? matrix.Permuted({1, 0}) : matrix;
    const int64_t choices = problem.inputs[kGroups].count();
    ScratchLayout layout;
    order_ = layout.Add<int64_t>(choices);
    rows_ = layout.Add<float>(std::min(choices, kMostRows) * matrix_.shape[0]);
    results_ = layout.Add<float>(std::min(choices, kMostRows) * matrix_.shape[1]);
    rest_ = layout.Add<std::byte>(static_cast<int64_t>(ProductOf(1).workspace_bytes()));
    return layout.bytes();
  }

  absl::Status Run(const KernelArgs& args) override {
    const View& weights = args.inputs[kWeights];
    TENON_RETURN_IF_ERROR(CheckValues(args, kGroups, 0, weights.shape[0] - 1));
    const View groups = {Layout::Dense(args.inputs[kGroups].dtype, {args.inputs[kGroups].count()}),
                         args.inputs[kGroups].data};
    const auto group_of = [&](int64_t choice) { return IndexIn(groups, choice); };
    const std::span order(order_.In(args.workspace), groups.count());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, group_of);
    const int64_t depth = matrix_.shape[0];
    const int64_t columns = matrix_.shape[1];
    float* rows = rows_.In(args.workspace);
    float* results = results_.In(args.workspace);
    for (std::span left = order; !left.empty() && !Interrupted();) {
      const int64_t group = group_of(left[0]);
      int64_t count = 0;
      for (;
           count < std::min<int64_t>(std::ssize(left), kMostRows) && group_of(left[count]) == group;
           ++count) {
        const int64_t token = left[count] / args.inputs[kGroups].shape[1];
        std::copy_n(args.inputs[kX].as<float>() + token * depth, depth, rows + count * depth);
      }
      const float* bias = ConstRows{args.inputs[kBias].as<float>(), columns}.At(group, 0).data;
      ProductOf(count).Run({rows, weights.as<float>() + group * weights.strides[0], bias}, results,
                           rest_.In(args.workspace), args.threads);
      for (int64_t i = 0; i < count; ++i)
        std::copy_n(results + i * columns, columns,
                    args.outputs[0].as<float>() + left[i] * columns);
      left = left.subspan(count);
    }
    return absl::OkStatus();
  }

 private:
  static constexpr int64_t kMostRows = 384;

  StackProduct ProductOf(int64_t rows) const {
    return {Layout::Dense(DType::kF32, {rows, matrix_.shape[0]}),
            matrix_,
            {DType::kF32, {rows, matrix_.shape[1]}, {0, 1}},
            threads_};
  }

  int threads_;
  Layout matrix_;  // Depth by columns.
  ScratchSlot<int64_t> order_;
  ScratchSlot<float> rows_;
  ScratchSlot<float> results_;
  ScratchSlot<std::byte> rest_;
};

}  // namespace

constexpr Algorithm kGroupedMatMul = {
    .name = "simd.grouped_matmul",
    .operators = {"GroupedMatMul"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies =
        [](const Problem& problem) { return IsF32(problem) && problem.inputs[kX].shape[1] != 0; },
    .arrange = ArrangeDense,
    .create = Create<GroupedKernel>,
};

}  // namespace tenon::simd
