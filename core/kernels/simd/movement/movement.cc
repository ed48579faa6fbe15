// Concat and Gather, for every dtype.
#include "core/ops/tensor/movement.h"

#include <cstring>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

class ConcatKernel : public Kernel {
 public:
  explicit ConcatKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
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

absl::Status RunGather(const KernelArgs& args) {
  const View& data = args.inputs[0];
  const View& indices = args.inputs[1];
  const int axis = args.problem.params<AxisParams>().axis;
  const int64_t length = data.shape[axis];
  const int64_t count = indices.count();
  const auto index_at = [&](int64_t i) -> int64_t {
    return indices.dtype == DType::kI64 ? indices.as<int64_t>()[i] : indices.as<int32_t>()[i];
  };
  for (int64_t i = 0; i < count; ++i) {
    if (index_at(i) < -length || index_at(i) >= length) {
      return InvalidError("index ", index_at(i), " at ", IndexAt(indices.shape, i),
                          " is out of range for axis ", axis, " of length ", length);
    }
  }
  const int64_t row_bytes =
      data.shape.slice(axis + 1).product() * static_cast<int64_t>(SizeOf(data.dtype));
  const int64_t rows = data.shape.slice(0, axis).product() * count;
  const int64_t grain = CeilDiv<int64_t>(1 << 16, row_bytes);
  args.threads.ParallelRanges(rows, grain, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t row = begin; row < end; ++row) {
      const int64_t index = index_at(row % count);
      const int64_t source = row / count * length + (index < 0 ? index + length : index);
      std::memcpy(args.outputs[0].as<std::byte>() + row * row_bytes,
                  data.as<std::byte>() + source * row_bytes, row_bytes);
    }
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kConcat = {
    .name = "simd.concat",
    .operators = {"Concat"},
    .attributes = kReproducible,
    .create = Create<ConcatKernel>,
};

constexpr Algorithm kGather = {
    .name = "simd.gather",
    .operators = {"Gather"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .run = RunGather,
};

}  // namespace tenon::simd
