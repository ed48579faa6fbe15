// LinearAttention. A task takes one head's state through all tokens.
#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/recurrent/algorithms.h"
#include "core/kernels/simd/recurrent/state_rows.h"
#include "core/ops/nn/decoder_state.h"

namespace tenon::simd {
namespace {

using enum LinearAttentionParams::Input;

// One head's vector of a dense, packed tensor, and those of the heads after it.
Rows HeadAt(const View& packed, int64_t heads, int64_t token, int64_t head) {
  return packed.present()
             ? Rows{packed.as<float>(), packed.shape[2] / heads}.At(token * heads + head, 0)
             : Rows();
}

class LinearAttentionKernel : public Kernel {
 public:
  explicit LinearAttentionKernel(const KernelResources& resources)
      : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    scratch_floats_ =
        RoundUp<int64_t>(problem.params<LinearAttentionParams>().shapes.key.size, kAlignment);
    return threads_ * scratch_floats_ * sizeof(float);
  }

  absl::Status Run(const KernelArgs& args) override {
    const HeadShape& value = args.problem.params<LinearAttentionParams>().shapes.value;
    args.threads.ParallelFor(value.batch * value.heads, [&](int64_t task, int thread) {
      RunHead(args, task / value.heads, task % value.heads,
              reinterpret_cast<float*>(args.workspace) + thread * scratch_floats_);
    });
    return absl::OkStatus();
  }

 private:
  static void RunHead(const KernelArgs& args, int64_t sample, int64_t head, float* scratch) {
    const auto& params = args.problem.params<LinearAttentionParams>();
    const auto& [query, key, value] = params.shapes;
    const int64_t group = params.shapes.group();
    const int64_t key_head = head / (value.heads / key.heads);
    const int64_t size = key.size * value.size;
    const int64_t offset = (sample * value.heads + head) * size;
    float* state = args.outputs[1].as<float>() + offset;
    const View& past = args.inputs[kPastState];
    past.present() ? std::copy_n(past.as<float>() + offset, size, state)
                   : std::fill_n(state, size, 0.0F);
    const View& beta = args.inputs[kBeta];
    const bool shares_beta = beta.present() && beta.shape[2] == 1;
    InterruptPoller poller;
    for (int64_t time = 0; time < key.sequence && !poller.Interrupted(size); ++time) {
      const int64_t token = sample * key.sequence + time;
      const Rows decay = HeadAt(args.inputs[kDecay], value.heads, token, head);
      UpdateState(
          {.key_size = key.size,
           .value_size = value.size,
           .state = state,
           .key = HeadAt(args.inputs[kKey], key.heads, token, key_head).data,
           .value = HeadAt(args.inputs[kValue], value.heads, token, head).data,
           .decay = decay.data,
           .decay_stride = decay.stride == 1 ? 0 : 1,
           .beta = HeadAt(beta, shares_beta ? 1 : value.heads, token, shares_beta ? 0 : head).data,
           .query_count = group,
           .queries = {HeadAt(args.inputs[kQuery], query.heads, token, key_head * group).data,
                       query.size},
           .scale = static_cast<float>(params.scale),
           .results = HeadAt(args.outputs[0], params.output_heads, token, head * group)},
          scratch);
      if (args.outputs.size() > 2)
        std::copy_n(state, size, args.outputs[2].as<float>() + (token * value.heads + head) * size);
    }
  }

  int threads_;
  int64_t scratch_floats_ = 0;
};

bool Applies(const Problem& problem) {
  return IsF32(problem) && problem.outputs[1].dtype == DType::kF32 &&
         problem.params<LinearAttentionParams>().shapes.group() > 0;
}

}  // namespace

constexpr Algorithm kLinearAttention = {
    .name = "simd.linear_attention",
    .operators = {"LinearAttention"},
    .attributes = kReproducible,
    .applies = Applies,
    .arrange = ArrangeDense,
    .create = Create<LinearAttentionKernel>,
};

}  // namespace tenon::simd
