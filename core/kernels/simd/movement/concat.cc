// Concat, for every dtype.
#include <vector>

#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"
#include "core/ops/tensor/movement.h"

namespace tenon::simd {
namespace {

class ConcatKernel : public Kernel {
 public:
  explicit ConcatKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const int axis = problem.params<AxisParams>().axis;
    Layout part = problem.outputs[0];
    int64_t start = 0;
    copies_.clear();
    for (const View& input : problem.inputs) {
      if (input.empty()) {
        copies_.emplace_back();
        continue;
      }
      part.shape = input.shape;
      copies_.emplace_back(input, part, 0, start * part.strides[axis]);
      start += input.shape[axis];
    }
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    for (size_t i = 0; i < copies_.size(); ++i) {
      copies_[i].Run(args.inputs[i].data, args.outputs[0].data, args.threads);
    }
    return absl::OkStatus();
  }

 private:
  std::vector<StridedCopy> copies_;
};

}  // namespace

constexpr Algorithm kConcat = {
    .name = "simd.concat",
    .operators = {"Concat"},
    .attributes = kReproducible,
    .create = Create<ConcatKernel>,
};

}  // namespace tenon::simd
