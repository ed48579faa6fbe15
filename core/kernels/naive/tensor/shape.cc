#include <cstdint>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/tensor/shape.h"

namespace tenon::naive {
namespace {

absl::Status RunConstantOfShape(const KernelArgs& args) {
  Fill(args.outputs[0], args.problem.op->TensorView("value"));
  return absl::OkStatus();
}

absl::Status RunNonZero(const KernelArgs& args) {
  const Reals x(args.inputs[0]);
  int64_t count = 0;
  ForEachIndex(x.view().shape, [&](const Dims& index) { count += x.Get(index) != 0 ? 1 : 0; });
  static_cast<Layout&>(args.outputs[0]) = Layout::Dense(DType::kI64, {x.view().rank(), count});
  const Integers y(args.outputs[0]);
  int64_t column = 0;
  ForEachIndex(x.view().shape, [&](const Dims& index) {
    if (x.Get(index) == 0) return;
    for (int axis = 0; axis < index.size(); ++axis) y.Set({axis, column}, index[axis]);
    ++column;
  });
  return absl::OkStatus();
}

absl::Status RunRange(const KernelArgs& args) {
  WithWideType(args.outputs[0].dtype, [&]<typename Wide>() {
    using Number = Wrapping<Wide>;
    const Number start = Elements<Number>(args.inputs[0]).Load(0);
    const Number delta = Elements<Number>(args.inputs[2]).Load(0);
    const Elements<Number> output(args.outputs[0]);
    ForEachIndex(output.view().shape, [&](const Dims& index) {
      output.Set(index, start + static_cast<Number>(index[0]) * delta);
    });
  });
  return absl::OkStatus();
}

absl::Status RunShape(const KernelArgs& args) {
  Dims values = args.problem.params<ShapeParams>().values;
  CopyElements({Layout::Dense(DType::kI64, {values.size()}), values.begin()}, args.outputs[0]);
  return absl::OkStatus();
}

constexpr Algorithm kShapeAlgorithms[] = {
    {.name = kName,
     .operators = {"ConstantOfShape"},
     .attributes = kAttributes,
     .run = RunConstantOfShape},
    {.name = kName, .operators = {"NonZero"}, .attributes = kAttributes, .run = RunNonZero},
    {.name = kName, .operators = {"Range"}, .attributes = kAttributes, .run = RunRange},
    {.name = kName, .operators = {"Shape", "Size"}, .attributes = kAttributes, .run = RunShape},
};

}  // namespace

std::span<const Algorithm> ShapeAlgorithms() { return kShapeAlgorithms; }

}  // namespace tenon::naive
