#include "core/base/random.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/task_kernel.h"

namespace tenon::naive {
namespace {

// Dropout's seed is an integer, and the others' a float.
Random StreamOf(const KernelArgs& args) {
  const Operator& op = *args.problem.op;
  return Random(op.Int("seed") ^ std::bit_cast<uint32_t>(op.Float("seed")), args.draw);
}

// Of a dense tensor.
template <typename Visit>
void ForEachElement(const Reals& tensor, const Visit& visit) {
  InterruptPoller poller;
  for (int64_t i = 0, count = tensor.view().count(); i < count && !poller.Interrupted(); ++i)
    visit(i);
}

absl::Status RunNormal(const KernelArgs& args) {
  Random random = StreamOf(args);
  const double mean = args.problem.op->Float("mean");
  const double scale = args.problem.op->Float("scale");
  const Reals output(args.outputs[0]);
  constexpr int64_t kBatch = 32;
  std::array<double, kBatch> normals{};
  ForEachElement(output, [&](int64_t i) {
    if (i % kBatch == 0) normals = random.Normals<kBatch>();
    output.Store(i, mean + scale * normals[i % kBatch]);
  });
  return absl::OkStatus();
}

absl::Status RunUniform(const KernelArgs& args) {
  Random random = StreamOf(args);
  const double low = args.problem.op->Float("low");
  const double high = args.problem.op->Float("high");
  const Reals output(args.outputs[0]);
  ForEachElement(output, [&](int64_t i) { output.Store(i, random.Uniform(low, high)); });
  return absl::OkStatus();
}

ByteCount RowOfDoubles(const Problem& problem) {
  return problem.inputs[0].shape[1] * sizeof(double);
}

absl::Status RunMultinomial(const KernelArgs& args) {
  Random random = StreamOf(args);
  const Reals input(args.inputs[0]);
  const Integers output(args.outputs[0]);
  const std::span totals(reinterpret_cast<double*>(args.workspace), input.view().shape[1]);
  for (int64_t row = 0; row < output.view().shape[0]; ++row) {
    if (ShouldStop(std::ssize(totals))) break;
    double peak = -std::numeric_limits<double>::infinity();
    for (int64_t i = 0; i < std::ssize(totals); ++i) peak = std::max(peak, input.Get({row, i}));
    double total = 0;
    for (int64_t i = 0; i < std::ssize(totals); ++i)
      totals[i] = total += std::exp(input.Get({row, i}) - peak);
    if (std::isnan(total)) {
      return InvalidError("row ", row, " holds NaN or infinity, or gives no class a chance");
    }
    for (int64_t sample = 0; sample < output.view().shape[1] && !ShouldStop(); ++sample) {
      output.Set({row, sample},
                 std::ranges::upper_bound(totals, random.Uniform(0, total)) - totals.begin());
    }
  }
  return absl::OkStatus();
}

absl::Status RunDropout(const KernelArgs& args) {
  const bool training = Integers(args.inputs[2]).GetOr(Dims::Filled(kMaxRank, 0), 0) != 0;
  const double ratio = training ? Reals(args.inputs[1]).GetOr(Dims::Filled(kMaxRank, 0), 0.5) : 0;
  if (!(ratio >= 0 && ratio < 1))
    return InvalidError("input 'ratio' must be in [0, 1), got ", ratio);
  Random random = StreamOf(args);
  const Reals data(args.inputs[0]);
  const Reals output(args.outputs[0]);
  const Integers mask(OptionalOutput(args, 1));
  ForEachElement(data, [&](int64_t i) {
    const bool kept = random.Uniform(0, 1) >= ratio;
    output.Store(i, kept ? data.Load(i) / (1 - ratio) : 0);
    if (mask.view().present()) mask.Store(i, kept ? 1 : 0);
  });
  return absl::OkStatus();
}

constexpr Algorithm kRandomAlgorithms[] = {
    {.name = kName,
     .operators = {"Dropout"},
     .attributes = kAttributes,
     .arrange = ArrangeDense,
     .run = RunDropout},
    {.name = kName,
     .operators = {"Multinomial"},
     .attributes = kAttributes,
     .create = WithScratch<RowOfDoubles, RunMultinomial>},
    {.name = kName,
     .operators = {"RandomNormalLike"},
     .attributes = kAttributes,
     .arrange = ArrangeDense,
     .run = RunNormal},
    {.name = kName,
     .operators = {"RandomUniformLike"},
     .attributes = kAttributes,
     .arrange = ArrangeDense,
     .run = RunUniform},
};

}  // namespace

std::span<const Algorithm> RandomAlgorithms() { return kRandomAlgorithms; }

}  // namespace tenon::naive
