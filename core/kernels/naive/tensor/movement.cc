#include <algorithm>
#include <cstdint>

#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/border.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/indices.h"
#include "core/ops/tensor/movement.h"

namespace tenon::naive {
namespace {

absl::Status RunConcat(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  const View& output = args.outputs[0];
  int64_t start = 0;
  for (const View& input : args.inputs) {
    const Layout part = {output.dtype, input.shape, output.strides};
    CopyAll(input, Reframed(output, part, start * output.strides[axis]));
    start += input.shape[axis];
  }
  return absl::OkStatus();
}

absl::Status RunGather(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  TENON_RETURN_IF_ERROR(CheckIndices(args.inputs[1], args.inputs[0].shape, axis));
  const View& data = args.inputs[0];
  const Integers indices(args.inputs[1]);
  const int after = axis + indices.view().rank();
  ForEachIndex(args.outputs[0].shape, [&](const Dims& index) {
    Dims source = index.slice(0, axis);
    source.push_back(FromStart(indices.Get(index.slice(axis, after)), data.shape[axis]));
    source.append(index.slice(after));
    CopyElement(data, source, args.outputs[0], index);
  });
  return absl::OkStatus();
}

absl::Status RunGatherElements(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  TENON_RETURN_IF_ERROR(CheckIndices(args.inputs[1], args.inputs[0].shape, axis));
  const View& data = args.inputs[0];
  const Integers indices(args.inputs[1]);
  ForEachIndex(args.outputs[0].shape, [&](const Dims& index) {
    Dims source = index;
    source[axis] = FromStart(indices.Get(index), data.shape[axis]);
    CopyElement(data, source, args.outputs[0], index);
  });
  return absl::OkStatus();
}

Border BorderOf(PadMode mode) {
  if (mode == PadMode::kReflect) return Border::kReflect101;
  if (mode == PadMode::kEdge) return Border::kReplicate;
  return mode == PadMode::kWrap ? Border::kWrap : Border::kConstant;
}

absl::Status RunPad(const KernelArgs& args) {
  const auto& params = args.problem.params<PadParams>();
  const View& data = args.inputs[0];
  const View& output = args.outputs[0];
  if (params.mode == PadMode::kConstant) Fill(output, args.inputs[2]);
  ForEachIndex(output.shape, [&](const Dims& index) {
    Dims source = index;
    for (int axis = 0; axis < data.rank(); ++axis) {
      const int64_t cropped = std::max<int64_t>(-params.begin[axis], 0);
      const int64_t kept = data.shape[axis] - cropped + std::min<int64_t>(params.end[axis], 0);
      const int64_t position = index[axis] - std::max<int64_t>(params.begin[axis], 0);
      const int64_t among_kept = BorderIndex(BorderOf(params.mode), position, kept);
      if (among_kept == kOutside) return;
      source[axis] = cropped + among_kept;
    }
    CopyElement(data, source, output, index);
  });
  return absl::OkStatus();
}

absl::Status RunTile(const KernelArgs& args) {
  const View& input = args.inputs[0];
  ForEachIndex(args.outputs[0].shape, [&](const Dims& index) {
    Dims source = index;
    for (int axis = 0; axis < input.rank(); ++axis) source[axis] %= input.shape[axis];
    CopyElement(input, source, args.outputs[0], index);
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName, .operators = {"Concat"}, .attributes = kAttributes, .run = RunConcat},
    {.name = kName, .operators = {"Gather"}, .attributes = kAttributes, .run = RunGather},
    {.name = kName,
     .operators = {"GatherElements"},
     .attributes = kAttributes,
     .run = RunGatherElements},
    {.name = kName, .operators = {"Pad"}, .attributes = kAttributes, .run = RunPad},
    {.name = kName, .operators = {"Tile"}, .attributes = kAttributes, .run = RunTile},
};

}  // namespace

std::span<const Algorithm> MovementAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
