// LRN. In a compact tensor of any order, an element's neighbours on the channel axis lie at one
// spacing, so vectors run through memory as it is.
#include <algorithm>

#include "core/kernels/fitting.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/fiber_kernel.h"
#include "core/kernels/simd/reduce/normalize_rows.h"

namespace tenon::simd {
namespace {

void ArrangeCompactAndAlike(Problem& problem) {
  View& x = problem.inputs[0];
  problem.outputs[0] = x.Compacted();
  x.strides = problem.outputs[0].strides;
}

absl::Status RunLrn(const KernelArgs& args) {
  const auto& params = args.problem.params<LrnParams>();
  const View& x = args.inputs[0];
  const auto local_response = BestNormalizeRows(x.dtype).local_response;
  const int64_t channels = x.shape[1];
  const int64_t spacing = channels == 1 ? x.count() : x.strides[1];
  const int64_t size = channels * spacing;
  const int64_t grain = (1 << 14) / std::min(params.before + params.after + 1, channels);
  args.threads.ParallelRanges(x.count(), grain, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t start = begin - begin % size; start < end; start += size) {
      const int64_t offset = start * static_cast<int64_t>(SizeOf(x.dtype));
      local_response(params, x.as<std::byte>() + offset, size, spacing,
                     std::max<int64_t>(begin - start, 0), std::min(end - start, size),
                     args.outputs[0].as<std::byte>() + offset);
    }
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kLocalResponse = {
    .name = "simd.normalize",
    .operators = {"LRN"},
    .attributes = kReproducible,
    .applies = IsF32OrF64,
    .arrange = ArrangeCompactAndAlike,
    .run = RunLrn,
};

}  // namespace tenon::simd
