// Where each tap of each output pixel lies in a channels-last sample. A group's channels are too
// few for the Unfolder's pieces to be worth finding, and all the groups share this table.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_TAP_TABLE_H_
#define TENON_CORE_KERNELS_SIMD_CONV_TAP_TABLE_H_

#include <cstdint>

#include "core/base/counted.h"
#include "core/kernels/simd/product/copy_rows.h"
#include "core/ops/nn/conv.h"

namespace tenon::simd {

class TapTable {
 public:
  static bool Suits(const ConvParams& params);

  TapTable() = default;
  explicit TapTable(const ConvParams& params);

  bool empty() const { return offsets_.empty(); }
  // As in the Unfolder, `depth` columns from `k` on. `image` starts at the group's first channel.
  void Unfold(const float* image, int64_t row, int64_t rows, int64_t k, int64_t depth,
              Rows to) const;

 private:
  CountedVector<int32_t> offsets_;  // For each tap and then each pixel. Negative for padding.
  int64_t pixels_ = 0;
  int64_t channels_ = 0;  // Of a group.
  int64_t sample_floats_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_TAP_TABLE_H_
