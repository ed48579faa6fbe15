// Reads an image at arbitrary points: the core of Remap, the warps and GridSample.
//
// Points come in short spans, so that no caller needs a whole map. A span is first located, which
// turns each point into the offset of a window of pixels that lies inside the image, and then
// blended without a branch. The few points that have no such window are done one at a time.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_H_

#include <cstddef>
#include <cstdint>

#include "core/base/counted.h"
#include "core/kernels/simd/common/finite_rows.h"
#include "core/kernels/simd/image/sampler_stages.h"
#include "core/ops/image/image.h"

namespace tenon::simd {

// Whether the sampler takes these strides: all but those of an nhwcd4 image whose blocks have gaps.
bool CanSample(const ImageLayout& image);

// About how far the points move from one row of the output to the next, in source pixels. It only
// guides prefetching.
struct RowStep {
  float x = 0;
  float y = 1;
};

// Immutable, so threads share one. It reads nothing before the image's lowest element or after its
// highest. A pixel's bits depend on its point alone.
class Sampler {
 public:
  Sampler() = default;
  // Of `target`, only the strides of columns and channels matter. The dtype is one of Remap's.
  Sampler(DType dtype, const ImageLayout& source, const ImageLayout& target,
          const SamplingParams& params);

  // Writes the pixels for the first `count` points (1 to kSpanPoints) along a row, from `target`
  // on. `image` is the first element of one image. The points after those are overwritten.
  void Sample(const void* image, Points& points, int count, void* target, RowStep step = {}) const;

 private:
  // `span` is the run of all the points, in the first plane.
  void SampleAtEdges(const WindowRun& span, const Points& points, const Windows& windows) const;
  void Blend(const WindowRun& span, int begin, int end) const;
  void SampleSingly(const WindowRun& span, const Points& points, const PointSet& chosen) const;
  void RedoNonFinite(const WindowRun& span, const Points& points) const;

  SamplerGeometry geometry_;
  CountedVector<std::byte> border_pixel_;
  LocateFunction locate_ = nullptr;  // Null if the image is too small or too large for windows.
  BlendFunction blend_ = nullptr;
  BlendFunction copy_ = nullptr;
  PointFunction point_ = nullptr;
  FiniteTest are_finite_ = nullptr;  // Null unless floats are blended.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_SAMPLER_H_
