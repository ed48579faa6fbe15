#include "core/ops/image/image.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/image/sampler.h"

namespace tenon::naive {
namespace {

absl::Status RunRemap(const KernelArgs& args) {
  const Sampler sampler(args.problem.params<SamplingParams>(), args.inputs[0], args.outputs[0]);
  const ImageLayout& output = sampler.destination();
  const Dims pixels = {output.batch, output.height, output.width};
  const Reals map(Broadcast(args.inputs[1], {output.batch, output.height, output.width, 2}));
  ForEachIndex(args.threads, pixels, [&](const Dims& index) {
    const Pixel pixel = {.image = index[0], .row = index[1], .column = index[2]};
    sampler.Sample(pixel.image, map.Get({pixel.image, pixel.row, pixel.column, 0}),
                   map.Get({pixel.image, pixel.row, pixel.column, 1}), pixel);
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName, .operators = {"Remap"}, .attributes = kAttributes, .run = RunRemap},
};

}  // namespace

std::span<const Algorithm> ImageAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
