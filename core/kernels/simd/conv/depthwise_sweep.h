// The order in which a depthwise convolution works: a block of lines at a time, and in it a slab of
// channels at a time. Each slab keeps the few input lines that its window covers, with their
// padding, in a ring that fits the L1 cache. So the input may be computed as it is needed.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_SWEEP_H_
#define TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_SWEEP_H_

#include "core/kernels/simd/conv/depthwise_filter.h"
#include "core/kernels/simd/product/epilogue.h"
#include "core/ops/nn/conv.h"

namespace tenon::simd {

// Lines are numbered through the whole batch. Calls come from several threads at once.
class DepthwiseStages {
 public:
  struct Place {
    int64_t line;
    int64_t block_line;  // The first of the block of output lines.
    int64_t channel;     // The first of the slab.
    int64_t channels;
    int thread;
  };

  virtual ~DepthwiseStages() = default;

  // Makes a line of the input, with a panel's width for each pixel.
  virtual void Fill(const Place& input, float* to) const = 0;
  // Starts at that line and channel. If it has an activation, the lines of a block must follow each
  // other.
  virtual Destination Target(const Place& output) const = 0;
  virtual void FinishLine(const Place& /*output*/) const {}
  virtual void FinishBlock(int64_t /*line*/, int64_t /*lines*/, int /*thread*/) const {}
};

class DepthwiseSweep {
 public:
  DepthwiseSweep() = default;
  // Unless `whole_blocks`, threads may share a block's slabs.
  DepthwiseSweep(const ConvParams& params, int threads, bool whole_blocks);

  const Window& window() const { return window_; }  // Of rank 2.
  int64_t block_lines() const { return block_lines_; }
  size_t workspace_bytes() const { return threads_ * thread_floats_ * sizeof(float); }

  void Run(const DepthwiseFilter& filter, const DepthwiseStages& stages, std::byte* workspace,
           const Threads& threads) const;

 private:
  struct Task {
    int64_t sample;
    int64_t top;  // Of the output lines of the sample, as is the next.
    int64_t bottom;
    int64_t first_slab;
    int64_t end_slab;
    int thread;
  };

  void RunTask(const DepthwiseFilter& filter, const DepthwiseStages& stages, const Task& task,
               float* rings) const;
  void RunSlab(const DepthwiseFilter& filter, const DepthwiseStages& stages, const Task& task,
               int64_t top, int64_t slab, float* ring, const float* zeros) const;

  Window window_;
  int64_t batch_ = 0;
  int64_t channels_ = 0;
  int64_t threads_ = 0;
  int64_t width_ = 0;  // Of a slab.
  int64_t bands_ = 1;
  int64_t slab_groups_ = 1;
  int64_t block_lines_ = 1;
  int64_t ring_lines_ = 1;
  int64_t line_floats_ = 0;
  bool keeps_rings_ = false;   // A band has several blocks, so each slab needs a ring of its own.
  int64_t thread_floats_ = 0;  // The rings, and then a line of padding.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_DEPTHWISE_SWEEP_H_
