// The loops that the depthwise convolutions of floats and of codes share. A tile is seven outputs
// of a line. For each line of taps it keeps the weights in registers, and loads each input once.
// Whatever the form, each sum takes its taps line by line from the left.
//
// `Math` has Sum, kInputBytes, Input(address), Padding(block), Add(input, weight, sum) and Finish.

// Highway includes this once for each instruction set.
#if defined(TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_LOOP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_LOOP_INL_H_
#undef TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_LOOP_INL_H_
#else
#define TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_LOOP_INL_H_
#endif

#include <algorithm>
#include <array>

#include "core/base/interrupt.h"
#include "core/kernels/simd/common/tile-inl.h"
#include "core/kernels/simd/conv/depthwise_rows.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {

inline constexpr int kTileOutputs = 7;
inline constexpr int kDepthwiseVectors = kSumRegisters / 12;

// Neighbouring taps, for output 0 of a line.
struct TapRun {
  const std::byte* line;
  uint64_t line_bytes;  // An offset that is not below this is padding.
  int64_t offset;
  const std::byte* weights;
};

template <typename Sum>
HWY_INLINE Sum LoadFilterRow(const std::byte* from) {
  return hn::LoadU(hn::DFromV<Sum>(), reinterpret_cast<const hn::TFromV<Sum>*>(from));
}

// `step` is the distance in bytes between the inputs that follow each other here.
template <typename Math, int kTaps, int kStride, int kVectors, typename Sum>
HWY_INLINE void AddTapRun(TapRun run, int64_t step, Sum padding,
                          Tile<kTileOutputs, kVectors, Sum>& tile) {
  Tile<kTaps, kVectors, Sum> weights;
  weights.ForEach([&](Sum& weight, int tap, int64_t lane) HWY_ATTR {
    weight = LoadFilterRow<Sum>(run.weights + 4 * (tap * kPanel + lane));
  });
  TENON_UNROLL
  for (int i = 0; i < (kTileOutputs - 1) * kStride + kTaps; ++i) {
    Sum inputs[kVectors];
    const bool inside = static_cast<uint64_t>(run.offset) < run.line_bytes;
    TENON_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      inputs[j] = HWY_LIKELY(inside)
                      ? Math::Input(run.line + run.offset + j * kLanes * Math::kInputBytes)
                      : padding;
    }
    Forget(run.offset += step);
    weights.ForEach([&](Sum& weight, int tap, int64_t lane) HWY_ATTR {
      if (i < tap || (i - tap) % kStride != 0 || (i - tap) / kStride >= kTileOutputs) return;
      Math::Add(inputs[lane / kLanes], weight, tile.sums[(i - tap) / kStride][lane / kLanes]);
    });
  }
}

// Returns the end of the list.
template <int kTaps>
HWY_INLINE TapRun* ListTapRuns(const DepthwiseBlock& block, int64_t y, TapRun* runs) {
  const Window& window = *block.window;
  const DepthwiseInput& input = block.input;
  const int64_t line_bytes = window.input[1] * input.pixel_bytes;
  const int64_t across = kTaps == 1 ? window.kernel[1] : kTaps;
  for (int64_t i = 0; i < window.kernel[0]; ++i) {
    const int64_t source = window.Source(0, y, i);
    const bool inside = source >= 0 && source < window.input[0];
    if (!inside && block.skips_padding) continue;
    int64_t slot = inside ? source - input.first_line : 0;
    if (slot >= input.ring_lines) slot -= input.ring_lines;
    for (int64_t j = 0; j < across; j += kTaps) {
      *runs++ = {input.data + slot * line_bytes, static_cast<uint64_t>(inside ? line_bytes : 0),
                 window.Source(1, 0, j) * input.pixel_bytes,
                 block.filter + 4 * (1 + i * across + j) * kPanel};
    }
  }
  return runs;
}

// With one tap in a run, it takes any window.
template <typename Math, int kTaps, int kStride, int kVectors>
HWY_NOINLINE HWY_FLATTEN void ConvolveLines(const DepthwiseBlock& block) {
  using Sum = typename Math::Sum;
  const int64_t width = block.window->output[1];
  const int64_t output_step = block.window->strides[1] * block.input.pixel_bytes;
  const int64_t step = kTaps == 1 ? output_step : block.input.pixel_bytes;
  const Sum padding = Math::Padding(block);
  std::array<TapRun, DepthwiseBlock::kMaxTaps / kTaps> runs;
  InterruptPoller poller;
  for (int64_t line = 0; line < block.lines; ++line) {
    const TapRun* end = ListTapRuns<kTaps>(block, block.top + line, runs.data());
    for (int64_t x = 0; x < width; x += kTileOutputs) {
      if (poller.Interrupted(kTileOutputs)) return;
      for (int64_t channel = 0; channel < block.channels; channel += kVectors * kLanes) {
        Tile<kTileOutputs, kVectors, Sum> tile;
        tile.ForEach([&](Sum& sum, int /*i*/, int64_t lane) HWY_ATTR {
          sum = LoadFilterRow<Sum>(block.filter + 4 * (channel + lane));
        });
        for (const TapRun* run = runs.data(); run != end; ++run) {
          AddTapRun<Math, kTaps, kStride>(
              {run->line + channel * Math::kInputBytes, run->line_bytes,
               run->offset + x * output_step, run->weights + 4 * channel},
              step, padding, tile);
        }
        Math::Finish(block, line * width + x, width - x, channel, tile);
      }
    }
  }
}

// `Form<taps, stride>::Run` for the common windows, or else for single taps.
template <template <int, int> typename Form>
DepthwiseFunction FormFor(const Window& window) {
  const auto is = [&](int64_t taps, int64_t stride) {
    return window.kernel[1] == taps && window.strides[1] == stride && window.dilations[1] == 1;
  };
  if (is(3, 1)) return Form<3, 1>::Run;
  if (is(3, 2)) return Form<3, 2>::Run;
  if (is(5, 1)) return Form<5, 1>::Run;
  if (is(5, 2)) return Form<5, 2>::Run;
  return Form<1, 1>::Run;
}

}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
