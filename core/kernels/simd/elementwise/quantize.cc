// The operators on codes that are one loop, with coefficients that are worked out for each run.
#include "core/ops/quantized/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/simd/elementwise/algorithms.h"
#include "core/kernels/simd/elementwise/block_walk.h"
#include "core/kernels/simd/elementwise/quantize_rows.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

float ScalarAt(const KernelArgs& args, size_t input) {
  const View& view = args.inputs[input];
  return view.present() ? static_cast<float>(LoaderFor<double>(view.dtype)(view.data, 0)) : 0;
}

class BinaryKernel : public Kernel {
 public:
  using enum QuantizedBinaryParams::Input;

  explicit BinaryKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const Layout& output = problem.outputs[0];
    multiplies_ = problem.params<QuantizedBinaryParams>().multiplies;
    routine_ = Routine::Of(
        FindCodeLoop(multiplies_ ? Primitive::kMul : Primitive::kAdd, output.dtype), 3, 1);
    const Layout terms = {DType::kF32};
    walk_.Prepare(routine_, {{&output, &problem.inputs[kA], &problem.inputs[kB], &terms}});
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    const double b_scale = ScalarAt(args, kBScale);
    const double scale = ScalarAt(args, kOutputScale);
    const CodeTerms terms = {
        ScalarAt(args, kAZero), ScalarAt(args, kBZero),
        static_cast<float>(ScalarAt(args, kAScale) * (multiplies_ ? b_scale : 1) / scale),
        static_cast<float>(b_scale / scale), ScalarAt(args, kOutputZero)};
    walk_.Run(routine_,
              {{args.outputs[0].data, args.inputs[kA].data, args.inputs[kB].data, &terms}},
              args.threads);
    return absl::OkStatus();
  }

 private:
  bool multiplies_ = false;
  Routine routine_;
  BlockWalk walk_;
};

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
    ranges[part] =
        RangeWithZero(args.inputs[0].as<float>() + begin, count * (part + 1) / parts - begin);
  });
  auto [low, high] = ranges[0];
  for (const Range& range : ranges) {
    if (range.low < low || std::isnan(range.low)) low = range.low;
    high = std::max(high, range.high);
  }
  const float scale = *args.outputs[1].as<float>() = high == low ? 1 : (high - low) / 255;
  const uint8_t zero = *args.outputs[2].as<uint8_t>() =
      ConvertElement<uint8_t>(std::nearbyint(-low / scale));
  args.threads.ParallelRanges(count, 1 << 13, [&](int64_t begin, int64_t end, int /*thread*/) {
    QuantizeRow(args.inputs[0].as<float>() + begin, end - begin, scale, zero, DType::kU8,
                args.outputs[0].as<uint8_t>() + begin);
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kQuantizedBinary = {
    .name = "simd.quantized_binary",
    .operators = {"com.microsoft.QLinearAdd", "com.microsoft.QLinearMul"},
    .attributes = kReproducible,
    .create = Create<BinaryKernel>,
};

constexpr Algorithm kDynamicQuantize = {
    .name = "simd.dynamic_quantize",
    .operators = {"DynamicQuantizeLinear"},
    .attributes = kReproducible,
    .arrange = ArrangeAlike,
    .run = RunDynamicQuantize,
};

}  // namespace tenon::simd
