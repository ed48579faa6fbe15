#include "core/kernels/simd/image/region_reader.h"

#include <algorithm>
#include <utility>

namespace tenon::simd {

RegionReader::RegionReader(const PreprocessParams& params, const Placement& placement,
                           const Lens* lens, ScratchLayout& scratch)
    : lens_(lens),
      width_((params.orientation.swap ? placement.y : placement.x).filter.length),
      pitch_(RoundUp(width_, kRowSlack)) {
  const ColorParams& color = params.color;
  const Orientation& turn = params.orientation;
  const auto down = [&](int shift) {
    return FilterTable::Of((turn.swap ? placement.x : placement.y).filter, shift,
                           turn.reverse_rows);
  };
  const auto across = [&](int shift) {
    return FilterTable::Of((turn.swap ? placement.y : placement.x).filter, shift,
                           turn.reverse_columns);
  };
  if (lens != nullptr) {
    FilterTable columns = across(0);
    map_columns_ = columns.Compact();
    for (ScratchSlot<float>& axis : points_) axis = scratch.Add<float>(columns.end + kRowSlack);
    samples_ = scratch.Add<float>(3 * (columns.end + kRowSlack));
    AddPart(0, 3, {down(0), columns, 3, DType::kF32, Resampler::Order::kColumnsFirst, scratch},
            scratch);
    places_ = {{{0, 0}, {0, 1}, {0, 2}}};
    return;
  }
  const FormatInfo& format = color.source();
  const bool luma_only = format.IsYuv() && color.channels() == 1;
  for (size_t i = 0; i < (luma_only ? 1 : places_.size()); ++i) {
    const Component& component = format.components[i];
    if (i == 0 || component.plane != parts_.back().plane ||
        component.step != parts_.back().channels) {
      AddPart(component.plane, component.step,
              {down(component.y_shift), across(component.x_shift), component.step, color.dtype,
               Resampler::Order::kCheapest, scratch},
              scratch);
    }
    places_[i] = {parts_.size() - 1, component.offset};
  }
  if (luma_only) places_.fill(Place(places_[0]));
  std::ranges::sort(places_, {}, [](Place place) { return std::pair(place.part, place.channel); });
}

void RegionReader::AddPart(int plane, int channels, Resampler resampler, ScratchLayout& scratch) {
  parts_.push_back({plane, channels, std::move(resampler), scratch.Add<float>(channels * pitch_)});
}

void RegionReader::Start(std::byte* scratch) const {
  for (const Part& part : parts_) part.resampler.Start(scratch);
  if (lens_ == nullptr) return;
  for (const ScratchSlot<float>& axis : points_)
    std::fill_n(axis.In(scratch) + map_columns_.size(), kRowSlack, 0);
}

const uint8_t* RegionReader::SampleRow(const Frame& frame, const View& map, int64_t y,
                                       std::byte* scratch) const {
  const float* row = map.as<float>() + y * map.strides[1];
  float* xs = points_[0].In(scratch);
  float* ys = points_[1].In(scratch);
  for (size_t i = 0; i < map_columns_.size(); ++i) {
    xs[i] = row[2 * int64_t{map_columns_[i]}];
    ys[i] = row[2 * int64_t{map_columns_[i]} + 1];
  }
  PreprocessRows::Get().sample(*lens_, frame, xs, ys, std::ssize(map_columns_),
                               samples_.In(scratch), 0);
  return reinterpret_cast<const uint8_t*>(samples_.In(scratch));
}

std::array<const float*, 3> RegionReader::Row(const Frame& frame, const View& map, int64_t y,
                                              std::byte* scratch) const {
  std::array<const float*, 3> rows{};
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    const auto source = [&](int64_t row) {
      return lens_ != nullptr ? SampleRow(frame, map, row, scratch) : frame.Row(part.plane, row);
    };
    rows[i] = part.resampler.Row(source, y, scratch);
    if (part.channels == 1) continue;
    PreprocessRows::Get().split(rows[i], part.channels, width_, part.split.In(scratch), pitch_);
    rows[i] = part.split.In(scratch);
  }
  const auto at = [&](Place place) { return rows[place.part] + place.channel * pitch_; };
  return {at(places_[0]), at(places_[1]), at(places_[2])};
}

}  // namespace tenon::simd
