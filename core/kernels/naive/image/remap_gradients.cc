#include <algorithm>
#include <cmath>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/image/sampler.h"

namespace tenon::naive {
namespace {

using TapVisitor = absl::FunctionRef<void(const AxisTap& row, const AxisTap& column)>;

// Visits nothing where Remap's result does not depend on the source.
void ForEachTap(const SamplingParams& params, const ImageLayout& source, const Reals& map,
                const Pixel& pixel, TapVisitor visit) {
  const int64_t image = map.view().shape[0] == 1 ? 0 : pixel.image;
  const double x = map.Get({image, pixel.row, pixel.column, 0});
  const double y = map.Get({image, pixel.row, pixel.column, 1});
  if (!std::isfinite(x) || !std::isfinite(y) || IsSkipped(params, source, x, y)) return;
  const AxisTaps columns = TapsAt(params, x, source.width);
  for (const AxisTap& row : TapsAt(params, y, source.height)) {
    for (const AxisTap& column : columns) visit(row, column);
  }
}

// Sums one channel of one image at a time, in doubles.
class BackwardData final : public Kernel {
 public:
  explicit BackwardData(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto source =
        ImageLayout::Of(problem.outputs[0], problem.params<SamplingParams>().format);
    return source.height * source.width * sizeof(double);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<SamplingParams>();
    const Reals map(args.inputs[0]);
    const Reals dy(args.inputs[1]);
    const Reals dx(args.outputs[0]);
    const auto sampled = ImageLayout::Of(dy.view(), params.format);
    const auto source = ImageLayout::Of(dx.view(), params.format);
    auto* sums = reinterpret_cast<double*>(args.workspace);
    ForEachIndex({source.batch, source.channels}, [&](const Dims& plane) {
      std::fill_n(sums, source.height * source.width, 0.0);
      ForEachIndex({sampled.height, sampled.width}, [&](const Dims& at) {
        const Pixel pixel = {plane[0], at[0], at[1]};
        const double gradient = dy.Load(OffsetOf(sampled, pixel, plane[1]));
        ForEachTap(params, source, map, pixel, [&](const AxisTap& row, const AxisTap& column) {
          const double weight = row.weight * column.weight;
          if (weight == 0 || row.index == kOutside || column.index == kOutside) return;
          sums[row.index * source.width + column.index] += weight * gradient;
        });
      });
      ForEachIndex({source.height, source.width}, [&](const Dims& at) {
        dx.Store(OffsetOf(source, {plane[0], at[0], at[1]}, plane[1]),
                 sums[at[0] * source.width + at[1]]);
      });
    });
    return absl::OkStatus();
  }
};

absl::Status RunBackwardMap(const KernelArgs& args) {
  const auto& params = args.problem.params<SamplingParams>();
  const Reals src(args.inputs[0]);
  const Reals map(args.inputs[1]);
  const Reals dy(args.inputs[2]);
  const Reals dmap(args.outputs[0]);
  const auto source = ImageLayout::Of(src.view(), params.format);
  const auto sampled = ImageLayout::Of(dy.view(), params.format);
  const int64_t images_per_map = map.view().shape[0] == 1 ? source.batch : 1;
  ForEachIndex(args.threads, map.view().shape.slice(0, 3), [&](const Dims& point) {
    double by_x = 0;
    double by_y = 0;
    ForEachIndex({images_per_map, source.channels}, [&](const Dims& plane) {
      const Pixel pixel = {point[0] + plane[0], point[1], point[2]};
      const int64_t channel = plane[1];
      const double gradient = dy.Load(OffsetOf(sampled, pixel, channel));
      ForEachTap(params, source, map, pixel, [&](const AxisTap& row, const AxisTap& column) {
        if (row.weight * column.slope == 0 && row.slope * column.weight == 0) return;
        const double value =
            row.index == kOutside || column.index == kOutside
                ? src.Representable(params.BorderValue(channel))
                : src.Load(OffsetOf(source, {pixel.image, row.index, column.index}, channel));
        by_x += row.weight * column.slope * value * gradient;
        by_y += row.slope * column.weight * value * gradient;
      });
    });
    dmap.Set({point[0], point[1], point[2], 0}, by_x);
    dmap.Set({point[0], point[1], point[2], 1}, by_y);
  });
  return absl::OkStatus();
}

constexpr Algorithm kRemapGradientAlgorithms[] = {
    {.name = kName,
     .operators = {"RemapBackwardData"},
     .attributes = kAttributes,
     .create = Create<BackwardData>},
    {.name = kName,
     .operators = {"RemapBackwardMap"},
     .attributes = kAttributes,
     .run = RunBackwardMap},
};

}  // namespace

std::span<const Algorithm> RemapGradientAlgorithms() { return kRemapGradientAlgorithms; }

}  // namespace tenon::naive
