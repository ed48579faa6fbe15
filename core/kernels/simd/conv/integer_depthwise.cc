// QLinearConv with a group for each channel. It sums in f32, where its sums are exact: they stay
// below 2^24.
#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/counted.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/common/families.h"
#include "core/kernels/simd/conv/depthwise_sweep.h"
#include "core/kernels/simd/product/column_terms.h"

namespace tenon::simd {
namespace {

constexpr size_t kWeights = 3;
static_assert(DepthwiseFilter::kMaxTaps * 255 * 255 < 1 << 24);

struct Packed : PackedWeights {
  ColumnTerms terms;
  DepthwiseFilter filter;
};

bool Accepts(const Constants& constants) {
  const Dims& shape = constants.inputs[kWeights].shape;
  return DepthwiseFilter::Fits(constants.op, shape) &&
         ColumnTerms::AreConstant(constants, shape[0]);
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& w = constants.inputs[kWeights];
  const int64_t channels = w.shape[0];
  const int64_t taps = w.count() / channels;
  auto packed = std::make_shared<Packed>();
  TENON_RETURN_IF_ERROR(packed->terms.Pack(constants, channels, allocator));
  const std::vector<double> zeros =
      ColumnTerms::Spread(constants, packed->terms.at().right_zero, channels, 0);
  const std::vector<double> codes = ToDoubles(w);
  CountedVector<float> steps(codes.size());
  for (size_t i = 0; i < steps.size(); ++i)
    steps[i] = static_cast<float>(codes[i] - zeros[i / taps]);
  TENON_ASSIGN_OR_RETURN(packed->filter,
                         DepthwiseFilter::Pack(steps.data(), nullptr, channels, taps, allocator));
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

class IntegerDepthwiseKernel : public Kernel, private DepthwiseStages {
 public:
  explicit IntegerDepthwiseKernel(const KernelResources& resources)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        threads_(resources.threads.count()),
        slab_width_(BestGemmRows().panel_width),
        functions_(BestIntegerRows()) {}

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
    const auto& params = problem.params<ConvParams>();
    sweep_ = DepthwiseSweep(params, threads_, /*whole_blocks=*/false);
    image_.stride = result_.stride = params.output_channels;
    is_signed_ = problem.inputs[0].dtype == DType::kI8;
    return sweep_.workspace_bytes() +
           threads_ * sweep_.window().output[1] * slab_width_ * sizeof(float);
  }

  absl::Status Run(const KernelArgs& args) override {
    image_.data = args.inputs[0].as<uint8_t>();
    result_.data = args.outputs[0].as<std::byte>();
    sums_ = reinterpret_cast<float*>(args.workspace + sweep_.workspace_bytes());
    how_ = packed_.terms.Of(args);
    scale_ = packed_.terms.RowScale(args);
    zero_ = packed_.terms.LeftZero(args);
    sweep_.Run(packed_.filter, *this, args.workspace, args.threads);
    return absl::OkStatus();
  }

 private:
  void Fill(const Place& input, float* to) const override {
    const int64_t width = sweep_.window().input[1];
    functions_.to_floats(image_.At(input.line * width, input.channel), width, is_signed_, zero_,
                         to);
  }

  Destination Target(const Place& output) const override {
    return {{sums_ + output.thread * sweep_.window().output[1] * slab_width_, slab_width_}};
  }

  void FinishLine(const Place& output) const override {
    const int64_t width = sweep_.window().output[1];
    functions_.store_floats(Target(output).rows.data, width, output.channels, scale_,
                            how_.At(output.channel),
                            result_.At(output.line * width, output.channel));
  }

  const Packed& packed_;
  int threads_;
  int64_t slab_width_;
  const IntegerRows& functions_;
  DepthwiseSweep sweep_;
  bool is_signed_ = false;
  // Of the current run.
  RowsOf<const uint8_t> image_;
  RowsOf<std::byte> result_;
  float* sums_ = nullptr;
  Requantization how_;
  float scale_ = 1;
  int zero_ = 0;
};

}  // namespace

constexpr Algorithm kIntegerDepthwise = {
    .name = "simd.integer_depthwise",
    .operators = {"QLinearConv"},
    .attributes = kReproducible,
    .arrange = ArrangeChannelsLast,
    .overread = GemmRows::kMaxPanelWidth,
    .packer = &kPacker,
    .create = Create<IntegerDepthwiseKernel>,
};

}  // namespace tenon::simd
