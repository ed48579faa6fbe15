#include "core/ops/nn/einsum.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

using Counters = std::array<int64_t, EinsumParams::kMaxLoops>;

int64_t OffsetAt(const View& view, const Dims& loops, const Counters& counters) {
  int64_t offset = 0;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] != 1) offset += counters[loops[axis]] * view.strides[axis];
  }
  return offset;
}

// Steps the loops from `first` on; false after the last.
bool Advance(std::span<const int64_t> lengths, int first, Counters& counters) {
  for (auto loop = std::ssize(lengths) - 1; loop >= first; --loop) {
    if (++counters[loop] < lengths[loop]) return true;
    counters[loop] = 0;
  }
  return false;
}

template <typename Wide>
void SumProducts(const KernelArgs& args) {
  const auto& params = args.problem.params<EinsumParams>();
  const Elements<Wide> y(args.outputs[0]);
  const ElementLoader<Wide> load = LoaderFor<Wide>(y.view().dtype);
  if (std::ranges::count(params.lengths, 0) > 0) return Fill(y.view(), View());
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    Counters counters{};
    std::ranges::copy(index, counters.begin());
    Wrapping<Wide> sum = 0;
    do {
      Wrapping<Wide> product = 1;
      for (size_t i = 0; i < args.inputs.size(); ++i) {
        const View& input = args.inputs[i];
        product *= load(input.data, OffsetAt(input, params.input_loops[i], counters));
      }
      sum += product;
    } while (Advance(params.lengths, index.size(), counters) &&
             !ShouldStop(std::ssize(args.inputs)));
    y.Set(index, static_cast<Wide>(sum));
  });
}

absl::Status RunEinsum(const KernelArgs& args) {
  WithWideType(args.inputs[0].dtype, [&]<typename Wide>() { SumProducts<Wide>(args); });
  return absl::OkStatus();
}

constexpr Algorithm kEinsumAlgorithms[] = {
    {.name = kName, .operators = {"Einsum"}, .attributes = kAttributes, .run = RunEinsum},
};

}  // namespace

std::span<const Algorithm> EinsumAlgorithms() { return kEinsumAlgorithms; }

}  // namespace tenon::naive
