#include "core/ops/quantized/quantized_products.h"

#include <algorithm>
#include <cmath>

#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/naive/common/codes.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/taps.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon::naive {
namespace {

// Shows a scale, zero point or bias in the shape of the output.
using Spread = absl::FunctionRef<Layout(const Layout& values)>;

// What surrounds the sum itself. All is indexed as `output` is.
class SumTerms {
 public:
  SumTerms(const KernelArgs& args, const View& output, Spread left, Spread right, double alpha)
      : at_(QuantizedInputs::Of(args.problem.op->def())),
        left_zero_(Seen(args, at_.left_zero, left)),
        right_zero_(Seen(args, at_.right_zero, right)),
        sum_bias_(Seen(args, at_.sum_bias, right)),
        left_scale_(Seen(args, at_.left_scale, left)),
        right_scale_(Seen(args, at_.right_scale, right)),
        real_bias_(Seen(args, at_.real_bias, right)),
        output_scale_(Broadcast(QuantizedInputs::At(args.inputs, at_.output_scale),
                                Dims::Filled(kMaxRank, 1))),
        output_zero_(Broadcast(QuantizedInputs::At(args.inputs, at_.output_zero),
                               Dims::Filled(kMaxRank, 1))),
        sums_(output),
        reals_(output),
        alpha_(alpha) {}

  size_t right() const { return at_.right; }
  int64_t LeftZero(const Dims& index) const { return left_zero_.GetOr(index, 0); }
  int64_t RightZero(const Dims& index) const { return right_zero_.GetOr(index, 0); }

  void Store(const Dims& index, int64_t sum) const {
    sum += sum_bias_.GetOr(index, 0);
    if (at_.left_scale == 0) return sums_.Set(index, sum);
    const double real =
        static_cast<double>(sum) * alpha_ * left_scale_.Get(index) * right_scale_.Get(index) +
        real_bias_.GetOr(index, 0);
    if (!output_scale_.view().present()) return reals_.Set(index, real);
    reals_.Set(index, Code(real / output_scale_.Load(0), output_zero_.Load(0)));
  }

 private:
  static View Seen(const KernelArgs& args, size_t input, Spread spread) {
    const View values = QuantizedInputs::At(args.inputs, input);
    return Reframed(values, spread(values));
  }

  QuantizedInputs at_;
  Integers left_zero_;
  Integers right_zero_;
  Integers sum_bias_;
  Reals left_scale_;
  Reals right_scale_;
  Reals real_bias_;
  Reals output_scale_;
  Reals output_zero_;
  Integers sums_;
  Reals reals_;
  double alpha_;
};

absl::Status RunIntegerMatMul(const KernelArgs& args) {
  const auto& params = args.problem.params<MatMulParams>();
  const View y = Reframed(args.outputs[0], params.MatrixY(args.outputs[0]));
  const SumTerms terms(
      args, y, [&](const Layout& values) { return PerRow(params, values); },
      [&](const Layout& values) { return PerColumn(params, values); }, params.alpha);
  const Integers a(Reframed(args.inputs[0], params.MatrixA(args.inputs[0])));
  const Integers b(
      Reframed(args.inputs[terms.right()], params.MatrixB(args.inputs[terms.right()])));
  const int rows = y.rank() - 2;
  ForEachIndex(args.threads, y.shape, [&](const Dims& index) {
    const int64_t a_origin = a.view().OffsetOf(index) - index.back() * a.view().strides.back();
    const int64_t b_origin = b.view().OffsetOf(index) - index[rows] * b.view().strides[rows];
    const int64_t a_zero = terms.LeftZero(index);
    const int64_t b_zero = terms.RightZero(index);
    int64_t sum = 0;
    for (int64_t k = 0; k < params.k && !ShouldStop(); ++k) {
      sum += (a.Load(a_origin + k * a.view().strides.back()) - a_zero) *
             (b.Load(b_origin + k * b.view().strides[rows]) - b_zero);
    }
    terms.Store(index, sum);
  });
  return absl::OkStatus();
}

absl::Status RunIntegerConv(const KernelArgs& args) {
  const auto& params = args.problem.params<ConvParams>();
  const View& y = args.outputs[0];
  const auto by_channel = [&](const Layout& values) {
    Layout spread{values.dtype, y.shape, Dims::Filled(y.rank(), 0)};
    if (values.count() > 1) spread.strides[1] = values.strides[0];
    return spread;
  };
  const SumTerms terms(args, y, by_channel, by_channel, 1);
  const Integers x(args.inputs[0]);
  const Integers w(args.inputs[terms.right()]);
  const int64_t depth = params.group_input_channels();
  ForEachIndex(args.threads, y.shape, [&](const Dims& index) {
    const int64_t group = index[1] / params.group_output_channels();
    const int64_t x_zero = terms.LeftZero(index);
    const int64_t w_zero = terms.RightZero(index);
    if (depth == 0) return terms.Store(index, 0);
    int64_t sum = 0;
    ForEachTap(params.window, index, [&](const Dims& tap, const Dims& source) {
      const int64_t x_origin = x.view().OffsetOf(source) + index[0] * x.view().strides[0];
      const int64_t w_origin = w.view().OffsetOf(tap) + index[1] * w.view().strides[0];
      for (int64_t c = 0; c < depth && !ShouldStop(); ++c) {
        sum += (x.Load(x_origin + (group * depth + c) * x.view().strides[1]) - x_zero) *
               (w.Load(w_origin + c * w.view().strides[1]) - w_zero);
      }
    });
    terms.Store(index, sum);
  });
  return absl::OkStatus();
}

// Of `count` activations from `first` on, as int8, with the weights from `row` on.
double QuantizedSum(const Reals& a, int64_t first, int64_t count, const BlockWeights& weights,
                    int64_t row, int64_t column) {
  const auto activation = [&](int64_t i) { return static_cast<float>(a.Load(first + i)); };
  float largest = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (std::isnan(activation(i)) || std::abs(activation(i)) > largest)
      largest = std::abs(activation(i));
  }
  const ActivationScale scale(largest);
  double sum = 0;
  for (int64_t i = 0; i < count; ++i)
    sum += std::nearbyint(activation(i) * scale.inverse) * weights.At(row + i, column);
  return sum * scale.scale;
}

absl::Status RunBlockProduct(const KernelArgs& args) {
  using enum BlockProductParams::Input;
  const auto& params = args.problem.params<BlockProductParams>();
  const bool is_linear = params.coding == BlockProductParams::Coding::kLinear;
  if (is_linear) TENON_RETURN_IF_ERROR(CheckValues(args, kGroups, 0, params.blocks - 1));
  const Reals a(args.inputs[kA]);
  const BlockWeights weights(params, args.inputs);
  const Reals bias(is_linear ? args.inputs[kBias] : View());
  const Reals y(args.outputs[0]);
  ForEachIndex(args.threads, {params.rows, params.n}, [&](const Dims& index) {
    const int64_t column = index[1];
    double sum = bias.GetOr({column}, 0);
    const int64_t group = params.activation_group;
    for (int64_t k = 0; k < params.k && !ShouldStop(); k += std::max<int64_t>(group, 1)) {
      const int64_t first = index[0] * params.k + k;
      sum += group == 0 ? a.Load(first) * weights.At(k, column)
                        : QuantizedSum(a, first, std::min(group, params.k - k), weights, k, column);
    }
    y.Store(index[0] * params.n + column, sum);
  });
  return absl::OkStatus();
}

constexpr Algorithm kQuantizedProductAlgorithms[] = {
    {.name = kName,
     .operators = {"MatMulInteger", "QLinearMatMul", "com.microsoft.MatMulIntegerToFloat",
                   "com.microsoft.QGemm"},
     .attributes = kAttributes,
     .run = RunIntegerMatMul},
    {.name = kName,
     .operators = {"ConvInteger", "QLinearConv"},
     .attributes = kAttributes,
     .run = RunIntegerConv},
    {.name = kName,
     .operators = {"com.microsoft.MatMulBnb4", "com.microsoft.MatMulNBits"},
     .attributes = kAttributes,
     .arrange = ArrangeDense,
     .run = RunBlockProduct},
};

}  // namespace

std::span<const Algorithm> QuantizedProductAlgorithms() { return kQuantizedProductAlgorithms; }

}  // namespace tenon::naive
