#include "core/kernels/simd/conv/depthwise_rows.h"

#include <algorithm>

#include "core/base/interrupt.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/depthwise_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

constexpr int kOutputs = DepthwiseLine::kOutputs;

// The sums and two weights take every register, so the inputs must come straight from memory.
HWY_INLINE void AddLoaded(const float* from, Floats weight, Floats& sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("vfmadd231ps %2, %1, %0"
      : "+v"(sum.raw)
      : "v"(weight.raw), "m"(*reinterpret_cast<const float (*)[kLanes]>(from)));
#else
  sum = hn::MulAdd(Load(from), weight, sum);
#endif
}

template <int kStride>
HWY_INLINE void Sum(const DepthwiseLine& line, int64_t first, Tile<kOutputs, 2>& tile) {
  tile.ForEach([&](Floats& sum, int /*i*/, int64_t j) HWY_ATTR { sum = Load(line.bias + j); });
  for (const DepthwiseLine::Tap& tap : line.taps) {
    const float* pixel = tap.pixel + first * kStride * kPanel;
    Forget(pixel);
    const Floats weights[] = {Load(tap.weights), Load(tap.weights + kLanes)};
    tile.ForEach([&](Floats& sum, int i, int64_t j) HWY_ATTR {
      AddLoaded(pixel + i * kStride * kPanel + j, weights[j / kLanes], sum);
    });
  }
}

// For a tile that is cut short, or that has a residual.
HWY_NOINLINE void StoreWithCare(const DepthwiseLine& line, int64_t first, const float* sums) {
  for (int64_t i = 0; i < std::min<int64_t>(kOutputs, line.width - first); ++i) {
    for (int64_t j = 0; j < line.channels; j += kLanes) {
      Floats sum = Load(sums + i * kPanel + j);
      if (line.residual.data != nullptr)
        sum = hn::Add(sum, LoadUpTo(line.residual.At(first + i, j).data, line.channels - j));
      StoreUpTo(Between(sum, Splat(line.min), Splat(line.max)), line.to.At(first + i, j).data,
                line.channels - j);
    }
  }
}

template <int kStride>
void ConvolveBy(const DepthwiseLine& line) {
  const bool plain = line.channels == kPanel && line.residual.data == nullptr;
  InterruptPoller poller;
  for (int64_t first = 0; first < line.width && !poller.Interrupted(kOutputs); first += kOutputs) {
    Tile<kOutputs, 2> tile;
    Sum<kStride>(line, first, tile);
    if (plain && first + kOutputs <= line.width) {
      const Floats low = Splat(line.min);
      const Floats high = Splat(line.max);
      Rows to = {line.to.data + first * line.to.stride, line.to.stride};
      Sweep(tile, to,
            [&](Floats& sum, float* place) HWY_ATTR { Store(Between(sum, low, high), place); });
    } else {
      float sums[kOutputs * kPanel];
      tile.ForEach([&](Floats& sum, int i, int64_t j)
                       HWY_ATTR { Store(sum, sums + i * kPanel + j); });
      StoreWithCare(line, first, sums);
    }
  }
}

void Convolve(const DepthwiseLine& line) {
  line.stride == 1 ? ConvolveBy<1>(line) : ConvolveBy<2>(line);
}

void Gather(ConstRows pixels, int64_t count, int64_t channels, float* to) {
  const bool reads_both = kPanel <= GemmRows::kOverrun || channels > kLanes;
  for (; count > 0; --count, pixels.data += pixels.stride, to += kPanel) {
    // For the next slab, which no hardware prefetcher foresees.
    PrefetchToL2(pixels.data + kPanel);
    if (kPanelLines == 2) PrefetchToL2(pixels.data + kPanel + kLanes);
    Store(Load(pixels.data), to);
    Store(reads_both ? Load(pixels.data + kLanes) : hn::Zero(kFloatTag), to + kLanes);
  }
}

}  // namespace

const DepthwiseRows* FindDepthwiseRows() {
  static constexpr DepthwiseRows kFunctions = {Convolve, Gather};
  return &kFunctions;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindDepthwiseRows);

const DepthwiseRows& BestDepthwiseRows() { return *TENON_DISPATCH(FindDepthwiseRows)(); }

}  // namespace tenon::simd
#endif
