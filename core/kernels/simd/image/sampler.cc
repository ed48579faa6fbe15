#include "core/kernels/simd/image/sampler.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/base/arithmetic.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

bool HasBlocks(const ImageLayout& image) { return image.block < image.channels; }

SamplerGeometry GeometryOf(DType dtype, const ImageLayout& source, const ImageLayout& target,
                           const SamplingParams& params) {
  const auto size = static_cast<int64_t>(SizeOf(dtype));
  const bool interleaved = source.channel_stride == 1 && target.channel_stride == 1;
  const int64_t channels = interleaved ? std::min(source.block, source.channels) : 1;
  const int64_t planes = source.channels / channels;
  // The stride of an axis of length 1 may be anything.
  const auto bytes = [&](int64_t length, int64_t stride) { return length > 1 ? stride * size : 0; };
  const auto plane_stride = [&](const ImageLayout& image) {
    return bytes(planes, HasBlocks(image) ? image.block_stride : image.channel_stride);
  };
  return {
      .dtype = dtype,
      .interpolation = params.interpolation,
      .border = params.border,
      .width = source.width,
      .height = source.height,
      .planes = planes,
      .channels = channels,
      .pixel_bytes = channels * size,
      .plane_stride = plane_stride(source),
      .row_stride = bytes(source.height, source.row_stride),
      .column_stride = bytes(source.width, source.column_stride),
      .target_plane_stride = plane_stride(target),
      .target_column_stride = target.width == 1 ? channels * size : target.column_stride * size};
}

bool HasWindows(const SamplerGeometry& geometry) {
  const int64_t reach =
      SaturatingAdd(SaturatingMul(geometry.height, std::abs(geometry.row_stride)),
                    SaturatingMul(geometry.width, std::abs(geometry.column_stride)));
  return std::min(geometry.width, geometry.height) >= WindowSide(geometry.interpolation) &&
         std::max(geometry.width, geometry.height) < kMaxLocatedSide &&
         reach <= std::numeric_limits<int32_t>::max();
}

// To a few rows of the output later, and to the far side of the window there.
int64_t BytesAhead(const SamplerGeometry& geometry, RowStep step) {
  if (!(std::abs(step.x) + std::abs(step.y) < 64)) return 0;
  constexpr float kRows = 4;
  const int64_t far_side = step.y > 0 ? WindowSide(geometry.interpolation) - 1 : 0;
  return static_cast<int64_t>(kRows * step.x) * geometry.column_stride +
         (static_cast<int64_t>(kRows * step.y) + far_side) * geometry.row_stride;
}

// The first point from `from` on that is in the set (or is not), and otherwise `end`.
int NextPoint(const PointSet& set, bool member, int from, int end) {
  for (; from < end; from = (from / 64 + 1) * 64) {
    const uint64_t word = set.words[from / 64];
    const uint64_t rest = (member ? word : ~word) >> (from % 64);
    if (rest != 0) return std::min(from + std::countr_zero(rest), end);
  }
  return end;
}

// A fill is a nearest copy from an image of one pixel.
void Fill(const SamplerGeometry& geometry, BlendFunction copy, const std::byte* pixel, int count,
          std::byte* target) {
  static constexpr std::array<int32_t, kSpanPoints> kNoOffsets = {};
  const int64_t size = geometry.pixel_bytes;
  for (int64_t plane = 0; plane < geometry.planes; ++plane, pixel += size) {
    std::byte* row = target + plane * geometry.target_plane_stride;
    int done = geometry.target_column_stride == size ? std::min(count, 16) : count;
    copy(geometry, {pixel, kNoOffsets.data(), nullptr, nullptr, done, row});
    for (; done < count; done *= 2) {
      std::memcpy(row + done * size, row, std::min(done, count - done) * size);
    }
  }
}

}  // namespace

bool CanSample(const ImageLayout& image) { return !HasBlocks(image) || image.channel_stride == 1; }

Sampler::Sampler(DType dtype, const ImageLayout& source, const ImageLayout& target,
                 const SamplingParams& params)
    : geometry_(GeometryOf(dtype, source, target, params)),
      border_pixel_(source.channels * SizeOf(dtype)),
      copy_(ChoosePixelCopy(geometry_)),
      point_(ChoosePointSampler(geometry_)) {
  const ElementStorer<double> store = StorerFor<double>(dtype);
  for (int64_t channel = 0; channel < source.channels; ++channel) {
    const double value = params.BorderValue(channel);
    store(border_pixel_.data(), channel, kIntegers.contains(dtype) ? std::round(value) : value);
  }
  if (!HasWindows(geometry_)) return;
  locate_ = ChooseLocate(params.interpolation);
  blend_ = params.interpolation == Interpolation::kNearest ? ChooseNearestBlend(geometry_)
                                                           : ChooseLinearBlend(geometry_);
  if (blend_ == nullptr) blend_ = ChooseGeneralBlend(geometry_);
  if (params.interpolation != Interpolation::kNearest) are_finite_ = FiniteTestFor(dtype);
}

void Sampler::Blend(const WindowRun& span, int begin, int end) const {
  std::byte* target = span.target + begin * geometry_.target_column_stride;
  for (int64_t plane = 0; plane < geometry_.planes; ++plane) {
    blend_(geometry_, {span.plane + plane * geometry_.plane_stride, span.offset + begin,
                       span.fx + begin, span.fy + begin, end - begin,
                       target + plane * geometry_.target_plane_stride, span.ahead});
  }
}

void Sampler::SampleAtEdges(const WindowRun& span, const Points& points,
                            const Windows& windows) const {
  const int count = span.count;
  const int64_t step = geometry_.target_column_stride;
  for (int begin = 0; begin < count;) {
    const bool outside = windows.outside.contains(begin);
    const int end = NextPoint(windows.outside, !outside, begin, count);
    if (!outside) {
      Blend(span, begin, end);
    } else if (geometry_.border != Border::kTransparent) {
      Fill(geometry_, copy_, border_pixel_.data(), end - begin, span.target + begin * step);
    }
    begin = end;
  }
  SampleSingly(span, points, windows.irregular);
}

void Sampler::SampleSingly(const WindowRun& span, const Points& points,
                           const PointSet& chosen) const {
  for (int i = 0; (i = NextPoint(chosen, true, i, span.count)) < span.count; ++i) {
    point_(geometry_, span.plane, points.x[i], points.y[i], border_pixel_.data(),
           span.target + i * geometry_.target_column_stride);
  }
}

void Sampler::RedoNonFinite(const WindowRun& span, const Points& points) const {
  const int64_t step = geometry_.target_column_stride;
  PointSet found{};
  for (int64_t plane = 0; plane < geometry_.planes; ++plane) {
    const std::byte* row = span.target + plane * geometry_.target_plane_stride;
    if (step == geometry_.pixel_bytes && are_finite_(row, span.count * geometry_.channels))
      continue;
    for (int i = 0; i < span.count; ++i) {
      if (!are_finite_(row + i * step, geometry_.channels))
        found.words[i / 64] |= uint64_t{1} << i % 64;
    }
  }
  SampleSingly(span, points, found);
}

void Sampler::Sample(const void* image, Points& points, int count, void* target,
                     RowStep step) const {
  const auto* source = static_cast<const std::byte*>(image);
  auto* row = static_cast<std::byte*>(target);
  if (locate_ == nullptr) {
    for (int i = 0; i < count; ++i) {
      point_(geometry_, source, points.x[i], points.y[i], border_pixel_.data(),
             row + i * geometry_.target_column_stride);
    }
    return;
  }
  const int padded = RoundUp(count, kGroupPoints);
  for (int i = count; i < padded; ++i) {
    points.x[i] = points.x[count - 1];
    points.y[i] = points.y[count - 1];
  }
  Windows windows;
  const WindowRun span = {
      source, windows.offset, windows.fx, windows.fy, count, row, BytesAhead(geometry_, step)};
  if (locate_(geometry_, points, padded, windows)) {
    std::fill_n(windows.offset + padded, kGroupPoints, 0);
    std::fill_n(windows.fx + padded, kGroupPoints, 0.0F);
    std::fill_n(windows.fy + padded, kGroupPoints, 0.0F);
    SampleAtEdges(span, points, windows);
  } else {
    Blend(span, 0, count);
  }
  if (are_finite_ != nullptr) RedoNonFinite(span, points);
}

}  // namespace tenon::simd
