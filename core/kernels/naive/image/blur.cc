#include "core/ops/image/blur.h"

#include "core/kernels/naive/common/border.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/image/frame.h"

namespace tenon::naive {
namespace {

absl::Status RunFilter(const KernelArgs& args) {
  const auto& params = args.problem.params<BlurParams>();
  const View& src = args.inputs[0];
  const View& dst = args.outputs[0];
  const Reals pixels(src);
  const int rows = params.format == ImageFormat::kNchw ? 2 : 1;
  const int columns = rows + 1;
  const int64_t height = std::ssize(params.y_weights);
  const int64_t width = std::ssize(params.x_weights);
  ForEachIndex(args.threads, dst.shape, [&](const Dims& index) {
    double sum = 0;
    Dims tap = index;
    for (int64_t i = 0; i < height && !ShouldStop(width); ++i) {
      tap[rows] = BorderIndex(params.border, index[rows] + i - height / 2, src.shape[rows]);
      for (int64_t j = 0; j < width; ++j) {
        tap[columns] =
            BorderIndex(params.border, index[columns] + j - width / 2, src.shape[columns]);
        if (tap[rows] == kOutside || tap[columns] == kOutside) continue;
        sum += params.y_weights[i] * params.x_weights[j] * pixels.Get(tap);
      }
    }
    StorePixel(dst, dst.OffsetOf(index), sum);
  });
  return absl::OkStatus();
}

constexpr Algorithm kBlurAlgorithms[] = {
    {.name = kName,
     .operators = {"GaussianBlur", "SeparableFilter"},
     .attributes = kAttributes,
     .run = RunFilter},
};

}  // namespace

std::span<const Algorithm> BlurAlgorithms() { return kBlurAlgorithms; }

}  // namespace tenon::naive
