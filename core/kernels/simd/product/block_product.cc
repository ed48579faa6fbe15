// MatMulNBits. The weights stay as small as they came, and a piece of a panel at a time is expanded
// into the L1 cache for the f32 product.
#include <algorithm>
#include <bit>
#include <memory>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/common/families.h"
#include "core/kernels/simd/product/block_product_rows.h"
#include "core/kernels/simd/product/gemm_rows.h"
#include "core/kernels/simd/product/product_grid.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon::simd {
namespace {

using enum BlockProductParams::Input;

struct Packed : PackedWeights {
  // By panel: a row of scales and a row of zero points for each block. Then the bias.
  Buffer reals;
  Buffer codes;
};

bool Accepts(const Constants& constants) {
  const DTypeSet zeros = {DType::kUndefined, DType::kU8, DType::kF32};
  return constants.variable >> 1 == 0 && zeros.contains(constants.inputs[kZeros].dtype) &&
         !constants.inputs[kGroups].present() &&
         ResolveBlockWeights(constants.op, constants.inputs).ok() &&
         !constants.inputs[kCodes].empty();
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  TENON_ASSIGN_OR_RETURN(const BlockProductParams params,
                         ResolveBlockWeights(constants.op, constants.inputs));
  const int64_t width = BestGemmRows().panel_width;
  const int64_t padded = RoundUp(params.n, width);
  const int64_t row_bytes = constants.inputs[kCodes].count() / params.n;
  auto packed = std::make_shared<Packed>();
  TENON_RETURN_IF_ERROR(
      packed->reals.Reserve(allocator, padded * (2 * params.blocks + 1) * sizeof(float)));
  TENON_RETURN_IF_ERROR(packed->codes.Reserve(allocator, padded * row_bytes));
  for (const Buffer* buffer : {&packed->reals, &packed->codes})
    std::fill_n(buffer->data(), buffer->size(), std::byte{0});
  auto* reals = reinterpret_cast<float*>(packed->reals.data());
  const View& zeros = constants.inputs[kZeros];
  for (int64_t column = 0; column < params.n; ++column) {
    const int64_t first = column / width * width;
    if (column == first) TENON_RETURN_IF_ERROR(CheckInterrupt());
    for (int64_t i = 0; i < row_bytes; ++i) {
      packed->codes.data()[first * row_bytes + i * width + column - first] =
          constants.inputs[kCodes].as<std::byte>()[column * row_bytes + i];
    }
    for (int64_t block = 0; block < params.blocks; ++block) {
      float* to = reals + 2 * (first * params.blocks + block * width) + column - first;
      to[0] = constants.inputs[kScales].as<float>()[column * params.blocks + block];
      to[width] = static_cast<float>(zeros.dtype == DType::kF32
                                         ? zeros.as<float>()[column * params.blocks + block]
                                         : params.PackedZero(zeros, column, block));
    }
  }
  if (constants.inputs[kBias].present())
    std::copy_n(constants.inputs[kBias].as<float>(), params.n, reals + 2 * padded * params.blocks);
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

class BlockProductKernel : public Kernel {
 public:
  explicit BlockProductKernel(const KernelResources& resources)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        threads_(resources.threads.count()),
        width_(BestGemmRows().panel_width),
        piece_depth_(MaxPanelDepth(width_)) {}

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
    const auto& params = problem.params<BlockProductParams>();
    grid_ = ProductGrid(params.rows, params.k, params.n, 192, threads_);
    return threads_ * piece_depth_ * width_ * sizeof(float);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<BlockProductParams>();
    const ConstRows a = {args.inputs[kA].as<float>(), params.k};
    const Rows y = {args.outputs[0].as<float>(), params.n};
    const float* bias = reinterpret_cast<const float*>(packed_.reals.data()) +
                        2 * RoundUp(params.n, width_) * params.blocks;
    grid_.ForEach(args.threads, [&](const ProductGrid::Cell& cell) {
      float* piece = reinterpret_cast<float*>(args.workspace) + cell.thread * piece_depth_ * width_;
      InterruptPoller poller;
      for (int64_t k = 0; k < params.k; k += piece_depth_) {
        const int64_t depth = std::min(piece_depth_, params.k - k);
        for (int64_t column = cell.begin; column < cell.end; column += width_) {
          if (poller.Interrupted(cell.rows * depth)) return;
          Expand(params, column, k, depth, piece);
          const Rows c = y.At(cell.row, column);
          BestGemmRows().multiply(
              {.rows = cell.rows,
               .columns = std::min(width_, cell.end - column),
               .depth = depth,
               .a = a.At(cell.row, k),
               .panels = piece,
               .start = k == 0 ? ConstRows{bias + column} : ConstRows{c.data, c.stride},
               .c = c});
        }
      }
    });
    return absl::OkStatus();
  }

 private:
  void Expand(const BlockProductParams& params, int64_t column, int64_t first, int64_t depth,
              float* to) const {
    const int64_t step = std::min(params.block_size, piece_depth_);
    const uint8_t* codes = reinterpret_cast<const uint8_t*>(packed_.codes.data()) +
                           column * (params.blocks * params.block_size * params.bits / 8);
    for (int64_t k = first; k < first + depth; k += step, to += step * width_) {
      const float* scales = reinterpret_cast<const float*>(packed_.reals.data()) +
                            2 * (column * params.blocks + k / params.block_size * width_);
      ExpandCodes(codes + k * params.bits / 8 * width_, params.bits, step, scales, scales + width_,
                  to);
    }
  }

  const Packed& packed_;
  int threads_;
  int64_t width_;
  int64_t piece_depth_;
  ProductGrid grid_;
};

}  // namespace

constexpr Algorithm kBlockProduct = {
    .name = "simd.matmul_nbits",
    .operators = {"com.microsoft.MatMulNBits"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .packer = &kPacker,
    .create = Create<BlockProductKernel>,
};

}  // namespace tenon::simd
