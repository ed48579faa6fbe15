// MatMulNBits. Activations stay f32, and the microkernel widens the weights, unless the file allows
// int8 activations.
#include <algorithm>
#include <memory>

#include "core/base/arithmetic.h"
#include "core/kernels/fitting.h"
#include "core/kernels/repacking.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/block_matrix.h"
#include "core/kernels/simd/product/group_quantize_rows.h"
#include "core/kernels/simd/product/product.h"
#include "core/kernels/simd/product/weight_packers.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon::simd {
namespace {

using enum BlockProductParams::Input;

bool Accepts(const Constants& constants) {
  const DTypeSet zeros = {DType::kUndefined, DType::kU8, DType::kF32};
  return constants.variable >> 1 == 0 && zeros.contains(constants.inputs[kZeros].dtype) &&
         !constants.inputs[kGroups].present() &&
         ResolveBlockWeights(constants.op, constants.inputs).ok() &&
         !constants.inputs[kCodes].empty();
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  auto packed = std::make_shared<PackedProduct>();
  TENON_ASSIGN_OR_RETURN(packed->matrix, PackBlocks(constants, allocator));
  return packed;
}

Dims Settings(const Operator& op) {
  return {op.Int("K"), op.Int("N"), op.Int("bits"), op.Int("block_size"), op.Int("accuracy_level")};
}

class BlockProductKernel : public Kernel {
 public:
  explicit BlockProductKernel(const KernelResources& resources)
      : matrix_(PackedProduct::Of(resources)), threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<BlockProductParams>();
    if (params.activation_group == 0) {
      product_ = Product({&matrix_, 1}, params.rows, threads_);
      return product_.workspace_bytes();
    }
    row_bytes_ = QuantizedRowBytes(params.k, params.activation_group);
    grid_ = ProductGrid(1, params.rows, matrix_.panels(),
                        std::max<int64_t>(kL2ShareBytes / row_bytes_ / 12, 4) * 12, threads_);
    return params.rows * row_bytes_;
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<BlockProductParams>();
    const ConstRows a = {args.inputs[kA].as<float>(), params.k};
    const Destination to = {{args.outputs[0].as<float>(), params.n}};
    if (params.activation_group == 0) {
      product_.Run(a, to, args.workspace, args.threads);
      return absl::OkStatus();
    }
    args.threads.ParallelRanges(
        params.rows, (1 << 13) / params.k, [&](int64_t row, int64_t end, int) {
          for (; row < end; ++row)
            QuantizeGroups(a.At(row, 0).data, params.k, params.activation_group,
                           args.workspace + row * row_bytes_);
        });
    const ConstRows codes = {reinterpret_cast<const float*>(args.workspace),
                             row_bytes_ / int64_t{sizeof(float)}};
    grid_.ForEach(args.threads, [&](const ProductGrid::Cell& cell) {
      matrix_.MultiplyBlock(codes.At(cell.row, 0), cell.rows, 0, cell.begin, cell.end,
                            to.At(cell.row, cell.begin));
    });
    return absl::OkStatus();
  }

 private:
  const PackedMatrix& matrix_;
  int threads_;
  Product product_;
  // For int8 activations.
  ProductGrid grid_;
  int64_t row_bytes_ = 0;
};

}  // namespace

constexpr Packer kBlockPacker = {.accepts = Accepts, .pack = Pack, .settings = Settings};

constexpr Algorithm kBlockProduct = {
    .name = "simd.matmul_nbits",
    .operators = {"com.microsoft.MatMulNBits"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .packer = &kBlockPacker,
    .create = Create<BlockProductKernel>,
};

constexpr Algorithm kRepackedBlockProduct = Repacking<kBlockProduct>("simd.repacked_matmul_nbits");

}  // namespace tenon::simd
