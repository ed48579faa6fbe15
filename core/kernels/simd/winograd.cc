// 3x3 convolution by Winograd's F(4, 3) and F(2, 3), which multiply 4 and 2.25 times less often.
//
// A block of tiles is transformed, multiplied place by place for a slab of output channels, and
// transformed back, all while it is in the cache.
#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/conv_weights.h"
#include "core/kernels/simd/epilogue.h"
#include "core/kernels/simd/families.h"
#include "core/kernels/simd/winograd_rows.h"

namespace tenon::simd {
namespace {

constexpr int64_t kSlab = 64;
// Keeps rows that are read together out of each other's cache sets.
constexpr int64_t kSkew = 16;

constexpr int64_t Places(int m) { return int64_t{m + 2} * (m + 2); }

struct Packed : PackedWeights {
  const float* zeros() const { return reinterpret_cast<const float*>(values.data()); }
  const float* bias() const { return zeros() + zero_count; }
  // For each place in turn, the slab's panels.
  const float* slab(int64_t first) const {
    return bias() + padded_columns + first * places * channels;
  }
  int64_t slab_width(int64_t first) const { return std::min(kSlab, padded_columns - first); }

  int64_t places = 0;
  int64_t channels = 0;
  int64_t padded_columns = 0;
  int64_t zero_count = 0;  // Enough for a pixel of padding.
  Buffer values;
};

bool Accepts(const Constants& constants) {
  const Operator& op = constants.op;
  return HasConstantFilters(constants) && constants.inputs[1].shape.slice(2) == Dims{3, 3} &&
         op.Int("group") == 1 && AllAre(op.Ints("strides"), 1) && AllAre(op.Ints("dilations"), 1) &&
         !HasGate(constants);
}

// The time of a sample, in units of one multiplication for each pair of channels. m = 1 is direct.
double Cost(const Constants& constants, int m) {
  const Dims& weights = constants.inputs[1].shape;
  // Without a stated size, networks tend to halve the side as they double the channels.
  const int64_t guess = std::max<int64_t>(4096 / std::max(weights[0], weights[1]), 4);
  const Dims image =
      constants.sample_shape.size() == 4 ? constants.sample_shape.slice(2) : Dims{guess, guess};
  const auto tiles =
      static_cast<double>(CeilDiv<int64_t>(image[0], m) * CeilDiv<int64_t>(image[1], m));
  const auto places = static_cast<double>(m == 1 ? 9 : Places(m));
  // Fetching a weight from memory takes as long as this many uses of it, and hides behind them.
  constexpr double kFetch = 16;
  // A transform of one value takes as long as this many multiplications.
  constexpr double kTransform = 16;
  const double transforms = m == 1 ? 0
                                   : kTransform / static_cast<double>(weights[0]) +
                                         kTransform / static_cast<double>(weights[1]);
  return places * (std::max(tiles, kFetch) + tiles * transforms);
}

// It must win clearly, as its weights take more memory than those of the next.
template <int kM>
bool Pays(const Constants& constants) {
  return Cost(constants, kM) < 0.85 * std::min(Cost(constants, kM / 2), Cost(constants, 1));
}

template <int kM>
absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& w = constants.inputs[1];
  const int64_t panel = BestGemmRows().panel_width;
  const int64_t columns = w.shape[0];
  auto packed = std::make_shared<Packed>();
  packed->places = Places(kM);
  const int64_t channels = packed->channels = w.shape[1];
  packed->padded_columns = RoundUp(columns, panel);
  packed->zero_count = RoundUp(channels, kSlab);
  const int64_t head = packed->zero_count + packed->padded_columns;
  TENON_RETURN_IF_ERROR(packed->values.Reserve(
      allocator, (head + packed->padded_columns * Places(kM) * channels) * sizeof(float)));
  auto* values = reinterpret_cast<float*>(packed->values.data());
  std::fill_n(values, head, 0.0F);
  if (constants.inputs[2].present())
    std::copy_n(constants.inputs[2].as<float>(), columns, values + packed->zero_count);

  // One panel of each tap.
  const int64_t size = channels * panel;
  std::vector<float> taps(9 * (size + kSkew));
  for (int64_t first = 0; first < columns; first += panel) {
    const int64_t count = std::min(panel, columns - first);
    if (count != panel) std::ranges::fill(taps, 0.0F);
    for (int64_t channel = 0; channel < channels; ++channel) {
      for (int64_t i = 0; i < count; ++i) {
        const float* filter = w.as<float>() + ((first + i) * channels + channel) * 9;
        for (int64_t tap = 0; tap < 9; ++tap)
          taps[tap * (size + kSkew) + channel * panel + i] = filter[tap];
      }
    }
    const int64_t slab = first / kSlab * kSlab;
    float* to = values + (packed->slab(slab) - packed->zeros()) + (first - slab) * channels;
    BestWinogradRows(kM).filters({taps.data(), size + kSkew},
                                 {to, packed->slab_width(slab) * channels}, size);
  }
  return packed;
}

template <int kM>
constexpr Packer kPacker = {Accepts, Pack<kM>, Pays<kM>};

class WinogradKernel : public ProductKernel {
 public:
  WinogradKernel(const KernelResources& resources, int m)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        m_(m),
        threads_(resources.threads.count()),
        transforms_(BestWinogradRows(m)) {}

 private:
  // The first output pixel of a tile.
  struct Corner {
    int64_t sample;
    int64_t y;
    int64_t x;
  };

  Plan PrepareProduct(const Problem& problem) override {
    params_ = problem.params<ConvParams>();
    across_ = CeilDiv<int64_t>(params_.window.output[1], m_);
    down_ = CeilDiv<int64_t>(params_.window.output[0], m_);
    tiles_ = params_.batch * down_ * across_;
    // Each block reads all the weights again, so large weights want long blocks.
    const int64_t most = packed_.channels * params_.output_channels > 128 * 128 ? 54 : 30;
    int64_t blocks = std::max<int64_t>(CeilDiv(tiles_, most), 1);
    shares_block_ = blocks < threads_ && params_.output_channels > kSlab;
    if (!shares_block_) blocks = RoundUp(blocks, threads_);
    block_ = std::max<int64_t>(CeilDiv(tiles_, blocks), 1);
    if (blocks > 2 * threads_) block_ = RoundUp(block_, GemmRows::kTileRows);
    tile_stride_ = RoundUp(packed_.channels, kSkew) + (packed_.channels % 256 == 0 ? kSkew : 0);
    input_stride_ = block_ * tile_stride_ + kSkew;
    sum_stride_ = block_ * kSlab + kSkew;
    const int64_t floats = threads_ * sum_stride_ + (shares_block_ ? 1 : threads_) * input_stride_;
    return {Layout::ChannelsLast(DType::kF32, params_.ProductShape()), params_.output_channels,
            params_.activation, floats * packed_.places * sizeof(float)};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    const float* image = args.inputs[0].as<float>();
    const auto sums = [&](int thread) {
      return reinterpret_cast<float*>(args.workspace) + thread * sum_stride_ * packed_.places;
    };
    float* inputs = sums(static_cast<int>(threads_));
    const int64_t slabs = CeilDiv(params_.output_channels, kSlab);
    if (!shares_block_) {
      return args.threads.ParallelFor(CeilDiv(tiles_, block_), [&](int64_t block, int thread) {
        float* own = inputs + thread * input_stride_ * packed_.places;
        const int64_t first = block * block_;
        const int64_t count = std::min(block_, tiles_ - first);
        for (int64_t i = 0; i < count; ++i)
          TransformInput(image, first + i, own + i * tile_stride_);
        for (int64_t slab = 0; slab < slabs; ++slab)
          RunSlab(own, first, count, slab * kSlab, sums(thread), destination);
      });
    }
    for (int64_t first = 0; first < tiles_; first += block_) {
      const int64_t count = std::min(block_, tiles_ - first);
      args.threads.ParallelFor(count, [&](int64_t i, int /*thread*/) {
        TransformInput(image, first + i, inputs + i * tile_stride_);
      });
      args.threads.ParallelFor(slabs, [&](int64_t slab, int thread) {
        RunSlab(inputs, first, count, slab * kSlab, sums(thread), destination);
      });
    }
  }

  Corner CornerOf(int64_t tile) const {
    return {tile / (across_ * down_), tile / across_ % down_ * m_, tile % across_ * m_};
  }

  void TransformInput(const float* image, int64_t tile, float* to) const {
    const Window& window = params_.window;
    const Corner corner = CornerOf(tile);
    std::array<const float*, WinogradRows::kMaxPlaces> pixels;
    const float** next = pixels.data();
    for (int i = 0; i < m_ + 2; ++i) {
      const int64_t y = corner.y + i - window.pads_begin[0];
      for (int j = 0; j < m_ + 2; ++j) {
        const int64_t x = corner.x + j - window.pads_begin[1];
        const bool inside = y >= 0 && y < window.input[0] && x >= 0 && x < window.input[1];
        *next++ = inside ? image + ((corner.sample * window.input[0] + y) * window.input[1] + x) *
                                       packed_.channels
                         : packed_.zeros();
      }
    }
    transforms_.input(pixels.data(), {to, input_stride_}, packed_.channels);
  }

  void RunSlab(const float* inputs, int64_t first_tile, int64_t tiles, int64_t column, float* sums,
               const Destination& destination) const {
    const auto multiply = BestGemmRows().multiply;
    const int64_t width = packed_.slab_width(column);
    const int64_t channels = std::min(kSlab, params_.output_channels - column);
    GemmBlock block = {.rows = tiles,
                       .columns = RoundUp(channels, BestGemmRows().panel_width / 2),
                       .depth = packed_.channels};
    for (int64_t place = 0; place < packed_.places; ++place) {
      block.a = {inputs + place * input_stride_, tile_stride_};
      block.panels = packed_.slab(column) + place * width * packed_.channels;
      block.c = {sums + place * sum_stride_, kSlab};
      multiply(block);
    }
    const Dims& size = params_.window.output;
    for (int64_t i = 0; i < tiles; ++i) {
      const Corner corner = CornerOf(first_tile + i);
      const Destination to =
          destination.At((corner.sample * size[0] + corner.y) * size[1] + corner.x, column);
      const WinogradRows::Output tile = {.sums = {sums + i * kSlab, sum_stride_},
                                         .bias = packed_.bias() + column,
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

  const Packed& packed_;
  int m_;
  int64_t threads_;
  const WinogradRows& transforms_;
  ConvParams params_;
  int64_t across_ = 0;
  int64_t down_ = 0;
  int64_t tiles_ = 0;
  int64_t block_ = 0;          // In tiles.
  bool shares_block_ = false;  // Threads then take its slabs, and not a block each.
  int64_t tile_stride_ = 0;
  int64_t input_stride_ = 0;  // Between places, as is the next.
  int64_t sum_stride_ = 0;
};

template <int kM>
std::unique_ptr<Kernel> CreateKernel(const KernelResources& resources) {
  return std::make_unique<WinogradKernel>(resources, kM);
}

}  // namespace

constexpr Algorithm kWinograd4x3 = {
    .name = "simd.winograd_4x3",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = ArrangeConv,
    .overread = kSpareBytes,
    .packer = &kPacker<4>,
    .create = CreateKernel<4>,
};

constexpr Algorithm kWinograd2x3 = {
    .name = "simd.winograd_2x3",
    .operators = {"Conv", "FusedConv"},
    .attributes = kReproducible,
    .arrange = ArrangeConv,
    .overread = kSpareBytes,
    .packer = &kPacker<2>,
    .create = CreateKernel<2>,
};

}  // namespace tenon::simd
