// Any f32 convolution as a matrix product of its weights and the unfolded input (im2col). It packs
// nothing ahead, so it serves weights that arrive at run time, and three or more spatial axes.
#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/xnnpack/batch_product.h"
#include "core/kernels/xnnpack/clamp.h"
#include "core/kernels/xnnpack/families.h"
#include "core/ops/nn/conv.h"

namespace tenon::xnnpack {
namespace {

// Output positions are taken a strip at a time, so that the workspace does not grow with the image.
constexpr int64_t kStripElements = 1 << 18;
constexpr int64_t kLeastStrip = 32;

class UnfoldedConvKernel : public Kernel {
 public:
  explicit UnfoldedConvKernel(const KernelResources& resources) : product_(resources) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    params_ = problem.params<ConvParams>();
    taps_ = params_.window.kernel.product();
    depth_ = params_.group_input_channels() * taps_;
    const int64_t per_position = params_.groups * depth_ + params_.output_channels;
    strip_ = std::min(params_.window.output.product(),
                      RoundUp(CeilDiv(kStripElements, per_position), kLeastStrip));
    const auto bytes = [&](int64_t floats) { return RoundUp(floats * sizeof(float), kAlignment); };
    sums_offset_ = bytes(strip_ * params_.groups * depth_);
    product_offset_ = sums_offset_ + bytes(strip_ * params_.output_channels);
    const Dims groups = {params_.groups};
    TENON_ASSIGN_OR_RETURN(
        const size_t product_bytes,
        product_.Reshape({groups, groups, params_.group_output_channels(), depth_, strip_, true}));
    return product_offset_ + product_bytes;
  }

  absl::Status Run(const KernelArgs& args) override {
    auto* patches = reinterpret_cast<float*>(args.workspace);
    auto* sums = reinterpret_cast<float*>(args.workspace + sums_offset_);
    const int64_t positions = params_.window.output.product();
    for (int64_t sample = 0; sample < params_.batch; ++sample) {
      for (int64_t first = 0; first < positions; first += strip_) {
        TENON_RETURN_IF_ERROR(CheckInterrupt());
        // A short last strip leaves earlier patches in place, and their sums are not stored.
        const int64_t count = std::min(strip_, positions - first);
        args.threads.ParallelRanges(count, 8, [&](int64_t begin, int64_t end, int /*thread*/) {
          for (int64_t i = begin; i < end && depth_ != 0; ++i) {
            Unfold(args.inputs[0], sample, first + i, patches + i * depth_);
          }
        });
        TENON_RETURN_IF_ERROR(product_.Run(args.inputs[1].as<float>(), patches, sums,
                                           args.workspace + product_offset_));
        args.threads.ParallelRanges(count, 64, [&](int64_t begin, int64_t end, int /*thread*/) {
          for (int64_t i = begin; i < end; ++i) {
            Store(sums + i, args.inputs[2], args.outputs[0], sample * positions + first + i);
          }
        });
      }
    }
    return absl::OkStatus();
  }

 private:
  // Fills one position's row of the patches, which are (groups, strip, group inputs, taps).
  void Unfold(const View& input, int64_t sample, int64_t position, float* row) const {
    const Window& window = params_.window;
    const Dims place = IndexAt(window.output, position);
    const int64_t channels = params_.group_input_channels();
    Dims tap = Dims::Filled(window.rank(), 0);
    do {
      bool inside = true;
      int64_t offset = sample * input.strides[0];
      for (int axis = 0; axis < window.rank() && inside; ++axis) {
        const int64_t source = window.Source(axis, place[axis], tap[axis]);
        inside = source >= 0 && source < window.input[axis];
        if (inside) offset += source * input.strides[axis + 2];
      }
      for (int64_t group = 0; group < params_.groups; ++group) {
        float* target = row + group * strip_ * depth_;
        for (int64_t channel = 0; channel < channels; ++channel, offset += input.strides[1]) {
          target[channel * taps_] = inside ? input.as<float>()[offset] : 0.0F;
        }
      }
      ++row;
    } while (NextIndex(window.kernel, tap));
  }

  // The sums are (output channels, strip), and the output is channels-last.
  void Store(const float* sums, const View& bias, const View& output, int64_t pixel) const {
    float* target = output.as<float>() + pixel * params_.output_channels;
    for (int64_t channel = 0; channel < params_.output_channels; ++channel) {
      const float added = bias.present() ? bias.as<float>()[channel * bias.strides[0]] : 0.0F;
      target[channel] =
          static_cast<float>(Clamped(params_.activation, sums[channel * strip_] + added));
    }
  }

  BatchProduct product_;
  ConvParams params_;
  int64_t taps_ = 0;
  int64_t depth_ = 0;
  int64_t strip_ = 0;
  size_t sums_offset_ = 0;
  size_t product_offset_ = 0;
};

void Arrange(Problem& problem) {
  problem.inputs[1].strides = Layout::Dense(DType::kF32, problem.inputs[1].shape).strides;
  problem.outputs[0] = Layout::ChannelsLast(DType::kF32, problem.outputs[0].shape);
}

}  // namespace

constexpr Algorithm kConvUnfolded = {
    .name = "xnnpack.conv_unfolded",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .applies = IsF32AndAtMostClamped,
    .arrange = Arrange,
    .overread = kOverread,
    .create = Create<UnfoldedConvKernel>,
};

}  // namespace tenon::xnnpack
