// MaxPool and AveragePool over up to three axes. An image stays planar or channels-last.
#include <algorithm>
#include <array>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/conv_layout.h"
#include "core/kernels/simd/conv/pool_rows.h"
#include "core/kernels/simd/conv/pool_window.h"
#include "core/ops/quantized/quantize.h"

namespace tenon::simd {
namespace {

// Of a block's combined lines, which should stay in the L1 cache.
constexpr int64_t kBlockBytes = 12 << 10;
constexpr int64_t kMostLines = 16;

bool Applies(const Problem& problem) {
  const auto& params = problem.params<PoolParams>();
  if (params.window.rank() > 3 || problem.outputs.size() != 1) return false;
  const Window window = WithRank(params.window, 3);
  const bool averages = params.kind == PoolKind::kAverage;
  if (!IsF32(problem) && (averages || !kByteCodes.contains(problem.inputs[0].dtype))) return false;
  // A combined line holds its padding.
  return !window.input.contains(0) && window.Span(2) <= 2 * window.input[2] + 64 &&
         window.strides[2] <= kMaxElements / window.output.product() &&
         (!averages ||
          std::max(window.kernel[0] * window.kernel[1], window.kernel[2]) <= kMostAveragedTaps);
}

void Arrange(Problem& problem) {
  View& x = problem.inputs[0];
  problem.outputs[0] = InOrderOfImage(x, problem.outputs[0].shape);
  x.strides = InOrderOfImage(x, x.shape).strides;
}

class PoolKernel : public Kernel {
 public:
  explicit PoolKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<PoolParams>();
    const View& x = problem.inputs[0];
    window_ = WithRank(params.window, 3);
    pool_ = BestPoolFunction(x.dtype, params.kind == PoolKind::kAverage);
    size_ = static_cast<int64_t>(SizeOf(x.dtype));
    channels_ = IsChannelsLast(x) ? params.channels : 1;
    lines_ = {params.batch * params.channels / channels_, window_.output[0], window_.output[1]};
    layers_ = CoversOf(window_, 0, params.count_include_pad);
    rows_ = CoversOf(window_, 1, params.count_include_pad);
    counted_.clear();
    for (const Cover& cover : CoversOf(window_, 2, params.count_include_pad))
      counted_.push_back(cover.counted);
    counted_.resize(counted_.size() + kSpareBytes);

    // Neighbouring blocks both combine the pixels that lie under windows of each.
    const int64_t stride = window_.strides[2];
    const int64_t width = std::max(kBlockBytes / (size_ * channels_) / stride,
                                   CeilDiv(8 * (window_.Span(2) - 1), stride));
    block_width_ =
        CeilDiv(window_.output[2], CeilDiv(window_.output[2], std::max<int64_t>(width, 1)));
    line_bytes_ =
        RoundUp<int64_t>(SpanOf(block_width_) * channels_ * size_, kAlignment) + 2 * kSpareBytes;
    block_lines_ = std::clamp<int64_t>(kBlockBytes / line_bytes_, 1, kMostLines);
    return threads_ * block_lines_ * line_bytes_;
  }

  absl::Status Run(const KernelArgs& args) override {
    const int64_t blocks = CeilDiv(window_.output[2], block_width_);
    const int64_t grain = CeilDiv(4 * kBlockBytes, line_bytes_ * block_lines_);
    args.threads.ParallelRanges(
        CeilDiv(lines_.product(), block_lines_) * blocks, grain,
        [&](int64_t begin, int64_t end, int thread) {
          InterruptPoller poller;
          for (int64_t i = begin; i < end && !poller.Interrupted(line_bytes_); ++i) {
            RunBlock(args, i / blocks * block_lines_, i % blocks * block_width_,
                     args.workspace + thread * block_lines_ * line_bytes_);
          }
        });
    return absl::OkStatus();
  }

 private:
  int64_t SpanOf(int64_t outputs) const {
    return (outputs - 1) * window_.strides[2] + window_.Span(2);
  }

  void RunBlock(const KernelArgs& args, int64_t line, int64_t x, std::byte* scratch) const {
    const Dims& input = window_.input;
    const int64_t outputs = std::min(block_width_, window_.output[2] - x);
    const int64_t start = window_.Source(2, x, 0);
    const int64_t before = std::clamp<int64_t>(-start, 0, SpanOf(outputs));
    const int64_t left = std::clamp<int64_t>(start, 0, input[2]);
    const int64_t length = std::min(input[2] - left, SpanOf(outputs) - before);
    const int64_t pixel_bytes = channels_ * size_;

    std::array<PooledLines, kMostLines> lines;
    const int64_t count = std::min(block_lines_, lines_.product() - line);
    Dims at = IndexAt(lines_, line);
    for (int64_t i = 0; i < count; ++i, NextIndex(lines_, at)) {
      const Cover& z = layers_[at[1]];
      const Cover& y = rows_[at[2]];
      const int64_t first = ((at[0] * input[0] + z.first) * input[1] + y.first) * input[2] + left;
      lines[i] = {
          args.inputs[0].as<std::byte>() + first * pixel_bytes, z.taps, y.taps,
          z.counted * y.counted,
          args.outputs[0].as<std::byte>() + ((line + i) * window_.output[2] + x) * pixel_bytes};
    }
    // A dilation past the input is never stepped over.
    const auto step = [&](int axis) { return std::min(window_.dilations[axis], input[axis]); };
    pool_({.lines = std::span(lines).first(count),
           .layer_stride = step(0) * input[1] * input[2] * channels_,
           .line_stride = step(1) * input[2] * channels_,
           .before = before * channels_,
           .length = length * channels_,
           .after = (SpanOf(outputs) - before - length) * channels_,
           .combined = scratch,
           .combined_stride = line_bytes_ / size_,
           .channels = channels_,
           .outputs = outputs,
           .taps = window_.kernel[2],
           .stride = window_.strides[2],
           .dilation = window_.dilations[2],
           .counted = &counted_[x]});
  }

  int threads_;
  Window window_;  // Of rank 3.
  PoolFunction pool_ = nullptr;
  int64_t size_ = 0;
  int64_t channels_ = 0;  // Of a pixel.
  Dims lines_;            // Of the output: images or planes, layers, and rows.
  CountedVector<Cover> layers_;
  CountedVector<Cover> rows_;
  CountedVector<float> counted_;  // For each column.
  int64_t block_width_ = 0;
  int64_t block_lines_ = 0;
  int64_t line_bytes_ = 0;
};

}  // namespace

constexpr Algorithm kPool = {
    .name = "simd.pool",
    .operators = {"MaxPool", "AveragePool"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = Arrange,
    .overread = kSpareBytes,
    .create = Create<PoolKernel>,
};

}  // namespace tenon::simd
