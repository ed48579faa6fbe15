#include "core/kernels/simd/shuffle_rows.h"

#include <algorithm>
#include <cstring>

#include "core/kernels/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/shuffle_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Block = hn::Full128<uint8_t>;
constexpr int64_t kBlock = 16;

// A store's last bytes are junk, which the next one replaces.
void Shuffle(const PixelShuffle& shuffle, const uint8_t* in, int64_t width, uint8_t* out) {
  const Block d;
  const int64_t in_size = shuffle.in_size;
  const int64_t out_size = shuffle.out_size;
  const int64_t step = shuffle.step;
  const int64_t reach = (kBlock - 1) / std::min(in_size, out_size) + 1;
  const int64_t blocks = width < reach ? 0 : (width - reach) / step + 1;
  const int64_t in_step = (shuffle.mirror ? -step : step) * in_size;
  const int64_t start = shuffle.mirror ? width * in_size - kBlock : 0;
  const auto mask = hn::LoadU(d, shuffle.mask.data());
  const auto opaque = hn::VecFromMask(d, hn::Eq(mask, hn::Set(d, 0xff)));
#pragma GCC unroll 4
  for (int64_t i = 0; i < blocks; ++i) {
    const auto bytes = hn::TableLookupBytesOr0(hn::LoadU(d, in + start + i * in_step), mask);
    hn::StoreU(hn::Or(bytes, opaque), d, out + i * step * out_size);
  }
  const std::array<int, 4> order = shuffle.order;
  for (int64_t x = blocks * step; x < width; ++x) {
    const uint8_t* pixel = in + (shuffle.mirror ? width - 1 - x : x) * in_size;
    for (int64_t i = 0; i < out_size; ++i) {
      out[x * out_size + i] = order[i] == PixelShuffle::kOpaque ? 255 : pixel[order[i]];
    }
  }
}

// Pixels [top, bottom) by [left, right) of the result.
template <int kSize>
HWY_INLINE void CopyEach(const TransposeArgs& args, int64_t top, int64_t bottom, int64_t left,
                         int64_t right) {
  const int64_t size = kSize != 0 ? kSize : args.size;
  for (int64_t y = top; y < bottom; ++y) {
    for (int64_t x = left; x < right; ++x) {
      std::memcpy(args.out + y * args.out_pitch + x * size, args.in + x * args.in_pitch + y * size,
                  size);
    }
  }
}

// Three-byte pixels are spread over four bytes on the way in, and closed up on the way out.
template <int kSize, typename Lane>
HWY_INLINE void TransposeSquare(const uint8_t* in, int64_t in_pitch, uint8_t* out,
                                int64_t out_pitch) {
  constexpr int kSide = kBlock / sizeof(Lane);
  const Block d;
  const hn::Full128<Lane> lanes;
  const auto spread = hn::Dup128VecFromValues(d, 0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
  const auto close = hn::Dup128VecFromValues(d, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
  hn::Vec<decltype(lanes)> rows[2][kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) {
    const auto bytes = hn::LoadU(d, in + i * in_pitch);
    rows[0][i] = hn::BitCast(lanes, kSize == 3 ? hn::TableLookupBytes(bytes, spread) : bytes);
  }
  // As many perfect shuffles as an index has bits exchange row and column.
  int now = 0;
#pragma GCC unroll 4
  for (int bit = 1; bit < kSide; bit *= 2, now ^= 1) {
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      rows[now ^ 1][2 * i] = hn::InterleaveLower(lanes, rows[now][i], rows[now][i + kSide / 2]);
      rows[now ^ 1][2 * i + 1] = hn::InterleaveUpper(lanes, rows[now][i], rows[now][i + kSide / 2]);
    }
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) {
    const auto bytes = hn::BitCast(d, rows[now][i]);
    hn::StoreU(kSize == 3 ? hn::TableLookupBytes(bytes, close) : bytes, d, out + i * out_pitch);
  }
}

constexpr int64_t kTile = 64;

template <int kSize, typename Lane>
void TransposeSquares(const TransposeArgs& given) {
  const TransposeArgs args = given;
  constexpr int64_t kSide = kBlock / sizeof(Lane);
  // Sixteen bytes reach into the two pixels after a square of three-byte ones.
  constexpr int64_t kMargin = kSize == 3 ? 2 : 0;
  const int64_t height = std::max<int64_t>(args.height - kMargin, 0) / kSide * kSide;
  const int64_t width = std::max<int64_t>(args.width - kMargin, 0) / kSide * kSide;
  for (int64_t top = 0; top < height; top += kTile) {
    const int64_t bottom = std::min(top + kTile, height);
    for (int64_t left = 0; left < width; left += kTile) {
      const int64_t right = std::min(left + kTile, width);
      for (int64_t y = top; y < bottom; y += kSide) {
        for (int64_t x = left; x < right; x += kSide) {
          TransposeSquare<kSize, Lane>(args.in + x * args.in_pitch + y * kSize, args.in_pitch,
                                       args.out + y * args.out_pitch + x * kSize, args.out_pitch);
        }
      }
    }
    CopyEach<kSize>(args, top, bottom, width, args.width);
  }
  CopyEach<kSize>(args, height, args.height, 0, args.width);
}

template <int kSize>
void TransposeEach(const TransposeArgs& given) {
  const TransposeArgs args = given;
  for (int64_t top = 0; top < args.height; top += kTile) {
    for (int64_t left = 0; left < args.width; left += kTile) {
      CopyEach<kSize>(args, top, std::min(top + kTile, args.height), left,
                      std::min(left + kTile, args.width));
    }
  }
}

TransposePixels ChooseTranspose(int64_t size) {
  if (size == 1) return TransposeSquares<1, uint8_t>;
  if (size == 2) return TransposeSquares<2, uint16_t>;
  if (size == 3) return TransposeSquares<3, uint32_t>;
  if (size == 4) return TransposeSquares<4, uint32_t>;
  return size == 12 ? TransposeEach<12> : TransposeEach<0>;
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(Shuffle);
HWY_EXPORT(ChooseTranspose);

PixelShuffle PixelShuffle::Of(int in_size, int out_size, std::array<int, 4> order, bool mirror) {
  PixelShuffle shuffle = {in_size, out_size, order, mirror, 16 / std::max(in_size, out_size)};
  for (int x = 0; x < shuffle.step; ++x) {
    const int pixel = mirror ? 16 - (x + 1) * in_size : x * in_size;
    for (int i = 0; i < out_size; ++i) {
      shuffle.mask[x * out_size + i] = order[i] == kOpaque ? 0xff : pixel + order[i];
    }
  }
  shuffle.run = TENON_DISPATCH(Shuffle);
  return shuffle;
}

TransposePixels TransposeFor(int64_t pixel_bytes) {
  return TENON_DISPATCH(ChooseTranspose)(pixel_bytes);
}

}  // namespace tenon::simd
#endif
