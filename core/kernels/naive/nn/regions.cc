// RoiAlign and MaxRoiPool, which pool each region of interest to one size.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/indices.h"

namespace tenon::naive {
namespace {

// NaN wins.
double Larger(double a, double b) { return a >= b || std::isnan(a) ? a : b; }

// The samples of one output pixel along one axis.
class Bin {
 public:
  Bin(const Operator& op, double from, double to, int64_t bins, int64_t bin, int64_t length)
      : length_(length) {
    const bool half_pixel = op.String("coordinate_transformation_mode") == "half_pixel";
    const double scale = op.Float("spatial_scale");
    const double extent = (to - from) * scale;
    const double size = (half_pixel ? extent : std::max(extent, 1.0)) / static_cast<double>(bins);
    const int64_t ratio = op.Int("sampling_ratio");
    count = ratio > 0 ? static_cast<double>(ratio)
                      : std::max(std::ceil(static_cast<float>(size)), 0.0F);
    step_ = size / count;
    start_ = from * scale - (half_pixel ? 0.5 : 0) + static_cast<double>(bin) * size + step_ / 2;
    end = std::isfinite(count) ? ConvertElement<int64_t>(count) : 0;
    // However wild a region is, only the samples near the source are visited.
    if (step_ > 0) {
      begin = std::clamp<int64_t>(ConvertElement<int64_t>((-1 - start_) / step_), 0, end);
      end = std::clamp<int64_t>(
          ConvertElement<int64_t>((static_cast<double>(length) - start_) / step_ + 2), begin, end);
    }
  }

  struct Taps {
    std::array<int64_t, 2> index;
    std::array<double, 2> weight;  // Zeros for a sample more than a pixel outside.
  };

  Taps At(int64_t sample) const {
    const double position = start_ + static_cast<double>(sample) * step_;
    if (!(position >= -1 && position <= static_cast<double>(length_))) return {};
    const double inside = std::clamp(position, 0.0, static_cast<double>(length_ - 1));
    const auto low = static_cast<int64_t>(inside);
    const double fraction = inside - static_cast<double>(low);
    return {{low, std::min(low + 1, length_ - 1)}, {1 - fraction, fraction}};
  }

  double count;
  int64_t begin = 0;
  int64_t end;

 private:
  int64_t length_;
  double start_;
  double step_;
};

absl::Status RunRoiAlign(const KernelArgs& args) {
  const Operator& op = *args.problem.op;
  const Reals x(args.inputs[0]);
  const Reals regions(args.inputs[1]);
  const Integers images(args.inputs[2]);
  const Reals y(args.outputs[0]);
  const Dims& shape = x.view().shape;
  const bool maximum = op.String("mode") == "max";
  TENON_RETURN_IF_ERROR(CheckIndices(images.view(), shape, 0));
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const auto corner = [&](int64_t which) { return regions.Get({index[0], which}); };
    const Bin rows(op, corner(1), corner(3), y.view().shape[2], index[2], shape[2]);
    const Bin columns(op, corner(0), corner(2), y.view().shape[3], index[3], shape[3]);
    const int64_t image = FromStart(images.Get({index[0]}), shape[0]);
    const double samples = rows.count * columns.count;
    const double visited = static_cast<double>(rows.end - rows.begin) *
                           static_cast<double>(columns.end - columns.begin);
    double sum = 0;
    double largest =
        visited > 0 && visited == samples ? -std::numeric_limits<double>::infinity() : 0;
    for (int64_t row = rows.begin; row < rows.end && !ShouldStop(); ++row) {
      for (int64_t column = columns.begin; column < columns.end && !ShouldStop(4); ++column) {
        const Bin::Taps down = rows.At(row);
        const Bin::Taps across = columns.At(column);
        for (int tap = 0; tap < 4; ++tap) {
          const double term = down.weight[tap / 2] * across.weight[tap % 2] *
                              x.Get({image, index[1], down.index[tap / 2], across.index[tap % 2]});
          sum += term;
          largest = Larger(largest, term);  // ONNX takes the largest weighted tap.
        }
      }
    }
    y.Set(index, maximum ? largest : sum / std::max(samples, 1.0));
  });
  return absl::OkStatus();
}

struct PixelRange {
  int64_t first;
  int64_t count;
};

// The pixels of one of `bins` parts of the region from pixel `from` to pixel `to`, both included.
// As in Fast R-CNN, the edges are worked out in f32, and a region is at least one pixel long.
PixelRange PixelsOfBin(float from, float to, int64_t bins, int64_t bin, int64_t length) {
  const float size = std::max(to - from + 1, 1.0F) / static_cast<float>(bins);
  const auto inside = [&](float offset) {
    return std::clamp<int64_t>(ConvertElement<int64_t>(from + offset), 0, length);
  };
  const int64_t first = inside(std::floor(static_cast<float>(bin) * size));
  const int64_t end = inside(std::ceil(static_cast<float>(bin + 1) * size));
  return {first, std::max<int64_t>(end - first, 0)};
}

// A region is (image, x1, y1, x2, y2). A bin that lies outside the image gives 0.
absl::Status RunMaxRoiPool(const KernelArgs& args) {
  const Reals x(args.inputs[0]);
  const Reals regions(args.inputs[1]);
  const Reals y(args.outputs[0]);
  const Dims& shape = x.view().shape;
  const float scale = args.problem.op->Float("spatial_scale");
  for (int64_t region = 0; region < regions.view().shape[0]; ++region) {
    const double image = regions.Get({region, 0});
    if (image >= 0 && image < static_cast<double>(shape[0])) continue;
    return InvalidError("region ", region, " names image ", image, " of a batch of ", shape[0]);
  }
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const auto corner = [&](int64_t which) {
      return std::round(static_cast<float>(regions.Get({index[0], which})) * scale);
    };
    const Dims& bins = y.view().shape;
    const PixelRange rows = PixelsOfBin(corner(2), corner(4), bins[2], index[2], shape[2]);
    const PixelRange columns = PixelsOfBin(corner(1), corner(3), bins[3], index[3], shape[3]);
    const auto image = static_cast<int64_t>(regions.Get({index[0], 0}));
    const Dims pixels = {rows.count, columns.count};
    double largest = pixels.contains(0) ? 0 : -std::numeric_limits<double>::infinity();
    ForEachIndex(pixels, [&](const Dims& at) {
      largest =
          Larger(largest, x.Get({image, index[1], rows.first + at[0], columns.first + at[1]}));
    });
    y.Set(index, largest);
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName, .operators = {"MaxRoiPool"}, .attributes = kAttributes, .run = RunMaxRoiPool},
    {.name = kName, .operators = {"RoiAlign"}, .attributes = kAttributes, .run = RunRoiAlign},
};

}  // namespace

std::span<const Algorithm> RegionAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
