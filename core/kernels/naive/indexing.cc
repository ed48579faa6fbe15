#include "core/ops/indexing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/kernels/naive/elements.h"
#include "core/kernels/naive/families.h"
#include "core/kernels/naive/indices.h"

namespace tenon::naive {
namespace {

// The tuples along the last axis of input 1, which index input 0 after its batch axes.
class Tuples {
 public:
  Tuples(const KernelArgs& args, int batch_rank)
      : data_(args.inputs[0].shape), indices_(args.inputs[1]), batch_rank_(batch_rank) {}

  absl::Status Check() const {
    const View& all = indices_.view();
    Layout column = all;
    column.shape.back() = 1;
    for (int i = 0; i < all.shape.back(); ++i) {
      TENON_RETURN_IF_ERROR(
          CheckIndices(Reframed(all, column, i * all.strides.back()), data_, batch_rank_ + i));
    }
    return absl::OkStatus();
  }

  // From an index among the picked slices to one into the data.
  Dims Locate(const Dims& picked) const {
    const int outer = indices_.view().rank() - 1;
    Dims in_tuple = picked.slice(0, outer);
    Dims index = picked.slice(0, batch_rank_);
    for (in_tuple.push_back(0); in_tuple.back() < indices_.view().shape.back(); ++in_tuple.back()) {
      index.push_back(FromStart(indices_.Get(in_tuple), data_[index.size()]));
    }
    index.append(picked.slice(outer));
    return index;
  }

 private:
  Dims data_;
  Integers indices_;
  int batch_rank_;
};

absl::Status RunGatherND(const KernelArgs& args) {
  const Tuples tuples(args, static_cast<int>(args.problem.op->Int("batch_dims")));
  TENON_RETURN_IF_ERROR(tuples.Check());
  ForEachIndex(args.outputs[0].shape, [&](const Dims& index) {
    CopyElement(args.inputs[0], tuples.Locate(index), args.outputs[0], index);
  });
  return absl::OkStatus();
}

template <typename Wide>
Wide Combine(ScatterReduction reduction, Wide held, Wide update) {
  if (reduction == ScatterReduction::kAdd) return Wrapping<Wide>(held) + Wrapping<Wide>(update);
  if (reduction == ScatterReduction::kMul) return Wrapping<Wide>(held) * Wrapping<Wide>(update);
  const bool replaces = reduction == ScatterReduction::kMax ? update > held : update < held;
  return replaces || std::isnan(update) ? update : held;
}

// In row-major order of the updates, so the last of several for one place wins.
void Scatter(const KernelArgs& args, absl::FunctionRef<Dims(const Dims&)> locate) {
  const auto reduction = args.problem.op->Choice<ScatterReduction>("reduction");
  WithWideType(args.outputs[0].dtype, [&]<typename Wide>() {
    const Elements<Wide> updates(args.inputs[2]);
    const Elements<Wide> output(args.outputs[0]);
    ForEachIndex(updates.view().shape, [&](const Dims& index) {
      const Dims place = locate(index);
      if (reduction == ScatterReduction::kNone) {
        CopyElement(updates.view(), index, output.view(), place);
      } else {
        output.Set(place, Combine(reduction, output.Get(place), updates.Get(index)));
      }
    });
  });
}

absl::Status RunScatterND(const KernelArgs& args) {
  const Tuples tuples(args, 0);
  TENON_RETURN_IF_ERROR(tuples.Check());
  Scatter(args, [&](const Dims& index) { return tuples.Locate(index); });
  return absl::OkStatus();
}

absl::Status RunScatterElements(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  const Dims& shape = args.outputs[0].shape;
  TENON_RETURN_IF_ERROR(CheckIndices(args.inputs[1], shape, axis));
  const Integers indices(args.inputs[1]);
  Scatter(args, [&](const Dims& index) {
    Dims place = index;
    place[axis] = FromStart(indices.Get(index), shape[axis]);
    return place;
  });
  return absl::OkStatus();
}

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
    if (condition.Get({i}) == 0) continue;
    if (i >= available) return InvalidError("the condition selects index ", i, " of ", available);
    ++length;
  }
  static_cast<Layout&>(output) = Layout::Dense(output.dtype, shape);
  for (int64_t from = 0, to = 0; to < length; ++from) {
    if (condition.Get({from}) == 0) continue;
    CopyElements(SliceOrElement(input, axis, from), SliceOrElement(output, axis, to++));
  }
  return absl::OkStatus();
}

absl::Status RunReverseSequence(const KernelArgs& args) {
  const int64_t batch = args.problem.op->Int("batch_axis");
  const int64_t time = 1 - batch;
  const View& input = args.inputs[0];
  const Integers lengths(args.inputs[1]);
  for (int64_t i = 0; i < input.shape[batch]; ++i) {
    if (lengths.Get({i}) >= 0 && lengths.Get({i}) <= input.shape[time]) continue;
    return InvalidError("sequence ", i, " must have a length from 0 to ", input.shape[time],
                        ", got ", lengths.Get({i}));
  }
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
  CopyElements(Reframed(from, params.to_space ? params.Deep(from) : params.Wide(from)),
               Reframed(to, params.to_space ? params.Wide(to) : params.Deep(to)));
  return absl::OkStatus();
}

absl::Status RunBitCast(const KernelArgs& args) {
  const View& output = args.outputs[0];
  if (output.dtype != DType::kBool) {
    CopyElements(args.inputs[0], output);
    return absl::OkStatus();
  }
  // A bool must come out as 0 or 1.
  const Integers bytes(args.inputs[0]);
  const Integers bools(output);
  ForEachIndex(output.shape, [&](const Dims& index) { bools.Set(index, bytes.Get(index)); });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName, .operators = {"BitCast"}, .attributes = kAttributes, .run = RunBitCast},
    {.name = kName, .operators = {"Compress"}, .attributes = kAttributes, .run = RunCompress},
    {.name = kName,
     .operators = {"DepthToSpace", "SpaceToDepth"},
     .attributes = kAttributes,
     .run = RunBlocks},
    {.name = kName, .operators = {"EyeLike"}, .attributes = kAttributes, .run = RunEyeLike},
    {.name = kName, .operators = {"GatherND"}, .attributes = kAttributes, .run = RunGatherND},
    {.name = kName, .operators = {"OneHot"}, .attributes = kAttributes, .run = RunOneHot},
    {.name = kName,
     .operators = {"ReverseSequence"},
     .attributes = kAttributes,
     .run = RunReverseSequence},
    {.name = kName,
     .operators = {"ScatterElements"},
     .attributes = kAttributes,
     .run = RunScatterElements},
    {.name = kName, .operators = {"ScatterND"}, .attributes = kAttributes, .run = RunScatterND},
    {.name = kName, .operators = {"Trilu"}, .attributes = kAttributes, .run = RunTrilu},
};

}  // namespace

std::span<const Algorithm> IndexingAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
