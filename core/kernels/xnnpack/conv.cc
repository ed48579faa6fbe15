// Convolutions of one or two axes with constant weights: dense, grouped and depthwise.
#include "core/ops/nn/conv.h"

#include <array>
#include <optional>

#include "core/base/counted.h"
#include "core/kernels/fitting.h"
#include "core/kernels/xnnpack/clamp.h"
#include "core/kernels/xnnpack/convolution.h"
#include "core/kernels/xnnpack/families.h"
#include "core/kernels/xnnpack/plain_depthwise.h"
#include "core/kernels/xnnpack/transposed_copy.h"

namespace tenon::xnnpack {
namespace {

struct PackedConv : PackedWeights {
  PackedFilter weights;
  CountedVector<float> bias;  // For an input that is all padding, which XNNPACK refuses.
  CountedVector<float> depthwise_weights;  // Only where SpreadsNonFinite.
};

// Has the operator's definition validate the constants, by resolving it on a made-up input.
std::optional<Filter> FilterOf(const Constants& constants) {
  const View& weights = constants.inputs[1];
  const int64_t groups = constants.op.Int("group");
  if (weights.dtype != DType::kF32 || weights.empty() || constants.IsVariable(2) ||
      HasResidualOrGate(constants) || (weights.rank() != 3 && weights.rank() != 4) || groups < 1 ||
      groups > weights.shape[0] || groups > INT32_MAX) {
    return std::nullopt;
  }
  Dims shape = Dims::Filled(weights.rank(), weights.rank() == 3 ? 1 << 24 : 1 << 12);
  shape[0] = 1;
  shape[1] = groups * weights.shape[1];
  const std::array inputs = {View{Layout::Dense(DType::kF32, shape)}, weights, constants.inputs[2]};
  Problem problem;
  if (!problem.Resolve(constants.op, inputs, 1).ok()) return std::nullopt;
  const auto& params = problem.params<ConvParams>();
  if (!PlaneWindow::CanHold(params.window) || !Filter::CanFuse(params.activation)) {
    return std::nullopt;
  }
  return Filter{PlaneWindow::Of(params.window), groups, params.group_input_channels(),
                params.group_output_channels(), params.activation};
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const std::optional<Filter> filter = FilterOf(constants);
  if (!filter) return InternalError("these weights were not accepted");
  const View& source = constants.inputs[1];
  const float* weights = source.as<float>();
  const int64_t outputs = source.shape[0];
  const int64_t depth = filter->depth();
  const int64_t taps = depth / filter->group_inputs;
  Buffer channels_last;
  if (taps > 1 && filter->group_inputs > 1) {
    TENON_RETURN_IF_ERROR(channels_last.Reserve(allocator, source.bytes()));
    auto* target = reinterpret_cast<float*>(channels_last.data());
    for (int64_t i = 0; i < outputs; ++i) {
      CopyTransposed(weights + i * depth, filter->group_inputs, taps, target + i * depth);
    }
    weights = target;
  }
  auto packed = std::make_shared<PackedConv>();
  packed->bias.resize(outputs);
  const View& bias = constants.inputs[2];
  if (bias.present()) std::copy_n(bias.as<float>(), outputs, packed->bias.begin());
  if (SpreadsNonFinite(*filter))
    packed->depthwise_weights.assign(weights, weights + source.count());
  TENON_ASSIGN_OR_RETURN(packed->weights,
                         PackedFilter::Pack(*filter, weights, packed->bias.data(), allocator));
  return packed;
}

constexpr Packer kPacker = {
    [](const Constants& constants) { return FilterOf(constants).has_value(); }, Pack};

template <uint32_t kFlags>
class ConvKernel : public Kernel {
 public:
  explicit ConvKernel(const KernelResources& resources)
      : packed_(static_cast<const PackedConv&>(*resources.packed)),
        convolution_(packed_.weights, resources, kFlags) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    if (problem.inputs[0].empty()) return 0;
    const auto& params = problem.params<ConvParams>();
    const Window& window = params.window;
    return convolution_.Reshape(PlaneWindow::Of(window), params.batch, HeightOf(window.input),
                                window.input.back());
  }

  absl::Status Run(const KernelArgs& args) override {
    auto* output = args.outputs[0].as<float>();
    if (!args.inputs[0].empty()) {
      TENON_RETURN_IF_ERROR(convolution_.Run(args.inputs[0].as<float>(), output, args.workspace));
      if (!packed_.depthwise_weights.empty())
        RedoNonFiniteSamples(args, packed_.depthwise_weights, packed_.bias);
      return absl::OkStatus();
    }
    const Activation& activation = packed_.weights.filter.activation;
    const auto count = static_cast<size_t>(args.outputs[0].count());
    for (size_t i = 0; i < count; ++i) {
      output[i] = static_cast<float>(Clamped(activation, packed_.bias[i % packed_.bias.size()]));
    }
    return absl::OkStatus();
  }

 private:
  const PackedConv& packed_;
  Convolution convolution_;
};

}  // namespace

constexpr Algorithm kConv = {
    .name = "xnnpack.conv",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = ArrangeChannelsLast,
    .overread = kOverread,
    .packer = &kPacker,
    .create = Create<ConvKernel<0>>,
};

// Builds its table of input addresses in the workspace on each run, instead of keeping one.
constexpr Algorithm kConvTransient = {
    .name = "xnnpack.conv_transient",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = ArrangeChannelsLast,
    .overread = kOverread,
    .packer = &kPacker,
    .create = Create<ConvKernel<XNN_FLAG_TRANSIENT_INDIRECTION_BUFFER>>,
};

}  // namespace tenon::xnnpack
