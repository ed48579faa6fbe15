#include "core/ops/quantized/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/naive/common/codes.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/tensor/storage_float.h"

namespace tenon::naive {
namespace {

absl::Status RunQuantize(const KernelArgs& args) {
  const auto& params = args.problem.params<QuantizeParams>();
  const Reals x(args.inputs[0]);
  const Reals scale(args.inputs[1]);
  const Reals zero(args.inputs[2]);
  const Reals y(args.outputs[0]);
  // The quotient is rounded to this type first, which decides what is a tie.
  DType precision = args.problem.op->Type("precision");
  if (precision == DType::kUndefined)
    precision = kFloats.contains(scale.view().dtype) ? scale.view().dtype : DType::kF64;
  const Reals division(View{{precision}});
  const DType codes = y.view().dtype;
  const NarrowRounding rounding = {args.problem.op->Flag("saturate")};
  ForEachIndex(WritersOf(y.view(), args.threads), y.view().shape, [&](const Dims& index) {
    const Dims place = params.ScaleIndex(index);
    const double quotient = division.Representable(x.Get(index) / scale.Get(place));
    const double offset = zero.GetOr(place, -0.0);  // Adding it keeps the sign of a zero.
    if (kStorageFloats.contains(codes)) {
      StoreStorageFloat(y.view(), index, quotient + offset, rounding);
    } else if (kPacked.contains(codes)) {
      const int count = 1 << BitsOf(codes);
      const double lowest = kSignedPacked.contains(codes) ? -count / 2 : 0;
      y.Set(index, std::clamp(Code(quotient, offset), lowest, lowest + count - 1));
    } else {
      y.Set(index, Code(quotient, offset));
    }
  });
  return absl::OkStatus();
}

absl::Status RunDequantize(const KernelArgs& args) {
  const auto& params = args.problem.params<QuantizeParams>();
  const Reals x(args.inputs[0]);
  const Reals scale(args.inputs[1]);
  const Reals zero(args.inputs[2]);
  const Reals y(args.outputs[0]);
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const Dims place = params.ScaleIndex(index);
    y.Set(index, (x.Get(index) - zero.GetOr(place, 0)) * scale.Get(place));
  });
  return absl::OkStatus();
}

// In f32, as ONNX's definition is.
absl::Status RunDynamicQuantize(const KernelArgs& args) {
  const Reals x(args.inputs[0]);
  const Reals y(args.outputs[0]);
  float low = 0;
  float high = 0;
  ForEachIndex(x.view().shape, [&](const Dims& index) {
    const auto value = static_cast<float>(x.Get(index));
    low = std::min(low, value);
    // No code can hold a NaN, so the scale carries it.
    if (value > high || std::isnan(value)) high = value;
  });
  const float scale = high == low ? 1 : (high - low) / 255;
  const Reals zero_point(args.outputs[2]);
  Reals(args.outputs[1]).Store(0, scale);
  zero_point.Store(0, Code(-low / scale, 0));
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    y.Set(index, Code(static_cast<float>(x.Get(index)) / scale, zero_point.Load(0)));
  });
  return absl::OkStatus();
}

absl::Status RunBinary(const KernelArgs& args) {
  using enum QuantizedBinaryParams::Input;
  const bool multiplies = args.problem.params<QuantizedBinaryParams>().multiplies;
  const auto scalar = [&](size_t input) {
    return Reals(args.inputs[input]).GetOr(Dims::Filled(kMaxRank, 0), 0);
  };
  const std::array values = {scalar(kAZero),  scalar(kAScale),     scalar(kBZero),
                             scalar(kBScale), scalar(kOutputZero), scalar(kOutputScale)};
  const Reals y(args.outputs[0]);
  const Reals a(Broadcast(args.inputs[kA], y.view().shape));
  const Reals b(Broadcast(args.inputs[kB], y.view().shape));
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const auto [a_zero, a_scale, b_zero, b_scale, zero, scale] = values;
    const double left = (a.Get(index) - a_zero) * a_scale;
    const double right = (b.Get(index) - b_zero) * b_scale;
    y.Set(index, Code((multiplies ? left * right : left + right) / scale, zero));
  });
  return absl::OkStatus();
}

constexpr Algorithm kQuantizeAlgorithms[] = {
    {.name = kName, .operators = {"QuantizeLinear"}, .attributes = kAttributes, .run = RunQuantize},
    {.name = kName,
     .operators = {"DequantizeLinear"},
     .attributes = kAttributes,
     .run = RunDequantize},
    {.name = kName,
     .operators = {"DynamicQuantizeLinear"},
     .attributes = kAttributes,
     .run = RunDynamicQuantize},
    {.name = kName,
     .operators = {"com.microsoft.QLinearAdd", "com.microsoft.QLinearMul"},
     .attributes = kAttributes,
     .run = RunBinary},
};

}  // namespace

std::span<const Algorithm> QuantizeAlgorithms() { return kQuantizeAlgorithms; }

}  // namespace tenon::naive
