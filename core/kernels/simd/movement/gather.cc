// The gathers, and the operators that become one once their indices are worked out.
#include <algorithm>

#include "core/base/interrupt.h"
#include "core/kernels/bounds.h"
#include "core/kernels/function_kernel.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/mover.h"

namespace tenon::simd {
namespace {

// The mover only says that an index is out of range, and the check then says which.
absl::Status RunGather(const KernelArgs& args) {
  const Operator& op = *args.problem.op;
  const View& data = args.inputs[0];
  const View& indices = args.inputs[1];
  if (op.name() == "GatherND") {
    const auto batch_rank = static_cast<int>(op.Int("batch_dims"));
    if (Mover::OfTuples(args.outputs[0], data, indices, batch_rank).Gather(args.threads))
      return absl::OkStatus();
    return CheckIndexTuples(indices, data.shape, batch_rank);
  }
  const int axis = args.problem.params<AxisParams>().axis;
  const auto make = op.name() == "Gather" ? Mover::OfSlices : Mover::OfElements;
  if (make(args.outputs[0], data, indices, axis).Gather(args.threads)) return absl::OkStatus();
  return CheckIndices(indices, data.shape, axis);
}

// Without an axis it takes the input as one line.
void ArrangeCompress(Problem& problem) {
  View& input = problem.inputs[0];
  if (problem.params<AxisParams>().axis < 0 && !input.Reshaped({input.count()}))
    input.strides = Layout::Dense(input.dtype, input.shape).strides;
}

int64_t ChoicesOf(const Problem& problem) {
  return problem.outputs[0].shape[std::max(problem.params<AxisParams>().axis, 0)];
}

ByteCount CompressBytes(const Problem& problem) {
  return std::min(ChoicesOf(problem), problem.inputs[1].count()) * sizeof(int64_t);
}

absl::Status RunCompress(const KernelArgs& args) {
  const View& condition = args.inputs[1];
  const uint8_t* flags = condition.as<uint8_t>();
  const int64_t step = condition.strides[0];
  const int64_t choices = ChoicesOf(args.problem);
  auto* chosen = reinterpret_cast<int64_t*>(args.workspace);
  int64_t count = 0;
  absl::Status status;
  Threads().ParallelRanges(condition.count(), 1 << 16, [&](int64_t begin, int64_t end, int) {
    int64_t* next = chosen + count;
    for (const int64_t stop = std::min(end, choices); begin < stop; ++begin) {
      *next = begin;
      next += flags[begin * step] != 0 ? 1 : 0;
    }
    count = next - chosen;
    for (; begin < end && status.ok(); ++begin) {
      if (flags[begin * step] != 0)
        status = InvalidError("the condition selects index ", begin, " of ", choices);
    }
  });
  TENON_RETURN_IF_ERROR(status);
  View input = args.inputs[0];
  const int axis = std::max(args.problem.params<AxisParams>().axis, 0);
  if (args.problem.params<AxisParams>().axis < 0)
    static_cast<Layout&>(input) = *input.Reshaped({choices});
  View& output = args.outputs[0];
  output.shape[axis] = count;
  output.strides = Layout::Dense(output.dtype, output.shape).strides;
  if (!output.empty()) {
    Mover::OfSlices(output, input, {Layout::Dense(DType::kI64, {count}), chosen}, axis)
        .Gather(args.threads);
  }
  return absl::OkStatus();
}

Layout SourceTimes(const Problem& problem) {
  return Layout::Dense(DType::kI64, problem.inputs[0].shape.slice(0, 2));
}

ByteCount ReverseSequenceBytes(const Problem& problem) { return SourceTimes(problem).bytes(); }

absl::Status RunReverseSequence(const KernelArgs& args) {
  const auto time = static_cast<int>(args.problem.op->Int("time_axis"));
  const View times = {SourceTimes(args.problem), args.workspace};
  const View& lengths = args.inputs[1];
  const int64_t steps = times.shape[time];
  TENON_RETURN_IF_ERROR(CheckSequenceLengths(lengths, steps));
  InterruptPoller poller;
  for (int64_t sample = 0; sample < lengths.count(); ++sample) {
    const int64_t length = IndexIn(lengths, sample);
    int64_t* sources = times.as<int64_t>() + sample * times.strides[1 - time];
    for (int64_t t = 0; t < steps; ++t) {
      if (poller.Interrupted()) return absl::OkStatus();
      sources[t * times.strides[time]] = t < length ? length - 1 - t : t;
    }
  }
  Mover::OfElements(args.outputs[0], args.inputs[0], times, time).Gather(args.threads);
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kGather = {
    .name = "simd.gather",
    .operators = {"Gather", "GatherElements", "GatherND"},
    .attributes = kReproducible,
    .run = RunGather,
};

constexpr Algorithm kCompress = {
    .name = "simd.gather",
    .operators = {"Compress"},
    .attributes = kReproducible,
    .arrange = ArrangeCompress,
    .create = WithScratch<CompressBytes, RunCompress>,
};

constexpr Algorithm kReverseSequence = {
    .name = "simd.gather",
    .operators = {"ReverseSequence"},
    .attributes = kReproducible,
    .create = WithScratch<ReverseSequenceBytes, RunReverseSequence>,
};

}  // namespace tenon::simd
