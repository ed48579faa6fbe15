#include "core/kernels/simd/image/resampler.h"

#include <algorithm>
#include <utility>

namespace tenon::simd {

Resampler::Resampler(FilterTable rows, FilterTable columns, int64_t channels, DType dtype,
                     Order order, ScratchLayout& scratch)
    : rows_(std::move(rows)),
      to_floats_(BlendToFloats(dtype)),
      from_floats_(BlendFromFloats(dtype)),
      is_f32_(dtype == DType::kF32),
      out_count_(columns.length() * channels) {
  const int64_t pixel_bytes = channels * static_cast<int64_t>(SizeOf(dtype));
  const bool shrinks = rows_.end - rows_.begin >= rows_.length();
  // Shrinking a lot without antialiasing reads only a few of the columns.
  skips_columns_ = 3 * columns.length() * columns.most_taps <= columns.end - columns.begin;
  // Bytes that are mostly read are widened faster a row at a time.
  if (order == Order::kCheapest && (channels == 3 || channels == 4) && shrinks &&
      rows_.most_taps == 2 && columns.most_taps == 2 && (is_f32_ || skips_columns_)) {
    squares_ = FilterSquaresFor(dtype);
  }
  if (skips_columns_ && squares_ == nullptr) {
    const int64_t width = columns.end;
    picker_ = ColumnPicker::Of(columns.CompactToRuns(), width, pixel_bytes, columns.most_taps);
    picked_ = scratch.Add<uint8_t>(rows_.most_taps * picker_.bytes);
  }
  skipped_bytes_ = columns.begin * pixel_bytes;
  in_count_ = (columns.end - columns.begin) * channels;
  int64_t out_floats = out_count_;
  if (!columns.IsCopy() || order == Order::kColumnsFirst) {
    columns_ = ColumnFilter::Of(columns, channels);
    filter_ = FilterColumnsFor(columns_);
    rounds_blend_ = order == Order::kRowsFirstRounded;
    has_ring_ = order == Order::kCheapest ? !shrinks : !rounds_blend_;
    blends_floats_ = has_ring_ && order != Order::kColumnsFirstRounded;
    if (squares_ == nullptr) in_floats_ = columns_.InputFloats(columns.end - columns.begin);
    out_floats = columns_.OutputFloats();
  }
  if (rounds_blend_) codes_ = scratch.Add<uint8_t>((columns.end - columns.begin) * pixel_bytes);
  const int64_t slots = has_ring_ ? rows_.most_taps : 0;
  ring_pitch_ = RoundUp<int64_t>(out_floats, kAlignment / sizeof(float));
  in_ = scratch.Add<float>(in_floats_);
  out_ = scratch.Add<float>(out_floats + kSlackPixels * channels);
  ring_ = scratch.Add<float>(slots * ring_pitch_);
  ring_rows_ = scratch.Add<int32_t>(slots);
  list_ = scratch.Add<const void*>(rows_.most_taps);
}

void Resampler::Start(std::byte* scratch) const {
  if (in_floats_ > 0) std::fill(in_.In(scratch) + in_count_, in_.In(scratch) + in_floats_, 0);
  if (has_ring_) std::fill_n(ring_rows_.In(scratch), rows_.most_taps, -1);
}

const void* const* Resampler::RowsFor(Source source, const FilterTable::Entry& entry,
                                      std::byte* scratch) const {
  const void** list = list_.In(scratch);
  for (int32_t tap = 0; tap < entry.count; ++tap) {
    const int32_t y = entry.first + tap;
    const auto read = [&]() -> const uint8_t* {
      if (picker_.pick == nullptr) return source(y) + skipped_bytes_;
      uint8_t* picked = picked_.In(scratch) + tap * picker_.bytes;
      picker_.pick(picker_, source(y), picked);
      return picked;
    };
    if (!has_ring_) {
      list[tap] = read();
      continue;
    }
    const int32_t slot = y % rows_.most_taps;
    float* held = ring_.In(scratch) + slot * ring_pitch_;
    list[tap] = held;
    if (std::exchange(ring_rows_.In(scratch)[slot], y) == y) continue;
    ConvertRow(to_floats_, read(), in_count_, in_.In(scratch));
    filter_(columns_, in_.In(scratch), {}, blends_floats_ ? held : out_.In(scratch));
    if (!blends_floats_) ConvertRow(from_floats_, out_.In(scratch), out_count_, held);
  }
  return list;
}

NextRows Resampler::RowsAfter(Source source, int64_t y) const {
  // Asking for scattered pixels a row early makes them slower.
  if (!is_f32_ || skips_columns_ || y + 1 == rows_.length()) return {};
  const FilterTable::Entry& next = rows_.entries[y + 1];
  const auto address = [&](int32_t tap) {
    return reinterpret_cast<uintptr_t>(source(next.first + std::max(tap, 0)) + skipped_bytes_);
  };
  return {address(next.count - 2), address(next.count - 1)};
}

void Resampler::WriteSquares(Source source, int64_t y, float* out) const {
  const FilterTable::Entry& entry = rows_.entries[y];
  const float* weights = &rows_.weights[entry.weights];
  const auto row = [&](int32_t index) { return source(index) + skipped_bytes_; };
  squares_(columns_,
           {.pixels = {row(entry.first), row(entry.first + entry.count - 1)},
            .weights = {weights[0], entry.count == 2 ? weights[1] : 0},
            .count = in_count_},
           RowsAfter(source, y), out_count_ / columns_.channels, out);
}

const float* Resampler::Row(Source source, int64_t y, std::byte* scratch) const {
  float* out = out_.In(scratch);
  if (squares_ != nullptr) {
    WriteSquares(source, y, out);
    return out;
  }
  const FilterTable::Entry& entry = rows_.entries[y];
  const void* const* list = RowsFor(source, entry, scratch);
  const float* weights = &rows_.weights[entry.weights];
  if (filter_ != nullptr && !has_ring_) {
    to_floats_(list, weights, entry.count, in_count_, in_.In(scratch));
    if (rounds_blend_) {
      ConvertRow(from_floats_, in_.In(scratch), in_count_, codes_.In(scratch));
      ConvertRow(to_floats_, codes_.In(scratch), in_count_, in_.In(scratch));
    }
    filter_(columns_, in_.In(scratch), RowsAfter(source, y), out);
  } else {
    const BlendRows blend = blends_floats_ ? BlendToFloats(DType::kF32) : to_floats_;
    blend(list, weights, entry.count, out_count_, out);
  }
  return out;
}

void Resampler::WriteRow(Source source, int64_t y, std::byte* scratch, void* out) const {
  const FilterTable::Entry& entry = rows_.entries[y];
  const float* weights = &rows_.weights[entry.weights];
  if (squares_ != nullptr && is_f32_) {
    WriteSquares(source, y, static_cast<float*>(out));
  } else if (blends_floats_) {
    from_floats_(RowsFor(source, entry, scratch), weights, entry.count, out_count_, out);
  } else {
    ConvertRow(from_floats_, Row(source, y, scratch), out_count_, out);
  }
}

}  // namespace tenon::simd
