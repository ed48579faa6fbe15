// DeformConv over two axes: the product of a convolution, whose left operand is sampled, not
// copied.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "core/kernels/fitting.h"
#include "core/kernels/repacking.h"
#include "core/kernels/simd/common/pixel_rows.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/conv_weights.h"
#include "core/kernels/simd/product/product.h"

namespace tenon::simd {
namespace {

enum Input : size_t { kX, kW, kOffsets, kBias, kMask };

bool Accepts(const Constants& constants) {
  return HasConstantFilters(constants, kBias) && constants.inputs[kW].rank() == 4;
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  return PackFilters(constants, kBias, nullptr, allocator);
}

constexpr Packer kPacker = {Accepts, Pack};

class DeformKernel : public Kernel {
 public:
  explicit DeformKernel(const KernelResources& resources)
      : groups_(static_cast<const PackedFilters*>(resources.packed)->groups),
        threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<ConvParams>();
    sharing_ = params.input_channels / problem.op->Int("offset_group");
    product_ = Product(groups_, params.batch * params.window.output.product(), threads_);
    return product_.workspace_bytes();
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<ConvParams>();
    const int64_t channels = params.group_input_channels();
    const auto gather = [&](const ProductGrid::Cell& cell, int64_t k, int64_t depth, Rows scratch) {
      for (int64_t done = 0, count = 0; done < depth; done += count) {
        const int64_t within = (k + done) % channels;
        const int64_t channel = cell.matrix * channels + within;
        count = std::min({depth - done, channels - within, sharing_ - channel % sharing_});
        Sample(args, cell, (k + done) / channels, channel, count, scratch.At(0, done));
      }
      return ConstRows{scratch.data, scratch.stride};
    };
    product_.Run(gather, {{args.outputs[0].as<float>(), params.output_channels}}, args.workspace,
                 args.threads);
    return absl::OkStatus();
  }

 private:
  // One tap of a cell's pixels, for channels that share their offsets.
  void Sample(const KernelArgs& args, const ProductGrid::Cell& cell, int64_t tap, int64_t channel,
              int64_t channels, Rows to) const {
    const auto& params = args.problem.params<ConvParams>();
    const Window& window = params.window;
    const int64_t slot = channel / sharing_ * window.kernel.product() + tap;
    const Dims taps = IndexAt(window.kernel, tap);
    const Dims pixels = {params.batch, window.output[0], window.output[1]};
    const int64_t height = window.input[0];
    const int64_t width = window.input[1];
    Dims at = IndexAt(pixels, cell.row);
    const auto read = [&](const View& map, int64_t plane) {
      return map.as<float>()[at[0] * map.strides[0] + plane * map.strides[1] +
                             at[1] * map.strides[2] + at[2] * map.strides[3]];
    };
    for (int64_t row = 0; row < cell.rows; ++row, NextIndex(pixels, at)) {
      const double y = static_cast<double>(window.Source(0, at[1], taps[0])) +
                       read(args.inputs[kOffsets], 2 * slot);
      const double x = static_cast<double>(window.Source(1, at[2], taps[1])) +
                       read(args.inputs[kOffsets], 2 * slot + 1);
      std::array<const float*, 4> corners;
      std::array<float, 4> weights;
      int64_t count = 0;
      if (y > -1 && y < static_cast<double>(height) && x > -1 && x < static_cast<double>(width)) {
        const int64_t top = y < 0 ? -1 : static_cast<int64_t>(y);
        const int64_t left = x < 0 ? -1 : static_cast<int64_t>(x);
        for (int64_t i = std::max<int64_t>(top, 0); i < std::min(top + 2, height); ++i) {
          for (int64_t j = std::max<int64_t>(left, 0); j < std::min(left + 2, width); ++j) {
            weights[count] = static_cast<float>((1 - std::abs(y - static_cast<double>(i))) *
                                                (1 - std::abs(x - static_cast<double>(j))));
            corners[count] = args.inputs[kX].as<float>() +
                             ((at[0] * height + i) * width + j) * params.input_channels + channel;
            count += weights[count] != 0 ? 1 : 0;
          }
        }
      }
      const View& mask = args.inputs[kMask];
      BlendPixels(corners.data(), weights.data(), count, mask.present() ? read(mask, slot) : 1,
                  channels, to.At(row, 0).data);
    }
  }

  const CountedVector<PackedMatrix>& groups_;
  int threads_;
  int64_t sharing_ = 0;  // How many channels have the same offsets.
  Product product_;
};

}  // namespace

constexpr Algorithm kDeformConv = {
    .name = "simd.deform_conv",
    .operators = {"DeformConv"},
    .attributes = kReproducible,
    .arrange = ArrangeChannelsLast,
    .packer = &kPacker,
    .create = Create<DeformKernel>,
};

constexpr Algorithm kRepackedDeformConv = Repacking<kDeformConv>("simd.repacked_deform_conv");

}  // namespace tenon::simd
