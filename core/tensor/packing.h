// Elements narrower than a byte, packed as in ONNX: one stream of bits, the lowest first. A store
// changes its own bits alone, but reads the bytes that it shares, so only one thread may write.
#ifndef TENON_CORE_TENSOR_PACKING_H_
#define TENON_CORE_TENSOR_PACKING_H_

#include <cstddef>
#include <cstdint>

#include "core/tensor/view.h"

namespace tenon {

inline constexpr DTypeSet kSignedPacked = {DType::kI4, DType::kI2};

// `offset` counts elements of `width` bits, which is below 8. Packed tensors are dense, so it is
// never negative.
inline uint8_t LoadPacked(const void* data, int64_t offset, size_t width) {
  const size_t first = offset * width;
  const uint8_t* bytes = static_cast<const uint8_t*>(data) + first / 8;
  const unsigned pair = first % 8 + width > 8 ? bytes[0] | bytes[1] << 8 : bytes[0];
  return (pair >> first % 8) & ((1U << width) - 1);
}

// Stores the low bits of `value`.
inline void StorePacked(void* data, int64_t offset, size_t width, uint64_t value) {
  const size_t first = offset * width;
  uint8_t* bytes = static_cast<uint8_t*>(data) + first / 8;
  const unsigned mask = ((1U << width) - 1) << first % 8;
  const unsigned bits = (value << first % 8) & mask;
  bytes[0] = (bytes[0] & ~mask) | bits;
  if (mask > 0xff) bytes[1] = (bytes[1] & ~mask >> 8) | bits >> 8;
}

// For new memory that is about to be written. No store reaches the bits after the last element,
// and ONNX wants them zero.
inline void ClearLastByte(const View& view) {
  if (kPacked.contains(view.dtype) && !view.empty()) view.as<uint8_t>()[view.bytes() - 1] = 0;
}

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_PACKING_H_
