#include "core/tensor/dtype.h"

#include <array>

#include "absl/strings/str_join.h"

namespace tenon {
namespace {

struct Facts {
  std::string_view name;
  size_t size = 0;  // 0 where Tenon lacks the type.
};

// Indexed by ONNX's number.
constexpr auto kFacts = std::to_array<Facts>({
    {"undefined"},  {"f32", 4}, {"u8", 1},      {"i8", 1},      {"u16", 2},  {"i16", 2},
    {"i32", 4},     {"i64", 8}, {"string"},     {"bool", 1},    {"f16", 2},  {"f64", 8},
    {"u32", 4},     {"u64", 8}, {"complex64"},  {"complex128"}, {"bf16", 2}, {"f8e4m3fn"},
    {"f8e4m3fnuz"}, {"f8e5m2"}, {"f8e5m2fnuz"}, {"u4"},         {"i4"},      {"f4e2m1"},
    {"f8e8m0"},     {"u2"},     {"i2"},
});

Facts FactsOf(int64_t number) {
  return number >= 0 && number < std::ssize(kFacts) ? kFacts[number] : Facts{"unknown"};
}

}  // namespace

size_t SizeOf(DType dtype) { return FactsOf(static_cast<int64_t>(dtype)).size; }

std::string_view DTypeName(DType dtype) { return FactsOf(static_cast<int64_t>(dtype)).name; }

std::optional<DType> DTypeFromName(std::string_view name) {
  for (size_t number = 0; number < kFacts.size(); ++number) {
    if (kFacts[number].name == name && kFacts[number].size != 0) return static_cast<DType>(number);
  }
  return std::nullopt;
}

absl::StatusOr<DType> DTypeFromNumber(int64_t number) {
  if (number <= 0 || number >= std::ssize(kFacts)) return InvalidError("unknown dtype ", number);
  if (kFacts[number].size == 0) {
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
