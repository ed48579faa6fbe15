// CumSum, CumProd and LogCumSumExp. Each fiber is taken in order, as by the naive kernel.
#include <algorithm>
#include <limits>

#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/fiber_kernel.h"
#include "core/kernels/simd/reduce/order_rows.h"
#include "core/ops/tensor/movement.h"

namespace tenon::simd {
namespace {

class CumulativeKernel : public FiberKernel {
 public:
  using FiberKernel::FiberKernel;

 private:
  FiberSpec Describe(const Problem& problem) override {
    const int axis = problem.params<AxisParams>().axis;
    const DType dtype = problem.inputs[0].dtype;
    const bool floats = kFloats.contains(dtype);
    scan_ = &OrderRows::running_sum;
    start_ = 0;
    if (problem.op->name() == "CumProd") {
      scan_ = &OrderRows::running_product;
      start_ = 1;
    } else if (problem.op->name() == "LogCumSumExp") {
      scan_ = &OrderRows::running_log_sum;
      start_ = -std::numeric_limits<double>::infinity();
    }
    exclusive_ = problem.op->Flag("exclusive");
    // One chain of float operations would wait on itself. Integers wrap alike, signed or not.
    FiberSpec spec = {.operands = {problem.inputs[0], problem.outputs[0]},
                      .axes = {axis},
                      .lanes = floats ? dtype : (SizeOf(dtype) == 4 ? DType::kI32 : DType::kI64),
                      .writes_tiles = true,
                      .across = floats,
                      .in_order = true};
    for (const FiberOperand operand : {kX, kY}) {
      Layout& layout = spec.operands[operand];
      layout.dtype = spec.lanes;
      starts_[operand] = 0;
      if (!problem.op->Flag("reverse")) continue;
      starts_[operand] =
          (layout.shape[axis] - 1) * layout.strides[axis] * static_cast<int64_t>(SizeOf(dtype));
      layout.strides[axis] = -layout.strides[axis];
    }
    return spec;
  }

  FiberAddresses Locate(const KernelArgs& args) const override {
    return {args.inputs[0].as<std::byte>() + starts_[kX],
            args.outputs[0].as<std::byte>() + starts_[kY]};
  }

  template <typename Total>
  void* Start(FiberBlock& block) const {
    auto* totals = block.NewLists<Total>();
    std::fill_n(totals, PitchOf(block.count()), static_cast<Total>(start_));
    return totals;
  }

  void Compute(FiberBlock& block) const override {
    void* totals = block.lanes() == DType::kI32   ? Start<uint32_t>(block)
                   : block.lanes() == DType::kI64 ? Start<uint64_t>(block)
                                                  : Start<double>(block);
    const OrderRows::Scan scan = BestOrderRows(block.lanes()).*scan_;
    block.ForEachTile(
        [&](TileOperands& tile) { scan(tile.Read(kX), exclusive_, totals, tile.Output()); });
  }

  OrderRows::Scan OrderRows::* scan_ = nullptr;
  double start_ = 0;
  bool exclusive_ = false;
  Fibers::Offsets starts_{};
};

}  // namespace

constexpr Algorithm kCumulative = {
    .name = "simd.cumulative",
    .operators = {"CumProd", "CumSum", "LogCumSumExp"},
    .attributes = kReproducible,
    .applies = [](const Problem& problem) { return SizeOf(problem.inputs[0].dtype) >= 4; },
    .create = Create<CumulativeKernel>,
};

}  // namespace tenon::simd
