// RoiAlign and MaxRoiPool, which pool each region of interest to one size.
#include "core/ops/nn/regions.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/indices.h"

namespace tenon::naive {
namespace {

// NaN wins.
double Larger(double a, double b) { return a >= b || std::isnan(a) ? a : b; }

absl::Status RunRoiAlign(const KernelArgs& args) {
  const RoiAlignParams params = RoiAlignParams::Of(*args.problem.op);
  const Reals x(args.inputs[0]);
  const Reals regions(args.inputs[1]);
  const Integers images(args.inputs[2]);
  const Reals y(args.outputs[0]);
  const Dims& shape = x.view().shape;
  TENON_RETURN_IF_ERROR(CheckIndices(images.view(), shape, 0));
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const auto corner = [&](int64_t which) { return regions.Get({index[0], which}); };
    const RoiBin rows(params, corner(1), corner(3), y.view().shape[2], index[2], shape[2]);
    const RoiBin columns(params, corner(0), corner(2), y.view().shape[3], index[3], shape[3]);
    const int64_t image = FromStart(images.Get({index[0]}), shape[0]);
    const double samples = rows.count * columns.count;
    double sum = 0;
    double largest =
        rows.IsWhole() && columns.IsWhole() ? -std::numeric_limits<double>::infinity() : 0;
    for (int64_t row = rows.begin; row < rows.end && !ShouldStop(); ++row) {
      for (int64_t column = columns.begin; column < columns.end && !ShouldStop(4); ++column) {
        const RoiBin::Taps down = rows.At(row);
        const RoiBin::Taps across = columns.At(column);
        for (int tap = 0; tap < 4; ++tap) {
          const double term = down.weight[tap / 2] * across.weight[tap % 2] *
                              x.Get({image, index[1], down.index[tap / 2], across.index[tap % 2]});
          sum += term;
          largest = Larger(largest, term);
        }
      }
    }
    y.Set(index, params.takes_maximum ? largest : sum / std::max(samples, 1.0));
  });
  return absl::OkStatus();
}

// A region is (image, x1, y1, x2, y2). A bin that lies outside the image gives 0.
absl::Status RunMaxRoiPool(const KernelArgs& args) {
  const Reals x(args.inputs[0]);
  const Reals regions(args.inputs[1]);
  const Reals y(args.outputs[0]);
  const Dims& shape = x.view().shape;
  const float scale = args.problem.op->Float("spatial_scale");
  TENON_RETURN_IF_ERROR(CheckRegionImages(regions.view(), shape[0]));
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const auto corner = [&](int64_t which) {
      return static_cast<float>(regions.Get({index[0], which}));
    };
    const Dims& bins = y.view().shape;
    const PixelRange rows = PixelsOfBin(corner(2), corner(4), scale, bins[2], index[2], shape[2]);
    const PixelRange columns =
        PixelsOfBin(corner(1), corner(3), scale, bins[3], index[3], shape[3]);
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

constexpr Algorithm kRegionAlgorithms[] = {
    {.name = kName, .operators = {"MaxRoiPool"}, .attributes = kAttributes, .run = RunMaxRoiPool},
    {.name = kName, .operators = {"RoiAlign"}, .attributes = kAttributes, .run = RunRoiAlign},
};

}  // namespace

std::span<const Algorithm> RegionAlgorithms() { return kRegionAlgorithms; }

}  // namespace tenon::naive
