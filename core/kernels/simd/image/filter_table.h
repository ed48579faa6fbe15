// An AxisFilter's taps, worked out once for every output, in the forms that the row kernels read.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_TABLE_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_TABLE_H_

#include <cstdint>

#include "core/base/counted.h"
#include "core/ops/image/axis_filter.h"

namespace tenon::simd {

// Offsets are 32 bits wide, so a frame or sample of this many elements is left to naive.
inline constexpr int64_t kMaxSample = int64_t{1} << 28;
// Of the pixels that tables are made for, which keeps the time to prepare them short.
inline constexpr int64_t kMaxTableLength = int64_t{1} << 22;

struct FilterTable {
  struct Entry {
    int32_t first = 0;
    int32_t count = 0;
    size_t weights = 0;  // Where they start.
  };

  // With a shift of 1, for a plane that has one sample for every two pixels. A reversed table
  // counts both the source's pixels and the outputs from their other ends.
  static FilterTable Of(const AxisFilter& filter, int shift = 0, bool reversed = false);

  int64_t length() const { return std::ssize(entries); }
  bool IsCopy() const;
  // One output, from `read(pixel)` for each tap that has a weight.
  template <typename Read>
  double Blend(int64_t output, const Read& read) const {
    const Entry& entry = entries[output];
    double sum = 0;
    for (int32_t tap = 0; tap < entry.count; ++tap) {
      if (const float weight = weights[entry.weights + tap]; weight != 0)
        sum += weight * read(entry.first + tap);
    }
    return sum;
  }
  // Renumbers the source pixels to leave out those that no tap reads, and lists those that remain.
  CountedVector<int32_t> Compact();
  // The same, but each output gets a run of `most_taps` pixels of its own. Lists their first
  // pixels.
  CountedVector<int32_t> CompactToRuns();

  CountedVector<Entry> entries;
  CountedVector<float> weights;
  int32_t most_taps = 0;
  // The source pixels that are read lie in [begin, end).
  int32_t begin = 0;
  int32_t end = 0;
};

// For filtering along a row of interleaved f32 pixels, whose first is the table's `begin`.
struct ColumnFilter {
  static constexpr int64_t kGroup = 4;   // FilterTaps in a 128-bit block.
  static constexpr int64_t kBatch = 16;  // `length` is padded to a multiple of it.

  static ColumnFilter Of(const FilterTable& table, int64_t channels);

  // The floats that are touched. The input's excess over the pixels has no weight but must be
  // finite.
  int64_t InputFloats(int64_t pixels) const { return (pixels + taps + kGroup) * channels + kBatch; }
  int64_t OutputFloats() const { return length * channels + kBatch; }

  int64_t length = 0;
  int64_t channels = 0;
  int64_t taps = 0;
  CountedVector<int32_t> offsets;  // Of each output's first tap, in floats.
  CountedVector<float> weights;    // [tap / kGroup][output][tap % kGroup]
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_FILTER_TABLE_H_
