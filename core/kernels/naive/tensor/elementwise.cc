#include <atomic>
#include <cstdint>
#include <cstring>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/primitives.h"
#include "core/kernels/naive/common/program.h"
#include "core/ops/fused/reductions.h"
#include "core/ops/tensor/elementwise.h"
#include "core/ops/tensor/reduce.h"
#include "core/tensor/storage_float.h"

namespace tenon::naive {
namespace {

template <typename Wide>
void AddUpdate(const KernelArgs& args, Wide alpha, Wide beta, Wide bias) {
  const Elements<Wide> dest(args.outputs[0]);
  const Elements<Wide> delta(Broadcast(args.inputs[1], dest.view().shape));
  ForEachIndex(dest.view().shape, [&](const Dims& index) {
    dest.Set(index, alpha * dest.Get(index) + beta * delta.Get(index) + bias);
  });
}

// Integers wrap, unless a fraction takes the sum into f64, from where it returns as by Cast.
absl::Status RunAddUpdate(const KernelArgs& args) {
  const auto& [alpha, beta, bias] = args.problem.params<AddUpdateParams>();
  if (kIntegers.contains(args.outputs[0].dtype) && AreWhole({alpha, beta, bias})) {
    AddUpdate(args, WholeFactor(alpha), WholeFactor(beta), WholeFactor(bias));
  } else {
    AddUpdate<double>(args, alpha, beta, bias);
  }
  return absl::OkStatus();
}

absl::Status RunCast(const KernelArgs& args) {
  if (const View& output = args.outputs[0]; kStorageFloats.contains(output.dtype)) {
    const Operator& op = *args.problem.op;
    const NarrowRounding rounding = {op.Flag("saturate"),
                                     op.Choice<NarrowRounding::Direction>("round_mode")};
    const Reals input(args.inputs[0]);
    ForEachIndex(output.shape, [&](const Dims& index) {
      StoreStorageFloat(output, index, input.Get(index), rounding);
    });
    return absl::OkStatus();
  }
  WithWideType(args.inputs[0].dtype, [&]<typename Wide>() {
    const Elements<Wide> input(args.inputs[0]);
    const Elements<Wide> output(args.outputs[0]);
    ForEachIndex(output.view().shape,
                 [&](const Dims& index) { output.Set(index, input.Get(index)); });
  });
  return absl::OkStatus();
}

// NaN passes through, and `max` wins over a larger `min`.
absl::Status RunClip(const KernelArgs& args) {
  WithWideType(args.inputs[0].dtype, [&]<typename Wide>() {
    const Elements<Wide> input(args.inputs[0]);
    const Elements<Wide> min(args.inputs[1]);
    const Elements<Wide> max(args.inputs[2]);
    const Elements<Wide> output(args.outputs[0]);
    ForEachIndex(output.view().shape, [&](const Dims& index) {
      Wide value = input.Get(index);
      if (min.view().present() && value < min.Load(0)) value = min.Load(0);
      if (max.view().present() && value > max.Load(0)) value = max.Load(0);
      output.Set(index, value);
    });
  });
  return absl::OkStatus();
}

absl::Status RunWhere(const KernelArgs& args) {
  const View& output = args.outputs[0];
  const Integers condition(Broadcast(args.inputs[0], output.shape));
  const View x = Broadcast(args.inputs[1], output.shape);
  const View y = Broadcast(args.inputs[2], output.shape);
  ForEachIndex(output.shape, [&](const Dims& index) {
    CopyElement(condition.Get(index) != 0 ? x : y, index, output, index);
  });
  return absl::OkStatus();
}

absl::Status RunProgram(const KernelArgs& args) {
  const View& output = args.outputs[0];
  const ElementwiseProgram program(args.problem.op->Ints("program"));
  const ProgramEvaluator evaluator(program, ProgramInputs::Of(args.inputs), output.shape);
  const auto size = static_cast<int64_t>(SizeOf(output.dtype));
  std::atomic<bool> divided_by_zero = false;
  ForEachIndex(args.threads, output.shape, [&](const Dims& index) {
    const std::optional<Cell> result = evaluator.At(index);
    if (!result) return divided_by_zero.store(true);
    std::memcpy(output.as<std::byte>() + output.OffsetOf(index) * size, &*result, size);
  });
  return DivisionStatus(divided_by_zero);
}

absl::Status RunMappedSum(const KernelArgs& args) {
  const auto& params = args.problem.params<ReduceParams>();
  const Dims shape = MappedShape(args.inputs);
  const ProgramEvaluator evaluator(ElementwiseProgram(args.problem.op->Ints("program")),
                                   ProgramInputs::Of(args.inputs), shape);
  const Reals y(Reframed(args.outputs[0], params.Kept(args.outputs[0])));
  Dims fiber = Dims::Filled(shape.size(), 1);
  for (const int64_t axis : params.axes) fiber[axis] = shape[axis];
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& result) {
    double sum = 0;
    ForEachIndex(fiber, [&](Dims index) {
      for (int axis = 0; axis < index.size(); ++axis) index[axis] += result[axis];
      const Cell term = evaluator.At(index).value_or(0);
      sum += LoaderFor<double>(DType::kF32)(&term, 0);
    });
    y.Set(result,
          params.kind == ReduceKind::kMean ? sum / static_cast<double>(params.length) : sum);
  });
  return absl::OkStatus();
}

constexpr Algorithm kOtherElementwiseAlgorithms[] = {
    {.name = kName, .operators = {"AddUpdate"}, .attributes = kAttributes, .run = RunAddUpdate},
    {.name = kName,
     .operators = {"Cast", "CastLike", "CastUp"},
     .attributes = kAttributes,
     .run = RunCast},
    {.name = kName, .operators = {"Clip"}, .attributes = kAttributes, .run = RunClip},
    {.name = kName,
     .operators = {"FusedElementwise"},
     .attributes = kAttributes,
     .run = RunProgram},
    {.name = kName, .operators = {"FusedReduce"}, .attributes = kAttributes, .run = RunMappedSum},
    {.name = kName, .operators = {"Where"}, .attributes = kAttributes, .run = RunWhere},
};

}  // namespace

std::span<const Algorithm> OtherElementwiseAlgorithms() { return kOtherElementwiseAlgorithms; }

}  // namespace tenon::naive
