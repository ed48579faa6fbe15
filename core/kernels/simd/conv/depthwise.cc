// Convolution with a group for each channel: alone, or between the two pointwise convolutions of a
// bottleneck, whose wide tensors then never leave the cache.
#include <memory>
#include <optional>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/common/families.h"
#include "core/kernels/simd/conv/conv_weights.h"
#include "core/kernels/simd/conv/depthwise_rows.h"
#include "core/kernels/simd/conv/depthwise_sweep.h"
#include "core/kernels/simd/product/packed_matrix.h"
#include "core/ops/fused/bottleneck.h"

namespace tenon::simd {
namespace {

using enum BottleneckParams::Input;

struct Packed : PackedWeights {
  DepthwiseFilter filter;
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
    return !w.present() ||
           (w.dtype == DType::kF32 && w.rank() == 4 && !w.empty() &&
            (!bias.present() || (bias.dtype == DType::kF32 && bias.shape == Dims{w.shape[0]})));
  };
  return HasDepthwiseFilters(constants) && constants.variable >> kExpandWeights == 0 &&
         is_sound(kExpandWeights) && is_sound(kProjectWeights);
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& w = constants.inputs[1];
  auto packed = std::make_shared<Packed>();
  TENON_ASSIGN_OR_RETURN(packed->filter,
                         DepthwiseFilter::Pack(w.as<float>(), constants.inputs[2].as<float>(),
                                               w.shape[0], w.shape.slice(2).product(), allocator));
  for (const size_t input : {kExpandWeights, kProjectWeights}) {
    if (constants.inputs.size() <= kProjectWeights || !constants.inputs[input].present()) continue;
    const View& matrix = constants.inputs[input];
    MatrixSource source =
        MatrixSource::OfFilters(matrix.as<float>(), matrix.shape[0], matrix.shape[1], 1);
    source.bias = constants.inputs[input + 1].as<float>();
    TENON_ASSIGN_OR_RETURN((input == kExpandWeights ? packed->expansion : packed->projection),
                           PackedMatrix::Pack(source, allocator));
  }
  return packed;
}

constexpr Packer kPacker = {AcceptsAlone, Pack};
constexpr Packer kBottleneckPacker = {AcceptsBottleneck, Pack};

BottleneckParams ParamsOf(const Problem& problem) {
  const auto* alone = std::any_cast<ConvParams>(&problem.resolved);
  return alone != nullptr ? BottleneckParams{*alone, {}, alone->ProductShape()}
                          : problem.params<BottleneckParams>();
}

void Arrange(Problem& problem) {
  View& x = problem.inputs[0];
  x.strides = Layout::ChannelsLast(x.dtype, x.shape).strides;
  ArrangeResult(problem, Layout::ChannelsLast(x.dtype, ParamsOf(problem).product));
}

class DepthwiseKernel : public ProductKernel, private DepthwiseStages {
 public:
  explicit DepthwiseKernel(const KernelResources& resources)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        threads_(resources.threads.count()),
        slab_width_(BestGemmRows().panel_width),
        gather_(BestDepthwiseRows().gather) {}

 private:
  Plan PrepareProduct(const Problem& problem) override {
    params_ = ParamsOf(problem);
    sweep_ = DepthwiseSweep(params_.depthwise, threads_, packed_.projection.has_value());
    image_.stride = problem.inputs[0].shape[1];
    block_stride_ = RoundUp(params_.depthwise.output_channels, GemmRows::kOverrun);
    block_floats_ =
        packed_.projection ? sweep_.block_lines() * sweep_.window().output[1] * block_stride_ : 0;
    return {Layout::ChannelsLast(DType::kF32, params_.product), params_.product[1],
            packed_.projection ? Activation() : params_.depthwise.activation,
            sweep_.workspace_bytes() + threads_ * block_floats_ * sizeof(float)};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    image_.data = args.inputs[0].as<float>();
    destination_ = destination;
    blocks_ = reinterpret_cast<float*>(args.workspace + sweep_.workspace_bytes());
    sweep_.Run(packed_.filter, *this, args.workspace, args.threads);
  }

  void Fill(const Place& input, float* to) const override {
    const int64_t width = sweep_.window().input[1];
    if (width == 0) return;
    if (!packed_.expansion)
      return gather_(image_.At(input.line * width, input.channel), width, input.channels, to);
    packed_.expansion->MultiplyPanel(image_.At(input.line * width, 0), width, input.channel,
                                     {{to, slab_width_}, {}, params_.expand_activation});
  }

  Destination Target(const Place& output) const override {
    const int64_t width = sweep_.window().output[1];
    if (!packed_.projection) return destination_.At(output.line * width, output.channel);
    return {BlockOf(output.thread).At((output.line - output.block_line) * width, output.channel),
            {},
            params_.depthwise.activation};
  }

  void FinishBlock(int64_t line, int64_t lines, int thread) const override {
    if (!packed_.projection) return;
    const int64_t width = sweep_.window().output[1];
    const ConstRows block = {BlockOf(thread).data, block_stride_};
    constexpr int64_t kRows = 8 * GemmRows::kTileRows;
    for (int64_t row = 0; row < lines * width && !Interrupted(); row += kRows) {
      packed_.projection->Multiply(block.At(row, 0), std::min(kRows, lines * width - row),
                                   destination_.At(line * width + row, 0));
    }
  }

  Rows BlockOf(int thread) const { return {blocks_ + thread * block_floats_, block_stride_}; }

  const Packed& packed_;
  int threads_;
  int64_t slab_width_;
  decltype(DepthwiseRows::gather) gather_;
  BottleneckParams params_;
  DepthwiseSweep sweep_;
  int64_t block_stride_ = 0;
  int64_t block_floats_ = 0;
  // Of the current run.
  ConstRows image_;
  Destination destination_;
  float* blocks_ = nullptr;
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
