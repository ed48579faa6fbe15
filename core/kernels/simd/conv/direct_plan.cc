#include "core/kernels/simd/conv/direct_plan.h"

#include <algorithm>

#include "core/base/arithmetic.h"

namespace tenon::simd {
namespace {

// Of a task's sheets and sums, which should stay in the L2 cache.
constexpr int64_t kTaskFloats = 48 << 10;
// Fewer channels make poor transposes from and to channels-last.
constexpr int64_t kLeastChannels = 16;
constexpr int64_t kMostWidth = 1024;
constexpr int64_t kLeastPositions = 256;

int64_t EqualPart(int64_t total, int64_t most) {
  return CeilDiv(total, CeilDiv(total, std::max<int64_t>(most, 1)));
}

// An odd number of cache lines, so that rows spread over the cache's sets.
int64_t Staggered(int64_t floats) { return RoundUp<int64_t>(floats, 32) + 16; }

void ListTerms(const DirectPlan& plan, const Dims& kernel, int64_t channels, int64_t weight_stride,
               DirectPlan::Phase& phase) {
  for (int64_t channel = 0; channel < channels; ++channel) {
    for (const DirectAxis::Tap& z : phase.axes[0]->taps) {
      for (const DirectAxis::Tap& y : phase.axes[1]->taps) {
        for (const DirectAxis::Tap& x : phase.axes[2]->taps) {
          const int64_t sheet = (z.sheet * std::ssize(plan.axes[1].sheets) + y.sheet) *
                                    std::ssize(plan.axes[2].sheets) +
                                x.sheet;
          phase.terms.push_back(
              {channel * plan.channel_floats + sheet * plan.sheet_floats + y.shift * plan.pitch +
                   x.shift,
               channel * weight_stride + (z.index * kernel[1] + y.index) * kernel[2] + x.index});
        }
      }
    }
  }
}

}  // namespace

void DirectPlan::Prepare(const ConvParams& params, bool transposed, int threads) {
  const Window window = WithRank(params.window, 3);
  const Dims& image = transposed ? window.output : window.input;
  const int64_t inputs = params.group_input_channels();
  // Wider gaps would cost more in useless columns, or in lines that are copied twice, than a sheet.
  axes = {DirectAxis(window, 0, transposed, 0), DirectAxis(window, 1, transposed, 4),
          DirectAxis(window, 2, transposed, std::clamp<int64_t>(image[2] / 8, 1, 32))};
  const int64_t sheets =
      std::ssize(axes[0].sheets) * std::ssize(axes[1].sheets) * std::ssize(axes[2].sheets);

  outputs = EqualPart(params.group_output_channels(), 96);
  groups = outputs != params.group_output_channels()
               ? 1
               : std::min(CeilDiv(kLeastChannels, std::min(inputs, outputs)), params.groups);
  const int64_t per_position =
      std::max<int64_t>(groups * (SaturatingMul(inputs, sheets) + outputs), 1);
  const int64_t positions = std::max(kTaskFloats / per_position, kLeastPositions);
  width = EqualPart(axes[2].positions, std::min(std::max(positions, 8 * axes[2].halo), kMostWidth));
  pitch = width + axes[2].halo;
  tasks = {params.batch,
           CeilDiv(params.groups, groups),
           CeilDiv(params.group_output_channels(), outputs),
           axes[0].positions,
           1,
           CeilDiv(axes[2].positions, width)};
  const int64_t least_bands = threads == 1 ? 1 : CeilDiv<int64_t>(2 * threads, tasks.product());
  lines = EqualPart(axes[1].positions, std::min(std::max(positions / pitch, 3 * axes[1].halo),
                                                CeilDiv(axes[1].positions, least_bands)));
  tasks[4] = CeilDiv(axes[1].positions, lines);

  sheet_floats = (lines + axes[1].halo) * pitch;
  channel_floats = Staggered(SaturatingMul(sheets, sheet_floats));
  sums_stride = Staggered(lines * pitch + DirectBlock::kOverrun);

  // Weights are (outputs, inputs, taps...), and for a transposed one (inputs, outputs, taps...).
  const int64_t taps = window.kernel.product();
  weight_row_stride = transposed ? taps : inputs * taps;
  phases.clear();
  for (const DirectAxis::Phase& z : axes[0].phases) {
    for (const DirectAxis::Phase& y : axes[1].phases) {
      for (const DirectAxis::Phase& x : axes[2].phases) {
        ListTerms(*this, window.kernel, inputs,
                  transposed ? params.group_output_channels() * taps : taps,
                  phases.emplace_back(Phase{{&z, &y, &x}, {}}));
      }
    }
  }
}

}  // namespace tenon::simd
