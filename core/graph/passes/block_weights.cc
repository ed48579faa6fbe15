// Brings weights that are quantised by block into a form that a fast product takes.
#include <algorithm>
#include <bit>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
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

// Null unless the node makes an f32 matrix from constants, in blocks that MatMulNBits can have.
const CodeType* BlockCodesOf(const Rewriter& rewriter, const Node& dequantize) {
  const Operator& op = dequantize.op;
  const View codes = rewriter.Constant(dequantize.inputs[0]).view();
  const View scales = rewriter.Constant(dequantize.inputs[1]).view();
  const View zeros = rewriter.Constant(InputOf(dequantize, 2)).view();
  const int64_t size = op.Int("block_size");
  // A longer block than that would be mostly padding.
  if (codes.rank() != 2 || codes.empty() || size < 16 || size > 2 * codes.shape[0] ||
      !std::has_single_bit<uint64_t>(size) || (op.Int("axis") != 0 && op.Int("axis") != -2))
    return nullptr;
  if (scales.dtype != DType::kF32 ||
      (op.Flag("output_dtype") && op.Type("output_dtype") != DType::kF32) ||
      scales.shape != Dims{CeilDiv(codes.shape[0], size), codes.shape[1]})
    return nullptr;
  if (InputOf(dequantize, 2) != kNoValue &&
      (zeros.dtype != codes.dtype || zeros.shape != scales.shape))
    return nullptr;
  const CodeType* type = std::ranges::find(kCodeTypes, codes.dtype, &CodeType::dtype);
  return type == std::end(kCodeTypes) ? nullptr : type;
}

// A row of bytes for each column of `codes`, padded to `depth` codes.
absl::StatusOr<Tensor> PackColumns(const AllocatorPtr& allocator, const View& codes,
                                   const CodeType& type, int64_t depth) {
  const int64_t columns = codes.shape[1];
  const int64_t row_bytes = depth * type.bits / 8;
  TENON_ASSIGN_OR_RETURN(
      Tensor packed, Tensor::Allocate(allocator, Layout::Dense(DType::kU8, {columns, row_bytes})));
  uint8_t* bytes = packed.view().as<uint8_t>();
  std::fill_n(bytes, columns * row_bytes, 0);
  const auto load = LoaderFor<int64_t>(codes.dtype);
  for (int64_t row = 0; row < codes.shape[0]; ++row) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    for (int64_t column = 0; column < columns; ++column) {
      const int64_t code = load(codes.data, row * columns + column) + type.offset;
      bytes[column * row_bytes + row * type.bits / 8] |= code << (row * type.bits % 8);
    }
  }
  return packed;
}

// The transpose of a matrix of that shape, or of zeros if it is absent, plus `offset`, as f32.
absl::StatusOr<Tensor> ByColumn(const AllocatorPtr& allocator, const View& matrix,
                                const Dims& shape, int offset) {
  TENON_ASSIGN_OR_RETURN(
      Tensor result, Tensor::Allocate(allocator, Layout::Dense(DType::kF32, {shape[1], shape[0]})));
  const auto load = matrix.present() ? LoaderFor<double>(matrix.dtype) : nullptr;
  for (int64_t i = 0; i < shape.product(); ++i) {
    const double value = load != nullptr ? load(matrix.data, i) : 0;
    result.view().as<float>()[i % shape[1] * shape[0] + i / shape[1]] =
        static_cast<float>(value + offset);
  }
  return result;
}

enum Slot { kProduct, kDequantize };

constexpr Pattern kDequantizedProduct =
    Op("MatMul", Any(), Op("DequantizeLinear").Shared().As(kDequantize)).As(kProduct);

Result BlockProduct(const Match& match) {
  Rewriter& rewriter = match.rewriter;
  const Node& matmul = match.node(kProduct);
  const Node& dequantize = match.node(kDequantize);
  const CodeType* type = BlockCodesOf(rewriter, dequantize);
  if (type == nullptr) return std::nullopt;
  const AllocatorPtr& allocator = rewriter.allocator();
  const View codes = rewriter.Constant(dequantize.inputs[0]).view();
  const View scales = rewriter.Constant(dequantize.inputs[1]).view();
  const View zeros = rewriter.Constant(InputOf(dequantize, 2)).view();
  const int64_t size = dequantize.op.Int("block_size");
  Fusion fusion = {.op_name = "com.microsoft.MatMulNBits",
                   .attributes = {{"K", codes.shape[0]},
                                  {"N", codes.shape[1]},
                                  {"bits", int64_t{type->bits}},
                                  {"block_size", size}},
                   .inputs = {matmul.inputs[0]}};
  for (const absl::StatusOr<Tensor>& operand :
       {PackColumns(allocator, codes, *type, scales.shape[0] * size),
        ByColumn(allocator, scales, scales.shape, 0),
        ByColumn(allocator, zeros, scales.shape, type->offset)}) {
    TENON_RETURN_IF_ERROR(operand.status());
    fusion.inputs.push_back(
        rewriter.AddConstant(absl::StrCat(matmul.name, "/", fusion.inputs.size()), *operand));
  }
  return fusion;
}

bool HasNoFastKernel(const Rewriter& /*rewriter*/, const Node& node) {
  return Is(node, "com.microsoft.MatMulBnb4") ||
         (Is(node, "com.microsoft.MatMulNBits") && InputOf(node, kGroups) != kNoValue);
}

constexpr Pattern kSlowProduct = Op(HasNoFastKernel).As(kProduct);

// What is not constant, or not valid, is left for the run.
Result Expanded(const Match& match) {
  Rewriter& rewriter = match.rewriter;
  const Node& node = match.node(kProduct);
  std::vector<View> inputs(node.inputs.size());
  for (size_t i = kCodes; i < inputs.size(); ++i) {
    inputs[i] = rewriter.Constant(node.inputs[i]).view();
    if (node.inputs[i] != kNoValue && !inputs[i].present()) return std::nullopt;
  }
  const absl::StatusOr<BlockProductParams> params = ResolveBlockWeights(node.op, inputs);
  if (!params.ok()) return std::nullopt;
  const auto names_block = [&](int64_t group) { return group >= 0 && group < params->blocks; };
  if (inputs.size() > kGroups && !std::ranges::all_of(ToIntegers(inputs[kGroups]), names_block))
    return std::nullopt;

  const Layout layout = Layout::Dense(DType::kF32, {params->n, params->k});
  TENON_ASSIGN_OR_RETURN(Tensor matrix, Tensor::Allocate(rewriter.allocator(), layout));
  const BlockWeights weights(*params, inputs);
  float* next = matrix.view().as<float>();
  for (int64_t column = 0; params->k != 0 && column < params->n; ++column) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    for (int64_t row = 0; row < params->k; ++row)
      *next++ = static_cast<float>(weights.At(row, column));
  }
  const ValueId expanded = rewriter.AddConstant(absl::StrCat(node.name, "/weights"), matrix);
  return Fusion{
      "FusedMatMul", {{"transB", int64_t{1}}}, {node.inputs[kA], expanded, InputOf(node, kBias)}};
}

}  // namespace

absl::Status FuseBlockDequantization(Rewriter& rewriter) {
  return FuseAll(rewriter, kDequantizedProduct, BlockProduct);
}

absl::Status ExpandBlockWeights(Rewriter& rewriter) {
  return FuseAll(rewriter, kSlowProduct, Expanded);
}

}  // namespace tenon::pattern
