#include "core/tensor/dtype.h"

#include <array>

#include "absl/strings/str_join.h"

namespace tenon {
namespace {

struct Facts {
  std::string_view name;
  size_t bits = 0;  // 0 where Tenon lacks the type.
};

// Indexed by ONNX's number.
constexpr auto kFacts = std::to_array<Facts>({
    {"undefined"},     {"f32", 32},  {"u8", 8},       {"i8", 8},         {"u16", 16},
    {"i16", 16},       {"i32", 32},  {"i64", 64},     {"string"},        {"bool", 8},
    {"f16", 16},       {"f64", 64},  {"u32", 32},     {"u64", 64},       {"complex64"},
    {"complex128"},    {"bf16", 16}, {"f8e4m3fn", 8}, {"f8e4m3fnuz", 8}, {"f8e5m2", 8},
    {"f8e5m2fnuz", 8}, {"u4", 4},    {"i4", 4},       {"f4e2m1", 4},     {"f8e8m0", 8},
    {"u2", 2},         {"i2", 2},    {"f6e2m3", 6},   {"f6e3m2", 6},
});

Facts FactsOf(int64_t number) {
  return number >= 0 && number < std::ssize(kFacts) ? kFacts[number] : Facts{"unknown"};
}

}  // namespace

size_t BitsOf(DType dtype) { return FactsOf(static_cast<int64_t>(dtype)).bits; }

size_t SizeOf(DType dtype) { return (BitsOf(dtype) + 7) / 8; }

std::string_view DTypeName(DType dtype) { return FactsOf(static_cast<int64_t>(dtype)).name; }

std::optional<DType> DTypeFromName(std::string_view name) {
  for (size_t number = 0; number < kFacts.size(); ++number) {
    if (kFacts[number].name == name && kFacts[number].bits != 0) return static_cast<DType>(number);
  }
  return std::nullopt;
}

absl::StatusOr<DType> DTypeFromNumber(int64_t number) {
  if (number <= 0 || number >= std::ssize(kFacts)) return InvalidError("unknown dtype ", number);
  if (kFacts[number].bits == 0) {
    return UnsupportedError("dtype ", kFacts[number].name, " is not supported");
  }
  return static_cast<DType>(number);
}

std::vector<DType> DTypeSet::members() const {
  std::vector<DType> dtypes;
  for (size_t number = 0; number < kFacts.size(); ++number) {
    if (contains(static_cast<DType>(number))) dtypes.push_back(static_cast<DType>(number));
  }
  return dtypes;
}

std::string DTypeSet::ToString() const { return absl::StrJoin(members(), ", "); }

}  // namespace tenon
