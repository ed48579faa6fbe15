// The constants of an integer product that have a value for each column or output channel.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_COLUMN_TERMS_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_COLUMN_TERMS_H_

#include <cstdint>
#include <vector>

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/product/requantize_rows.h"
#include "core/ops/quantized/quantized_products.h"

namespace tenon::simd {

class ColumnTerms {
 public:
  static const View& WeightsOf(const Constants& constants) {
    return constants.inputs[QuantizedInputs::Of(constants.op.def()).right];
  }
  // Whether the weights and all that goes with them are constant, and fit so many columns.
  static bool AreConstant(const Constants& constants, int64_t columns);
  // An input's value for each column; `absent` if it has none.
  static std::vector<double> Spread(const Constants& constants, size_t input, int64_t columns,
                                    double absent);

  absl::Status Pack(const Constants& constants, int64_t columns, const AllocatorPtr& allocator);

  // For one run.
  Requantization Of(const KernelArgs& args) const;
  // What is left of the scale: alpha * left_scale / output_scale, for the left scale at an offset.
  float RowScale(const KernelArgs& args, int64_t offset = 0) const;
  int LeftZero(const KernelArgs& args, int64_t offset = 0) const;

  const QuantizedInputs& at() const { return at_; }

 private:
  QuantizedInputs at_;
  double alpha_ = 1;
  int64_t stride_ = 0;
  Buffer values_;  // Requantization's three arrays.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_COLUMN_TERMS_H_
