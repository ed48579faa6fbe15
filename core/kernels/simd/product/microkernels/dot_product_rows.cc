// i8 by i8 with Arm's dot-product instructions.
#include "core/base/os/cpu.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/dot_product_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/product/microkernels/integer_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

#if HWY_ARCH_ARM_A64
namespace {

struct DotProductMath : IntegerMath {
  static HWY_INLINE void Add(Ints codes, Ints weights, Ints& sum) {
    AddSignedQuads(codes, weights, sum);
  }
};

}  // namespace

MicrokernelList ListDotProduct() {
  static constexpr Microkernel kList[] = {
      IntegerMicrokernel<DotProductMath>("neon_dotprod", DType::kI8)};
  if (!HasExtension(Extension::kDotProduct)) return {};
  return kList;
}
#else
MicrokernelList ListDotProduct() { return {}; }
#endif

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListDotProduct);

MicrokernelList DotProductMicrokernels() { return TENON_DISPATCH(ListDotProduct)(); }

}  // namespace tenon::simd
#endif
