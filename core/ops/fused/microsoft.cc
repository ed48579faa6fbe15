#include "core/ops/fused/microsoft.h"

#include <vector>

#include "core/base/lasting.h"

namespace tenon {

std::span<const OpDef> MicrosoftOps() {
  static const auto& defs = LastingResult([] {
    std::vector<OpDef> all;
    for (const std::span<const OpDef> family :
         {MicrosoftAttentionOps(), MicrosoftLayerOps(), MicrosoftNormalizationOps(),
          MicrosoftQuantizedOps()}) {
      for (const OpDef& def : family) all.push_back(def);
    }
    return all;
  });
  return defs;
}

}  // namespace tenon
