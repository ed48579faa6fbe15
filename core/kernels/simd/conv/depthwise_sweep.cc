#include "core/kernels/simd/conv/depthwise_sweep.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/conv/depthwise_rows.h"

namespace tenon::simd {
namespace {

// Of output, so that a block's input, rings and output fit the L2 cache together.
constexpr int64_t kBlockFloats = 32 << 10;
constexpr int64_t kLeastSharedOutputs = 8 << 10;

}  // namespace

DepthwiseSweep::DepthwiseSweep(const ConvParams& params, int threads, bool whole_blocks)
    : window_(WithRank(params.window, 2)),
      batch_(params.batch),
      channels_(params.output_channels),
      threads_(threads),
      width_(BestGemmRows().panel_width) {
  const int64_t lines = window_.output[0];
  const int64_t line_outputs = std::max<int64_t>(window_.output[1] * channels_, 1);
  const int64_t shares =
      batch_ % threads == 0 || lines * line_outputs < kLeastSharedOutputs ? 1 : threads;
  // As products are shared, so that each thread finds its input in its own cache.
  (whole_blocks || (lines * window_.output[1] >= channels_ && lines >= 4 * shares) ? bands_
                                                                                   : slab_groups_) =
      shares;
  const int64_t band_lines = std::max<int64_t>(CeilDiv(lines, bands_), 1);
  block_lines_ =
      CeilDiv(band_lines, CeilDiv(band_lines, std::max<int64_t>(kBlockFloats / line_outputs, 2)));
  keeps_rings_ = block_lines_ < band_lines;
  ring_lines_ = std::max<int64_t>(
      std::min(static_cast<int64_t>(std::bit_ceil<uint64_t>(window_.Span(0))), window_.input[0]),
      1);
  const int64_t reach =
      (RoundUp(window_.output[1], DepthwiseLine::kOutputs) - 1) * window_.strides[1] +
      window_.Span(1);
  line_floats_ = std::max(reach, window_.pads_begin[1] + window_.input[1]) * width_;
  thread_floats_ = RoundUp<int64_t>(
      (ring_lines_ * (keeps_rings_ ? CeilDiv(channels_, width_) : 1) + 1) * line_floats_, 16);
}

void DepthwiseSweep::Run(const DepthwiseFilter& filter, const DepthwiseStages& stages,
                         std::byte* workspace, const Threads& threads) const {
  const Dims tasks = {batch_, bands_, slab_groups_};
  const int64_t lines = window_.output[0];
  const int64_t slabs = CeilDiv(channels_, width_);
  threads.ParallelFor(tasks.product(), [&](int64_t index, int thread) {
    const Dims at = IndexAt(tasks, index);
    RunTask(filter, stages,
            {at[0], lines * at[1] / bands_, lines * (at[1] + 1) / bands_,
             slabs * at[2] / slab_groups_, slabs * (at[2] + 1) / slab_groups_, thread},
            reinterpret_cast<float*>(workspace) + thread * thread_floats_);
  });
}

void DepthwiseSweep::RunTask(const DepthwiseFilter& filter, const DepthwiseStages& stages,
                             const Task& task, float* rings) const {
  const int64_t ring_count = keeps_rings_ ? task.end_slab - task.first_slab : 1;
  for (float* line = rings; line < rings + ring_count * ring_lines_ * line_floats_;
       line += line_floats_) {
    std::fill_n(line, window_.pads_begin[1] * width_, 0.0F);
    std::fill(line + (window_.pads_begin[1] + window_.input[1]) * width_, line + line_floats_,
              0.0F);
  }
  float* zeros = filter.finite() ? nullptr : rings + ring_count * ring_lines_ * line_floats_;
  if (zeros != nullptr) std::fill_n(zeros, line_floats_, 0.0F);
  for (int64_t top = task.top; top < task.bottom; top += block_lines_) {
    for (int64_t slab = task.first_slab; slab < task.end_slab; ++slab) {
      if (Interrupted()) return;
      RunSlab(filter, stages, task, top, slab,
              rings + (keeps_rings_ ? slab - task.first_slab : 0) * ring_lines_ * line_floats_,
              zeros);
    }
    stages.FinishBlock(task.sample * window_.output[0] + top,
                       std::min(block_lines_, task.bottom - top), task.thread);
  }
}

void DepthwiseSweep::RunSlab(const DepthwiseFilter& filter, const DepthwiseStages& stages,
                             const Task& task, int64_t top, int64_t slab, float* ring,
                             const float* zeros) const {
  const auto convolve = BestDepthwiseRows().convolve;
  const int64_t channel = slab * width_;
  DepthwiseStages::Place place = {0, task.sample * window_.output[0] + top, channel,
                                  std::min(width_, channels_ - channel), task.thread};
  const float* bias = filter.Slab(channel);
  const int64_t span = window_.Span(0);
  const int64_t across = window_.kernel[1];
  const int64_t gap = window_.dilations[1] * width_;
  // A ring that holds the whole image never wraps.
  const int64_t ring_mask = ring_lines_ >= window_.input[0] ? -1 : ring_lines_ - 1;
  const auto line_at = [&](int64_t y) { return ring + (y & ring_mask) * line_floats_; };
  // The block before left the lines up to here.
  int64_t filled = top == task.top ? 0 : std::max<int64_t>(window_.Source(0, top - 1, 0) + span, 0);
  std::array<DepthwiseLine::Tap, DepthwiseFilter::kMaxTaps> taps;
  const int64_t bottom = std::min(top + block_lines_, task.bottom);
  for (int64_t y = top; y < bottom; ++y) {
    const int64_t first = window_.Source(0, y, 0);
    for (filled = std::max(filled, first); filled < std::min(first + span, window_.input[0]);
         ++filled) {
      place.line = task.sample * window_.input[0] + filled;
      stages.Fill(place, line_at(filled) + window_.pads_begin[1] * width_);
    }
    DepthwiseLine::Tap* next = taps.data();
    for (int64_t i = 0; i < window_.kernel[0]; ++i) {
      const int64_t source = first + i * window_.dilations[0];
      const float* line = source >= 0 && source < window_.input[0] ? line_at(source) : zeros;
      if (line == nullptr) continue;
      DepthwiseLine::Tap tap = {line, bias + (1 + i * across) * width_};
      for (int64_t j = 0; j < across; ++j, tap.pixel += gap, tap.weights += width_) *next++ = tap;
    }
    place.line = task.sample * window_.output[0] + y;
    const Destination to = stages.Target(place);
    convolve({std::span(taps.data(), next), window_.strides[1], bias, place.channels,
              window_.output[1], to.rows, to.residual, to.activation.min, to.activation.max});
    stages.FinishLine(place);
  }
  place.line = place.block_line;
  stages.Target(place).Finish((bottom - top) * window_.output[1], place.channels);
}

}  // namespace tenon::simd
