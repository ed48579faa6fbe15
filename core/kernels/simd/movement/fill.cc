// Operators that make a tensor of a few values: ConstantOfShape, EyeLike, OneHot and Range.
#include <algorithm>
#include <array>
#include <type_traits>

#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/element_copy.h"
#include "core/kernels/simd/movement/strided_copy.h"
#include "core/ops/tensor/movement.h"
#include "core/tensor/dispatch.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

constexpr uint64_t kZero = 0;
constexpr int64_t kElementsPerThread = 1 << 14;

// The offset counts elements.
void Fill(const void* value, const View& output, const Threads& threads, int64_t offset = 0) {
  StridedCopy(Layout::Dense(output.dtype, {}).BroadcastTo(output.shape), output, 0, offset)
      .Run(value, output.data, threads);
}

void RunEyeLike(const KernelArgs& args) {
  const View& y = args.outputs[0];
  Fill(&kZero, y, args.threads);
  const int64_t k = std::clamp(args.problem.op->Int("k"), -y.shape[0], y.shape[1]);
  const Dims first = {std::max<int64_t>(-k, 0), std::max<int64_t>(k, 0)};
  const int64_t length = std::min(y.shape[0] - first[0], y.shape[1] - first[1]);
  uint64_t one = 0;
  StorerFor<int64_t>(y.dtype)(&one, 0, 1);
  Fill(&one, {{y.dtype, {length}, {y.strides[0] + y.strides[1]}}, y.data}, args.threads,
       y.OffsetOf(first));
}

void RunOneHot(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  const View& indices = args.inputs[0];
  const View& values = args.inputs[2];
  const View& y = args.outputs[0];
  Fill(values.data, y, args.threads);
  const auto size = static_cast<int64_t>(SizeOf(y.dtype));
  const std::byte* hot = values.as<std::byte>() + values.strides[0] * size;
  const int64_t depth = y.shape[axis];
  Layout firsts = y;
  firsts.shape.erase(axis);
  firsts.strides.erase(axis);
  const StridedLoop loop = StridedLoop::Over(std::array<Layout, 2>{firsts, indices});
  const StridedLoop::Offsets& steps = loop.inner_strides();
  const ElementLoader<int64_t> load = LoaderFor<int64_t>(indices.dtype);
  const auto mark = [&](const StridedLoop::Offsets& at, int64_t length) {
    WithElementCopy(size, [&](auto copy) {
      for (int64_t i = 0; i < length; ++i) {
        int64_t index = load(indices.as<std::byte>() + at[1] + i * steps[1], 0);
        if (index < 0) index += depth;
        if (index >= 0 && index < depth)
          copy(y.as<std::byte>() + at[0] + i * steps[0] + index * y.strides[axis] * size, hot);
      }
    });
  };
  args.threads.ParallelRanges(
      indices.count(), kElementsPerThread,
      [&](int64_t begin, int64_t end, int) { loop.ForEachRun(begin, end, mark); });
}

constexpr DTypeSet kRangeDTypes = kIndices | DTypeSet{DType::kI16, DType::kF32, DType::kF64};

absl::Status RunRange(const KernelArgs& args) {
  const View& y = args.outputs[0];
  return DispatchDType<kRangeDTypes>(y.dtype, [&]<typename T>() {
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double, uint64_t>;
    const auto run = [values = y.as<T>(), step = y.strides[0],
                      start = static_cast<Wide>(*args.inputs[0].as<T>()),
                      delta = static_cast<Wide>(*args.inputs[2].as<T>())](int64_t begin,
                                                                          int64_t end, int) {
#pragma GCC unroll 4
      for (int64_t i = begin; i < end; ++i)
        values[i * step] = static_cast<T>(start + static_cast<Wide>(i) * delta);
    };
    args.threads.ParallelRanges(y.count(), kElementsPerThread, run);
    return absl::OkStatus();
  });
}

absl::Status RunFill(const KernelArgs& args) {
  const Operator& op = *args.problem.op;
  if (op.name() == "Range") return RunRange(args);
  if (op.name() == "EyeLike") {
    RunEyeLike(args);
  } else if (op.name() == "OneHot") {
    RunOneHot(args);
  } else {
    const View value = op.TensorView("value");
    Fill(value.present() ? value.data : &kZero, args.outputs[0], args.threads);
  }
  return absl::OkStatus();
}

bool Applies(const Problem& problem) {
  const DType dtype = problem.outputs[0].dtype;
  return problem.op->name() == "Range" ? kRangeDTypes.contains(dtype) : !kPacked.contains(dtype);
}

}  // namespace

constexpr Algorithm kFill = {
    .name = "simd.fill",
    .operators = {"ConstantOfShape", "EyeLike", "OneHot", "Range"},
    .attributes = kReproducible,
    .applies = Applies,
    .run = RunFill,
};

}  // namespace tenon::simd
