// Element types, and the plain struct in which the caller's buffers cross the interface.
#ifndef TENON_VIEW_H_
#define TENON_VIEW_H_

#include "tenon/status.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TENON_MAX_RANK 8

// Fast kernels may read this far past a tensor's last element. A view whose `size` leaves less
// room is still safe, but may be copied first.
#define TENON_SPARE_BYTES 64

// Numbered as in ONNX.
typedef int32_t tenon_dtype;
enum {
  TENON_UNDEFINED = 0,  // A zeroed view stands for an absent optional input.
  TENON_F32 = 1,
  TENON_U8 = 2,
  TENON_I8 = 3,
  TENON_U16 = 4,
  TENON_I16 = 5,
  TENON_I32 = 6,
  TENON_I64 = 7,
  TENON_BOOL = 9,  // One byte, 0 or 1.
  TENON_F16 = 10,
  TENON_F64 = 11,
  TENON_U32 = 12,
  TENON_U64 = 13,
  TENON_BF16 = 16,
  // The rest are only stored, converted and reshaped. Those of 2, 4 and 6 bits are packed as one
  // stream of bits, the lowest first, and their views must be dense. A write to such a view keeps
  // the bits of its last byte that lie past its last element.
  TENON_F8E4M3FN = 17,
  TENON_F8E4M3FNUZ = 18,
  TENON_F8E5M2 = 19,
  TENON_F8E5M2FNUZ = 20,
  TENON_U4 = 21,
  TENON_I4 = 22,
  TENON_F4E2M1 = 23,
  TENON_F8E8M0 = 24,
  TENON_U2 = 25,
  TENON_I2 = 26,
  TENON_F6E2M3 = 27,
  TENON_F6E3M2 = 28
};

// Bits per element, or 0 for an unknown dtype.
TENON_API size_t tenon_dtype_bits(tenon_dtype dtype);

// The same in bytes, rounded up.
TENON_API size_t tenon_dtype_size(tenon_dtype dtype);

// A static name such as "f32", or "unknown".
TENON_API const char* tenon_dtype_name(tenon_dtype dtype);

// A borrowed tensor. Every element must lie within the `size` bytes at `data`, aligned to its own
// size; calls check that. Tenon never writes to an input.
typedef struct tenon_view {
  void* data;
  size_t size;    // Readable bytes at `data`.
  size_t offset;  // Bytes from `data` to the element whose indices are all 0.
  tenon_dtype dtype;
  int32_t rank;
  int64_t shape[TENON_MAX_RANK];
  int64_t strides[TENON_MAX_RANK];  // In elements; may be zero or negative.
} tenon_view;

typedef struct tenon_named_view {
  const char* name;
  tenon_view view;
} tenon_named_view;

// A row-major view without gaps. A bad rank or shape is reported by the call that takes the view.
static inline tenon_view tenon_dense_view(const void* data, tenon_dtype dtype, int32_t rank,
                                          const int64_t* shape) {
  tenon_view view = {(void*)data, 0, 0, dtype, rank, {0}, {0}};
  uint64_t count = 1;
  for (int32_t axis = rank <= TENON_MAX_RANK ? rank - 1 : -1; axis >= 0; --axis) {
    view.shape[axis] = shape[axis];
    view.strides[axis] = (int64_t)count;
    count *= (uint64_t)shape[axis];
  }
  view.size = ((size_t)count * tenon_dtype_bits(dtype) + 7) / 8;
  return view;
}

// An interleaved image as a (1, height, width, channels) view. `row_bytes` is the distance between
// rows, or 0 if they have no padding; the last row needs none. If it is not a whole number of
// elements, the view gets a rank of -1, which every call refuses.
static inline tenon_view tenon_image_view(const void* data, tenon_dtype dtype, int64_t width,
                                          int64_t height, int64_t channels, size_t row_bytes) {
  const int64_t shape[4] = {1, height, width, channels};
  const size_t element = tenon_dtype_size(dtype);
  tenon_view view = tenon_dense_view(data, dtype, 4, shape);
  if (row_bytes != 0 && view.size != 0) {
    view.size = (size_t)(height - 1) * row_bytes + (size_t)view.strides[1] * element;
    view.strides[1] = (int64_t)(row_bytes / element);
    view.rank = row_bytes % element == 0 ? 4 : -1;
  }
  return view;
}

#ifdef __cplusplus
}
#endif

#endif  // TENON_VIEW_H_
