#include "core/graph/decompose/decompose_microsoft.h"

#include <vector>

#include "core/base/lasting.h"

namespace tenon {

ValueId MoveAxis(Parts& parts, ValueId value, int64_t from, int64_t to) {
  return parts.Emit("MoveAxis", {value}, {{"from", from}, {"to", to}});
}

ValueId Plus(Parts& parts, ValueId value, ValueId term) {
  return term == kNoValue ? value : parts.Emit("Add", {value, term});
}

ValueId LengthOf(Parts& parts, ValueId value, int64_t axis) {
  return parts.Emit("Shape", {value}, {{"start", axis}, {"end", axis == -1 ? kMaxRank : axis + 1}});
}

ValueId CountTo(Parts& parts, ValueId count) {
  return parts.Emit("Range", {parts.Int(0), count, parts.Int(1)});
}

std::span<const Recipe> MicrosoftRecipes() {
  static const auto& recipes = LastingResult([] {
    std::vector<Recipe> all;
    for (const std::span<const Recipe> family :
         {MicrosoftAttentionRecipes(), MicrosoftLayerRecipes(), MicrosoftNormalizationRecipes(),
          MicrosoftPositionRecipes(), MicrosoftQuantizedRecipes()}) {
      all.insert(all.end(), family.begin(), family.end());
    }
    return all;
  });
  return recipes;
}

}  // namespace tenon
