// CausalConvWithState in f32.
#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/causal_rows.h"
#include "core/kernels/simd/movement/plane_copy.h"
#include "core/ops/nn/decoder_state.h"

namespace tenon::simd {
namespace {

constexpr int64_t kTaskFloats = 4 << 10;

class CausalKernel : public Kernel {
 public:
  explicit CausalKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const Dims& shape = problem.inputs[0].shape;
    joined_ = problem.params<CausalConvParams>().history + shape[2];
    channels_ = std::clamp<int64_t>(kTaskFloats / joined_, 1, shape[1]);
    thread_floats_ = RoundUp<int64_t>(channels_ * joined_, 16) + 16;
    return threads_ * thread_floats_ * sizeof(float);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<CausalConvParams>();
    const Dims& shape = args.inputs[0].shape;
    const int64_t taps = args.inputs[1].shape[2];
    const Dims tasks = {shape[0], CeilDiv(shape[1], channels_)};
    args.threads.ParallelFor(tasks.product(), [&](int64_t task, int thread) {
      const int64_t channel = task % tasks[1] * channels_;
      const int64_t count = std::min(channels_, shape[1] - channel);
      const int64_t row = task / tasks[1] * shape[1] + channel;
      float* joined = reinterpret_cast<float*>(args.workspace) + thread * thread_floats_;
      const auto copy = [&](const float* from, int64_t from_stride, float* to, int64_t to_stride,
                            int64_t length) {
        CopyPlane(reinterpret_cast<const std::byte*>(from), reinterpret_cast<std::byte*>(to),
                  {count, 4 * from_stride, 4 * to_stride}, {length, 4, 4}, 4);
      };
      std::fill_n(joined, thread_floats_, 0.0F);
      if (const View& past = args.inputs[3]; past.present())
        copy(past.as<float>() + row * params.history, params.history, joined, joined_,
             params.history);
      copy(args.inputs[0].as<float>() + row * shape[2], shape[2], joined + params.history, joined_,
           shape[2]);
      copy(joined + shape[2], joined_, args.outputs[1].as<float>() + row * params.history,
           params.history, params.history);
      ConvolveCausally({.channels = count,
                        .length = shape[2],
                        .taps = taps,
                        .dilation = params.dilation,
                        .silu = params.silu,
                        .joined = {joined, joined_},
                        .weights = args.inputs[1].as<float>() + channel * taps,
                        .bias = ConstRows{args.inputs[2].as<float>()}.At(0, channel).data,
                        .result = args.outputs[0].as<float>() + row * shape[2]});
    });
    return absl::OkStatus();
  }

 private:
  int threads_;
  int64_t joined_ = 0;    // The length of a channel's past and input.
  int64_t channels_ = 0;  // Of a task.
  int64_t thread_floats_ = 0;
};

}  // namespace

constexpr Algorithm kCausalConv = {
    .name = "simd.causal_conv",
    .operators = {"CausalConvWithState"},
    .attributes = kReproducible,
    .applies = IsF32,
    .arrange = ArrangeDense,
    .create = Create<CausalKernel>,
};

}  // namespace tenon::simd
