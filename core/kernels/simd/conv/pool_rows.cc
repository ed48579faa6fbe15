#include "core/kernels/simd/conv/pool_rows.h"

#include <limits>

#include "core/base/interrupt.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/conv/pool_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// These must follow foreach_target.h.
#include "core/kernels/simd/common/tile-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <typename T>
struct Largest {
  using Element = T;
  using Vector = hn::Vec<hn::ScalableTag<T>>;
  static constexpr T kNothing =
      hwy::IsFloat<T>() ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::lowest();

  static HWY_INLINE Vector Combine(Vector earlier, Vector later) {
    if constexpr (hwy::IsFloat<T>()) {
      // AtLeast keeps a NaN in its first operand, and chooses alike between 0 and -0 on any CPU.
      return hn::IfThenElse(hn::IsNaN(later), later, AtLeast(earlier, later));
    } else {
      return hn::Max(earlier, later);
    }
  }
  static HWY_INLINE Vector Finish(Vector largest, Floats /*counted*/) { return largest; }
};

struct Average {
  using Element = float;
  static constexpr float kNothing = 0;

  static HWY_INLINE Floats Combine(Floats earlier, Floats later) { return hn::Add(earlier, later); }
  static HWY_INLINE Floats Finish(Floats sum, Floats counted) {
    return hn::Div(sum, hn::Max(counted, Splat(1)));
  }
};

template <typename Math, typename T = typename Math::Element>
class Pooling {
 public:
  static void Run(const PoolBlock& block) {
    // All lines first, so that no load waits for a store that it only overlaps.
    T* combined = reinterpret_cast<T*>(block.combined);
    for (const PooledLines& lines : block.lines) {
      CombineLines(block, lines, combined);
      combined += block.combined_stride;
    }
    if (hwy::IsFloat<T>() && block.channels == 1 && block.stride > 2 && block.stride <= 1 << 16)
      return AlongLines<0>(block);
    if (block.channels != 1 || block.stride > 2) return ByPixels(block);
    block.stride == 1 ? AlongLines<1>(block) : AlongLines<2>(block);
  }

 private:
  static constexpr hn::ScalableTag<T> kTag = {};
  static constexpr int64_t kStep = hn::MaxLanes(kTag);

  static HWY_INLINE void Fill(T* to, int64_t count) {
    for (int64_t i = 0; i < count; i += kStep)
      hn::StoreU(hn::Set(kTag, Math::kNothing), kTag, to + i);
  }

  // Each part overruns into the next.
  static HWY_INLINE void CombineLines(const PoolBlock& block, const PooledLines& lines, T* to) {
    const auto [first, layers, count, counted, result] = lines;
    const int64_t length = layers * count == 0 ? 0 : block.length;
    const int64_t line_stride = block.line_stride;
    Fill(to, block.before);
    to += block.before;
    for (int64_t i = 0; i < length; i += kStep) {
      if (HWY_UNLIKELY(layers * count > 256) && Interrupted()) return;
      const T* layer = reinterpret_cast<const T*>(first) + i;
      auto value = hn::LoadU(kTag, layer);
      for (int64_t z = 0, y = 1; z < layers; ++z, y = 0, layer += block.layer_stride) {
        for (; y < count; ++y)
          value = Math::Combine(value, hn::LoadU(kTag, layer + y * line_stride));
      }
      hn::StoreU(value, kTag, to + i);
    }
    Fill(to + length, block.length - length + block.after);
  }

  // A vector is neighbouring pixels of one plane. With a stride of 0 here, it gathers them.
  template <int kStride>
  static void AlongLines(PoolBlock block) {
    const auto load = [&](const T* line, int64_t x) HWY_ATTR {
      const T* from = line + x * block.stride;
      if constexpr (kStride == 0 && hwy::IsFloat<T>()) {
        const Ints lanes =
            hn::Min(hn::Iota(kIntTag, 0),
                    hn::Set(kIntTag, static_cast<int32_t>(std::min(block.outputs - x, kStep) - 1)));
        return hn::GatherIndex(
            kTag, from, hn::Mul(lanes, hn::Set(kIntTag, static_cast<int32_t>(block.stride))));
      }
      if constexpr (kStride == 1) return hn::LoadU(kTag, from);
      return hn::ConcatEven(kTag, hn::LoadU(kTag, from + kStep), hn::LoadU(kTag, from));
    };
    const T* combined = reinterpret_cast<const T*>(block.combined);
    for (const PooledLines& lines : block.lines) {
      for (int64_t x = 0; x < block.outputs; x += kStep) {
        if (HWY_UNLIKELY(block.taps > 256) && Interrupted()) return;
        auto value = load(combined, x);
        for (int64_t tap = 1; tap < block.taps; ++tap)
          value = Math::Combine(value, load(combined + tap * block.dilation, x));
        StoreSome(Math::Finish(value, hn::Mul(Load(block.counted + x), Splat(lines.counted))),
                  reinterpret_cast<T*>(lines.to) + x, block.outputs - x);
      }
      combined += block.combined_stride;
    }
  }

  // A vector is channels of one pixel.
  static void ByPixels(PoolBlock block) {
    const int64_t channels = block.channels;
    const T* combined = reinterpret_cast<const T*>(block.combined);
    for (const PooledLines& lines : block.lines) {
      T* to = reinterpret_cast<T*>(lines.to);
      for (int64_t x = 0; x < block.outputs; ++x, to += channels) {
        if (HWY_UNLIKELY(block.taps > 256) && Interrupted()) return;
        const T* pixel = combined + x * block.stride * channels;
        const Floats counted = Splat(block.counted[x] * lines.counted);
        for (int64_t i = 0; i < channels; i += kStep) {
          auto value = hn::LoadU(kTag, pixel + i);
          for (int64_t tap = 1; tap < block.taps; ++tap)
            value =
                Math::Combine(value, hn::LoadU(kTag, pixel + tap * block.dilation * channels + i));
          // The pixels that follow mend an overrun.
          StoreSome(Math::Finish(value, counted), to + i, (block.outputs - x) * channels - i);
        }
      }
      combined += block.combined_stride;
    }
  }
};

}  // namespace

PoolFunction FindPoolFunction(DType dtype, bool averages) {
  if (dtype == DType::kF32) return averages ? Pooling<Average>::Run : Pooling<Largest<float>>::Run;
  return dtype == DType::kU8 ? Pooling<Largest<uint8_t>>::Run : Pooling<Largest<int8_t>>::Run;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(FindPoolFunction);

PoolFunction BestPoolFunction(DType dtype, bool averages) {
  return TENON_DISPATCH(FindPoolFunction)(dtype, averages);
}

}  // namespace tenon::simd
#endif
