// Dense, row-major tensors that own their memory, with TENON_SPARE_BYTES after it.
#ifndef TENON_TENSOR_H_
#define TENON_TENSOR_H_

#include "tenon/context.h"
#include "tenon/view.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_tensor tenon_tensor;

// A tensor of zeros.
TENON_API tenon_status tenon_tensor_create(const tenon_context* context, tenon_dtype dtype,
                                           int32_t rank, const int64_t* shape,
                                           tenon_tensor** tensor);

// A copy of any view.
TENON_API tenon_status tenon_tensor_from_view(const tenon_context* context, const tenon_view* view,
                                              tenon_tensor** tensor);

// Decodes a serialised ONNX TensorProto: the contents of a .pb file.
TENON_API tenon_status tenon_tensor_from_onnx(const tenon_context* context, const void* bytes,
                                              size_t size, tenon_tensor** tensor);

// The contents of a .npy file, as a list of u8. A dtype that NumPy lacks becomes f32.
TENON_API tenon_status tenon_tensor_to_npy(const tenon_context* context, const tenon_tensor* tensor,
                                           tenon_tensor** file);

// The tensor's own memory, which no other handle shares. Writable, and valid until release.
TENON_API tenon_status tenon_tensor_view(const tenon_tensor* tensor, tenon_view* view);

TENON_API void tenon_tensor_release(tenon_tensor* tensor);

#ifdef __cplusplus
}
#endif

#endif  // TENON_TENSOR_H_
