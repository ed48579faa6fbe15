#include "core/kernels/simd/image/recolor_rows.h"

#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/common/wide_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/recolor_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/pixels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using D = hn::Repartition<float, Bytes>;
using V = hn::Vec<D>;
using ByteVector = hn::Vec<Bytes>;
using Row = std::array<float, 4>;
static_assert(Recoloring::kBlock % kBytes == 0);

// A vector of bytes is made from four of floats, whose 128-bit blocks are narrowed each by itself.
// So vector i has pixels 4i to 4i + 3 of each 16.
template <bool kTwoWindows>
class Reader {
 public:
  // `place` says where the bytes lie.
  HWY_INLINE Reader(const Recoloring::Picker& picker, const Recoloring::Picker& place,
                    const PlaneRows& rows)
      : masks_{hn::LoadDup128(Bytes(), picker.masks[0].data()),
               hn::LoadDup128(Bytes(), picker.masks[1].data())},
        row_(rows[place.plane]),
        quad_bytes_(place.quad_bytes) {}

  HWY_INLINE V Read(int64_t quad) const {
    const auto window = [&](int64_t i) HWY_ATTR {
      const uint8_t* from = row_ + quad * quad_bytes_ + 16 * i;
      return PickBytes(LoadBlocks(Bytes(), from, 4 * quad_bytes_), masks_[i]);
    };
    const ByteVector bytes = kTwoWindows ? hn::Or(window(0), window(1)) : window(0);
    return hn::ConvertTo(D(), hn::BitCast(hn::RebindToSigned<D>(), bytes));
  }

 private:
  ByteVector masks_[2];
  const uint8_t* row_;
  int64_t quad_bytes_;
};

struct Color {
  V a, b, c;
};

// Even lanes take one row of the matrix, and odd lanes another.
class Mixer {
 public:
  HWY_INLINE Mixer(const Row& even, const Row& odd, float scale) {
    // The bias also rounds, with a little to spare for a tie that f32 just missed.
    for (int i = 0; i < 4; ++i) {
      const V both = hn::OddEven(hn::Set(D(), odd[i]), hn::Set(D(), even[i]));
      weights_[i] =
          i < 3 ? hn::Mul(both, hn::Set(D(), scale)) : hn::Add(both, hn::Set(D(), 0.5F + 0x1p-13F));
    }
  }

  HWY_INLINE V Mix(const Color& color) const {
    const V sum = hn::MulAdd(color.b, weights_[1], hn::MulAdd(color.c, weights_[2], weights_[3]));
    return hn::MulAdd(color.a, weights_[0], sum);
  }

 private:
  V weights_[4];
};

// Truncates and saturates.
HWY_INLINE ByteVector Narrowed(const V (&quads)[4]) {
  const hn::Repartition<int16_t, D> shorts;
  const auto whole = [&](int i) HWY_ATTR {
    return hn::ConvertInRangeTo(hn::RebindToSigned<D>(), quads[i]);
  };
  return hn::ReorderDemote2To(Bytes(), hn::ReorderDemote2To(shorts, whole(0), whole(1)),
                              hn::ReorderDemote2To(shorts, whole(2), whole(3)));
}

// With kOnePlane, the compiler sees that the components share their loads.
template <bool kTwoWindows, bool kOnePlane>
struct ColorReader {
  HWY_INLINE ColorReader(const Recoloring& plan, const PlaneRows& rows)
      : a(plan.pickers[0], plan.pickers[0], rows),
        b(plan.pickers[1], plan.pickers[kOnePlane ? 0 : 1], rows),
        c(plan.pickers[2], plan.pickers[kOnePlane ? 0 : 2], rows) {}

  HWY_INLINE Color Read(int64_t quad) const { return {a.Read(quad), b.Read(quad), c.Read(quad)}; }

  Reader<kTwoWindows> a, b, c;
};

template <bool kTwoWindows>
HWY_FLATTEN void ToPixels(const Recoloring& plan, const PlaneRows& rows, int64_t width,
                          uint8_t* out) {
  const ColorReader<kTwoWindows, kTwoWindows> reader(plan, rows);
  const Reader<kTwoWindows> alpha(plan.pickers[3], plan.pickers[3], rows);
  const Mixer mixers[3] = {{plan.matrix[0], plan.matrix[0], 1},
                           {plan.matrix[1], plan.matrix[1], 1},
                           {plan.matrix[2], plan.matrix[2], 1}};
  const int channels = plan.channels;
  const float alpha_scale = plan.alpha_scale;
  for (int64_t x = 0; x < width; x += kBytes, out += kBytes * channels) {
    V mixed[3][4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const Color color = reader.Read(x / 4 + i);
#pragma GCC unroll 3
      for (int c = 0; c < 3; ++c) mixed[c][i] = mixers[c].Mix(color);
    }
    Channels pixels = {Narrowed(mixed[0]), Narrowed(mixed[1]), Narrowed(mixed[2]),
                       hn::Set(Bytes(), 255)};
    if (channels == 4 && alpha_scale != 0) {
      for (int i = 0; i < 4; ++i)
        mixed[0][i] =
            hn::MulAdd(alpha.Read(x / 4 + i), hn::Set(D(), alpha_scale), hn::Set(D(), 0.5F));
      pixels.of[3] = Narrowed(mixed[0]);
    }
    if (channels == 1) StorePixels<1>(pixels, out);
    if (channels == 3) StorePixels<3>(pixels, out);
    if (channels == 4) StorePixels<4>(pixels, out);
  }
}

template <bool kTwoWindows, bool kOnePlane>
HWY_FLATTEN void ToYuv(const Recoloring& plan, const std::array<PlaneRows, 2>& rows, int64_t width,
                       const RecolorTargets targets) {
  const ColorReader<kTwoWindows, kOnePlane> upper_row(plan, rows[0]);
  const ColorReader<kTwoWindows, kOnePlane> lower_row(plan, rows[1]);
  const Mixer luma(plan.matrix[0], plan.matrix[0], 1);
  const Mixer chroma(plan.matrix[1], plan.matrix[2], 0.25F);
  const bool planar = plan.planes == 3;
  const auto square = [](V upper, V lower) HWY_ATTR {
    const V columns = hn::Add(upper, lower);
    return hn::Add(columns, hn::Reverse2(D(), columns));
  };
  for (int64_t x = 0; x < width; x += kBytes) {
    V mixed[3][4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const Color upper = upper_row.Read(x / 4 + i);
      const Color lower = lower_row.Read(x / 4 + i);
      mixed[0][i] = luma.Mix(upper);
      mixed[1][i] = luma.Mix(lower);
      mixed[2][i] = chroma.Mix(
          {square(upper.a, lower.a), square(upper.b, lower.b), square(upper.c, lower.c)});
    }
    hn::StoreU(Narrowed(mixed[0]), Bytes(), targets.rows[0] + x);
    hn::StoreU(Narrowed(mixed[1]), Bytes(), targets.rows[1] + x);
    const ByteVector pairs = Narrowed(mixed[2]);
    if (planar) {
      const hn::Half<Bytes> half;
      hn::StoreU(hn::LowerHalf(hn::ConcatEven(Bytes(), pairs, pairs)), half,
                 targets.chroma[0] + x / 2);
      hn::StoreU(hn::LowerHalf(hn::ConcatOdd(Bytes(), pairs, pairs)), half,
                 targets.chroma[1] + x / 2);
    } else {
      hn::StoreU(pairs, Bytes(), targets.chroma[0] + x);
    }
  }
}

void RecolorRows(const Recoloring& plan, const std::array<PlaneRows, 2>& rows, int64_t width,
                 const RecolorTargets& targets) {
  // Only pixels of three or four deep channels, which lie in one plane, need two.
  const bool two_windows = plan.pickers[0].quad_bytes > 16;
  if (plan.planes == 1)
    return (two_windows ? ToPixels<true> : ToPixels<false>)(plan, rows[0], width, targets.rows[0]);
  if (two_windows) return ToYuv<true, true>(plan, rows, width, targets);
  const bool one_plane = plan.pickers[1].plane == 0;
  (one_plane ? ToYuv<false, true> : ToYuv<false, false>)(plan, rows, width, targets);
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(RecolorRows);

Recoloring Recoloring::Of(const ColorParams& params) {
  constexpr uint8_t kZero = 0x80;
  const FormatInfo& format = params.source();
  const auto size = static_cast<int>(SizeOf(params.dtype));
  Recoloring plan = {.channels = params.channels(), .planes = params.target().planes};
  for (size_t i = 0; i < plan.pickers.size(); ++i) {
    const Component component = i < 3 ? format.components[i] : Component{0, 3, 4};
    Picker& picker = plan.pickers[i];
    picker = {component.plane, int64_t{4 >> component.x_shift} * component.step * size};
    for (auto& mask : picker.masks) mask.fill(kZero);
    for (int x = 0; x < 4; ++x) {
      for (int byte = 0; byte < size; ++byte) {
        const int at = ((x >> component.x_shift) * component.step + component.offset) * size + byte;
        picker.masks[at / 16][4 * x + byte] = static_cast<uint8_t>(at % 16);
      }
    }
  }
  for (size_t c = 0; c < 3; ++c) {
    const bool swaps_chroma = params.to == PixelFormat::kNv21 && c > 0;
    for (size_t i = 0; i < 4; ++i)
      plan.matrix[c][i] = static_cast<float>(params.matrix[swaps_chroma ? 3 - c : c][i]);
  }
  if (format.channels == 4) plan.alpha_scale = static_cast<float>(params.alpha_scale);
  return plan;
}

void Recolor(const Recoloring& recoloring, const std::array<PlaneRows, 2>& rows, int64_t width,
             const RecolorTargets& targets) {
  TENON_DISPATCH(RecolorRows)(recoloring, rows, width, targets);
}

}  // namespace tenon::simd
#endif
