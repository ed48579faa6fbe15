// Moves the bytes of small pixels, 16 at a time: to reorder channels, to mirror a row, and to turn
// columns into rows. None of it touches a byte outside the pixels.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_SHUFFLE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_SHUFFLE_ROWS_H_

#include <array>
#include <cstdint>

#include "core/kernels/simd/image/pick_rows.h"

namespace tenon::simd {

struct PixelShuffle {
  static constexpr int kOpaque = -1;
  static constexpr int kGroup = 32;  // Pixels at a time. Every group is shuffled alike.
  static constexpr int kMaxChunks = 4 * kGroup / ColumnPicker::kChunk;

  // Byte i of a result is byte `order[i]` of its source pixel, or 255 for kOpaque.
  static PixelShuffle Of(int in_size, int out_size, std::array<int, 4> order, bool mirror);

  void Run(const uint8_t* in, int64_t width, uint8_t* out) const { run(*this, in, width, out); }

  int in_size = 0;
  int out_size = 0;
  std::array<int, 4> order{};
  bool mirror = false;
  // Two windows of the group's source hold each chunk of its result.
  std::array<std::array<int32_t, kMaxChunks>, 2> offsets{};
  std::array<std::array<ColumnPicker::Mask, kMaxChunks>, 2> masks{};
  void (*run)(const PixelShuffle& shuffle, const uint8_t* in, int64_t width,
              uint8_t* out) = nullptr;
};

// The pixel (y, x) of `out` is the pixel (x, y) of `in`. Pitches count bytes and may be negative.
struct TransposeArgs {
  const uint8_t* in;
  int64_t in_pitch;
  uint8_t* out;
  int64_t out_pitch;
  int64_t height;  // Of `out`.
  int64_t width;
  int64_t size;
};
using TransposePixels = void (*)(const TransposeArgs& args);

TransposePixels TransposeFor(int64_t pixel_bytes);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_SHUFFLE_ROWS_H_
