// Sharing tensors with other libraries, without a copy, through DLPack 1.
#ifndef TENON_DLPACK_H_
#define TENON_DLPACK_H_

#include "tenon/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensorVersioned;  // From <dlpack/dlpack.h>.

// Borrows a tensor in CPU memory, of bools, integers, or floats of 16 bits or more. The view lasts
// until the tensor's deleter is called. Do not write to one that is flagged read-only.
TENON_API tenon_status tenon_view_from_dlpack(const struct DLManagedTensorVersioned* managed,
                                              tenon_view* view);

// On success the tensor is released, and `managed` owns its memory until its deleter is called.
TENON_API tenon_status tenon_tensor_into_dlpack(tenon_tensor* tensor,
                                                struct DLManagedTensorVersioned** managed);

// Calls its deleter, if it has one.
TENON_API void tenon_dlpack_release(struct DLManagedTensorVersioned* managed);

#ifdef __cplusplus
}
#endif

#endif  // TENON_DLPACK_H_
