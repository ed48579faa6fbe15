#include "core/kernels/simd/image/shuffle_rows.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/shuffle_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/pixels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

using Block = hn::Full128<uint8_t>;
constexpr int64_t kBlock = 16;

void ShuffleEach(const PixelShuffle& shuffle, const uint8_t* in, int64_t width, uint8_t* out) {
  for (int64_t x = 0; x < width; ++x) {
    const uint8_t* pixel = in + (shuffle.mirror ? width - 1 - x : x) * shuffle.in_size;
    for (int i = 0; i < shuffle.out_size; ++i) {
      *out++ = shuffle.order[i] == PixelShuffle::kOpaque ? 255 : pixel[shuffle.order[i]];
    }
  }
}

// The last group overlaps the one before it.
template <int kOutSize, int kWindows>
HWY_FLATTEN void Shuffle(const PixelShuffle& shuffle, const uint8_t* in, int64_t width,
                         uint8_t* out) {
  constexpr int64_t kGroup = PixelShuffle::kGroup;
  if (width < kGroup) return ShuffleEach(shuffle, in, width, out);
  const hn::CappedTag<uint8_t, kGroup> d;
  constexpr int kBlocks = hn::MaxLanes(d) / kBlock;
  constexpr int kVectors = kOutSize * kGroup / kBlock / kBlocks;
  const bool opaque = shuffle.order[kOutSize - 1] == PixelShuffle::kOpaque;
  const hn::Repartition<uint32_t, decltype(d)> pixels;
  const auto alpha = hn::BitCast(d, hn::Set(pixels, kOutSize == 4 && opaque ? 0xffU << 24 : 0));
  // Copies, which the stores cannot be suspected of changing.
  hn::Vec<decltype(d)> masks[kWindows][kVectors];
  int64_t offsets[kWindows][kVectors][2];
#pragma GCC unroll 16
  for (int i = 0; i < kWindows * kVectors; ++i) {
    const int window = i / kVectors;
    const int chunk = i % kVectors * kBlocks;
    masks[window][i % kVectors] = hn::LoadU(d, shuffle.masks[window][chunk].data());
    offsets[window][i % kVectors][0] = shuffle.offsets[window][chunk];
    offsets[window][i % kVectors][1] = shuffle.offsets[window][chunk + kBlocks - 1];
  }
  const int64_t step = shuffle.mirror ? -shuffle.in_size : shuffle.in_size;
  const uint8_t* first = shuffle.mirror ? in + (width - kGroup) * shuffle.in_size : in;
  const auto group = [&](int64_t x) HWY_ATTR {
    const uint8_t* from = first + x * step;
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      auto bytes = alpha;
#pragma GCC unroll 2
      for (int i = 0; i < kWindows; ++i) {
        const auto window = LoadBlocks(d, from + offsets[i][v][0], from + offsets[i][v][1]);
        bytes = hn::Or(bytes, hn::TableLookupBytesOr0(window, masks[i][v]));
      }
      hn::StoreU(bytes, d, out + x * kOutSize + v * kBlocks * kBlock);
    }
  };
  for (int64_t x = 0; x < width - kGroup; x += kGroup) group(x);
  group(width - kGroup);
}

void ChooseShuffle(PixelShuffle* shuffle) {
  constexpr std::array kBySize = {Shuffle<1, 1>, Shuffle<2, 1>, Shuffle<3, 1>, Shuffle<4, 1>};
  // Only three-byte pixels straddle chunks.
  const bool straddles = shuffle->out_size == 3 && shuffle->in_size > 1;
  shuffle->run = straddles ? Shuffle<3, 2> : kBySize[shuffle->out_size - 1];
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

HWY_EXPORT(ChooseShuffle);
HWY_EXPORT(ChooseTranspose);

PixelShuffle PixelShuffle::Of(int in_size, int out_size, std::array<int, 4> order, bool mirror) {
  PixelShuffle shuffle = {in_size, out_size, order, mirror};
  for (int chunk = 0; chunk < out_size * kGroup / ColumnPicker::kChunk; ++chunk) {
    WantedBytes wanted{};
    for (int i = 0; i < ColumnPicker::kChunk; ++i) {
      const auto [x, byte] = std::div(chunk * ColumnPicker::kChunk + i, out_size);
      const int64_t pixel = int64_t{mirror ? kGroup - 1 - x : x} * in_size;
      wanted[i] = order[byte] == kOpaque ? kTaken : pixel + order[byte];
    }
    for (size_t i = 0; i < shuffle.masks.size(); ++i) {
      shuffle.offsets[i][chunk] =
          TakeWindow(wanted, int64_t{kGroup} * in_size, shuffle.masks[i][chunk]);
    }
  }
  TENON_DISPATCH(ChooseShuffle)(&shuffle);
  return shuffle;
}

TransposePixels TransposeFor(int64_t pixel_bytes) {
  return TENON_DISPATCH(ChooseTranspose)(pixel_bytes);
}

}  // namespace tenon::simd
#endif
