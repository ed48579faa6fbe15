// The scatters, and GatherND, which reads its indices as ScatterND does.
#include <algorithm>
#include <cmath>
#include <type_traits>

#include "absl/numeric/int128.h"
#include "core/kernels/bounds.h"
#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/indices.h"
#include "core/kernels/scaled_sum.h"
#include "core/ops/tensor/indexing.h"
#include "core/ops/tensor/movement.h"

namespace tenon::naive {
namespace {

// The tuples along the last axis of input 1, which index input 0 after its batch axes.
class Tuples {
 public:
  Tuples(const KernelArgs& args, int batch_rank)
      : data_(args.inputs[0].shape), indices_(args.inputs[1]), batch_rank_(batch_rank) {}

  absl::Status Check() const { return CheckIndexTuples(indices_.view(), data_, batch_rank_); }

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

// From the index of an update to that of its place.
using Locator = absl::FunctionRef<Dims(const Dims&)>;

// No sum overflows where its mean does not.
template <typename Wide>
struct Tally {
  absl::int128 sum = 0;
  int64_t count = 0;

  void Add(Wide value) {
    sum += value;
    ++count;
  }
  // Rounds down.
  Wide Mean() const { return static_cast<Wide>(sum / count - (sum % count < 0 ? 1 : 0)); }
};

template <>
struct Tally<double> {
  double sum = 0;
  ScaledSum scaled;
  double count = 0;

  void Add(double value) {
    sum += value;
    scaled.Add(value);
    ++count;
  }
  double Mean() const { return std::isfinite(sum) ? sum / count : scaled.Mean(count); }
};

ByteCount TallyBytes(const Problem& problem) {
  if (problem.op->Choice<ScatterReduction>("reduction") != ScatterReduction::kMean) return 0;
  return problem.outputs[0].count() * std::max(sizeof(Tally<double>), sizeof(Tally<int64_t>));
}

// What a place held counts as one of its values.
template <typename Wide>
void ScatterMeans(const KernelArgs& args, Locator locate) {
  const Elements<Wide> updates(args.inputs[2]);
  const Elements<Wide> output(args.outputs[0]);
  const Layout places = Layout::Dense(output.view().dtype, output.view().shape);
  auto* const tallies = reinterpret_cast<Tally<Wide>*>(args.workspace);
  ForEachIndex(places.shape, [&](const Dims& place) {
    Tally<Wide>& tally = tallies[places.OffsetOf(place)] = {};
    tally.Add(output.Get(place));
  });
  ForEachIndex(updates.view().shape, [&](const Dims& index) {
    tallies[places.OffsetOf(locate(index))].Add(updates.Get(index));
  });
  ForEachIndex(places.shape, [&](const Dims& place) {
    const Tally<Wide>& tally = tallies[places.OffsetOf(place)];
    if (tally.count > 1) output.Set(place, tally.Mean());
  });
}

// In row-major order of the updates, so the last of several for one place wins.
void Scatter(const KernelArgs& args, Locator locate) {
  const auto reduction = args.problem.op->Choice<ScatterReduction>("reduction");
  WithWideType(args.outputs[0].dtype, [&]<typename Wide>() {
    if (reduction == ScatterReduction::kMean) return ScatterMeans<Wide>(args, locate);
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

constexpr Algorithm kScatterAlgorithms[] = {
    {.name = kName, .operators = {"GatherND"}, .attributes = kAttributes, .run = RunGatherND},
    {.name = kName,
     .operators = {"ScatterElements"},
     .attributes = kAttributes,
     .create = WithScratch<TallyBytes, RunScatterElements>},
    {.name = kName,
     .operators = {"ScatterND"},
     .attributes = kAttributes,
     .create = WithScratch<TallyBytes, RunScatterND>},
};

}  // namespace

std::span<const Algorithm> ScatterAlgorithms() { return kScatterAlgorithms; }

}  // namespace tenon::naive
