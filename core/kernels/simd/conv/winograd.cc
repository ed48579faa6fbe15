// 3x3 convolution by Winograd's F(4, 3) and F(2, 3), which multiply 4 and 2.25 times less often.
//
// A block of tiles is transformed, multiplied place by place for a slab of output channels, and
// transformed back, all while it is in the cache. Outputs that an outlier spoils are then summed
// directly.
#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <numeric>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/conv/algorithms.h"
#include "core/kernels/simd/conv/conv_weights.h"
#include "core/kernels/simd/conv/outlier_rows.h"
#include "core/kernels/simd/conv/winograd_direct.h"
#include "core/kernels/simd/conv/winograd_lazy_rows.h"
#include "core/kernels/simd/conv/winograd_rows.h"
#include "core/kernels/simd/product/epilogue.h"

namespace tenon::simd {
namespace {

constexpr int64_t kMaxSlab = WinogradFilters::kMaxSlab;
constexpr int64_t kSkew = WinogradFilters::kSkew;
// In tiles.
constexpr int64_t kLongBlock = 54;
constexpr int64_t kShortBlock = 30;
// Whole cache lines for each thread.
constexpr int64_t kSpoiltStride = RoundUp<int64_t>(kLongBlock, 32);

bool Accepts(const Constants& constants) {
  const Operator& op = constants.op;
  if (!HasConstantFilters(constants)) return false;
  const Dims kernel = constants.inputs[1].shape.slice(2);
  const std::span<const int64_t> pads = op.Ints("pads");
  const bool is_by_frame =
      kernel == Dims{1, 3, 3} && (pads.size() != 6 || (pads[0] == 0 && pads[3] == 0));
  return (kernel == Dims{3, 3} || is_by_frame) && op.Int("group") == 1 &&
         AllAre(op.Ints("strides"), 1) && AllAre(op.Ints("dilations"), 1) && !HasGate(constants);
}

// The time of a sample, in units of one multiplication for each pair of channels. m = 1 is direct.
double Cost(const Constants& constants, int m, bool lazy = false) {
  const Dims& weights = constants.inputs[1].shape;
  // Without a stated size, networks tend to halve the side as they double the channels.
  const int64_t guess = std::max<int64_t>(4096 / std::max(weights[0], weights[1]), 4);
  Dims image = constants.sample_shape.size() == weights.size() ? constants.sample_shape.slice(2)
                                                               : Dims{guess, guess};
  if (image.size() == 2) image.insert(0, 1);
  const int64_t tile_count =
      image[0] * CeilDiv<int64_t>(image[1], m) * CeilDiv<int64_t>(image[2], m);
  const auto tiles = static_cast<double>(tile_count);
  const auto places = static_cast<double>(m == 1 ? 9 : WinogradFilters::Places(m));
  // Fetching a weight from memory takes as long as this many uses of it, and hides behind them.
  constexpr double kFetch = 16;
  // A transform of one value takes as long as this many multiplications.
  constexpr double kTransform = 16;
  const double transforms = m == 1 ? 0
                                   : kTransform / static_cast<double>(weights[0]) +
                                         kTransform / static_cast<double>(weights[1]);
  if (!lazy) return places * (std::max(tiles, kFetch) + tiles * transforms);
  // Each group of tiles, and each that is left over, transforms the filters again.
  const int64_t passes = tile_count / LazyProduct::kTiles + tile_count % LazyProduct::kTiles;
  constexpr double kFilterTransform = 60;
  return std::max(places * tiles + kFilterTransform * static_cast<double>(passes), 9 * kFetch) +
         places * tiles * transforms;
}

// It must win clearly, as its weights take more memory than those of the next.
template <int kM>
bool Pays(const Constants& constants) {
  return Cost(constants, kM) < 0.85 * std::min(Cost(constants, kM / 2), Cost(constants, 1));
}

bool LazyPays(const Constants& constants) {
  // With 16 registers, the transform takes longer than the fetching that it spares.
  if (!constants.reproducible && !LazyProductHasRegisters()) return false;
  // Filters that stay in the cache need no fetching.
  constexpr int64_t kLeastWeights = 64 << 10;
  return constants.inputs[1].count() >= kLeastWeights &&
         Cost(constants, 4, /*lazy=*/true) <
             0.85 * std::min({Cost(constants, 4), Cost(constants, 2), Cost(constants, 1)});
}

template <int kM>
absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  return WinogradFilters::PackTransformed(kM, constants, allocator);
}

template <int kM>
constexpr Packer kPacker = {Accepts, Pack<kM>, Pays<kM>};
constexpr Packer kLazyPacker = {Accepts, WinogradFilters::PackLazy, LazyPays};

ConvParams WithFramesAsSamples(ConvParams params) {
  Window& window = params.window;
  if (window.rank() == 2) return params;
  params.batch *= window.input[0];
  for (Dims* each : {&window.input, &window.output, &window.kernel, &window.strides,
                     &window.dilations, &window.pads_begin, &window.pads_end})
    each->erase(0);
  return params;
}

class WinogradKernel : public ProductKernel {
 public:
  explicit WinogradKernel(const KernelResources& resources)
      : filters_(*static_cast<const WinogradFilters*>(resources.packed)),
        m_(filters_.m()),
        threads_(resources.threads.count()),
        transforms_(BestWinogradRows(m_)),
        outliers_(BestOutlierRows(m_)) {}

 private:
  using Strip = WinogradFilters::Strip;

  struct Block {
    int64_t first_tile;
    int64_t tiles;
    float* inputs;      // Transformed.
    OutputSet* spoilt;  // For each tile.
  };

  Plan PrepareProduct(const Problem& problem) override {
    params_ = WithFramesAsSamples(problem.params<ConvParams>());
    across_ = CeilDiv<int64_t>(params_.window.output[1], m_);
    down_ = CeilDiv<int64_t>(params_.window.output[0], m_);
    tiles_ = params_.batch * down_ * across_;
    // Each block reads all the weights again, so large weights want long blocks.
    const int64_t most =
        filters_.channels() * params_.output_channels > 128 * 128 ? kLongBlock : kShortBlock;
    int64_t blocks = std::max<int64_t>(CeilDiv(tiles_, most), 1);
    strip_width_ = filters_.slab_width();
    shares_block_ = blocks < threads_ && strips() > 1;
    // Threads that cut a slab by its panels read each weight once, unlike those that cut its tiles.
    while (shares_block_ && strips() < 4 * threads_ && strips() % threads_ != 0 &&
           strip_width_ % (2 * filters_.panel_width()) == 0)
      strip_width_ /= 2;
    if (!shares_block_) blocks = RoundUp(blocks, threads_);
    block_ = std::max<int64_t>(CeilDiv(tiles_, blocks), 1);
    if (blocks > 2 * threads_) block_ = RoundUp(block_, filters_.TilesAtOnce());
    layout_ = filters_.LayoutFor(block_);
    sum_stride_ = block_ * kMaxSlab + kSkew;
    sums_floats_ = sum_stride_ * filters_.places();
    thread_floats_ = sums_floats_ + DirectSums::ScratchFloats(filters_);
    const int64_t open_blocks = shares_block_ ? 1 : threads_;
    ScratchLayout layout;
    of_threads_ = layout.Add<float>(threads_ * thread_floats_);
    inputs_ = layout.Add<float>(open_blocks * layout_.floats);
    spoilt_ = layout.Add<OutputSet>(open_blocks * kSpoiltStride);
    return {Layout::ChannelsLast(DType::kF32, problem.params<ConvParams>().ProductShape()),
            params_.output_channels, params_.activation, layout.bytes()};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    const WinogradOperands operands = {params_, filters_, args.inputs[0].as<float>(), destination};
    const auto block_at = [&](int64_t first, int slot) {
      return Block{first, std::min(block_, tiles_ - first),
                   inputs_.In(args.workspace) + slot * layout_.floats,
                   spoilt_.In(args.workspace) + slot * kSpoiltStride};
    };
    const auto run_strip = [&](const Block& block, int64_t index, int thread) {
      const int64_t channel = index * strip_width_;
      const int64_t begin = channel % filters_.slab_width();
      const Strip strip = {channel - begin, begin,
                           std::min(strip_width_, params_.output_channels - channel)};
      float* scratch = of_threads_.In(args.workspace) + thread * thread_floats_;
      RunStrip(operands, block, strip, scratch);
      RedoSpoilt(operands, block, strip, scratch + sums_floats_);
    };
    if (!shares_block_) {
      return args.threads.ParallelFor(CeilDiv(tiles_, block_), [&](int64_t index, int thread) {
        const Block block = block_at(index * block_, thread);
        TransformInputs(operands, block, 0, block.tiles);
        for (int64_t strip = 0; strip < strips() && !Interrupted(); ++strip)
          run_strip(block, strip, thread);
      });
    }
    for (int64_t first = 0; first < tiles_; first += block_) {
      const Block block = block_at(first, 0);
      args.threads.ParallelRanges(block.tiles, 1, [&](int64_t begin, int64_t end, int /*thread*/) {
        TransformInputs(operands, block, begin, end);
      });
      const int64_t parts = std::min(threads_ / std::gcd(threads_, strips()),
                                     CeilDiv(block.tiles, LazyProduct::kTiles));
      args.threads.ParallelFor(strips() * parts, [&](int64_t task, int thread) {
        const int64_t begin = block.tiles * (task % parts) / parts;
        const int64_t end = block.tiles * (task % parts + 1) / parts;
        run_strip(
            {first + begin, end - begin, block.inputs + begin * layout_.tile, block.spoilt + begin},
            task / parts, thread);
      });
    }
  }

  int64_t strips() const { return CeilDiv(params_.output_channels, strip_width_); }

  OutputPixel CornerOf(int64_t tile) const {
    return {tile / (across_ * down_), tile / across_ % down_ * m_, tile % across_ * m_};
  }

  // For the block's tiles in [begin, end).
  void TransformInputs(const WinogradOperands& operands, const Block& block, int64_t begin,
                       int64_t end) const {
    const int side = m_ + 2;
    const int places = side * side;
    std::array<const float*, WinogradRows::kMaxPlaces> pixels;
    std::array<float, WinogradRows::kMaxPlaces> energies{};
    for (int64_t i = begin; i < end; ++i) {
      const OutputPixel corner = CornerOf(block.first_tile + i);
      // A tile's first two columns are the last two of the one to its left.
      const int known = i != begin && corner.x != 0 ? 2 : 0;
      std::copy_n(&pixels[places - 2 * side], known * side, pixels.begin());
      std::copy_n(&energies[places - 2 * side], known * side, energies.begin());
      for (int x = known; x < side; ++x) {
        for (int y = 0; y < side; ++y) pixels[x * side + y] = operands.Input(corner, y, x);
      }
      outliers_.measure(&pixels[known * side], places - known * side, filters_.gains(),
                        filters_.channels(), &energies[known * side]);
      transforms_.input(pixels.data(), block.inputs + i * layout_.tile, layout_,
                        filters_.channels());
      block.spoilt[i] = outliers_.find_spoilt(energies.data());
    }
  }

  void RunStrip(const WinogradOperands& operands, const Block& block, const Strip& strip,
                float* sums) const {
    const int64_t channels = strip.columns;
    filters_.Multiply(strip, block.inputs, layout_, block.tiles, {sums, sum_stride_});
    const Dims& size = params_.window.output;
    for (int64_t i = 0; i < block.tiles; ++i) {
      const OutputPixel corner = CornerOf(block.first_tile + i);
      const Destination to = operands.Output(corner, strip.channel());
      const WinogradRows::Output tile = {.sums = {sums + i * kMaxSlab, sum_stride_},
                                         .bias = filters_.bias() + strip.channel(),
                                         .channels = channels,
                                         .height = std::min<int64_t>(m_, size[0] - corner.y),
                                         .width = std::min<int64_t>(m_, size[1] - corner.x),
                                         .line_stride = size[1] * to.rows.stride,
                                         .pixel_stride = to.rows.stride,
                                         .to = to.rows.data,
                                         .residual = to.residual.data,
                                         .min = to.activation.min,
                                         .max = to.activation.max};
      transforms_.output(tile);
      for (int64_t y = 0; y < tile.height; ++y) to.At(y * size[1], 0).Finish(tile.width, channels);
    }
  }

  void RedoSpoilt(const WinogradOperands& operands, const Block& block, const Strip& strip,
                  float* scratch) const {
    const Dims& size = params_.window.output;
    DirectSums direct(operands, strip, scratch);
    for (int64_t i = 0; i < block.tiles; ++i) {
      if (block.spoilt[i] == 0) continue;
      const OutputPixel corner = CornerOf(block.first_tile + i);
      for (unsigned left = block.spoilt[i]; left != 0; left &= left - 1) {
        const int bit = std::countr_zero(left);
        const OutputPixel pixel = {corner.sample, corner.y + bit % 4, corner.x + bit / 4};
        if (pixel.y < size[0] && pixel.x < size[1]) direct.Add(pixel);
      }
    }
    direct.Flush();
  }

  const WinogradFilters& filters_;
  int m_;
  int64_t threads_;
  const WinogradRows& transforms_;
  const OutlierRows& outliers_;
  ConvParams params_;
  int64_t across_ = 0;
  int64_t down_ = 0;
  int64_t tiles_ = 0;
  int64_t block_ = 0;          // In tiles.
  bool shares_block_ = false;  // Threads then take parts of its strips, and not a block each.
  int64_t strip_width_ = 1;
  TileLayout layout_;
  int64_t sum_stride_ = 0;  // Between places.
  int64_t sums_floats_ = 0;
  int64_t thread_floats_ = 0;  // The sums, and then scratch for direct ones.
  ScratchSlot<float> of_threads_;
  ScratchSlot<float> inputs_;
  ScratchSlot<OutputSet> spoilt_;
};

}  // namespace

constexpr Algorithm kWinograd4x3Lazy = {
    .name = "simd.winograd_4x3_lazy",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = ArrangeConv,
    .overread = kSpareBytes,
    .packer = &kLazyPacker,
    .create = Create<WinogradKernel>,
};

constexpr Algorithm kWinograd4x3 = {
    .name = "simd.winograd_4x3",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = ArrangeConv,
    .overread = kSpareBytes,
    .packer = &kPacker<4>,
    .create = Create<WinogradKernel>,
};

constexpr Algorithm kWinograd2x3 = {
    .name = "simd.winograd_2x3",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = ArrangeConv,
    .overread = kSpareBytes,
    .packer = &kPacker<2>,
    .create = Create<WinogradKernel>,
};

}  // namespace tenon::simd
