// Elements of 4 bits, packed as in ONNX: two to a byte, the first in its low half.
#ifndef TENON_CORE_TENSOR_NIBBLES_H_
#define TENON_CORE_TENSOR_NIBBLES_H_

#include <cstdint>

namespace tenon {

inline uint8_t LoadNibble(const void* data, int64_t offset) {
  return (static_cast<const uint8_t*>(data)[offset / 2] >> (offset % 2 * 4)) & 0xf;
}

// They must be stored in order, by one thread: the first of a byte clears the second.
inline void StoreNibble(void* data, int64_t offset, int64_t bits) {
  uint8_t& byte = static_cast<uint8_t*>(data)[offset / 2];
  byte = offset % 2 == 0 ? bits & 0xf : (byte & 0xf) | (bits & 0xf) << 4;
}

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_NIBBLES_H_
