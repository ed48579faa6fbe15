#include "core/kernels/simd/common/dispatch.h"

#include <cstdint>

#include "core/base/os/cpu.h"
#include "hwy/targets.h"

namespace tenon::simd {

void ChooseTarget() {
#if HWY_ARCH_X86_64  // Elsewhere there is one target.
  [[maybe_unused]] static const bool chosen = [] {
    // Each file takes the best of these that it was built for.
    int64_t targets = HWY_SSE2;
    if (ActiveIsa() >= Isa::kAvx2) targets |= HWY_AVX2;
    if (ActiveIsa() == Isa::kAvx512) targets |= HWY_AVX3;
    hwy::GetChosenTarget().Update(targets);
    return true;
  }();
#endif
}

}  // namespace tenon::simd
