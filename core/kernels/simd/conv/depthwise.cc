// Convolution with a group for each channel: alone, or between the two pointwise convolutions of a
// bottleneck, whose wide tensors then never leave the cache.
#include <memory>
#include <optional>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/common/finite_rows.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/conv_weights.h"
#include "core/kernels/simd/conv/depthwise_filter.h"
#include "core/kernels/simd/conv/depthwise_rows.h"
#include "core/kernels/simd/conv/depthwise_sweep.h"
#include "core/kernels/simd/product/packed_matrix.h"
#include "core/ops/fused/bottleneck.h"

namespace tenon::simd {
namespace {

using enum BottleneckParams::Input;

// Of a block's output, so that its input, rings and output fit the L2 cache together.
constexpr int64_t kBlockFloats = 32 << 10;
// Of one slab's ring, which should stay in the L1 cache.
constexpr int64_t kRingFloats = 6 << 10;

struct Packed : PackedWeights {
  DepthwiseFilter filter;
  bool finite = true;
  std::optional<PackedMatrix> expansion;
  std::optional<PackedMatrix> projection;
};

bool HasDepthwiseFilters(const Constants& constants) {
  return HasConstantFilters(constants) &&
         DepthwiseFilter::Fits(constants.op, constants.inputs[1].shape);
}

bool AcceptsAlone(const Constants& constants) {
  return HasDepthwiseFilters(constants) && !HasGate(constants);
}

bool AcceptsBottleneck(const Constants& constants) {
  const auto is_sound = [&](size_t input) {
    const View& w = constants.inputs[input];
    const View& bias = constants.inputs[input + 1];
    if (constants.IsVariable(input) || constants.IsVariable(input + 1)) return false;
    return !w.present() ||
           (w.dtype == DType::kF32 && w.rank() == 4 && !w.empty() &&
            (!bias.present() || (bias.dtype == DType::kF32 && bias.shape == Dims{w.shape[0]})));
  };
  return HasDepthwiseFilters(constants) && is_sound(kExpandWeights) && is_sound(kProjectWeights);
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& w = constants.inputs[1];
  auto packed = std::make_shared<Packed>();
  TENON_ASSIGN_OR_RETURN(packed->filter,
                         DepthwiseFilter::Pack(w.as<float>(), constants.inputs[2].as<float>(),
                                               w.shape[0], w.shape.slice(2).product(), allocator));
  packed->finite = FiniteTestFor(DType::kF32)(w.data, w.count());
  for (const size_t input : {kExpandWeights, kProjectWeights}) {
    if (constants.op.name() != "FusedBottleneck" || !constants.inputs[input].present()) continue;
    const View& matrix = constants.inputs[input];
    MatrixSource source =
        MatrixSource::OfFilters(matrix.as<float>(), matrix.shape[0], matrix.shape[1], 1);
    source.bias = constants.inputs[input + 1].as<float>();
    const bool expands = input == kExpandWeights;
    const Microkernel& microkernel =
        FindMicrokernel(WeightFormat::kF32, expands ? DepthwiseSlabWidth() : 0);
    TENON_ASSIGN_OR_RETURN((expands ? packed->expansion : packed->projection),
                           PackedMatrix::Pack(source, allocator, &microkernel));
  }
  return packed;
}

constexpr Packer kPacker = {AcceptsAlone, Pack};
constexpr Packer kBottleneckPacker = {AcceptsBottleneck, Pack};

BottleneckParams ParamsOf(const Problem& problem) {
  const auto* alone = std::any_cast<ConvParams>(&problem.resolved);
  return alone != nullptr ? BottleneckParams{*alone, {}, {}, alone->ProductShape()}
                          : problem.params<BottleneckParams>();
}

void Arrange(Problem& problem) {
  ArrangePixels(problem.inputs[0]);
  const Dims shape = ParamsOf(problem).product;
  ArrangeResult(problem, Layout::ChannelsLast(DType::kF32, shape), shape[1]);
}

class DepthwiseKernel : public ProductKernel {
 public:
  explicit DepthwiseKernel(const KernelResources& resources)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        threads_(resources.threads.count()) {}

 private:
  using Piece = DepthwiseSweep::Piece;

  Plan PrepareProduct(const Problem& problem) override {
    params_ = ParamsOf(problem);
    Layout image = problem.inputs[0];
    pitch_ = ArrangePixels(image);
    const int64_t channels = params_.depthwise.output_channels;
    sweep_ = DepthwiseSweep(params_.depthwise, threads_, kBlockFloats / channels,
                            packed_.projection.has_value(), packed_.expansion.has_value());
    const Window& window = sweep_.window();
    convolve_ = FindFloatDepthwise(window);
    layout_ = {};
    if (packed_.expansion) {
      const int64_t line_floats = std::max<int64_t>(window.input[1], 1) * sweep_.slab_width();
      step_lines_ =
          std::clamp<int64_t>((kRingFloats / line_floats - window.Span(0)) / window.strides[0] + 1,
                              1, sweep_.block_lines());
      ring_lines_ = std::clamp<int64_t>(window.input[0], 1,
                                        (step_lines_ - 1) * window.strides[0] + window.Span(0));
      // A block takes over the last lines of the one above it, so then each slab has its own ring.
      ring_stride_ = sweep_.band_is_one_block() ? 0 : ring_lines_ * line_floats;
      rings_ = layout_.Add<float>(ring_lines_ * line_floats +
                                  (channels - 1) / sweep_.slab_width() * ring_stride_);
    }
    block_stride_ = RoundUp<int64_t>(channels, kAlignment / sizeof(float));
    if (packed_.projection)
      block_ = layout_.Add<float>(sweep_.block_lines() * window.output[1] * block_stride_);
    expanded_ = PrepareActivation(params_.expand_activation, programs_[0]);
    if (packed_.projection) filtered_ = PrepareActivation(params_.filter_activation, programs_[1]);
    return {Layout::ChannelsLast(DType::kF32, params_.product), params_.product[1],
            params_.depthwise.activation, threads_ * layout_.bytes()};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    const Window& window = sweep_.window();
    const ConstRows images = {args.inputs[0].as<float>(), pitch_};
    sweep_.ForEach(args.threads, [&](const Piece& piece) {
      std::byte* scratch = args.workspace + piece.thread * layout_.bytes();
      const ConstRows image = images.At(piece.sample * window.input.product(), 0);
      const Destination result = destination.At(sweep_.FirstOutputPixel(piece), 0);
      const Rows block = {block_.In(scratch), block_stride_};
      const Destination to =
          (packed_.projection ? Destination{block, {}, filtered_} : result).At(0, piece.channel);
      if (packed_.expansion) {
        ExpandAndConvolve(piece, image, rings_.In(scratch), to);
      } else {
        const RowsOf<const std::byte> slab = image.At(0, piece.channel).AsBytes();
        Convolve(piece, {slab.data, slab.stride}, piece.top, piece.lines, to);
      }
      if (packed_.projection && piece.channel + piece.channels == params_.depthwise.output_channels)
        Project({block.data, block.stride}, piece.lines * window.output[1], result);
    });
  }

  void Convolve(const Piece& piece, const DepthwiseInput& input, int64_t top, int64_t lines,
                const Destination& to) const {
    convolve_({.window = &sweep_.window(),
               .input = input,
               .top = top,
               .lines = lines,
               .channels = piece.channels,
               .filter = packed_.filter.Slab(piece.channel),
               .skips_padding = packed_.finite,
               .to = to});
    to.Finish(lines * sweep_.window().output[1], piece.channels);
  }

  // Each line of the slab is expanded into a ring just before its first use.
  void ExpandAndConvolve(const Piece& piece, ConstRows image, float* rings,
                         const Destination& to) const {
    const Window& window = sweep_.window();
    const int64_t width = window.input[1];
    const Rows ring = {rings + piece.channel / sweep_.slab_width() * ring_stride_,
                       sweep_.slab_width()};
    const auto inside = [&](int64_t line) { return std::clamp<int64_t>(line, 0, window.input[0]); };
    const auto end_for = [&](int64_t y) { return inside(window.Source(0, y, 0) + window.Span(0)); };
    int64_t filled = piece.starts_band ? 0 : end_for(piece.top - 1);
    for (int64_t done = 0; done < piece.lines; done += step_lines_) {
      const int64_t top = piece.top + done;
      const int64_t lines = std::min(step_lines_, piece.lines - done);
      const int64_t first = inside(window.Source(0, top, 0));
      const int64_t turn = first - first % ring_lines_;
      const int64_t end = end_for(top + lines - 1);
      for (filled = std::max(filled, first); filled < end;) {
        const int64_t slot = filled - turn - (filled - turn < ring_lines_ ? 0 : ring_lines_);
        const int64_t count = std::min(end - filled, ring_lines_ - slot);
        packed_.expansion->Multiply(image.At(filled * width, 0), count * width, piece.channel,
                                    piece.channel + piece.channels,
                                    {ring.At(slot * width, 0), {}, expanded_});
        filled += count;
      }
      const RowsOf<const std::byte> input = ring.AsBytes();
      Convolve(piece, {input.data, input.stride, turn, ring_lines_}, top, lines,
               to.At(done * window.output[1], 0));
    }
  }

  void Project(ConstRows block, int64_t pixels, const Destination& to) const {
    constexpr int64_t kMostRows = 240;
    for (int64_t row = 0; row < pixels && !Interrupted(); row += kMostRows)
      packed_.projection->Multiply(block.At(row, 0), std::min(kMostRows, pixels - row),
                                   to.At(row, 0));
  }

  const Packed& packed_;
  int threads_;
  BottleneckParams params_;
  int64_t pitch_ = 0;  // Of the input's pixels.
  TileProgram programs_[2];
  TileActivation expanded_;
  TileActivation filtered_;
  DepthwiseSweep sweep_;
  DepthwiseFunction convolve_ = nullptr;
  int64_t step_lines_ = 0;  // Of output, for each filling of a ring.
  int64_t ring_lines_ = 0;
  int64_t ring_stride_ = 0;
  int64_t block_stride_ = 0;
  ScratchLayout layout_;
  ScratchSlot<float> rings_;
  ScratchSlot<float> block_;
};

}  // namespace

constexpr Algorithm kDepthwise = {
    .name = "simd.depthwise",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = Arrange,
    .overread = kSpareBytes,
    .packer = &kPacker,
    .create = Create<DepthwiseKernel>,
};

constexpr Algorithm kBottleneck = {
    .name = "simd.bottleneck",
    .operators = {"FusedBottleneck"},
    .attributes = kReproducible,
    .arrange = Arrange,
    .overread = kSpareBytes,
    .packer = &kBottleneckPacker,
    .create = Create<DepthwiseKernel>,
};

}  // namespace tenon::simd
