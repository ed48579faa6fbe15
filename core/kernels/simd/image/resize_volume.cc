// Resize along three axes or more, as passes of the planar kernels over two axes each.
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/ops/image/resize.h"

namespace tenon::simd {
namespace {

const Algorithm& PlanarAlgorithm(const Problem& problem) {
  return problem.params<ResizeParams>().kind == FilterKind::kNearest ? kResizeNearest : kResize;
}

// The innermost two axes are the dearest to resize, so they go when the tensor is smallest.
std::vector<Problem> PassesOf(const Problem& problem) {
  const auto& params = problem.params<ResizeParams>();
  const Dims order = problem.inputs[0].StrideOrder();
  Layout layout = problem.inputs[0];
  std::vector<Dims> pairs;
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    if (params.axes[axis].IsUnchanged()) continue;
    if (pairs.empty() || pairs.back().size() == 2) pairs.emplace_back();
    pairs.back().push_back(axis);
  }
  if (pairs.size() < 2) return {};
  const AxisFilter& outermost = params.axes[pairs.back().back()];
  if (outermost.length < outermost.source_length) std::ranges::reverse(pairs);
  std::vector<Problem> passes;
  for (const Dims& pair : pairs) {
    ResizeParams planar = params;
    Dims shape = layout.shape;
    for (int axis = 0; axis < layout.rank(); ++axis) {
      if (!pair.contains(axis)) planar.axes[axis] = AxisFilter::Unchanged(shape[axis]);
      shape[axis] = planar.axes[axis].length;
    }
    if (!CheckShape(shape).ok()) return {};
    const Layout next = Layout::InOrder(layout.dtype, shape, order);
    passes.push_back({problem.op, {View{layout}}, {next}, planar});
    layout = next;
  }
  return passes;
}

bool Applies(const Problem& problem) {
  const auto& params = problem.params<ResizeParams>();
  // Narrower dtypes would be rounded between the passes.
  if (params.kind != FilterKind::kNearest &&
      (problem.inputs[0].dtype != DType::kF32 || params.round_passes))
    return false;
  const std::vector<Problem> passes = PassesOf(problem);
  return !passes.empty() && std::ranges::all_of(passes, PlanarAlgorithm(problem).applies);
}

void Arrange(Problem& problem) {
  View& x = problem.inputs[0];
  const bool channels_last = x.layout() == Layout::ChannelsLast(x.dtype, x.shape);
  x.strides = (channels_last ? Layout::ChannelsLast : Layout::Dense)(x.dtype, x.shape).strides;
  const bool suits = std::ranges::all_of(PassesOf(problem), [](const Problem& pass) {
    Problem arranged = pass;
    PlanarAlgorithm(pass).arrange(arranged);
    return arranged.inputs[0].layout() == pass.inputs[0].layout() &&
           arranged.outputs == pass.outputs;
  });
  if (!suits) x.strides = Layout::Dense(x.dtype, x.shape).strides;
  problem.outputs = PassesOf(problem).back().outputs;
}

class VolumeKernel : public Kernel {
 public:
  explicit VolumeKernel(const KernelResources& resources) : resources_(resources) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    passes_ = PassesOf(problem);
    kernels_.clear();
    between_bytes_ = 0;
    ByteCount most = 0;
    for (const Problem& pass : passes_) {
      kernels_.push_back(PlanarAlgorithm(problem).create(resources_));
      TENON_ASSIGN_OR_RETURN(const ByteCount bytes, kernels_.back()->Prepare(pass));
      most = std::max(most, bytes);
      if (&pass != &passes_.back()) between_bytes_ += RoomFor(pass);
    }
    return between_bytes_ + most;
  }

  absl::Status Run(const KernelArgs& args) override {
    View from = args.inputs[0];
    std::byte* unused = args.workspace;
    for (size_t i = 0; i < passes_.size() && !Interrupted(); ++i) {
      View to = i + 1 == passes_.size() ? args.outputs[0] : View{passes_[i].outputs[0], unused};
      TENON_RETURN_IF_ERROR(kernels_[i]->Run(
          {passes_[i], {&from, 1}, {&to, 1}, args.workspace + between_bytes_, args.threads}));
      if (i + 1 < passes_.size()) unused += RoomFor(passes_[i]);
      from = to;
    }
    return absl::OkStatus();
  }

 private:
  static ByteCount RoomFor(const Problem& pass) {
    return RoundUp(pass.outputs[0].bytes(), kAlignment);
  }

  KernelResources resources_;
  std::vector<Problem> passes_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
  size_t between_bytes_ = 0;
};

}  // namespace

constexpr Algorithm kResizeVolume = {.name = "simd.resize_volume",
                                     .operators = {"Resize"},
                                     .attributes = kReproducible | kUsableDependOnShape,
                                     .applies = Applies,
                                     .arrange = Arrange,
                                     .create = Create<VolumeKernel>};

}  // namespace tenon::simd
