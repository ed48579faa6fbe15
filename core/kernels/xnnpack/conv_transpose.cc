// Transposed convolutions of any rank with constant weights. One product gives what every input
// pixel adds through every tap, and each output pixel then sums its share.
//
// XNNPACK's own deconvolution is not used: it packs again for each Runner, so the weights' source
// could never be dropped, it refuses some output paddings, and it faults on some small outputs.
#include "core/ops/nn/conv_transpose.h"

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/base/arithmetic.h"
#include "core/base/counted.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/xnnpack/convolution.h"
#include "core/kernels/xnnpack/families.h"

namespace tenon::xnnpack {
namespace {

struct PackedDeconv : PackedWeights {
  PackedFilter weights;  // 1x1, with outputs in the order (group, tap, channel of the group).
  CountedVector<float> bias;
};

bool Accepts(const Constants& constants) {
  const View& weights = constants.inputs[1];
  const View& bias = constants.inputs[2];
  const int64_t groups = constants.op.Int("group");
  if (weights.dtype != DType::kF32 || weights.rank() < 3 || weights.empty() ||
      constants.IsVariable(2) || groups < 1 || groups > INT32_MAX ||
      weights.shape[0] % groups != 0) {
    return false;
  }
  return !bias.present() ||
         (bias.dtype == DType::kF32 && bias.shape == Dims{groups * weights.shape[1]});
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& source = constants.inputs[1];
  const int64_t groups = constants.op.Int("group");
  const int64_t depth = source.shape[0] / groups;
  const int64_t width = source.shape[1];
  const int64_t taps = source.shape.slice(2).product();
  Buffer reordered;
  TENON_RETURN_IF_ERROR(reordered.Reserve(allocator, source.bytes()));
  auto* weights = reinterpret_cast<float*>(reordered.data());
  const float* next = source.as<float>();
  for (int64_t input = 0; input < source.shape[0]; ++input) {
    float* group = weights + input / depth * taps * width * depth + input % depth;
    for (int64_t output = 0; output < width; ++output) {
      for (int64_t tap = 0; tap < taps; ++tap) group[(tap * width + output) * depth] = *next++;
    }
  }
  auto packed = std::make_shared<PackedDeconv>();
  packed->bias.resize(groups * width);
  const View& bias = constants.inputs[2];
  if (bias.present()) std::copy_n(bias.as<float>(), groups * width, packed->bias.begin());
  const Filter filter = {.groups = groups, .group_inputs = depth, .group_outputs = taps * width};
  TENON_ASSIGN_OR_RETURN(packed->weights, PackedFilter::Pack(filter, weights, nullptr, allocator));
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

// In blocks, which the compiler turns into vectors.
void Accumulate(const float* __restrict terms, int64_t count, float* __restrict sums) {
  constexpr int kBlock = 4;
  int64_t i = 0;
  for (; i + kBlock <= count; i += kBlock) {
    for (int lane = 0; lane < kBlock; ++lane) sums[i + lane] += terms[i + lane];
  }
  for (; i < count; ++i) sums[i] += terms[i];
}

// Sums one sample's products into its output, in the order of the taps.
struct Fold {
  // `count` output pixels from `first`, all in one row.
  void Span(int64_t first, int64_t count) const {
    const Window& window = params.window;
    const int last = window.rank() - 1;
    const Dims start = IndexAt(window.input, first);
    float* sums = output + first * params.output_channels;
    for (int64_t i = 0; i < count; ++i) std::ranges::copy(bias, sums + i * params.output_channels);
    const Dims outer_taps = window.kernel.slice(0, last);
    Dims tap = Dims::Filled(last, 0);
    int64_t tap_number = 0;
    do {
      if (const int64_t row = InputRow(start, tap); row >= 0) {
        AddRow(row, tap_number, start[last], count, sums);
      }
      tap_number += window.kernel[last];
    } while (NextIndex(outer_taps, tap));
  }

  // The row that reaches an output's row through a tap of the outer axes, or -1.
  int64_t InputRow(const Dims& target, const Dims& tap) const {
    const Window& window = params.window;
    int64_t row = 0;
    for (int axis = 0; axis < tap.size(); ++axis) {
      const int64_t distance = target[axis] - window.Source(axis, 0, tap[axis]);
      const int64_t position = distance / window.strides[axis];
      if (distance < 0 || distance % window.strides[axis] != 0) return -1;
      if (position >= window.output[axis]) return -1;
      row = row * window.output[axis] + position;
    }
    return row;
  }

  void AddRow(int64_t row, int64_t first_tap, int64_t start, int64_t count, float* sums) const {
    const Window& window = params.window;
    const int last = window.rank() - 1;
    const int64_t length = window.output[last];
    const int64_t stride = window.strides[last];
    const int64_t width = params.group_output_channels();
    const int64_t group_size = window.kernel.product() * width;
    for (int64_t tap = 0; tap < window.kernel[last]; ++tap) {
      const int64_t origin = window.Source(last, 0, tap) - start;
      int64_t x = CeilDiv(std::max<int64_t>(-origin, 0), stride);
      for (; x < length && origin + x * stride < count; ++x) {
        const float* terms =
            products + (row * length + x) * params.groups * group_size + (first_tap + tap) * width;
        float* pixel = sums + (origin + x * stride) * params.output_channels;
        for (int64_t group = 0; group < params.groups; ++group) {
          Accumulate(terms + group * group_size, width, pixel + group * width);
        }
      }
    }
  }

  const ConvParams& params;
  const CountedVector<float>& bias;
  const float* products;
  float* output;
};

class DeconvKernel : public Kernel {
 public:
  explicit DeconvKernel(const KernelResources& resources)
      : packed_(static_cast<const PackedDeconv&>(*resources.packed)),
        product_(packed_.weights, resources) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    product_workspace_ = 0;
    if (problem.inputs[0].empty()) return 0;
    const Filter& filter = packed_.weights.filter;
    const int64_t pixels = problem.params<ConvParams>().window.output.product();
    TENON_RETURN_IF_ERROR(CheckShape({pixels, filter.groups, filter.group_outputs}));
    TENON_ASSIGN_OR_RETURN(const size_t bytes, product_.Reshape(PlaneWindow(), 1, 1, pixels));
    product_workspace_ = RoundUp(bytes, kSpareBytes);
    return product_workspace_ + pixels * filter.groups * filter.group_outputs * sizeof(float);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<ConvParams>();
    const int64_t input_size = params.window.output.product() * params.input_channels;
    const int64_t pixels = params.window.input.product();
    const int64_t row = params.window.input.back();
    // A span's sums stay in the first-level cache while the taps pass over them.
    const int64_t span = CeilDiv<int64_t>(4096, params.output_channels);
    auto* products = reinterpret_cast<float*>(args.workspace + product_workspace_);
    for (int64_t sample = 0; sample < params.batch && !Interrupted(); ++sample) {
      if (input_size > 0) {
        const float* input = args.inputs[0].as<float>() + sample * input_size;
        TENON_RETURN_IF_ERROR(product_.Run(input, products, args.workspace));
      }
      const Fold fold = {params, packed_.bias, products,
                         args.outputs[0].as<float>() + sample * pixels * params.output_channels};
      args.threads.ParallelRanges(
          pixels, 4 * span, [&](int64_t begin, int64_t end, int /*thread*/) {
            while (begin < end) {
              const int64_t count = std::min({end - begin, row - begin % row, span});
              fold.Span(begin, count);
              begin += count;
            }
          });
    }
    return absl::OkStatus();
  }

 private:
  const PackedDeconv& packed_;
  Convolution product_;
  size_t product_workspace_ = 0;
};

}  // namespace

constexpr Algorithm kDeconv = {
    .name = "xnnpack.deconv",
    .operators = {"ConvTranspose"},
    .attributes = kReproducible,
    .arrange = ArrangeChannelsLast,
    .overread = kOverread,
    .packer = &kPacker,
    .create = Create<DeconvKernel>,
};

}  // namespace tenon::xnnpack
