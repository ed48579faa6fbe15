// Moves the bytes of small pixels, 16 at a time: to reorder channels, to mirror a row, and to turn
// columns into rows. None of it touches a byte outside the pixels.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_SHUFFLE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_SHUFFLE_ROWS_H_

#include <array>
#include <cstdint>

namespace tenon::simd {

// Pitches count bytes and may be negative.
struct PixelRows {
  const uint8_t* in;
  int64_t in_pitch;
  uint8_t* out;
  int64_t out_pitch;
  int64_t height;  // Of `out`.
  int64_t width;
};

// The pixels of a result that are shuffled together.
constexpr int BlockPixels(int size) { return size == 3 ? 4 : 16 / size; }

struct PixelShuffle {
  static constexpr int kOpaque = -1;

  // Byte i of a result is byte `order[i]` of its source pixel, or 255 for kOpaque. A mirror
  // keeps the size, and any other result has three bytes or four.
  static PixelShuffle Of(int in_size, int out_size, std::array<int, 4> order, bool mirror);

  void Run(const PixelRows& rows) const { run(*this, rows); }

  int in_size = 0;
  int out_size = 0;
  std::array<int, 4> order{};
  bool mirror = false;
  std::array<uint8_t, 16> mask{};  // From the source of a block of pixels to their result.
  void (*run)(const PixelShuffle& shuffle, const PixelRows& rows) = nullptr;
};

// For pixels of 5 to 16 bytes.
void MirrorWidePixels(const PixelRows& rows, int64_t size);

// The pixel (y, x) of `out` is the pixel (x, y) of `in`.
struct TransposeArgs : PixelRows {
  int64_t size;
};
using TransposePixels = void (*)(const TransposeArgs& args);

TransposePixels TransposeFor(int64_t pixel_bytes);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_SHUFFLE_ROWS_H_
