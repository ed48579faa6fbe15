#include "core/kernels/simd/conv/depthwise_sweep.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/conv/depthwise_rows.h"

namespace tenon::simd {
namespace {

constexpr int64_t kLeastOutputsOfThread = 2 << 10;

}  // namespace

DepthwiseSweep::DepthwiseSweep(const ConvParams& params, int threads, int64_t most_pixels,
                               bool whole_blocks, bool computes_input)
    : window_(WithRank(params.window, 2)),
      batch_(params.batch),
      channels_(params.output_channels),
      slab_width_(DepthwiseSlabWidth()) {
  const int64_t lines = std::max<int64_t>(window_.output[0], 1);
  const int64_t pixels = window_.output.product();
  const int64_t slabs = CeilDiv(channels_, slab_width_);
  const int64_t shares = std::clamp<int64_t>(pixels * channels_ / kLeastOutputsOfThread, 1,
                                             threads / std::gcd<int64_t>(batch_, threads));
  // As products are shared, so that each thread finds its input in its own cache.
  const bool prefers_bands = pixels >= channels_;
  const int64_t overlap =
      computes_input ? std::max<int64_t>(window_.Span(0) - window_.strides[0], 0) : 0;
  double best = std::numeric_limits<double>::infinity();
  for (int64_t groups = 1; groups <= (whole_blocks ? 1 : std::min(shares, slabs)); ++groups) {
    const int64_t bands = std::min(shares / groups, lines);
    const int64_t band_input =
        CeilDiv(lines, bands) * window_.strides[0] + (bands > 1 ? overlap : 0);
    const double cost = static_cast<double>(band_input) *
                        static_cast<double>(CeilDiv(slabs, groups)) *
                        ((prefers_bands ? groups : bands) == 1 ? 1 : 1.1);
    if (cost >= best) continue;
    best = cost;
    bands_ = bands;
    slab_groups_ = groups;
  }
  const int64_t band_lines = CeilDiv(lines, bands_);
  const int64_t most_lines =
      std::max<int64_t>(most_pixels / std::max<int64_t>(window_.output[1], 1), 1);
  block_lines_ = CeilDiv(band_lines, CeilDiv(band_lines, most_lines));
}

bool DepthwiseSweep::band_is_one_block() const {
  return block_lines_ >= CeilDiv(window_.output[0], bands_);
}

void DepthwiseSweep::ForEach(const Threads& threads,
                             absl::FunctionRef<void(const Piece&)> run) const {
  const Dims tasks = {batch_, bands_, slab_groups_};
  const int64_t slabs = CeilDiv(channels_, slab_width_);
  threads.ParallelFor(tasks.product(), [&](int64_t index, int thread) {
    const Dims at = IndexAt(tasks, index);
    const int64_t first = window_.output[0] * at[1] / bands_;
    const int64_t end = window_.output[0] * (at[1] + 1) / bands_;
    InterruptPoller poller;
    for (int64_t top = first; top < end; top += block_lines_) {
      const int64_t lines = std::min(block_lines_, end - top);
      for (int64_t slab = slabs * at[2] / slab_groups_; slab < slabs * (at[2] + 1) / slab_groups_;
           ++slab) {
        if (poller.Interrupted(lines * window_.output[1] * slab_width_)) return;
        const int64_t channel = slab * slab_width_;
        run({at[0], top, lines, channel, std::min(slab_width_, channels_ - channel), top == first,
             thread});
      }
    }
  });
}

}  // namespace tenon::simd
