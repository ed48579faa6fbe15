#include "core/kernels/simd/product/microkernel.h"

#include <algorithm>
#include <vector>

#include "core/base/lasting.h"
#include "core/base/os/cpu.h"
#include "core/kernels/simd/product/microkernels/files.h"

namespace tenon::simd {

std::span<const Microkernel* const> Microkernels() {
  static const auto& table = LastingResult([] {
    std::vector<const Microkernel*> all;
    for (const MicrokernelList list : {
             F32Microkernels(),
             HalfMicrokernels(),
             Bf16Microkernels(),
             BlockMicrokernels(),
             QuadMicrokernels(),
             VnniMicrokernels(),
             I8mmMicrokernels(),
             DotProductMicrokernels(),
             SaturatingMicrokernels(),
         }) {
      for (const Microkernel& microkernel : list) all.push_back(&microkernel);
    }
    return all;
  });
  return table;
}

const Microkernel& FindMicrokernel(WeightFormat weights, int64_t panel_width) {
  return **std::ranges::find_if(Microkernels(), [&](const Microkernel* microkernel) {
    return microkernel->weights == weights &&
           (panel_width == 0 || microkernel->panel_width == panel_width);
  });
}

const Microkernel* MicrokernelOf(Variant variant) {
  if (variant == Variant::kBf16) return &FindMicrokernel(WeightFormat::kBf16Pairs);
  return variant == Variant::kSecondTile ? &F32Microkernels()[1] : nullptr;
}

bool IsPreferred(Variant variant) {
  return variant == Variant::kDefault || (variant == Variant::kBf16 && HasBf16Products());
}

}  // namespace tenon::simd
