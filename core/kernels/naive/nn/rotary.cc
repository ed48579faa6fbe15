#include "core/ops/nn/rotary.h"

#include <cstdint>
#include <span>

#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

absl::Status RunRotary(const KernelArgs& args) {
  const auto& params = args.problem.params<RotaryParams>();
  if (params.Positions(args.inputs).present())
    TENON_RETURN_IF_ERROR(CheckValues(args, params.positions, 0, params.LastPosition(args.inputs)));
  const Reals x(SplitHeads(args.inputs[0], params.shape.heads));
  const Reals cosines(args.inputs[params.cosines]);
  const Reals sines(args.inputs[params.cosines + 1]);
  const RotaryRows cosine_rows(params, args.inputs, params.cosines);
  const RotaryRows sine_rows(params, args.inputs, params.cosines + 1);
  const Reals y(SplitHeads(args.outputs[0], params.shape.heads));
  const int64_t gap = params.interleaved ? 1 : params.pairs;
  ForEachIndex(args.threads, x.view().shape, [&](const Dims& index) {
    const int64_t element = index[3];
    if (element >= 2 * params.pairs) return CopyElement(x.view(), index, y.view(), index);
    const int64_t pair = params.interleaved ? element / 2 : element % params.pairs;
    const bool is_second = element / gap % 2 == 1;
    const auto read = [&](const Reals& cache, const RotaryRows& rows) {
      return cache.Load(rows.OffsetOf(index[0], index[1], index[2]) +
                        (pair + (is_second ? params.second : 0)) * cache.view().strides.back());
    };
    const double partner =
        x.Get({index[0], index[1], index[2], element + (is_second ? -gap : gap)});
    y.Set(index, read(cosines, cosine_rows) * x.Get(index) +
                     read(sines, sine_rows) * (is_second ? partner : -partner));
  });
  return absl::OkStatus();
}

constexpr Algorithm kRotaryAlgorithms[] = {
    {.name = kName,
     .operators = {"RotaryEmbedding", "com.microsoft.RotaryEmbedding", "RotateHalves"},
     .attributes = kAttributes,
     .run = RunRotary},
};

}  // namespace

std::span<const Algorithm> RotaryAlgorithms() { return kRotaryAlgorithms; }

}  // namespace tenon::naive
