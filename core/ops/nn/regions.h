// Where RoiAlign and MaxRoiPool look in a region of interest, along one axis.
#ifndef TENON_CORE_OPS_NN_REGIONS_H_
#define TENON_CORE_OPS_NN_REGIONS_H_

#include <array>
#include <cstdint>

#include "core/ops/schema/operator.h"

namespace tenon {

struct RoiAlignParams {
  static RoiAlignParams Of(const Operator& op);

  bool half_pixel = true;
  bool takes_maximum = false;  // Of the weighted taps, as ONNX has it.
  double scale = 1;
  int64_t sampling_ratio = 0;
};

// The samples of one output pixel.
class RoiBin {
 public:
  struct Taps {
    std::array<int64_t, 2> index;
    std::array<double, 2> weight;  // Zeros for a sample more than a pixel outside.
  };

  // One of `bins` parts of the region [from, to], in a source of that length.
  RoiBin(const RoiAlignParams& params, double from, double to, int64_t bins, int64_t bin,
         int64_t length);

  Taps At(int64_t sample) const;
  // Whether it has samples, and none is left out.
  bool IsWhole() const { return end > begin && static_cast<double>(end - begin) == count; }

  double count;
  // However wild a region is, only the samples near the source need a visit.
  int64_t begin = 0;
  int64_t end;

 private:
  int64_t length_;
  double start_;
  double step_;
};

struct PixelRange {
  int64_t first;
  int64_t count;
};

// MaxRoiPool's pixels for one of `bins` parts of the region [from, to], before scaling.
PixelRange PixelsOfBin(float from, float to, float scale, int64_t bins, int64_t bin,
                       int64_t length);

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_REGIONS_H_
