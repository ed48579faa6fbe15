// The order in which a depthwise convolution works: each thread takes a band of lines or a share of
// the channels, a block of lines at a time, and in it a slab of channels at a time.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_SWEEP_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_SWEEP_H_

#include "absl/functional/function_ref.h"
#include "core/base/thread_pool.h"
#include "core/ops/nn/conv.h"

namespace tenon::simd {

class DepthwiseSweep {
 public:
  struct Piece {
    int64_t sample;
    int64_t top;  // Among the sample's lines of output.
    int64_t lines;
    int64_t channel;
    int64_t channels;
    bool starts_band;  // Otherwise this thread has just done the lines above it.
    int thread;
  };

  DepthwiseSweep() = default;
  // A block has up to `most_pixels`, or else one line. With `whole_blocks`, one thread does all of
  // a block's slabs, in order. With `computes_input`, each band also computes the lines of input
  // that it has in common with the next.
  DepthwiseSweep(const ConvParams& params, int threads, int64_t most_pixels,
                 bool whole_blocks = false, bool computes_input = false);

  const Window& window() const { return window_; }  // Of rank 2.
  int64_t slab_width() const { return slab_width_; }
  int64_t block_lines() const { return block_lines_; }
  bool band_is_one_block() const;
  // Counted through the whole batch.
  int64_t FirstOutputPixel(const Piece& piece) const {
    return (piece.sample * window_.output[0] + piece.top) * window_.output[1];
  }

  void ForEach(const Threads& threads, absl::FunctionRef<void(const Piece&)> run) const;

 private:
  Window window_;
  int64_t batch_ = 0;
  int64_t channels_ = 0;
  int64_t slab_width_ = 0;
  int64_t bands_ = 1;
  int64_t slab_groups_ = 1;
  int64_t block_lines_ = 1;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_SWEEP_H_
