#include <cmath>
#include <cstdint>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/primitives.h"
#include "core/ops/tensor/elementwise.h"

namespace tenon::naive {
namespace {

using enum Primitive;

// Where an operand's element lies for an index of the shape that it broadcasts to.
int64_t BroadcastOffset(const Layout& operand, const Dims& index) {
  const int skipped = index.size() - operand.rank();
  int64_t offset = 0;
  for (int axis = 0; axis < operand.rank(); ++axis) {
    if (operand.shape[axis] != 1) offset += index[skipped + axis] * operand.strides[axis];
  }
  return offset;
}

absl::Status RunBinary(const KernelArgs& args) {
  const Primitive kind = args.problem.params<BinaryParams>().kind;
  bool divided_by_zero = false;
  WithWideType(args.inputs[0].dtype, [&]<typename Wide>() {
    const ElementLoader<Wide> load = LoaderFor<Wide>(args.inputs[0].dtype);
    const Elements<Wide> output(args.outputs[0]);
    ForEachIndex(output.view().shape, [&](const Dims& index) {
      if (ShouldStop(std::ssize(args.inputs))) return;
      Wide result = load(args.inputs[0].data, BroadcastOffset(args.inputs[0], index));
      for (const View& input : args.inputs.subspan(1)) {
        const auto next =
            ApplyBinary(kind, result, load(input.data, BroadcastOffset(input, index)));
        divided_by_zero |= !next;
        result = static_cast<Wide>(next.value_or(0));
      }
      output.Set(index, kind == kMean ? result / static_cast<Wide>(args.inputs.size()) : result);
    });
  });
  return DivisionStatus(divided_by_zero);
}

absl::Status RunPow(const KernelArgs& args) {
  const View& z = args.outputs[0];
  const Reals x(Broadcast(args.inputs[0], z.shape));
  const Reals y(Broadcast(args.inputs[1], z.shape));
  if (kFloats.contains(z.dtype) || kFloats.contains(y.view().dtype)) {
    const Reals power(z);
    ForEachIndex(args.threads, z.shape, [&](const Dims& index) {
      power.Set(index, std::pow(x.Get(index), y.Get(index)));
    });
    return absl::OkStatus();
  }
  const Integers base(x.view());
  const Elements<uint64_t> exponent(y.view());
  const Elements<uint64_t> power(z);
  bool divided_by_zero = false;
  ForEachIndex(z.shape, [&](const Dims& index) {
    const auto result = IntegerPower(base.Get(index), exponent.Get(index), y.Get(index) < 0);
    divided_by_zero |= !result;
    power.Set(index, result.value_or(0));
  });
  return DivisionStatus(divided_by_zero);
}

constexpr Algorithm kBinaryAlgorithms[] = {
    {.name = kName,
     .operators = {"Add",        "And",         "BitShift", "BitwiseAnd", "BitwiseOr",
                   "BitwiseXor", "Div",         "Equal",    "Greater",    "GreaterOrEqual",
                   "Less",       "LessOrEqual", "Max",      "Mean",       "Min",
                   "Mod",        "Mul",         "Or",       "PRelu",      "Sub",
                   "Sum",        "Xor"},
     .attributes = kAttributes,
     .run = RunBinary},
    {.name = kName, .operators = {"Pow"}, .attributes = kAttributes, .run = RunPow},
};

}  // namespace

std::span<const Algorithm> BinaryAlgorithms() { return kBinaryAlgorithms; }

}  // namespace tenon::naive
