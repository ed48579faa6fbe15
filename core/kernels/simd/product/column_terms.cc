#include "core/kernels/simd/product/column_terms.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/product/microkernel.h"
#include "core/ops/quantized/quantize.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

double ValueAt(const KernelArgs& args, size_t input, int64_t offset, double absent) {
  if (input == 0 || !args.inputs[input].present()) return absent;
  return LoaderFor<double>(args.inputs[input].dtype)(args.inputs[input].data, offset);
}

}  // namespace

bool ColumnTerms::AreConstant(const Constants& constants, int64_t columns) {
  const QuantizedInputs at = QuantizedInputs::Of(constants.op.def());
  const auto fits = [&](size_t input) {
    const View values = QuantizedInputs::At(constants.inputs, input);
    if (input != 0 && constants.IsVariable(input)) return false;
    return !values.present() || values.count() == 1 ||
           (values.count() == columns && values.shape.back() == columns);
  };
  const View& weights = constants.inputs[at.right];
  const View& zeros = constants.inputs[at.right_zero];
  return kByteCodes.contains(weights.dtype) && !weights.empty() &&
         (!zeros.present() || zeros.dtype == weights.dtype) && fits(at.right_zero) &&
         fits(at.right_scale) && fits(at.sum_bias) && fits(at.real_bias);
}

std::vector<double> ColumnTerms::Spread(const Constants& constants, size_t input, int64_t columns,
                                        double absent) {
  std::vector<double> values = ToDoubles(QuantizedInputs::At(constants.inputs, input));
  values.resize(columns, values.empty() ? absent : values[0]);
  return values;
}

absl::Status ColumnTerms::Pack(const Constants& constants, int64_t columns,
                               const AllocatorPtr& allocator) {
  at_ = QuantizedInputs::Of(constants.op.def());
  alpha_ = constants.op.Has("alpha") ? constants.op.Float("alpha") : 1;
  // A group's columns may start anywhere, and are read a vector at a time.
  stride_ = columns + Microkernel::kMaxPanelWidth;
  TENON_RETURN_IF_ERROR(values_.Reserve(allocator, 3 * stride_ * sizeof(float)));
  std::fill_n(values_.data(), values_.size(), std::byte{0});
  auto* reals = reinterpret_cast<float*>(values_.data());
  std::ranges::transform(Spread(constants, at_.sum_bias, columns, 0), reals,
                         ConvertElement<float, double>);
  std::ranges::transform(Spread(constants, at_.right_scale, columns, 1), reals + stride_,
                         ConvertElement<float, double>);
  std::ranges::transform(Spread(constants, at_.real_bias, columns, 0), reals + 2 * stride_,
                         ConvertElement<float, double>);
  return absl::OkStatus();
}

Requantization ColumnTerms::Of(const KernelArgs& args) const {
  const auto* reals = reinterpret_cast<const float*>(values_.data());
  return {args.outputs[0].dtype, reals, reals + stride_, reals + 2 * stride_,
          static_cast<float>(ValueAt(args, at_.output_zero, 0, 0))};
}

float ColumnTerms::RowScale(const KernelArgs& args, int64_t offset) const {
  return static_cast<float>(alpha_ * ValueAt(args, at_.left_scale, offset, 1) /
                            ValueAt(args, at_.output_scale, 0, 1));
}

int ColumnTerms::LeftZero(const KernelArgs& args, int64_t offset) const {
  return static_cast<int>(ValueAt(args, at_.left_zero, offset, 0));
}

}  // namespace tenon::simd
