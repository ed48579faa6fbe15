// The elementwise operators on codes of 8 or 16 bits, with one scale for a tensor.
#include "core/ops/quantized/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/fitting.h"
#include "core/kernels/simd/elementwise/algorithms.h"
#include "core/kernels/simd/elementwise/quantize_rows.h"
#include "core/kernels/simd/reduce/reduce_rows.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

float ScalarAt(const KernelArgs& args, size_t input) {
  const View& view = args.inputs[input];
  return view.present() ? static_cast<float>(LoaderFor<double>(view.dtype)(view.data, 0)) : 0;
}

bool ConvertsByTensor(const Problem& problem, DType reals, DType codes) {
  const DType precision = problem.op->Type("precision");
  return reals == DType::kF32 &&
         (kByteCodes | DTypeSet{DType::kU16, DType::kI16}).contains(codes) &&
         problem.inputs[1].dtype == DType::kF32 && problem.params<QuantizeParams>().axis < 0 &&
         (precision == DType::kUndefined || precision == DType::kF32);
}

absl::Status Convert(const KernelArgs& args, RowFunction function) {
  MapRows(function, {ScalarAt(args, 1), ScalarAt(args, 2)}, args.inputs.first(1), args.outputs[0],
          args.threads);
  return absl::OkStatus();
}

absl::Status RunBinary(const KernelArgs& args) {
  using enum QuantizedBinaryParams::Input;
  const QuantizeRows& rows = BestQuantizeRows(args.inputs[kA].dtype);
  const bool multiplies = args.problem.params<QuantizedBinaryParams>().multiplies;
  const double b_scale = ScalarAt(args, kBScale);
  const double scale = ScalarAt(args, kOutputScale);
  const Coefficients coefficients = {
      ScalarAt(args, kAZero), ScalarAt(args, kBZero),
      static_cast<float>(ScalarAt(args, kAScale) * (multiplies ? b_scale : 1) / scale),
      static_cast<float>(b_scale / scale), ScalarAt(args, kOutputZero)};
  MapRows(multiplies ? rows.multiply : rows.add, coefficients,
          std::array{args.inputs[kA], args.inputs[kB]}, args.outputs[0], args.threads);
  return absl::OkStatus();
}

void ArrangeAlike(Problem& problem) {
  View& input = problem.inputs[0];
  problem.outputs[0] = Layout::InOrder(DType::kU8, input.shape, input.StrideOrder());
  input.strides = problem.outputs[0].strides;
}

absl::Status RunDynamicQuantize(const KernelArgs& args) {
  // A fixed number of parts, so that no thread needs memory of its own.
  constexpr int64_t kParts = 8;
  const int64_t count = args.inputs[0].count();
  const int64_t parts = count < 16384 ? 1 : kParts;
  std::array<Range, kParts> ranges{};
  args.threads.ParallelFor(parts, [&](int64_t part, int /*thread*/) {
    const int64_t begin = count * part / parts;
    ranges[part] = BestReduceRows().range_with_zero(args.inputs[0].as<float>() + begin,
                                                    count * (part + 1) / parts - begin);
  });
  auto [low, high] = ranges[0];
  for (const Range& range : ranges) {
    if (range.low < low || std::isnan(range.low)) low = range.low;
    high = std::max(high, range.high);
  }
  const float scale = *args.outputs[1].as<float>() = high == low ? 1 : (high - low) / 255;
  const uint8_t zero = *args.outputs[2].as<uint8_t>() =
      ConvertElement<uint8_t>(std::nearbyint(-low / scale));
  MapRows(BestQuantizeRows(DType::kU8).quantize, {scale, static_cast<float>(zero)}, args.inputs,
          args.outputs[0], args.threads);
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kQuantize = {
    .name = "simd.quantize",
    .operators = {"QuantizeLinear"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies =
        [](const Problem& problem) {
          return ConvertsByTensor(problem, problem.inputs[0].dtype, problem.outputs[0].dtype);
        },
    .run =
        [](const KernelArgs& args) {
          return Convert(args, BestQuantizeRows(args.outputs[0].dtype).quantize);
        },
};

constexpr Algorithm kDequantize = {
    .name = "simd.dequantize",
    .operators = {"DequantizeLinear"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies =
        [](const Problem& problem) {
          return ConvertsByTensor(problem, problem.outputs[0].dtype, problem.inputs[0].dtype);
        },
    .run =
        [](const KernelArgs& args) {
          return Convert(args, BestQuantizeRows(args.inputs[0].dtype).dequantize);
        },
};

constexpr Algorithm kQuantizedBinary = {
    .name = "simd.quantized_binary",
    .operators = {"com.microsoft.QLinearAdd", "com.microsoft.QLinearMul"},
    .attributes = kReproducible,
    .run = RunBinary,
};

constexpr Algorithm kDynamicQuantize = {
    .name = "simd.dynamic_quantize",
    .operators = {"DynamicQuantizeLinear"},
    .attributes = kReproducible,
    .arrange = ArrangeAlike,
    .run = RunDynamicQuantize,
};

}  // namespace tenon::simd
