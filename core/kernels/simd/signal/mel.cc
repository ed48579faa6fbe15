// MelWeightMatrix: zeros, and then each triangle where it is not zero.
#include <algorithm>
#include <cstring>

#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/signal/algorithms.h"
#include "core/ops/tensor/signal.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

bool IsPlain(const Problem& problem) { return kPlainDTypes.contains(problem.outputs[0].dtype); }

absl::Status RunMel(const KernelArgs& args) {
  const auto& params = args.problem.params<MelParams>();
  const View& y = args.outputs[0];
  const int64_t bands = y.shape[1];
  const size_t row_bytes = bands * SizeOf(y.dtype);
  const ElementStorer<double> store = StorerFor<double>(y.dtype);
  // Each task works out every edge, so only a large matrix is worth sharing.
  args.threads.ParallelRanges(y.shape[0], 4096, [&](int64_t begin, int64_t end, int) {
    InterruptPoller poller;
    for (int64_t bin = begin; bin < end && !poller.Interrupted(bands); ++bin)
      std::memset(y.as<std::byte>() + bin * row_bytes, 0, row_bytes);
    double start = params.Edge(0);
    double peak = params.Edge(1);
    for (int64_t band = 0; band < bands && !poller.Interrupted(); ++band) {
      const double finish = params.Edge(band + 2);
      const int64_t last = std::min(ConvertElement<int64_t>(finish), end - 1);
      for (int64_t bin = std::max(ConvertElement<int64_t>(start), begin);
           bin <= last && !poller.Interrupted(); ++bin) {
        store(y.data, bin * bands + band,
              MelParams::Weight(static_cast<double>(bin), start, peak, finish));
      }
      start = peak;
      peak = finish;
    }
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kMelWeights = {.name = "simd.mel_weights",
                                   .operators = {"MelWeightMatrix"},
                                   .attributes = kReproducible,
                                   .applies = IsPlain,
                                   .arrange = ArrangeDense,
                                   .run = RunMel};

}  // namespace tenon::simd
