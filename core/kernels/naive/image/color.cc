#include "core/ops/image/color.h"

#include <algorithm>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/image/frame.h"

namespace tenon::naive {
namespace {

// A sample of chroma is the mean of its pixels'.
void WriteYuv(const KernelArgs& args, const ColorParams& params, size_t index) {
  const Component& component = params.target().components[index];
  const View& plane = args.outputs[component.plane];
  const int64_t side = int64_t{1} << component.x_shift;
  ForEachIndex(args.threads, plane.shape.slice(0, 3), [&](const Dims& sample) {
    double sum = 0;
    double count = 0;
    for (int64_t y = sample[1] * side; y < std::min((sample[1] + 1) * side, params.height); ++y) {
      for (int64_t x = sample[2] * side; x < std::min((sample[2] + 1) * side, params.width); ++x) {
        sum += ColorAt(params, args.inputs, sample[0], y, x)[index];
        ++count;
      }
    }
    StorePixel(plane, plane.OffsetOf({sample[0], sample[1], sample[2], component.offset}),
               sum / count);
  });
}

absl::Status RunConvertColor(const KernelArgs& args) {
  const auto& params = args.problem.params<ColorParams>();
  if (params.target().IsYuv()) {
    for (size_t index = 0; index < 3; ++index) WriteYuv(args, params, index);
    return absl::OkStatus();
  }
  const Reals src(args.inputs[0]);
  const View& dst = args.outputs[0];
  ForEachIndex(args.threads, dst.shape.slice(0, 3), [&](const Dims& pixel) {
    const int64_t n = pixel[0];
    const int64_t y = pixel[1];
    const int64_t x = pixel[2];
    const Color color = ColorAt(params, args.inputs, n, y, x);
    const double alpha =
        src.view().shape[3] == 4 ? src.Get({n, y, x, 3}) * params.alpha_scale : 255;
    for (int c = 0; c < params.channels(); ++c) {
      StorePixel(dst, dst.OffsetOf({n, y, x, c}), c < 3 ? color[c] : alpha);
    }
  });
  return absl::OkStatus();
}

constexpr Algorithm kColorAlgorithms[] = {
    {.name = kName,
     .operators = {"ConvertColor"},
     .attributes = kAttributes,
     .run = RunConvertColor},
};

}  // namespace

std::span<const Algorithm> ColorAlgorithms() { return kColorAlgorithms; }

}  // namespace tenon::naive
