#include "core/ops/image/warp.h"

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/image/sampler.h"

namespace tenon::naive {
namespace {

template <bool kPerspective>
absl::Status RunWarp(const KernelArgs& args) {
  const Operator& op = *args.problem.op;
  TENON_RETURN_IF_ERROR(CheckWarps(op, args.inputs));
  const Sampler sampler(args.problem.params<SamplingParams>(), args.inputs[0], args.outputs[0]);
  const ImageLayout& output = sampler.destination();
  ForEachIndex(args.threads, {output.batch, output.height}, [&](const Dims& index) {
    const Warp warp = WarpOf(op, args.inputs, index[0]);
    for (Pixel pixel = {index[0], index[1], 0}; pixel.column < output.width; ++pixel.column) {
      if (ShouldStop()) return;
      // In f32, because the definition says where each rounding happens.
      const auto row_sum = [&](size_t row) {
        const float* m = &warp.matrix[3 * row];
        return (m[0] * static_cast<float>(pixel.column) + m[1] * static_cast<float>(pixel.row)) +
               m[2];
      };
      const float divisor = kPerspective ? row_sum(2) : 1;
      sampler.Sample(warp.source, row_sum(0) / divisor, row_sum(1) / divisor, pixel);
    }
  });
  return absl::OkStatus();
}

constexpr Algorithm kWarpAlgorithms[] = {
    {.name = kName, .operators = {"WarpAffine"}, .attributes = kAttributes, .run = RunWarp<false>},
    {.name = kName,
     .operators = {"WarpPerspective"},
     .attributes = kAttributes,
     .run = RunWarp<true>},
};

}  // namespace

std::span<const Algorithm> WarpAlgorithms() { return kWarpAlgorithms; }

}  // namespace tenon::naive
