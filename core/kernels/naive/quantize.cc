#include "core/ops/quantize.h"

#include <algorithm>
#include <cmath>

#include "core/kernels/naive/elements.h"
#include "core/kernels/naive/families.h"
#include "core/kernels/naive/taps.h"

namespace tenon::naive {
namespace {

// Storing it saturates.
double Code(double quotient, double zero_point) {
  return std::isnan(quotient) ? zero_point : std::nearbyint(quotient) + zero_point;
}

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
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const Dims place = params.ScaleIndex(index);
    y.Set(index,
          Code(division.Representable(x.Get(index) / scale.Get(place)), zero.GetOr(place, 0)));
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
    low = std::min(low, static_cast<float>(x.Get(index)));
    high = std::max(high, static_cast<float>(x.Get(index)));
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

// Stores an exact sum as it is, or as a code.
class SumWriter {
 public:
  // The scales come broadcast to the shape of `output`.
  SumWriter(const KernelArgs& args, const QuantizedInputs& at, const View& output,
            const View& left_scale, const View& right_scale)
      : requantizes_(at.requantizes()),
        sums_(output),
        codes_(output),
        left_(left_scale),
        right_(right_scale) {
    if (!requantizes_) return;
    scale_ = Reals(args.inputs[at.output_scale]).Load(0);
    zero_ = Reals(args.inputs[at.output_zero]).Load(0);
  }

  void Set(const Dims& index, int64_t sum) const {
    if (!requantizes_) return sums_.Set(index, sum);
    codes_.Set(index, Code(static_cast<double>(sum) * left_.Get(index) * right_.Get(index) / scale_,
                           zero_));
  }

 private:
  bool requantizes_;
  Integers sums_;
  Reals codes_;
  Reals left_;
  Reals right_;
  double scale_ = 1;
  double zero_ = 0;
};

View ScaleAt(const KernelArgs& args, size_t input) {
  return input != 0 ? args.inputs[input] : View();
}

absl::Status RunIntegerMatMul(const KernelArgs& args) {
  const auto& params = args.problem.params<MatMulParams>();
  const QuantizedInputs at = QuantizedInputs::Of(args.problem.op->def());
  const auto by_row = [&](const View& values) { return Reframed(values, PerRow(params, values)); };
  const auto by_column = [&](const View& values) {
    return Reframed(values, PerColumn(params, values));
  };
  const Integers a(Reframed(args.inputs[0], params.MatrixA(args.inputs[0])));
  const Integers b(Reframed(args.inputs[at.right], params.MatrixB(args.inputs[at.right])));
  const Integers a_zero(by_row(args.inputs[at.left_zero]));
  const Integers b_zero(by_column(args.inputs[at.right_zero]));
  const View y = Reframed(args.outputs[0], params.MatrixY(args.outputs[0]));
  const SumWriter writer(args, at, y, by_row(ScaleAt(args, at.left_scale)),
                         by_column(ScaleAt(args, at.right_scale)));
  const int rows = y.rank() - 2;
  ForEachIndex(args.threads, y.shape, [&](const Dims& index) {
    const int64_t a_origin = a.view().OffsetOf(index) - index.back() * a.view().strides.back();
    const int64_t b_origin = b.view().OffsetOf(index) - index[rows] * b.view().strides[rows];
    const int64_t a_offset = a_zero.GetOr(index, 0);
    const int64_t b_offset = b_zero.GetOr(index, 0);
    int64_t sum = 0;
    for (int64_t k = 0; k < params.k; ++k) {
      sum += (a.Load(a_origin + k * a.view().strides.back()) - a_offset) *
             (b.Load(b_origin + k * b.view().strides[rows]) - b_offset);
    }
    writer.Set(index, sum);
  });
  return absl::OkStatus();
}

absl::Status RunIntegerConv(const KernelArgs& args) {
  const auto& params = args.problem.params<ConvParams>();
  const QuantizedInputs at = QuantizedInputs::Of(args.problem.op->def());
  const View& y = args.outputs[0];
  const auto by_channel = [&](const View& values) {
    Layout spread{values.dtype, y.shape, Dims::Filled(y.rank(), 0)};
    if (values.count() > 1) spread.strides[1] = values.strides[0];
    return Reframed(values, spread);
  };
  const Integers x(args.inputs[0]);
  const Integers w(args.inputs[at.right]);
  const Integers x_zero(by_channel(args.inputs[at.left_zero]));
  const Integers w_zero(by_channel(args.inputs[at.right_zero]));
  const Integers bias(by_channel(at.requantizes() ? args.inputs[8] : View()));
  const SumWriter writer(args, at, y, by_channel(ScaleAt(args, at.left_scale)),
                         by_channel(ScaleAt(args, at.right_scale)));
  const int64_t depth = params.group_input_channels();
  ForEachIndex(args.threads, y.shape, [&](const Dims& index) {
    const int64_t group = index[1] / params.group_output_channels();
    const int64_t x_offset = x_zero.GetOr(index, 0);
    const int64_t w_offset = w_zero.GetOr(index, 0);
    int64_t sum = bias.GetOr(index, 0);
    ForEachTap(params.window, index, [&](const Dims& tap, const Dims& source) {
      const int64_t x_origin = x.view().OffsetOf(source) + index[0] * x.view().strides[0];
      const int64_t w_origin = w.view().OffsetOf(tap) + index[1] * w.view().strides[0];
      for (int64_t c = 0; c < depth; ++c) {
        sum += (x.Load(x_origin + (group * depth + c) * x.view().strides[1]) - x_offset) *
               (w.Load(w_origin + c * w.view().strides[1]) - w_offset);
      }
    });
    writer.Set(index, sum);
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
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
     .operators = {"MatMulInteger", "QLinearMatMul"},
     .attributes = kAttributes,
     .run = RunIntegerMatMul},
    {.name = kName,
     .operators = {"ConvInteger", "QLinearConv"},
     .attributes = kAttributes,
     .run = RunIntegerConv},
};

}  // namespace

std::span<const Algorithm> QuantizeAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
