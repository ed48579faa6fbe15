#include "core/ops/tensor/indexing.h"

#include <algorithm>
#include <utility>

#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/indices.h"

namespace tenon::naive {
namespace {

absl::Status RunOneHot(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  const Integers indices(args.inputs[0]);
  const View& output = args.outputs[0];
  ForEachIndex(output.shape, [&](const Dims& index) {
    Dims source = index;
    source.erase(axis);
    const bool hot = FromStart(indices.Get(source), output.shape[axis]) == index[axis];
    CopyElement(args.inputs[2], {hot ? 1 : 0}, output, index);
  });
  return absl::OkStatus();
}

absl::Status RunCompress(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  const View& input = args.inputs[0];
  const Integers condition(args.inputs[1]);
  View& output = args.outputs[0];
  Dims shape = output.shape;
  int64_t& length = shape[std::max(axis, 0)];
  const int64_t available = std::exchange(length, 0);
  for (int64_t i = 0; i < condition.view().shape[0]; ++i) {
    if (ShouldStop()) return absl::OkStatus();
    if (condition.Get({i}) == 0) continue;
    if (i >= available) return InvalidError("the condition selects index ", i, " of ", available);
    ++length;
  }
  static_cast<Layout&>(output) = Layout::Dense(output.dtype, shape);
  for (int64_t from = 0, to = 0; to < length && !ShouldStop(); ++from) {
    if (condition.Get({from}) == 0) continue;
    CopyAll(SliceOrElement(input, axis, from), SliceOrElement(output, axis, to++));
  }
  return absl::OkStatus();
}

absl::Status RunReverseSequence(const KernelArgs& args) {
  const int64_t batch = args.problem.op->Int("batch_axis");
  const int64_t time = 1 - batch;
  const View& input = args.inputs[0];
  const Integers lengths(args.inputs[1]);
  TENON_RETURN_IF_ERROR(CheckSequenceLengths(args.inputs[1], input.shape[time]));
  ForEachIndex(input.shape, [&](const Dims& index) {
    const int64_t length = lengths.Get({index[batch]});
    Dims source = index;
    if (index[time] < length) source[time] = length - 1 - index[time];
    CopyElement(input, source, args.outputs[0], index);
  });
  return absl::OkStatus();
}

absl::Status RunEyeLike(const KernelArgs& args) {
  const int64_t diagonal = args.problem.op->Int("k");
  const Integers output(args.outputs[0]);
  ForEachIndex(output.view().shape, [&](const Dims& index) {
    output.Set(index, index[1] - index[0] == diagonal ? 1 : 0);
  });
  return absl::OkStatus();
}

absl::Status RunTrilu(const KernelArgs& args) {
  const int64_t diagonal = args.inputs[1].present() ? Integers(args.inputs[1]).Load(0) : 0;
  const bool upper = args.problem.op->Flag("upper");
  Fill(args.outputs[0], {});
  ForEachIndex(args.outputs[0].shape, [&](const Dims& index) {
    const int64_t offset = index.back() - index[index.size() - 2];
    if (upper ? offset >= diagonal : offset <= diagonal)
      CopyElement(args.inputs[0], index, args.outputs[0], index);
  });
  return absl::OkStatus();
}

absl::Status RunBlocks(const KernelArgs& args) {
  const auto& params = args.problem.params<BlockParams>();
  const View& from = args.inputs[0];
  const View& to = args.outputs[0];
  CopyAll(Reframed(from, params.to_space ? params.Deep(from) : params.Wide(from)),
          Reframed(to, params.to_space ? params.Wide(to) : params.Deep(to)));
  return absl::OkStatus();
}

absl::Status RunBitCast(const KernelArgs& args) {
  const View& output = args.outputs[0];
  if (output.dtype != DType::kBool) {
    CopyAll(args.inputs[0], output);
    return absl::OkStatus();
  }
  // A bool must come out as 0 or 1.
  View raw = args.inputs[0];
  raw.dtype = DType::kU8;
  const Integers bytes(raw);
  const Integers bools(output);
  ForEachIndex(output.shape, [&](const Dims& index) { bools.Set(index, bytes.Get(index)); });
  return absl::OkStatus();
}

constexpr Algorithm kIndexingAlgorithms[] = {
    {.name = kName, .operators = {"BitCast"}, .attributes = kAttributes, .run = RunBitCast},
    {.name = kName, .operators = {"Compress"}, .attributes = kAttributes, .run = RunCompress},
    {.name = kName,
     .operators = {"DepthToSpace", "SpaceToDepth"},
     .attributes = kAttributes,
     .run = RunBlocks},
    {.name = kName, .operators = {"EyeLike"}, .attributes = kAttributes, .run = RunEyeLike},
    {.name = kName, .operators = {"OneHot"}, .attributes = kAttributes, .run = RunOneHot},
    {.name = kName,
     .operators = {"ReverseSequence"},
     .attributes = kAttributes,
     .run = RunReverseSequence},
    {.name = kName, .operators = {"Trilu"}, .attributes = kAttributes, .run = RunTrilu},
};

}  // namespace

std::span<const Algorithm> IndexingAlgorithms() { return kIndexingAlgorithms; }

}  // namespace tenon::naive
