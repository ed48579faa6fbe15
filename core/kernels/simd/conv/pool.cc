// MaxPool and AveragePool over one or two axes, on channels-last images.
#include "core/ops/nn/pool.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/pool_rows.h"
#include "core/kernels/simd/product/unfolder.h"
#include "core/ops/quantized/quantize.h"

namespace tenon::simd {
namespace {

bool Applies(const Problem& problem) {
  const auto& params = problem.params<PoolParams>();
  const Window& window = params.window;
  const bool sums = params.kind == PoolKind::kAverage;
  if (!IsF32(problem) && (sums || !kByteCodes.contains(problem.inputs[0].dtype))) return false;
  return problem.outputs.size() == 1 && window.rank() <= 2 && IsSolid(window) &&
         (!sums || window.kernel.product() <= kMostAveragedTaps);
}

// The part of the input under a window, along one axis.
struct Cover {
  Cover(const Window& window, int axis, int64_t position, bool counts_padding) {
    const int64_t start = window.Source(axis, position, 0);
    const int64_t stop = start + window.kernel[axis];
    first = std::max<int64_t>(start, 0);
    length = std::min(stop, window.input[axis]) - first;
    counted = counts_padding ? std::min(stop, window.input[axis] + window.pads_end[axis]) - start
                             : length;
  }

  int64_t first;
  int64_t length;
  int64_t counted;
};

absl::Status RunPool(const KernelArgs& args) {
  const auto& params = args.problem.params<PoolParams>();
  const Window window = WithRank(params.window, 2);
  const View& x = args.inputs[0];
  const PoolFunction pool = BestPoolFunction(x.dtype, params.kind == PoolKind::kAverage);
  const int64_t pixel_bytes = params.channels * static_cast<int64_t>(SizeOf(x.dtype));
  const int64_t grain = CeilDiv<int64_t>(16384, window.output[1] * pixel_bytes);
  args.threads.ParallelRanges(
      params.batch * window.output[0], grain, [&](int64_t begin, int64_t end, int /*thread*/) {
        InterruptPoller poller;
        for (int64_t line = begin; line < end; ++line) {
          const Cover down(window, 0, line % window.output[0], params.count_include_pad);
          const int64_t top = line / window.output[0] * window.input[0] + down.first;
          for (int64_t position = 0; position < window.output[1]; ++position) {
            const Cover across(window, 1, position, params.count_include_pad);
            if (poller.Interrupted(down.length * across.length * CeilDiv<int64_t>(pixel_bytes, 32)))
              return;
            pool({x.as<std::byte>() + (top * window.input[1] + across.first) * pixel_bytes,
                  down.length, window.input[1] * params.channels, across.length, params.channels},
                 params.channels, 1 / static_cast<float>(down.counted * across.counted),
                 args.outputs[0].as<std::byte>() +
                     (line * window.output[1] + position) * pixel_bytes);
          }
        }
      });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kPool = {
    .name = "simd.pool",
    .operators = {"MaxPool", "AveragePool"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = ArrangeChannelsLast,
    .overread = kSpareBytes,
    .run = RunPool,
};

}  // namespace tenon::simd
