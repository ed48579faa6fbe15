#include "core/ops/image/morphology.h"

#include <algorithm>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

absl::Status RunThreshold(const KernelArgs& args) {
  const auto& params = args.problem.params<ThresholdParams>();
  const Reals src(args.inputs[0]);
  const Integers mask(args.outputs[0]);
  ForEachIndex(args.threads, src.view().shape, [&](const Dims& index) {
    mask.Set(index, src.Get(index) > params.threshold ? params.above : params.otherwise);
  });
  return absl::OkStatus();
}

absl::Status RunMorphology(const KernelArgs& args) {
  const auto& params = args.problem.params<MorphologyParams>();
  const Integers src(args.inputs[0]);
  const Integers dst(args.outputs[0]);
  const Dims& shape = src.view().shape;
  const int rows = params.format == ImageFormat::kNchw ? 2 : 1;
  const int columns = rows + 1;
  ForEachIndex(args.threads, shape, [&](const Dims& index) {
    int64_t best = src.Get(index);
    Dims tap = index;
    for (const MorphologyParams::Row& row : params.element) {
      if (ShouldStop(row.last_x - row.first_x + 1)) return;
      tap[rows] = index[rows] + row.y;
      for (int64_t x = row.first_x; x <= row.last_x; ++x) {
        tap[columns] = index[columns] + x;
        const auto is_inside = [&](int axis) { return tap[axis] >= 0 && tap[axis] < shape[axis]; };
        if (!is_inside(rows) || !is_inside(columns)) continue;
        best = params.dilates ? std::max(best, src.Get(tap)) : std::min(best, src.Get(tap));
      }
    }
    dst.Set(index, best);
  });
  return absl::OkStatus();
}

constexpr Algorithm kMorphologyAlgorithms[] = {
    {.name = kName,
     .operators = {"Dilate", "Erode"},
     .attributes = kAttributes,
     .run = RunMorphology},
    {.name = kName, .operators = {"Threshold"}, .attributes = kAttributes, .run = RunThreshold},
};

}  // namespace

std::span<const Algorithm> MorphologyAlgorithms() { return kMorphologyAlgorithms; }

}  // namespace tenon::naive
