#include "core/base/float_mode.h"

#include <cfenv>

namespace tenon {

#if defined(__x86_64__)

constexpr uint32_t kRaisedFlags = 0x3f;
constexpr uint32_t kAllMasked = 0x1f80;
constexpr uint32_t kFlushBoth = 0x8040;

FloatMode FloatMode::Current() { return FloatMode(__builtin_ia32_stmxcsr() & ~kRaisedFlags); }
FloatMode FloatMode::Standard() { return FloatMode(kAllMasked); }
FloatMode FloatMode::FlushDenormals() { return FloatMode(kAllMasked | kFlushBoth); }
void FloatMode::Apply() const { __builtin_ia32_ldmxcsr(static_cast<uint32_t>(bits_)); }

#elif defined(__aarch64__)

constexpr uint64_t kFlushBoth = 1 << 24;

FloatMode FloatMode::Current() {
  uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return FloatMode(bits);
}
FloatMode FloatMode::Standard() { return FloatMode(0); }
FloatMode FloatMode::FlushDenormals() { return FloatMode(kFlushBoth); }
void FloatMode::Apply() const { asm volatile("msr fpcr, %0" : : "r"(bits_) : "memory"); }

#else

// The standard knows only of rounding.
FloatMode FloatMode::Current() { return FloatMode(std::fegetround()); }
FloatMode FloatMode::Standard() { return FloatMode(FE_TONEAREST); }
FloatMode FloatMode::FlushDenormals() { return Standard(); }
void FloatMode::Apply() const { std::fesetround(static_cast<int>(bits_)); }

#endif

}  // namespace tenon
