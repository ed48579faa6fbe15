// The one place where a run-time dtype becomes a template argument.
#ifndef TENON_CORE_TENSOR_DISPATCH_H_
#define TENON_CORE_TENSOR_DISPATCH_H_

#include <cstdint>

#include "core/base/status.h"
#include "core/tensor/dtype.h"
#include "core/tensor/small_float.h"

// Every plain dtype with the C++ type of its elements.
#define TENON_FOR_EACH_DTYPE(X) \
  X(kBool, bool)                \
  X(kU8, uint8_t)               \
  X(kU16, uint16_t)             \
  X(kU32, uint32_t)             \
  X(kU64, uint64_t)             \
  X(kI8, int8_t)                \
  X(kI16, int16_t)              \
  X(kI32, int32_t)              \
  X(kI64, int64_t)              \
  X(kF16, Float16)              \
  X(kBF16, BFloat16)            \
  X(kF32, float)                \
  X(kF64, double)

namespace tenon {

// Calls `body`, a `[&]<typename T>() -> absl::Status`, with the dtype's element type. It is
// instantiated for kAllowed alone, and any other dtype is an error.
template <DTypeSet kAllowed = kPlainDTypes, typename Body>
absl::Status DispatchDType(DType dtype, const Body& body) {
  switch (dtype) {
#define TENON_DISPATCH_CASE(name, type)                                                    \
  case DType::name:                                                                        \
    if constexpr (kAllowed.contains(DType::name)) return body.template operator()<type>(); \
    break;
    TENON_FOR_EACH_DTYPE(TENON_DISPATCH_CASE)
#undef TENON_DISPATCH_CASE
    default:
      break;
  }
  TENON_RETURN_IF_ERROR(DTypeFromNumber(static_cast<int64_t>(dtype)).status());
  return UnsupportedError("dtype ", dtype, " is not supported here, only ", kAllowed.ToString());
}

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_DISPATCH_H_
