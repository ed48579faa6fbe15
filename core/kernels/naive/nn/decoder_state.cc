#include "core/ops/nn/decoder_state.h"

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/task_kernel.h"

namespace tenon::naive {
namespace {

absl::Status RunTensorScatter(const KernelArgs& args) {
  const auto& params = args.problem.params<TensorScatterParams>();
  const View& update = args.inputs[1];
  const View& cache = args.outputs[0];
  const int64_t capacity = cache.shape[params.axis];
  const int64_t last_start =
      params.circular ? std::numeric_limits<int64_t>::max() : capacity - update.shape[params.axis];
  TENON_RETURN_IF_ERROR(CheckValues(args, 2, 0, last_start));
  const Integers starts(args.inputs[2]);
  ForEachIndex(WritersOf(cache, args.threads), update.shape, [&](const Dims& index) {
    Dims target = index;
    target[params.axis] = (starts.GetOr({index[0]}, 0) % capacity + index[params.axis]) % capacity;
    CopyElement(update, index, cache, target);
  });
  return absl::OkStatus();
}

absl::Status RunCausalConv(const KernelArgs& args) {
  const auto& params = args.problem.params<CausalConvParams>();
  const Reals x(args.inputs[0]);
  const Reals weights(args.inputs[1]);
  const Reals bias(args.inputs[2]);
  const Reals past(args.inputs[3]);
  const Reals y(args.outputs[0]);
  const Reals present(args.outputs[1]);
  // The element `ahead` of `index` in the past followed by the input.
  const auto joined = [&](Dims index, int64_t ahead) {
    index[2] += ahead;
    if (index[2] < params.history) return past.GetOr(index, 0);
    index[2] -= params.history;
    return x.Get(index);
  };
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    double sum = bias.GetOr({index[1]}, 0);
    for (int64_t tap = 0; tap < weights.view().shape[2] && !ShouldStop(); ++tap) {
      sum += weights.Get({index[1], 0, tap}) * joined(index, tap * params.dilation);
    }
    y.Set(index, params.silu ? sum / (1 + std::exp(-sum)) : sum);
  });
  ForEachIndex(args.threads, present.view().shape,
               [&](const Dims& index) { present.Set(index, joined(index, x.view().shape[2])); });
  return absl::OkStatus();
}

// The columns of a state never mix, so a task is one of them: (batch, head, element of the value).
class LinearAttentionTask {
 public:
  using enum LinearAttentionParams::Input;

  explicit LinearAttentionTask(const KernelArgs& args)
      : params_(args.problem.params<LinearAttentionParams>()),
        shapes_(params_.shapes),
        queries_(SplitHeads(args.inputs[kQuery], shapes_.query.heads)),
        keys_(SplitHeads(args.inputs[kKey], shapes_.key.heads)),
        values_(SplitHeads(args.inputs[kValue], shapes_.value.heads)),
        past_(args.inputs[kPastState]),
        decay_(Broadcast(
            SplitHeads(args.inputs[kDecay], shapes_.value.heads),
            {shapes_.key.batch, shapes_.value.heads, shapes_.key.sequence, shapes_.key.size})),
        beta_(Broadcast(args.inputs[kBeta],
                        {shapes_.key.batch, shapes_.key.sequence, shapes_.value.heads})),
        result_(SplitHeads(args.outputs[0], params_.output_heads)),
        present_(args.outputs[1]),
        states_(OptionalOutput(args, 2)) {}

  static int64_t ScratchSize(const Problem& problem) {
    return problem.params<LinearAttentionParams>().shapes.key.size;
  }

  static absl::Status Begin() { return absl::OkStatus(); }

  Dims shape() const { return {shapes_.value.batch, shapes_.value.heads, shapes_.value.size}; }

  void Run(const Dims& task, std::span<double> column) const {
    const int64_t sample = task[0];
    const int64_t head = task[1];
    const int64_t element = task[2];
    const int64_t size = shapes_.key.size;
    const int64_t key_head = head / (shapes_.value.heads / shapes_.key.heads);
    for (int64_t i = 0; i < size; ++i) column[i] = past_.GetOr({sample, head, i, element}, 0);
    for (int64_t time = 0; time < shapes_.key.sequence; ++time) {
      if (ShouldStop(size * shapes_.group())) return;
      const auto read = [&](const Reals& vectors, int64_t reader) {
        double sum = 0;
        for (int64_t i = 0; i < size; ++i)
          sum += vectors.Get({sample, reader, time, i}) * column[i];
        return sum;
      };
      for (int64_t i = 0; i < size; ++i)
        column[i] *= std::exp(decay_.GetOr({sample, head, time, i}, 0));
      double value = values_.Get({sample, head, time, element});
      if (beta_.view().present())
        value = beta_.Get({sample, time, head}) * (value - read(keys_, key_head));
      for (int64_t i = 0; i < size; ++i)
        column[i] += keys_.Get({sample, key_head, time, i}) * value;
      for (int64_t member = 0; member < shapes_.group(); ++member) {
        result_.Set({sample, head * shapes_.group() + member, time, element},
                    params_.scale * read(queries_, key_head * shapes_.group() + member));
      }
      for (int64_t i = 0; states_.view().present() && i < size; ++i)
        states_.Set({sample, time, head, i, element}, column[i]);
    }
    for (int64_t i = 0; i < size; ++i) present_.Set({sample, head, i, element}, column[i]);
  }

 private:
  const LinearAttentionParams& params_;
  const QueryKeyValue& shapes_;
  Reals queries_;
  Reals keys_;
  Reals values_;
  Reals past_;
  Reals decay_;
  Reals beta_;
  Reals result_;
  Reals present_;
  Reals states_;
};

constexpr Algorithm kDecoderStateAlgorithms[] = {
    {.name = kName,
     .operators = {"TensorScatter"},
     .attributes = kAttributes,
     .run = RunTensorScatter},
    {.name = kName,
     .operators = {"CausalConvWithState"},
     .attributes = kAttributes,
     .run = RunCausalConv},
    {.name = kName,
     .operators = {"LinearAttention"},
     .attributes = kAttributes,
     .create = Create<TaskKernel<LinearAttentionTask>>},
};

}  // namespace

std::span<const Algorithm> DecoderStateAlgorithms() { return kDecoderStateAlgorithms; }

}  // namespace tenon::naive
