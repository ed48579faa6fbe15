#include "core/kernels/simd/product/microkernel.h"

#include <algorithm>
#include <vector>

#include "core/base/lasting.h"
#include "core/kernels/simd/product/microkernels/files.h"

namespace tenon::simd {

std::span<const Microkernel* const> Microkernels() {
  static const auto& table = LastingResult([] {
    std::vector<const Microkernel*> all;
    for (const MicrokernelList list : {
             F32Microkernels(),
             HalfMicrokernels(),
             BlockMicrokernels(),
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

const Microkernel& SecondMicrokernel() { return F32Microkernels()[1]; }

}  // namespace tenon::simd
