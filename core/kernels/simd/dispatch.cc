#include "core/kernels/simd/dispatch.h"

#include <cstdint>

#include "core/base/cpu.h"
#include "hwy/targets.h"

namespace tenon::simd {

void CapTargets() {
#if HWY_ARCH_X86  // Elsewhere there is one target.
  [[maybe_unused]] static const bool capped = [] {
    const Isa cap = MaxAllowedIsa();
    if (cap == Isa::kAvx512) return false;
    // Better targets have lower bits.
    const int64_t best = cap == Isa::kAvx2 ? HWY_AVX2 : HWY_SSE2;
    hwy::DisableTargets(best - 1);
    // SupportedTargets lifts the cap until the next Update, so it may run only here, while other
    // threads wait.
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    return true;
  }();
#endif
}

}  // namespace tenon::simd
