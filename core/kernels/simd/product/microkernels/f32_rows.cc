// f32 by f32, in two shapes of tile for each instruction set.
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"
#include "core/kernels/simd/product/microkernels/files.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/product/microkernels/f32_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/product/microkernels/float_math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats LoadFloats(const std::byte* from) {
  return Load(reinterpret_cast<const float*>(from));
}

template <int kVectors>
using FloatReader = PlainReader<kVectors, LoadFloats>;

template <int kVectors>
constexpr Microkernel kOfVectors = {
    .instructions = kInstructionSet,
    .tile_rows = TileRows(kVectors),
    .panel_width = kVectors * kLanes,
    .lanes = kLanes,
    .multiply = MultiplyPanel<FloatMath, FloatReader, kVectors>,
    .stream = Stream<FloatReader, kVectors, /*kMostVectors=*/4, /*kBytes=*/4, /*kMostRows=*/2>};

}  // namespace

MicrokernelList ListF32() {
  // One of them has two vectors, as a depthwise convolution's slab does.
  static constexpr Microkernel kList[] = {kOfVectors<kPanelVectors>,
                                          kOfVectors < kPanelVectors == 2 ? 3 : 2 > };
  return kList;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ListF32);

MicrokernelList F32Microkernels() { return TENON_DISPATCH(ListF32)(); }

}  // namespace tenon::simd
#endif
