// The scatters. Their output already holds the tensor that they update.
#include <limits>

#include "core/base/interrupt.h"
#include "core/kernels/bounds.h"
#include "core/kernels/function_kernel.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/combine.h"
#include "core/kernels/simd/movement/mover.h"
#include "core/ops/nn/decoder_state.h"

namespace tenon::simd {
namespace {

ScatterReduction ReductionOf(const Problem& problem) {
  return problem.op->Choice<ScatterReduction>("reduction");
}

bool Applies(const Problem& problem) {
  return ReductionOf(problem) == ScatterReduction::kNone ||
         (ReductionOf(problem) != ScatterReduction::kMean &&
          kCombinedDTypes.contains(problem.inputs[0].dtype));
}

absl::Status RunScatter(const KernelArgs& args) {
  const View& indices = args.inputs[1];
  const View& table = args.outputs[0];
  const bool tuples = args.problem.op->name() == "ScatterND";
  const int axis = tuples ? 0 : args.problem.params<AxisParams>().axis;
  const auto make = tuples ? Mover::OfTuples : Mover::OfElements;
  if (make(args.inputs[2], table, indices, axis).Scatter(ReductionOf(args.problem), args.threads))
    return absl::OkStatus();
  return (tuples ? CheckIndexTuples : CheckIndices)(indices, table.shape, axis);
}

// Where each sample's updates go on the axis.
Layout PlacesOf(const Problem& problem) {
  const View& update = problem.inputs[1];
  const int axis = problem.params<TensorScatterParams>().axis;
  Dims shape = Dims::Filled(update.rank(), 1);
  shape[0] = update.shape[0];
  shape[axis] = update.shape[axis];
  return Layout::Dense(DType::kI64, shape);
}

ByteCount PlacesBytes(const Problem& problem) { return PlacesOf(problem).bytes(); }

absl::Status RunTensorScatter(const KernelArgs& args) {
  const auto& params = args.problem.params<TensorScatterParams>();
  const View& starts = args.inputs[2];
  const View& cache = args.outputs[0];
  const View places = {PlacesOf(args.problem), args.workspace};
  const int64_t capacity = cache.shape[params.axis];
  const int64_t count = places.shape[params.axis];
  TENON_RETURN_IF_ERROR(CheckValues(
      args, 2, 0, params.circular ? std::numeric_limits<int64_t>::max() : capacity - count));
  InterruptPoller poller;
  auto* next = places.as<int64_t>();
  for (int64_t sample = 0; sample < places.shape[0] && count != 0; ++sample) {
    const int64_t start = starts.present() ? IndexIn(starts, sample) % capacity : 0;
    for (int64_t place = start; place < start + count; ++place) {
      if (poller.Interrupted()) return absl::OkStatus();
      *next++ = place < capacity ? place : place - capacity;
    }
  }
  Mover::OfElements(args.inputs[1], cache, places, params.axis)
      .Scatter(ScatterReduction::kNone, args.threads);
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kScatter = {
    .name = "simd.scatter",
    .operators = {"ScatterElements", "ScatterND"},
    .attributes = kReproducible,
    .applies = Applies,
    .run = RunScatter,
};

constexpr Algorithm kTensorScatter = {
    .name = "simd.scatter",
    .operators = {"TensorScatter"},
    .attributes = kReproducible,
    .applies = [](const Problem& problem) { return !kPacked.contains(problem.inputs[0].dtype); },
    .create = WithScratch<PlacesBytes, RunTensorScatter>,
};

}  // namespace tenon::simd
