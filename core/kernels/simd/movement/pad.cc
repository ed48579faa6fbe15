// Pad, for every dtype: the kept part is copied, and then each axis in turn grows from it.
#include <algorithm>
#include <vector>

#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"
#include "core/ops/tensor/movement.h"

namespace tenon::simd {
namespace {

int64_t Kept(const Problem& problem, int axis) {
  const auto& params = problem.params<PadParams>();
  return problem.inputs[0].shape[axis] + std::min<int64_t>(params.begin[axis], 0) +
         std::min<int64_t>(params.end[axis], 0);
}

// One mirror image, or one period, must cover each pad.
bool Applies(const Problem& problem) {
  if (kPacked.contains(problem.inputs[0].dtype)) return false;
  const auto& params = problem.params<PadParams>();
  const bool repeats = params.mode == PadMode::kReflect || params.mode == PadMode::kWrap;
  for (int axis = 0; axis < params.begin.size(); ++axis) {
    const int64_t widest = std::max(params.begin[axis], params.end[axis]);
    const bool changes = params.begin[axis] != 0 || params.end[axis] != 0;
    if (changes && (Kept(problem, axis) < 1 || (repeats && widest >= Kept(problem, axis))))
      return false;
  }
  return true;
}

class PadKernel : public Kernel {
 public:
  explicit PadKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<PadParams>();
    Layout kept = problem.inputs[0];
    Layout done = problem.outputs[0];
    int64_t from = 0;
    int64_t origin = 0;
    for (int axis = 0; axis < kept.rank(); ++axis) {
      done.shape[axis] = kept.shape[axis] = Kept(problem, axis);
      from += std::max<int64_t>(-params.begin[axis], 0) * kept.strides[axis];
      origin += std::max<int64_t>(params.begin[axis], 0) * done.strides[axis];
    }
    inside_ = StridedCopy(kept, done, from, origin);
    borders_.clear();
    for (int axis = kept.rank() - 1; axis >= 0; --axis) {
      const int64_t before = std::max<int64_t>(params.begin[axis], 0);
      if (before > 0) AddBorder(params.mode, done, origin, axis, -before, before);
      if (params.end[axis] > 0)
        AddBorder(params.mode, done, origin, axis, done.shape[axis], params.end[axis]);
      done.shape[axis] = problem.outputs[0].shape[axis];
      origin -= before * done.strides[axis];
    }
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    void* output = args.outputs[0].data;
    inside_.Run(args.inputs[0].data, output, args.threads);
    const uint64_t zero = 0;
    const void* value = args.inputs[2].present() ? args.inputs[2].data : &zero;
    const bool constant = args.problem.params<PadParams>().mode == PadMode::kConstant;
    for (const StridedCopy& border : borders_)
      border.Run(constant ? value : output, output, args.threads);
    return absl::OkStatus();
  }

 private:
  // `done` is the part of the output that is filled, from `origin` on. `start` counts from there.
  void AddBorder(PadMode mode, const Layout& done, int64_t origin, int axis, int64_t start,
                 int64_t length) {
    const int64_t last = done.shape[axis] - 1;
    const int64_t stride = done.strides[axis];
    Layout border = done;
    border.shape[axis] = length;
    Layout source = border;
    int64_t first = start < 0 ? start + last + 1 : 0;
    if (mode == PadMode::kEdge) {
      first = start < 0 ? 0 : last;
      source.strides[axis] = 0;
    } else if (mode == PadMode::kReflect) {
      first = start < 0 ? -start : last - 1;
      source.strides[axis] = -stride;
    } else if (mode == PadMode::kConstant) {
      source.strides = Dims::Filled(done.rank(), 0);
    }
    borders_.emplace_back(source, border, mode == PadMode::kConstant ? 0 : origin + first * stride,
                          origin + start * stride);
  }

  StridedCopy inside_;
  std::vector<StridedCopy> borders_;
};

}  // namespace

constexpr Algorithm kPad = {
    .name = "simd.pad",
    .operators = {"Pad"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .create = Create<PadKernel>,
};

}  // namespace tenon::simd
