#include "core/kernels/xnnpack/plain_depthwise.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>

#include "core/base/arithmetic.h"
#include "core/kernels/xnnpack/clamp.h"
#include "core/ops/nn/conv.h"

namespace tenon::xnnpack {
namespace {

constexpr int64_t kGrain = 1 << 15;

// Only a finite value times 0 is 0. The compiler turns the blocks into vectors.
bool AreFinite(const float* values, int64_t count) {
  constexpr int kBlock = 16;
  std::array<float, kBlock> sums{};
  int64_t i = 0;
  for (; i + kBlock <= count; i += kBlock) {
    for (int lane = 0; lane < kBlock; ++lane) sums[lane] += 0 * values[i + lane];
  }
  for (; i < count; ++i) sums[0] += 0 * values[i];
  return std::ranges::all_of(sums, [](float sum) { return sum == 0; });
}

void ConvolvePixel(const ConvParams& params, const float* image, const Dims& position,
                   std::span<const float> weights, std::span<const float> bias, float* sums) {
  const Window& window = params.window;
  const int64_t channels = params.output_channels;
  const int64_t taps = window.kernel.product();
  std::ranges::copy(bias, sums);
  Dims tap = Dims::Filled(window.rank(), 0);
  for (int64_t number = 0; number < taps; ++number, NextIndex(window.kernel, tap)) {
    bool inside = true;
    int64_t pixel = 0;
    for (int axis = 0; axis < window.rank(); ++axis) {
      const int64_t source = window.Source(axis, position[axis], tap[axis]);
      inside = inside && source >= 0 && source < window.input[axis];
      pixel = pixel * window.input[axis] + source;
    }
    for (int64_t c = 0; c < channels; ++c)
      sums[c] += weights[c * taps + number] * (inside ? image[pixel * channels + c] : 0);
  }
  for (int64_t c = 0; c < channels; ++c)
    sums[c] = static_cast<float>(Clamped(params.activation, sums[c]));
}

}  // namespace

bool SpreadsNonFinite(const Filter& filter) {
  // Every instruction set has kernels of just these two sizes.
  return filter.group_inputs == 1 && filter.group_outputs == 1 && filter.depth() != 9 &&
         filter.depth() != 25;
}

void RedoNonFiniteSamples(const KernelArgs& args, std::span<const float> weights,
                          std::span<const float> bias) {
  const auto& params = args.problem.params<ConvParams>();
  const int64_t size = params.window.input.product() * params.input_channels;
  const int64_t pixels = params.window.output.product();
  for (int64_t sample = 0; sample < params.batch; ++sample) {
    const float* image = args.inputs[0].as<float>() + sample * size;
    std::atomic<bool> finite = true;
    args.threads.ParallelRanges(size, kGrain, [&](int64_t begin, int64_t end, int /*thread*/) {
      if (!AreFinite(image + begin, end - begin)) finite = false;
    });
    if (finite) continue;
    float* output = args.outputs[0].as<float>() + sample * pixels * params.output_channels;
    const int64_t grain = CeilDiv<int64_t>(kGrain, std::ssize(weights));
    args.threads.ParallelRanges(pixels, grain, [&](int64_t begin, int64_t end, int /*thread*/) {
      for (int64_t pixel = begin; pixel < end; ++pixel) {
        ConvolvePixel(params, image, IndexAt(params.window.output, pixel), weights, bias,
                      output + pixel * params.output_channels);
      }
    });
  }
}

}  // namespace tenon::xnnpack
