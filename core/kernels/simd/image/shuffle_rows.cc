#include "core/kernels/simd/image/shuffle_rows.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/common/dispatch.h"
#include "core/kernels/simd/image/prefetch.h"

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

// Reads and writes only the row's own bytes, of which the source has at least a block.
template <int kOutSize>
HWY_INLINE void ShuffleBlock(const PixelShuffle& shuffle, const uint8_t* in, int64_t width,
                             int64_t x, hn::Vec<Block> alpha, uint8_t* out) {
  constexpr int64_t kPixels = BlockPixels(kOutSize);
  const int64_t first = (shuffle.mirror ? width - x - kPixels : x) * shuffle.in_size;
  const int64_t start = std::min(first, width * shuffle.in_size - kBlock);
  const auto mask = hn::Add(hn::LoadU(Block(), shuffle.mask.data()),
                            hn::Set(Block(), static_cast<uint8_t>(first - start)));
  alignas(kBlock) uint8_t bytes[kBlock];
  hn::Store(hn::Or(PickBytes(hn::LoadU(Block(), in + start), mask), alpha), Block(), bytes);
  std::memcpy(out + x * kOutSize, bytes, kPixels * kOutSize);
}

// Whole vectors reach past their pixels, so those at the ends of a row go a block at a time.
template <int kOutSize, bool kMirror>
HWY_FLATTEN void Shuffle(const PixelShuffle& given, const PixelRows& rows) {
  constexpr int64_t kPixels = BlockPixels(kOutSize);
  constexpr int64_t kStep = kPixels * kBytes / kBlock;
  const PixelShuffle shuffle = given;
  const auto [in, in_pitch, out, out_pitch, height, width] = rows;
  if (width < kBlock) {
    for (int64_t y = 0; y < height; ++y)
      ShuffleEach(shuffle, in + y * in_pitch, width, out + y * out_pitch);
    return;
  }
  const bool opaque = kOutSize == 4 && shuffle.order[3] == PixelShuffle::kOpaque;
  const hn::Repartition<uint32_t, Bytes> words;
  const auto alpha = hn::BitCast(Bytes(), hn::Set(words, opaque ? 0xffU << 24 : 0));
  const auto mask = hn::LoadDup128(Bytes(), shuffle.mask.data());
  alignas(32) static constexpr uint32_t kClosed[2][8] = {{0, 1, 2, 3}, {0, 1, 2, 4, 5, 6}};
  const auto closed = hn::SetTableIndices(words, kClosed[kBytes / 32]);
  const int64_t in_size = kMirror ? kOutSize : shuffle.in_size;
  const int64_t block_step = (kMirror ? -kPixels : kPixels) * in_size;
  const int64_t begin = kMirror && kOutSize == 3 ? kPixels : 0;
  const int64_t end =
      width - kStep - std::max<int64_t>(kOutSize == 3 ? 3 : 0, CeilDiv(kBlock, in_size) - kPixels);
  for (int64_t y = 0; y < height; ++y) {
    const uint8_t* row = in + y * in_pitch;
    uint8_t* to = out + y * out_pitch;
    const auto block = [&](int64_t x) HWY_ATTR {
      ShuffleBlock<kOutSize>(shuffle, row, width, std::min(x, width - kPixels),
                             hn::ResizeBitCast(Block(), alpha), to);
    };
    if (begin != 0) block(0);
    int64_t x = begin;
#pragma GCC unroll 4
    for (; x <= end; x += kStep) {
      // The hardware does not foresee the next row of one that is read backwards.
      if constexpr (kMirror) Prefetch(reinterpret_cast<uintptr_t>(row) + in_pitch + x * in_size);
      const uint8_t* from = row + (kMirror ? width - x - kPixels : x) * in_size;
      auto bytes = PickBytes(LoadBlocks(Bytes(), from, block_step), mask);
      if constexpr (kOutSize == 4) bytes = hn::Or(bytes, alpha);
      if constexpr (kOutSize == 3 && kBytes > kBlock)
        bytes = hn::BitCast(Bytes(), hn::TableLookupLanes(hn::BitCast(words, bytes), closed));
      hn::StoreU(bytes, Bytes(), to + x * kOutSize);
    }
    for (; x < width; x += kPixels) block(x);
  }
}

void ChooseShuffle(PixelShuffle* shuffle) {
  constexpr std::array kMirrors = {Shuffle<1, true>, Shuffle<2, true>, Shuffle<3, true>,
                                   Shuffle<4, true>};
  if (shuffle->mirror) {
    shuffle->run = kMirrors[shuffle->out_size - 1];
  } else {
    shuffle->run = shuffle->out_size == 3 ? Shuffle<3, false> : Shuffle<4, false>;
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

HWY_EXPORT(ChooseShuffle);
HWY_EXPORT(ChooseTranspose);

PixelShuffle PixelShuffle::Of(int in_size, int out_size, std::array<int, 4> order, bool mirror) {
  PixelShuffle shuffle = {in_size, out_size, order, mirror};
  const int pixels = BlockPixels(out_size);
  for (int i = 0; i < pixels * out_size; ++i) {
    const auto [x, byte] = std::div(i, out_size);
    shuffle.mask[i] =
        static_cast<uint8_t>((mirror ? pixels - 1 - x : x) * in_size + std::max(order[byte], 0));
  }
  TENON_DISPATCH(ChooseShuffle)(&shuffle);
  return shuffle;
}

void MirrorWidePixels(const PixelRows& rows, int64_t size) {
  constexpr int64_t kMove = 16;
  constexpr int64_t kGroup = 4;
  const auto [in, in_pitch, out, out_pitch, height, width] = rows;
  for (int64_t y = 0; y < height; ++y) {
    const uint8_t* last = in + y * in_pitch + (width - 1) * size;
    uint8_t* to = out + y * out_pitch;
    // A whole move reaches into the pixels after its own, which those near the ends lack.
    int64_t x = 0;
    for (; x < std::min(kGroup, width); ++x) std::memcpy(to + x * size, last - x * size, size);
    for (; x + 2 * kGroup <= width; x += kGroup) {
      Prefetch(reinterpret_cast<uintptr_t>(in + y * in_pitch) + in_pitch + x * size);
      Prefetch(reinterpret_cast<uintptr_t>(to) + x * size + 1024);
#pragma GCC unroll 4
      for (int64_t i = x; i < x + kGroup; ++i) std::memcpy(to + i * size, last - i * size, kMove);
    }
    for (; x < width; ++x) std::memcpy(to + x * size, last - x * size, size);
  }
}

TransposePixels TransposeFor(int64_t pixel_bytes) {
  return TENON_DISPATCH(ChooseTranspose)(pixel_bytes);
}

}  // namespace tenon::simd
#endif
