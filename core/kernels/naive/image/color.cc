#include "core/ops/image/color.h"

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/image/frame.h"

namespace tenon::naive {
namespace {

absl::Status RunConvertColor(const KernelArgs& args) {
  const auto& params = args.problem.params<ColorParams>();
  const View& src = args.inputs[0];
  const View& dst = args.outputs[0];
  ForEachIndex(args.threads, dst.shape.slice(0, 3), [&](const Dims& pixel) {
    const int64_t n = pixel[0];
    const int64_t y = pixel[1];
    const int64_t x = pixel[2];
    const Color color = ColorAt(params, args.inputs, n, y, x);
    const double alpha = src.shape[3] == 4 ? src.as<uint8_t>()[src.OffsetOf({n, y, x, 3})] : 255;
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
