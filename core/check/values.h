// Questions about a tensor's values, and conversions, that the checker answers for itself instead
// of trusting the algorithms that it checks.
#ifndef TENON_CORE_CHECK_VALUES_H_
#define TENON_CORE_CHECK_VALUES_H_

#include <cstdint>

#include "core/tensor/tensor.h"

namespace tenon {

bool AllFinite(const View& view);

// A dense copy; converting is for floats alone. An absent view gives an absent tensor.
absl::StatusOr<Tensor> DenseCopy(const AllocatorPtr& allocator, const View& view, DType dtype);

// f32 for f16 and bf16.
inline DType WidenedDType(DType dtype) { return kHalfFloats.contains(dtype) ? DType::kF32 : dtype; }

// One position on axis 0, which keeps its rank.
View SampleOf(View view, int64_t sample);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_VALUES_H_
