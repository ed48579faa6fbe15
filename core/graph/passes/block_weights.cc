// Turns a product by dequantised constants into MatMulNBits, so that the weights stay as codes.
#include <algorithm>
#include <bit>
#include <optional>

#include "absl/strings/str_cat.h"
#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/graph/ir/narrow_constants.h"
#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon::pattern {
namespace {

using enum BlockProductParams::Input;

struct CodeType {
  DType dtype;
  int bits;
  int offset;  // Added to codes and zero points, as MatMulNBits has no signed ones.
};

constexpr CodeType kCodeTypes[] = {{DType::kU2, 2, 0}, {DType::kI2, 2, 2}, {DType::kU4, 4, 0},
                                   {DType::kI4, 4, 8}, {DType::kU8, 8, 0}, {DType::kI8, 8, 128}};

// A DequantizeLinear of constants, as MatMulNBits sees it.
struct Blocks {
  const CodeType* type = nullptr;
  int64_t size = 0;
  // As (depth, columns), and the other two as (blocks, columns).
  View codes;
  View scales;
  View zeros;
};

// For scales that do not change with depth: long, so that repeating them costs little.
int64_t BlockSizeFor(int64_t depth) {
  int64_t size = 256;
  while (size > 32 && depth % size != 0) size /= 2;
  return size;
}

// Absent unless it makes an f32 matrix, in blocks that MatMulNBits can have.
std::optional<Blocks> BlocksOf(const Rewriter& rewriter, const Node& dequantize, bool transposed) {
  const Operator& op = dequantize.op;
  const auto constant = [&](size_t i) { return rewriter.Constant(InputOf(dequantize, i)).view(); };
  Blocks blocks = {std::ranges::find(kCodeTypes, constant(0).dtype, &CodeType::dtype),
                   op.Int("block_size"), constant(0), constant(1), constant(2)};
  auto& [type, size, codes, scales, zeros] = blocks;
  if (type == std::end(kCodeTypes) || codes.rank() != 2 || codes.empty() ||
      scales.dtype != DType::kF32 ||
      (op.Flag("output_dtype") && op.Type("output_dtype") != DType::kF32) ||
      (InputOf(dequantize, 2) != kNoValue &&
       (zeros.dtype != codes.dtype || zeros.count() != scales.count())))
    return std::nullopt;
  const int depth_axis = transposed ? 1 : 0;
  const int64_t depth = codes.shape[depth_axis];
  const int64_t columns = codes.shape[1 - depth_axis];
  const auto runs_along = [&](int axis) {
    return op.Int("axis") == axis || op.Int("axis") == axis - 2;
  };
  const auto orient = [&](View& view) {
    if (transposed && view.rank() == 2) view = {view.Permuted({1, 0}), view.data};
  };
  const bool zeros_fit = !zeros.present() || zeros.shape == scales.shape;
  for (View* view : {&codes, &scales, &zeros}) orient(*view);
  if (size == 0) {
    const bool by_column = scales.shape == Dims{columns} && runs_along(1 - depth_axis) && zeros_fit;
    const bool by_tensor = scales.count() == 1 && scales.rank() <= 1 && zeros.rank() <= 1;
    // Small weights are faster as f32, whose product takes any epilogue.
    if (!(by_column || by_tensor) || !IsLargeConstant(codes) || depth < 32) return std::nullopt;
    size = BlockSizeFor(depth);
  } else if (size < 16 || size > 2 * depth ||  // A longer block would be mostly padding.
             !std::has_single_bit<uint64_t>(size) || !runs_along(depth_axis) || !zeros_fit ||
             scales.shape != Dims{CeilDiv(depth, size), columns}) {
    return std::nullopt;
  }
  for (View* view : {&scales, &zeros}) {
    *view = {view->BroadcastTo({CeilDiv(depth, size), columns}), view->data};
  }
  return blocks;
}

// A row of bytes for each column, padded to whole blocks.
absl::StatusOr<Tensor> PackColumns(const AllocatorPtr& allocator, const Blocks& blocks) {
  const View& codes = blocks.codes;
  const auto [dtype, bits, offset] = *blocks.type;
  const int64_t columns = codes.shape[1];
  const int64_t row_bytes = RoundUp(codes.shape[0], blocks.size) * bits / 8;
  TENON_ASSIGN_OR_RETURN(
      Tensor packed, Tensor::Allocate(allocator, Layout::Dense(DType::kU8, {columns, row_bytes})));
  uint8_t* bytes = packed.view().as<uint8_t>();
  std::fill_n(bytes, columns * row_bytes, 0);
  const auto load = LoaderFor<int64_t>(dtype);
  for (int64_t column = 0; column < columns; ++column, bytes += row_bytes) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    for (int64_t row = 0; row < codes.shape[0]; ++row) {
      const int64_t code = load(codes.data, row * codes.strides[0] + column * codes.strides[1]);
      bytes[row * bits / 8] |= (code + offset) << (row * bits % 8);
    }
  }
  return packed;
}

// The transpose of a matrix, which is of zeros if it is absent, plus `offset`, as f32.
absl::StatusOr<Tensor> ByColumn(const AllocatorPtr& allocator, const View& matrix, int offset) {
  const Dims& shape = matrix.shape;
  TENON_ASSIGN_OR_RETURN(
      Tensor result, Tensor::Allocate(allocator, Layout::Dense(DType::kF32, {shape[1], shape[0]})));
  const auto load = matrix.present() ? LoaderFor<double>(matrix.dtype) : nullptr;
  for (int64_t i = 0; i < shape.product(); ++i) {
    const int64_t from = matrix.OffsetOf({i % shape[0], i / shape[0]});
    result.view().as<float>()[i] =
        static_cast<float>((load != nullptr ? load(matrix.data, from) : 0) + offset);
  }
  return result;
}

bool IsPlainProduct(const Rewriter& /*rewriter*/, const Node& node) {
  return Is(node, "MatMul") || (Is(node, "Gemm") && !node.op.Flag("transA") &&
                                node.op.Float("alpha") == 1 && node.op.Float("beta") == 1);
}

bool SwapsTwoAxes(const Rewriter& /*rewriter*/, const Node& node) {
  return !node.op.Has("perm") || Dims(node.op.Ints("perm")) == Dims{1, 0};
}

enum Slot { kProduct, kTranspose, kDequantize };

constexpr Pattern kMatrix = Op("DequantizeLinear").Shared().As(kDequantize);
constexpr Pattern kDequantizedProduct =
    Op(IsPlainProduct, Any(),
       Maybe(Op("Transpose", kMatrix).If(SwapsTwoAxes).Shared().As(kTranspose)))
        .As(kProduct);

Result BlockProduct(const Match& match) {
  Rewriter& rewriter = match.rewriter;
  const Node& product = match.node(kProduct);
  const std::optional<Blocks> blocks = BlocksOf(rewriter, match.node(kDequantize),
                                                match.Has(kTranspose) != product.op.Flag("transB"));
  // A product of two constants is left to be folded.
  if (!blocks || rewriter.Constant(product.inputs[0]).present()) return std::nullopt;
  // A graph that quantises its activations too asks for speed, and f32 weights are the faster.
  if (match.node(kDequantize).op.Int("block_size") == 0 &&
      rewriter.Producer(product.inputs[0], "DequantizeLinear") != nullptr)
    return std::nullopt;
  const int64_t columns = blocks->codes.shape[1];
  Fusion fusion = {.op_name = "com.microsoft.MatMulNBits",
                   .attributes = {{"K", blocks->codes.shape[0]},
                                  {"N", columns},
                                  {"bits", int64_t{blocks->type->bits}},
                                  {"block_size", blocks->size}},
                   .inputs = {product.inputs[0]}};
  if (const ValueId bias = InputOf(product, 2); bias != kNoValue) {
    const View values = rewriter.Constant(bias).view();
    if (values.dtype != DType::kF32 || values.shape != Dims{columns}) return std::nullopt;
    fusion.SetInput(kBias, bias);
  }
  const AllocatorPtr& allocator = rewriter.allocator();
  size_t input = kCodes;
  for (const absl::StatusOr<Tensor>& operand :
       {PackColumns(allocator, *blocks), ByColumn(allocator, blocks->scales, 0),
        ByColumn(allocator, blocks->zeros, blocks->type->offset)}) {
    TENON_RETURN_IF_ERROR(operand.status());
    fusion.SetInput(input, rewriter.AddConstant(absl::StrCat(product.name, "/", input), *operand));
    ++input;
  }
  return fusion;
}

}  // namespace

absl::Status FuseBlockDequantization(Rewriter& rewriter) {
  return FuseAll(rewriter, kDequantizedProduct, BlockProduct);
}

}  // namespace tenon::pattern
