// Element types, and sets of them.
#ifndef TENON_CORE_TENSOR_DTYPE_H_
#define TENON_CORE_TENSOR_DTYPE_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace tenon {

// Numbered as in ONNX and the C interface.
enum class DType : int32_t {
  kUndefined = 0,
  kF32 = 1,
  kU8 = 2,
  kI8 = 3,
  kU16 = 4,
  kI16 = 5,
  kI32 = 6,
  kI64 = 7,
  kBool = 9,  // One byte, 0 or 1.
  kF16 = 10,
  kF64 = 11,
  kU32 = 12,
  kU64 = 13,
  kBF16 = 16,
  kF8E4M3FN = 17,
  kF8E4M3FNUZ = 18,
  kF8E5M2 = 19,
  kF8E5M2FNUZ = 20,
  kU4 = 21,
  kI4 = 22,
  kF4E2M1 = 23,
  kF8E8M0 = 24,
  kU2 = 25,
  kI2 = 26,
  kF6E2M3 = 27,
  kF6E3M2 = 28,
};

// Both are 0 for kUndefined and for a number that is no DType.
size_t BitsOf(DType dtype);
// In bytes, rounded up.
size_t SizeOf(DType dtype);

// Such as "f32". Ends in NUL.
std::string_view DTypeName(DType dtype);
std::optional<DType> DTypeFromName(std::string_view name);

// Tells a type that ONNX has and Tenon lacks (unsupported) from a wrong number (invalid).
absl::StatusOr<DType> DTypeFromNumber(int64_t number);

template <typename Sink>
void AbslStringify(Sink& sink, DType dtype) {
  sink.Append(DTypeName(dtype));
}

class DTypeSet {
 public:
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits_ |= uint64_t{1} << static_cast<int>(dtype);
  }

  constexpr bool contains(DType dtype) const {
    const auto number = static_cast<uint32_t>(dtype);
    return number < 64 && ((bits_ >> number) & 1) != 0;
  }

  constexpr DTypeSet operator|(DTypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }

  std::vector<DType> members() const;
  std::string ToString() const;

  // Public so that a set can be a template argument.
  uint64_t bits_ = 0;  // NOLINT(readability-identifier-naming)
};

inline constexpr DTypeSet kHalfFloats = {DType::kF16, DType::kBF16};
inline constexpr DTypeSet kFloats = kHalfFloats | DTypeSet{DType::kF32, DType::kF64};
inline constexpr DTypeSet kSignedIntegers = {DType::kI8, DType::kI16, DType::kI32, DType::kI64};
inline constexpr DTypeSet kUnsignedIntegers = {DType::kU8, DType::kU16, DType::kU32, DType::kU64};
inline constexpr DTypeSet kIntegers = kSignedIntegers | kUnsignedIntegers;
inline constexpr DTypeSet kIndices = {DType::kI32, DType::kI64};
inline constexpr DTypeSet kNumbers = kFloats | kIntegers;
// What ONNX allows for most sums and products.
inline constexpr DTypeSet kWideNumbers = kFloats | kIndices | DTypeSet{DType::kU32, DType::kU64};
inline constexpr DTypeSet kBools = {DType::kBool};
// Those that operators compute with.
inline constexpr DTypeSet kPlainDTypes = kNumbers | kBools;

// The rest are only converted and moved.
inline constexpr DTypeSet kStorageFloats = {DType::kF8E4M3FN,   DType::kF8E4M3FNUZ, DType::kF8E5M2,
                                            DType::kF8E5M2FNUZ, DType::kF8E8M0,     DType::kF4E2M1,
                                            DType::kF6E2M3,     DType::kF6E3M2};
// Narrower than a byte, and packed from the lowest bit up. A tensor of these is always dense.
inline constexpr DTypeSet kPacked = {DType::kU4, DType::kI4,     DType::kF4E2M1, DType::kU2,
                                     DType::kI2, DType::kF6E2M3, DType::kF6E3M2};
inline constexpr DTypeSet kAllDTypes = kPlainDTypes | kStorageFloats | kPacked;
inline constexpr DTypeSet kAllFloats = kFloats | kStorageFloats;

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_DTYPE_H_
