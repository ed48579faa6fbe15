// ConstantOfShape, for every dtype of whole bytes.
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

absl::Status RunFill(const KernelArgs& args) {
  const View& output = args.outputs[0];
  const View value = args.problem.op->TensorView("value");
  const float zero = 0;
  StridedCopy(Layout::Dense(output.dtype, {}).BroadcastTo(output.shape), output)
      .Run(value.present() ? value.data : &zero, output.data, args.threads);
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kFill = {
    .name = "simd.fill",
    .operators = {"ConstantOfShape"},
    .attributes = kReproducible,
    .applies = [](const Problem& problem) { return !kPacked.contains(problem.outputs[0].dtype); },
    .run = RunFill,
};

}  // namespace tenon::simd
