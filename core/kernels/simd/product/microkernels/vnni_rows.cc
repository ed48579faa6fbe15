// u8 by i8 with VNNI: that of AVX-512, or AVX-VNNI on CPUs that have only AVX2.
#include "core/base/os/cpu.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/vnni_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/product/microkernels/integer_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
namespace {

struct VnniMath : IntegerMath {
  static HWY_INLINE void Add(Ints codes, Ints weights, Ints& sum) {
    AddMixedQuads(codes, weights, sum);
  }
};

}  // namespace

MicrokernelList ListVnni() {
  static constexpr Microkernel kList[] = {
      IntegerMicrokernel<VnniMath>(kVnniInstructions, DType::kU8)};
  if (!HasExtension(kVnniExtension)) return {};
  return kList;
}
#else
MicrokernelList ListVnni() { return {}; }
#endif

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListVnni);

MicrokernelList VnniMicrokernels() { return TENON_DISPATCH(ListVnni)(); }

}  // namespace tenon::simd
#endif
