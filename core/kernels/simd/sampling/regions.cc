// RoiAlign and MaxRoiPool.
#include "core/ops/nn/regions.h"

#include <algorithm>

#include "core/base/interrupt.h"
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/sampling/algorithms.h"
#include "core/kernels/simd/sampling/pixel_mixer.h"

namespace tenon::simd {
namespace {

// One row of a region's bins, from channels-last pixels to channels-last ones.
struct BinRow {
  float Corner(int64_t which) const {
    return regions.as<float>()[regions.OffsetOf({region, which})];
  }
  const float* Pixel(int64_t image, int64_t y, int64_t x) const {
    return source.as<float>() +
           ((image * source.shape[2] + y) * source.shape[3] + x) * source.shape[1];
  }
  float* Result(int64_t column) const { return results + column * source.shape[1]; }

  const View& source;
  const View& regions;
  int64_t region;
  int64_t row;
  float* results;
};

void ForEachBinRow(const KernelArgs& args, absl::FunctionRef<void(const BinRow&)> visit) {
  const View& y = args.outputs[0];
  args.threads.ParallelFor(y.shape[0] * y.shape[2], [&](int64_t index, int /*thread*/) {
    visit({args.inputs[0], args.inputs[1], index / y.shape[2], index % y.shape[2],
           y.as<float>() + index * y.shape[3] * y.shape[1]});
  });
}

absl::Status RunRoiAlign(const KernelArgs& args) {
  const RoiAlignParams params = RoiAlignParams::Of(*args.problem.op);
  const Dims& shape = args.inputs[0].shape;
  const Dims& bins = args.outputs[0].shape;
  TENON_RETURN_IF_ERROR(CheckIndices(args.inputs[2], shape, 0));
  ForEachBinRow(args, [&](const BinRow& at) {
    const int64_t image = (IndexIn(args.inputs[2], at.region) + shape[0]) % shape[0];
    const RoiBin rows(params, at.Corner(1), at.Corner(3), bins[2], at.row, shape[2]);
    PixelMixer mixer(shape[1], params.takes_maximum);
    InterruptPoller poller;
    for (int64_t bin = 0; bin < bins[3] && !poller.Interrupted(shape[1]); ++bin) {
      const RoiBin columns(params, at.Corner(0), at.Corner(2), bins[3], bin, shape[3]);
      mixer.Begin(at.Result(bin));
      for (int64_t row = rows.begin; row < rows.end && columns.begin < columns.end; ++row) {
        const RoiBin::Taps down = rows.At(row);
        for (int64_t column = columns.begin; column < columns.end; ++column) {
          if (poller.Interrupted(shape[1])) return;
          const RoiBin::Taps across = columns.At(column);
          for (int tap = 0; tap < 4; ++tap) {
            mixer.Add(at.Pixel(image, down.index[tap / 2], across.index[tap % 2]),
                      static_cast<float>(down.weight[tap / 2] * across.weight[tap % 2]));
          }
        }
      }
      mixer.Finish(static_cast<float>(1 / std::max(rows.count * columns.count, 1.0)));
      // A sample that was left out counts as 0.
      for (int64_t i = 0;
           params.takes_maximum && !(rows.IsWhole() && columns.IsWhole()) && i < shape[1]; ++i)
        at.Result(bin)[i] = std::max(at.Result(bin)[i], 0.0F);
    }
  });
  return absl::OkStatus();
}

absl::Status RunMaxRoiPool(const KernelArgs& args) {
  const Dims& shape = args.inputs[0].shape;
  const Dims& bins = args.outputs[0].shape;
  const float scale = args.problem.op->Float("spatial_scale");
  TENON_RETURN_IF_ERROR(CheckRegionImages(args.inputs[1], shape[0]));
  ForEachBinRow(args, [&](const BinRow& at) {
    const auto image = static_cast<int64_t>(at.Corner(0));
    const PixelRange rows =
        PixelsOfBin(at.Corner(2), at.Corner(4), scale, bins[2], at.row, shape[2]);
    PixelMixer mixer(shape[1], /*takes_maximum=*/true);
    InterruptPoller poller;
    for (int64_t bin = 0; bin < bins[3] && !poller.Interrupted(shape[1]); ++bin) {
      const PixelRange columns =
          PixelsOfBin(at.Corner(1), at.Corner(3), scale, bins[3], bin, shape[3]);
      mixer.Begin(at.Result(bin));
      for (int64_t y = 0; y < rows.count && !poller.Interrupted(columns.count * shape[1]); ++y) {
        for (int64_t x = 0; x < columns.count; ++x)
          mixer.Add(at.Pixel(image, rows.first + y, columns.first + x), 1);
      }
      mixer.Finish();
    }
  });
  return absl::OkStatus();
}

bool Applies(const Problem& problem) {
  return IsF32(problem) && problem.inputs[1].dtype == DType::kF32;
}

}  // namespace

constexpr Algorithm kRoiAlign = {
    .name = "simd.regions",
    .operators = {"RoiAlign"},
    .attributes = kReproducible,
    .applies = Applies,
    .arrange = ArrangeChannelsLast,
    .run = RunRoiAlign,
};

constexpr Algorithm kMaxRoiPool = {
    .name = "simd.regions",
    .operators = {"MaxRoiPool"},
    .attributes = kReproducible,
    .applies = Applies,
    .arrange = ArrangeChannelsLast,
    .run = RunMaxRoiPool,
};

}  // namespace tenon::simd
