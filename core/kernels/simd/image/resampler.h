// Resamples a plane of interleaved pixels, one output row at a time and in f32.
//
// Filtering along a row costs more than blending rows, so it is done on whichever side has fewer
// rows: after the blend when the image shrinks, and otherwise before it, into a ring of rows.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_RESAMPLER_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_RESAMPLER_H_

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/image/blend_rows.h"
#include "core/kernels/simd/image/filter_rows.h"
#include "core/kernels/simd/image/pick_rows.h"

namespace tenon::simd {

// Immutable once made; each thread brings its own scratch.
class Resampler {
 public:
  enum class Order {
    kCheapest,
    kColumnsFirst,         // Asks for each source row once, and keeps none of them.
    kColumnsFirstRounded,  // And rounds to the source's dtype between the passes.
    kRowsFirstRounded,
  };
  static constexpr int64_t kSlackPixels = 16;  // Readable after the result of Row.
  // The first pixel of a source row.
  using Source = absl::FunctionRef<const uint8_t*(int64_t y)>;

  Resampler() = default;
  // Adds what it needs to `scratch`.
  Resampler(FilterTable rows, FilterTable columns, int64_t channels, DType dtype, Order order,
            ScratchLayout& scratch);

  // Before the first row from each source.
  void Start(std::byte* scratch) const;
  // The result lies in the scratch, until the next call.
  const float* Row(Source source, int64_t y, std::byte* scratch) const;
  // In the source's dtype.
  void WriteRow(Source source, int64_t y, std::byte* scratch, void* out) const;

 private:
  // Points the scratch's list at the rows that `entry` blends.
  const void* const* RowsFor(Source source, const FilterTable::Entry& entry,
                             std::byte* scratch) const;
  // The last two source rows of the next output row, where asking for them early pays.
  NextRows RowsAfter(Source source, int64_t y) const;
  void WriteSquares(Source source, int64_t y, float* out) const;

  FilterTable rows_;
  ColumnFilter columns_;
  FilterColumns filter_ = nullptr;  // Null if the columns stay as they are.
  BlendRows to_floats_ = nullptr;
  BlendRows from_floats_ = nullptr;
  ColumnPicker picker_;              // If it is set, it drops the columns that no tap reads.
  FilterSquares squares_ = nullptr;  // If it is set, it does both passes at once.
  bool is_f32_ = false;
  bool skips_columns_ = false;
  bool rounds_blend_ = false;
  bool has_ring_ = false;
  bool blends_floats_ = false;
  int64_t skipped_bytes_ = 0;  // Before the first column that is read.
  int64_t in_count_ = 0;       // Elements of a row.
  int64_t out_count_ = 0;
  int64_t in_floats_ = 0;
  int64_t ring_pitch_ = 0;

  ScratchSlot<uint8_t> picked_;  // A row for each tap.
  ScratchSlot<uint8_t> codes_;
  ScratchSlot<float> in_;
  ScratchSlot<float> out_;
  ScratchSlot<float> ring_;
  ScratchSlot<int32_t> ring_rows_;  // Which source row each slot holds.
  ScratchSlot<const void*> list_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_RESAMPLER_H_
