// MaxUnpool, as a scatter into zeros.
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/mover.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

View Flat(const View& dense) { return {Layout::Dense(dense.dtype, {dense.count()}), dense.data}; }

absl::Status RunMaxUnpool(const KernelArgs& args) {
  const View y = Flat(args.outputs[0]);
  TENON_RETURN_IF_ERROR(CheckValues(args, 1, 0, y.count() - 1));
  const uint64_t zero = 0;
  StridedCopy(Layout::Dense(y.dtype, {}).BroadcastTo(y.shape), y).Run(&zero, y.data, args.threads);
  Mover::OfElements(Flat(args.inputs[0]), y, Flat(args.inputs[1]), 0)
      .Scatter(ScatterReduction::kNone, args.threads);
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kMaxUnpool = {
    .name = "simd.scatter",
    .operators = {"MaxUnpool"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .run = RunMaxUnpool,
};

}  // namespace tenon::simd
