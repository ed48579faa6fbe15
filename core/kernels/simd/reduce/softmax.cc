#include "core/ops/nn/softmax.h"

#include "core/base/arithmetic.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/reduce/algorithms.h"
#include "core/kernels/simd/reduce/reduce_rows.h"

namespace tenon::simd {
namespace {

absl::Status RunSoftmax(const KernelArgs& args) {
  const auto& params = args.problem.params<SoftmaxParams>();
  const View& input = args.inputs[0];
  const int64_t length = input.shape[params.axis];
  const auto function = params.log ? BestReduceRows().log_softmax : BestReduceRows().softmax;
  const int64_t grain = CeilDiv<int64_t>(2048, length);
  args.threads.ParallelRanges(input.count() / length, grain, [&](int64_t begin, int64_t end, int) {
    for (int64_t start = begin * length; start < end * length; start += length) {
      function(input.as<float>() + start, args.outputs[0].as<float>() + start, length);
    }
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kSoftmax = {
    .name = "simd.softmax",
    .operators = {"Softmax", "LogSoftmax"},
    .attributes = kReproducible,
    .applies = IsF32,
    .arrange = ArrangeSoftmax,
    .run = RunSoftmax,
};

}  // namespace tenon::simd
