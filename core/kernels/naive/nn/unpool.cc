#include "core/ops/nn/unpool.h"

#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

// Of elements with the same index, the last in row-major order stays.
absl::Status RunMaxUnpool(const KernelArgs& args) {
  const Dims& shape = args.outputs[0].shape;
  TENON_RETURN_IF_ERROR(CheckValues(args, 1, 0, shape.product() - 1));
  const Integers positions(args.inputs[1]);
  Fill(args.outputs[0], View());
  ForEachIndex(args.inputs[0].shape, [&](const Dims& index) {
    CopyElement(args.inputs[0], index, args.outputs[0], IndexAt(shape, positions.Get(index)));
  });
  return absl::OkStatus();
}

constexpr Algorithm kUnpoolAlgorithms[] = {
    {.name = kName, .operators = {"MaxUnpool"}, .attributes = kAttributes, .run = RunMaxUnpool},
};

}  // namespace

std::span<const Algorithm> UnpoolAlgorithms() { return kUnpoolAlgorithms; }

}  // namespace tenon::naive
