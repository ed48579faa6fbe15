// Rearranging tensors without making an op.
#ifndef TENON_REARRANGE_H_
#define TENON_REARRANGE_H_

#include "tenon/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

// These three give another view of the same memory. `result` may be `view` itself.

// Keeps the indices from `begin` up to, not including, `end` on an axis, and of those each
// `step`-th. A negative step starts from the last of them.
TENON_API tenon_status tenon_view_slice(const tenon_view* view, int32_t axis, int64_t begin,
                                        int64_t end, int64_t step, tenon_view* result);

// The same elements in row-major order. If no strides can express that, it is TENON_UNSUPPORTED,
// and a copy can be reshaped.
TENON_API tenon_status tenon_view_reshape(const tenon_view* view, int32_t rank,
                                          const int64_t* shape, tenon_view* result);

// Axis i of the result is `axes[i]` of the view. There is one for each axis.
TENON_API tenon_status tenon_view_permute(const tenon_view* view, const int32_t* axes,
                                          tenon_view* result);

// Both have one dtype and shape, and the ranges of bytes that they span do not meet.
TENON_API tenon_status tenon_view_copy(const tenon_context* context, const tenon_view* source,
                                       const tenon_view* destination);

// Sets every element to that of `value`, which has just one, of the same dtype.
TENON_API tenon_status tenon_view_fill(const tenon_context* context, const tenon_view* destination,
                                       const tenon_view* value);

// Joins views along an axis, as ONNX's Concat does.
TENON_API tenon_status tenon_tensor_concat(const tenon_context* context, const tenon_view* views,
                                           size_t view_count, int32_t axis, tenon_tensor** tensor);

#ifdef __cplusplus
}
#endif

#endif  // TENON_REARRANGE_H_
