#include "core/kernels/simd/target.h"

#include <cstdint>

#include "core/kernels/simd/dispatch.h"
#include "hwy/targets.h"

namespace tenon::simd {

std::string_view TargetName() {
  CapTargets();
  const int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  return hwy::TargetName(targets & -targets);  // The best has the lowest bit.
}

}  // namespace tenon::simd
