// FusedReduce. Its program fills each tile just before that is summed.
#include <algorithm>
#include <array>

#include "core/kernels/simd/elementwise/tile_program.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/fiber_kernel.h"
#include "core/kernels/simd/reduce/reduce_rows.h"
#include "core/ops/fused/reductions.h"
#include "core/ops/tensor/reduce.h"

namespace tenon::simd {
namespace {

class MappedSumKernel : public FiberKernel {
 public:
  using FiberKernel::FiberKernel;

 private:
  FiberSpec Describe(const Problem& problem) override {
    const auto& params = problem.params<ReduceParams>();
    const Dims shape = MappedShape(problem.inputs);
    count_ = problem.inputs.size();
    averages_ = params.kind == ReduceKind::kMean;
    program_.PrepareAlone(ElementwiseProgram(problem.op->Ints("program")));
    // X decides the walk, so it is an input that spans a whole sample, if one does.
    places_ = {kX, kScale, kBias};
    const auto whole = std::ranges::find_if(problem.inputs, [&](const View& input) {
      return input.rank() == shape.size() &&
             (shape.empty() || input.shape.slice(1) == shape.slice(1));
    });
    if (whole != problem.inputs.end())
      std::swap(places_[0], places_[whole - problem.inputs.begin()]);
    FiberSpec spec = {.axes = params.axes, .lanes = DType::kF32};
    for (size_t i = 0; i < count_; ++i)
      spec.operands[places_[i]] = problem.inputs[i].BroadcastTo(shape);
    spec.operands[kY] = params.Kept(problem.outputs[0]);
    return spec;
  }

  FiberAddresses Locate(const KernelArgs& args) const override {
    FiberAddresses addresses = {nullptr, args.outputs[0].data};
    for (size_t i = 0; i < count_; ++i) addresses[places_[i]] = args.inputs[i].data;
    return addresses;
  }

  FiberTile Map(TileOperands& tile) const {
    constexpr int64_t kSize = sizeof(float);
    std::array<Operand, kMostReducedInputs> inputs;
    for (size_t i = 0; i < count_; ++i) {
      const FiberTile input = tile.Read(places_[i]);
      inputs[i] = {static_cast<std::byte*>(input.data), input.stride * kSize,
                   input.repeats ? 0 : kSize};
    }
    const FiberTile mapped = tile.Spare();
    program_.Map(inputs, {mapped.Row<float>(0), mapped.stride}, mapped.rows, mapped.columns);
    return mapped;
  }

  void Compute(FiberBlock& block) const override {
    auto* sums = static_cast<double*>(block.Fold(BestReduceRows().f32.sum, nullptr,
                                                 [this](TileOperands& tile) { return Map(tile); }));
    for (int64_t i = 0; averages_ && i < block.count(); ++i)
      sums[i] /= static_cast<double>(block.length());
    block.Store(kY, sums);
  }

  size_t count_ = 0;
  std::array<FiberOperand, kMostReducedInputs> places_{};  // Of each input.
  bool averages_ = false;
  TileProgram program_;
};

}  // namespace

constexpr Algorithm kMappedSum = {
    .name = "simd.reduce",
    .operators = {"FusedReduce"},
    .attributes = kReproducible,
    .create = Create<MappedSumKernel>,
};

}  // namespace tenon::simd
