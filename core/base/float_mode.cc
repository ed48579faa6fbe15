#include "core/base/float_mode.h"

namespace tenon {

#if defined(__x86_64__)

constexpr uint32_t kRaisedFlags = 0x3f;
constexpr uint32_t kAllMasked = 0x1f80;
constexpr uint32_t kFlushBoth = 0x8040;

FloatMode FloatMode::Current() { return FloatMode(__builtin_ia32_stmxcsr() & ~kRaisedFlags); }
FloatMode FloatMode::Standard() { return FloatMode(kAllMasked); }
FloatMode FloatMode::FlushDenormals() { return FloatMode(kAllMasked | kFlushBoth); }
void FloatMode::Apply() const { __builtin_ia32_ldmxcsr(static_cast<uint32_t>(bits_)); }

#else
#error "Tenon supports x86-64 only."
#endif

}  // namespace tenon
