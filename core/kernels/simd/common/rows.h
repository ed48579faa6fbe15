// A matrix whose rows are dense, as an address and a stride.
#ifndef TENON_CORE_KERNELS_SIMD_COMMON_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_COMMON_ROWS_H_

#include <cstddef>
#include <cstdint>

namespace tenon::simd {

template <typename T>
struct RowsOf {
  RowsOf At(int64_t row, int64_t column) const {
    return {data == nullptr ? nullptr : data + row * stride + column, stride};
  }

  RowsOf<const std::byte> AsBytes() const {
    return {reinterpret_cast<const std::byte*>(data), stride * static_cast<int64_t>(sizeof(T))};
  }

  T* data = nullptr;
  int64_t stride = 0;
};
using Rows = RowsOf<float>;
using ConstRows = RowsOf<const float>;

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_COMMON_ROWS_H_
