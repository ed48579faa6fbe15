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
};

// In bytes; 0 for kUndefined and for a number that is no DType.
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
inline constexpr DTypeSet kBools = {DType::kBool};
inline constexpr DTypeSet kAllDTypes = kNumbers | kBools;

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_DTYPE_H_
