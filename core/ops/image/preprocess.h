// Preprocess(src, plane1?, plane2?, regions?, map?, matrices?) -> (batch, transforms?): from a
// frame to a model's input. Its stages are colour conversion, the lens map, the sensor's turn,
// resampling, clipping to 0..255 and (value - mean) * scale. Nothing is rounded or clipped before
// that, so the first four are linear, and a kernel may take them in any order.
#ifndef TENON_CORE_OPS_IMAGE_PREPROCESS_H_
#define TENON_CORE_OPS_IMAGE_PREPROCESS_H_

#include <array>
#include <cstdint>
#include <span>

#include "core/base/counted.h"
#include "core/ops/image/axis_filter.h"
#include "core/ops/image/color.h"
#include "core/ops/image/image.h"
#include "core/ops/image/matrix3.h"
#include "core/ops/image/orientation.h"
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
  static constexpr size_t kMatrices = 5;

  // Matrices change from run to run without changing a shape, so `infer` does not read them. A
  // kernel calls this before it writes anything.
  absl::Status CheckMatrices(std::span<const View> inputs) const;
  // From a sample to the upright image, with whole numbers at the pixels' edges.
  Matrix3 TransformOf(std::span<const View> inputs, int64_t sample) const;
  // From a sample to the image before its turn, as the warps count and apply it.
  std::array<float, 9> WarpOf(std::span<const View> inputs, int64_t sample) const;
  // Where the frame is read linearly for a point that such a warp gave: NaN if nowhere.
  std::array<float, 2> PointInFrame(const View& map, float x, float y) const;
  void WriteTransforms(std::span<const View> inputs, const View& transforms) const;

  ColorParams color;
  CountedVector<Placement> placements;  // One for each sample.
  ImageSize source;                     // The map's size, or else the frame's.
  Orientation orientation;
  Origin origin = Origin::kEdges;  // Of the matrices and the transforms.
  FilterKind interpolation = FilterKind::kLinear;
  ImageFormat format = ImageFormat::kNchw;
  // For each output channel.
  std::array<float, 3> mean{};
  std::array<float, 3> scale{};
  std::array<float, 3> pad_value{};
};

std::span<const OpDef> PreprocessOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_PREPROCESS_H_
