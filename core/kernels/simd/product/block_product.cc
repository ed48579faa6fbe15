// MatMulNBits. The weights stay as small as they came, and the microkernel widens them.
#include <algorithm>
#include <memory>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/product.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon::simd {
namespace {

using enum BlockProductParams::Input;

struct Packed : PackedWeights {
  PackedMatrix matrix;
};

bool Accepts(const Constants& constants) {
  const DTypeSet zeros = {DType::kUndefined, DType::kU8, DType::kF32};
  return constants.variable >> 1 == 0 && zeros.contains(constants.inputs[kZeros].dtype) &&
         !constants.inputs[kGroups].present() &&
         ResolveBlockWeights(constants.op, constants.inputs).ok() &&
         !constants.inputs[kCodes].empty();
}

// Fills the panel that starts at `first`, for one group of depths, and returns its end.
std::byte* PackGroup(const Constants& constants, const BlockProductParams& params, int64_t k,
                     int64_t group_depth, int64_t first, int64_t width, std::byte* to) {
  const View& zeros = constants.inputs[kZeros];
  const int64_t column_bytes = constants.inputs[kCodes].count() / params.n;
  const int64_t group_bytes = group_depth * params.bits / 8;
  const int64_t block = k / params.block_size;
  auto* reals = reinterpret_cast<float*>(to);
  auto* codes = reinterpret_cast<std::byte*>(reals + 2 * width);
  std::byte* end = codes + group_bytes * width;
  std::fill(to, end, std::byte{0});
  for (int64_t i = 0; i < std::min(width, params.n - first); ++i) {
    const int64_t column = first + i;
    reals[i] = constants.inputs[kScales].as<float>()[column * params.blocks + block];
    reals[width + i] = static_cast<float>(zeros.dtype == DType::kF32
                                              ? zeros.as<float>()[column * params.blocks + block]
                                              : params.PackedZero(zeros, column, block));
    const std::byte* from =
        constants.inputs[kCodes].as<std::byte>() + column * column_bytes + k * params.bits / 8;
    for (int64_t row = 0; row < group_bytes; ++row) codes[row * width + i] = from[row];
  }
  return end;
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  TENON_ASSIGN_OR_RETURN(const BlockProductParams params,
                         ResolveBlockWeights(constants.op, constants.inputs));
  const WeightFormat format = params.bits == 8   ? WeightFormat::kBlocks8
                              : params.bits == 4 ? WeightFormat::kBlocks4
                                                 : WeightFormat::kBlocks2;
  const int64_t group_depth = std::min(params.block_size, Panels::kMaxBlockDepth);
  auto packed = std::make_shared<Packed>();
  TENON_ASSIGN_OR_RETURN(packed->matrix,
                         PackedMatrix::Allocate({FindMicrokernel(format), params.k, params.n,
                                                 Panels::kMaxBlockDepth, group_depth},
                                                constants.inputs[kBias].as<float>(), allocator));
  const Panels& panels = packed->matrix.panels();
  for (int64_t column = 0; column < params.n; column += panels.WidthAt(column)) {
    for (int64_t top = 0; top < params.k; top += panels.block_depth()) {
      TENON_RETURN_IF_ERROR(CheckInterrupt());
      std::byte* to = panels.Panel(top, column);
      for (int64_t k = top; k < top + panels.DepthAt(top); k += group_depth)
        to = PackGroup(constants, params, k, group_depth, column, panels.WidthAt(column), to);
    }
  }
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

class BlockProductKernel : public Kernel {
 public:
  explicit BlockProductKernel(const KernelResources& resources)
      : matrix_(static_cast<const Packed*>(resources.packed)->matrix),
        threads_(resources.threads.count()) {}

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
    product_ = Product({&matrix_, 1}, problem.params<BlockProductParams>().rows, threads_);
    return product_.workspace_bytes();
  }

  absl::Status Run(const KernelArgs& args) override {
    product_.Run(ConstRows{args.inputs[kA].as<float>(), matrix_.depth()},
                 {{args.outputs[0].as<float>(), matrix_.columns()}}, args.workspace, args.threads);
    return absl::OkStatus();
  }

 private:
  const PackedMatrix& matrix_;
  int threads_;
  Product product_;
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
