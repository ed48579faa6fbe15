#include "core/ops/schema/attribute_types.h"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace tenon {

AttributeValue Widened(AttributeValue value, AttributeType type) {
  using enum AttributeType;
  if (const auto* whole = std::get_if<int64_t>(&value)) {
    if (type == kInts) return std::vector<int64_t>{*whole};
    if (type == kFloat) return static_cast<float>(*whole);
    if (type == kFloats) return std::vector<float>{static_cast<float>(*whole)};
  }
  if (const auto* real = std::get_if<float>(&value); real != nullptr && type == kFloats) {
    return std::vector<float>{*real};
  }
  if (const auto* text = std::get_if<std::string>(&value); text != nullptr && type == kStrings) {
    return std::vector<std::string>{*text};
  }
  if (const auto* list = std::get_if<std::vector<int64_t>>(&value);
      list != nullptr && type == kFloats) {
    return std::vector<float>(list->begin(), list->end());
  }
  return value;
}

}  // namespace tenon
