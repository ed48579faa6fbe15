// QLinearConv and ConvInteger with a group for each channel.
#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/counted.h"
#include "core/kernels/fitting.h"
#include "core/kernels/repacking.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/depthwise_filter.h"
#include "core/kernels/simd/conv/depthwise_rows.h"
#include "core/kernels/simd/conv/depthwise_sweep.h"
#include "core/kernels/simd/product/column_terms.h"

namespace tenon::simd {
namespace {

// The sums of a piece stay in the L1 cache until they are requantised.
constexpr int64_t kPieceSums = 4 << 10;

struct Packed : PackedWeights {
  ColumnTerms terms;
  DepthwiseFilter filter;
  CountedVector<int32_t> filter_sums;  // With room for a whole slab.
};

bool Accepts(const Constants& constants) {
  const Dims& shape = ColumnTerms::WeightsOf(constants).shape;
  return DepthwiseFilter::Fits(constants.op, shape) &&
         ColumnTerms::AreConstant(constants, shape[0]);
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& w = ColumnTerms::WeightsOf(constants);
  const int64_t channels = w.shape[0];
  const int64_t taps = w.count() / channels;
  auto packed = std::make_shared<Packed>();
  TENON_RETURN_IF_ERROR(packed->terms.Pack(constants, channels, allocator));
  const std::vector<double> zeros =
      ColumnTerms::Spread(constants, packed->terms.at().right_zero, channels, 0);
  const std::vector<double> codes = ToDoubles(w);
  CountedVector<int32_t> steps(codes.size());
  packed->filter_sums.resize(channels + DepthwiseSlabWidth());
  for (size_t i = 0; i < steps.size(); ++i) {
    const auto step = static_cast<int>(codes[i] - zeros[i / taps]);
    steps[i] = IntegerDepthwiseWeight(step);
    packed->filter_sums[i / taps] += step;
  }
  TENON_ASSIGN_OR_RETURN(packed->filter,
                         DepthwiseFilter::Pack(steps.data(), nullptr, channels, taps, allocator));
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

class IntegerDepthwiseKernel : public Kernel {
 public:
  explicit IntegerDepthwiseKernel(const KernelResources& resources)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    sweep_ =
        DepthwiseSweep(problem.params<ConvParams>(), threads_, kPieceSums / DepthwiseSlabWidth());
    convolve_ = FindIntegerDepthwise(sweep_.window(), problem.inputs[0].dtype == DType::kI8);
    thread_sums_ = sweep_.block_lines() * sweep_.window().output[1] * sweep_.slab_width();
    return threads_ * thread_sums_ * sizeof(int32_t);
  }

  absl::Status Run(const KernelArgs& args) override {
    const Window& window = sweep_.window();
    const int64_t channels = args.inputs[0].shape[1];
    const RowsOf<const std::byte> images = {args.inputs[0].as<std::byte>(), channels};
    const auto size = static_cast<int64_t>(SizeOf(args.outputs[0].dtype));
    const RowsOf<std::byte> results = {args.outputs[0].as<std::byte>(), channels * size};
    const Requantization how = packed_.terms.Of(args);
    const float scale = packed_.terms.RowScale(args);
    const int32_t zero = packed_.terms.LeftZero(args);
    sweep_.ForEach(args.threads, [&](const DepthwiseSweep::Piece& piece) {
      int32_t* sums = reinterpret_cast<int32_t*>(args.workspace) + piece.thread * thread_sums_;
      convolve_({.window = &window,
                 .input = {images.At(piece.sample * window.input.product(), piece.channel).data,
                           channels},
                 .top = piece.top,
                 .lines = piece.lines,
                 .channels = piece.channels,
                 .filter = packed_.filter.Slab(piece.channel),
                 .skips_padding = zero == 0,
                 .zero = zero,
                 .sums = sums});
      Requantize({.sums = {sums, sweep_.slab_width()},
                  .rows = piece.lines * window.output[1],
                  .columns = piece.channels,
                  .column_sums = &packed_.filter_sums[piece.channel],
                  .row_terms = {{&scale}, {&zero}}},
                 how.At(piece.channel),
                 results.At(sweep_.FirstOutputPixel(piece), piece.channel * size));
    });
    return absl::OkStatus();
  }

 private:
  const Packed& packed_;
  int threads_;
  DepthwiseSweep sweep_;
  DepthwiseFunction convolve_ = nullptr;
  int64_t thread_sums_ = 0;
};

}  // namespace

constexpr Algorithm kIntegerDepthwise = {
    .name = "simd.integer_depthwise",
    .operators = {"ConvInteger", "QLinearConv"},
    .attributes = kReproducible,
    .arrange = ArrangeChannelsLast,
    .overread = kSpareBytes,
    .packer = &kPacker,
    .create = Create<IntegerDepthwiseKernel>,
};

constexpr Algorithm kRepackedIntegerDepthwise =
    Repacking<kIntegerDepthwise>("simd.repacked_integer_depthwise");

}  // namespace tenon::simd
