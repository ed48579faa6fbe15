#include "core/kernels/algorithm_attributes.h"

#include <array>
#include <string_view>

namespace tenon {

std::string AttributesText(AlgorithmAttributes attributes) {
  constexpr std::array<std::string_view, 4> kNames = {
      "REPRODUCIBLE", "NAIVE", "USABLE_DEPEND_ON_SHAPE", "ACCURACY_DEPEND_ON_BATCH"};
  std::string text;
  for (size_t bit = 0; bit < 32; ++bit) {
    if (((attributes >> bit) & 1) == 0) continue;
    if (!text.empty()) text += " | ";
    text += bit < kNames.size() ? kNames[bit] : "UNKNOWN";
  }
  return text.empty() ? "DEFAULT" : text;
}

}  // namespace tenon
