// Preprocess(src, plane1?, plane2?, regions?, map?) -> (batch, transforms?): from a frame to a
// model's input. Its stages are colour conversion, the lens map, resampling, clipping to 0..255
// and (value - mean) * scale. Nothing is rounded or clipped before that, so the first three are
// linear, and a kernel may resample the planes before it converts their colours.
#ifndef TENON_CORE_OPS_IMAGE_PREPROCESS_H_
#define TENON_CORE_OPS_IMAGE_PREPROCESS_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/counted.h"
#include "core/ops/image/axis_filter.h"
#include "core/ops/image/color.h"
#include "core/ops/image/image.h"
#include "core/tensor/view.h"

namespace tenon {

// Where a region lands along one axis of its sample.
struct PlacedAxis {
  bool Covers(int64_t output) const { return output >= begin && output < end(); }
  int64_t end() const { return begin + filter.length; }

  AxisFilter filter;  // For the outputs from `begin` on. All others are padding.
  int64_t begin = 0;
  // frame = output * scale + offset, with whole numbers at the pixels' edges.
  double scale = 1;
  double offset = 0;
};

struct Placement {
  int64_t frame = 0;
  PlacedAxis y;
  PlacedAxis x;
};

struct PreprocessParams {
  static constexpr size_t kRegions = 3;
  static constexpr size_t kMap = 4;

  // The second output is only the placements, as matrices.
  void WriteTransforms(const View& transforms) const;

  ColorParams color;
  CountedVector<Placement> placements;  // One for each sample.
  ImageFormat format = ImageFormat::kNchw;
  // For each output channel.
  std::array<float, 3> mean{};
  std::array<float, 3> scale{};
  std::array<float, 3> pad_value{};
};

std::span<const OpDef> PreprocessOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_PREPROCESS_H_
