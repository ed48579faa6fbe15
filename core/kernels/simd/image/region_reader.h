// Gives one region of a frame at its new size, a row at a time, as three f32 components. Rows and
// columns are the frame's own, before any turn.
//
// Without a map each plane is resampled as it is, chroma at its own size, and colours are converted
// afterwards on the few pixels that remain. With one, only the points that the filter reads are
// sampled, and they come out converted.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_REGION_READER_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_REGION_READER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/counted.h"
#include "core/kernels/simd/image/preprocess_rows.h"
#include "core/kernels/simd/image/resampler.h"
#include "core/ops/image/preprocess.h"

namespace tenon::simd {

// Immutable once made; each thread brings its own scratch.
class RegionReader {
 public:
  // `lens` is null without a map. Adds what it needs to `scratch`.
  RegionReader(const PreprocessParams& params, const Placement& placement, const Lens* lens,
               ScratchLayout& scratch);

  void Start(std::byte* scratch) const;
  // In the order of FrameFormat's matrix or, with a map, of the result. They lie in the scratch.
  std::array<const float*, 3> Row(const Frame& frame, const View& map, int64_t y,
                                  std::byte* scratch) const;

 private:
  // Pixels of one plane that hold one or more of the components.
  struct Part {
    int plane = 0;
    int channels = 0;
    Resampler resampler;
    ScratchSlot<float> split;
  };
  struct Place {
    size_t part = 0;
    int channel = 0;
  };

  void AddPart(int plane, int channels, Resampler resampler, ScratchLayout& scratch);
  const uint8_t* SampleRow(const Frame& frame, const View& map, int64_t y,
                           std::byte* scratch) const;

  const Lens* lens_;
  int64_t width_;
  int64_t pitch_;
  std::vector<Part> parts_;
  std::array<Place, 3> places_{};
  CountedVector<int32_t> map_columns_;
  std::array<ScratchSlot<float>, 2> points_;  // Their x, and their y.
  ScratchSlot<float> samples_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_REGION_READER_H_
