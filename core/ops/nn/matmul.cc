#include "core/ops/nn/matmul.h"

#include <utility>

#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;

Layout WithUnitAxis(Layout layout, int axis) {
  layout.shape.insert(axis, 1);
  layout.strides.insert(axis, 1);
  return layout;
}

Layout Transposed(Layout layout) {
  std::swap(layout.shape[layout.rank() - 2], layout.shape.back());
  std::swap(layout.strides[layout.rank() - 2], layout.strides.back());
  return layout;
}

Layout LeftMatrix(const MatMulParams& params, const Layout& a) {
  if (params.a_is_vector) return WithUnitAxis(a, 0);
  return params.transpose_a ? Transposed(a) : a;
}

Layout RightMatrix(const MatMulParams& params, const Layout& b) {
  if (params.b_is_vector) return WithUnitAxis(b, 1);
  return params.transpose_b ? Transposed(b) : b;
}

Dims Stacked(Dims batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

absl::Status InferMatMul(Problem& problem) { return ResolveMatMul(problem, 1); }

absl::Status InferGemm(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 2));
  TENON_RETURN_IF_ERROR(InferMatMul(problem));
  return CheckBroadcastsTo(problem, 2, problem.outputs[0].shape);
}

absl::Status InferGatherColumns(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 2));
  Dims shape = problem.inputs[0].shape;
  shape.push_back(problem.inputs[1].shape[problem.op->Flag("transB") ? 1 : 0]);
  problem.SetOutput(0, DType::kF32, shape);
  return absl::OkStatus();
}

absl::Status InferFusedMatMul(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 2));
  TENON_RETURN_IF_ERROR(InferMatMul(problem));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {problem.params<MatMulParams>().n}));
  return BroadcastWithEpilogue(problem);
}

absl::Status InferGroupedMatMul(Problem& problem) {
  for (const size_t input : {0, 2}) TENON_RETURN_IF_ERROR(CheckRank(problem, input, 2));
  TENON_RETURN_IF_ERROR(CheckRank(problem, 1, 3));
  const View& tokens = problem.inputs[0];
  const bool transposed = problem.op->Flag("transB");
  Dims weights = problem.inputs[1].shape;
  weights[transposed ? 2 : 1] = tokens.shape[1];
  const int64_t columns = weights[transposed ? 1 : 2];
  const int64_t selections = problem.inputs[2].shape[1];
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, weights));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {tokens.shape[0], selections}));
  problem.SetOutput(0, tokens.dtype, {tokens.shape[0], selections, columns});
  return CheckInputShape(problem, 3, {weights[0], columns});
}

absl::Status InferDeterminant(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 2));
  const View& x = problem.inputs[0];
  if (x.shape.back() != x.shape[x.rank() - 2])
    return InvalidError("input 'X' must hold square matrices, got shape ", x.shape);
  problem.SetOutput(0, x.dtype, x.shape.slice(0, x.rank() - 2));
  return absl::OkStatus();
}

constexpr OperandSpec kA = {"A", kWideNumbers};
constexpr OperandSpec kB = {"B", kWideNumbers, kWeight | kLikeFirst};
constexpr OperandSpec kC = {"C", kWideNumbers, kOptional | kWeight | kLikeFirst};

constexpr OpDef kMatMulOps[] = {
    {.name = "MatMul",
     .summary = "The matrix product, with NumPy's rules for vectors and batches.",
     .inputs = {kA, kB},
     .outputs = {{"Y"}},
     .infer = InferMatMul,
     .traits = kSumsProducts},
    {.name = "Gemm",
     .summary = "alpha * A x B + beta * C, where B is a matrix and either may be transposed.",
     .inputs = {kA, kB, kC},
     .outputs = {{"Y"}},
     .attributes = {{"alpha", kFloat, "1"},
                    {"beta", kFloat, "1"},
                    {"transA", kInt, "0"},
                    {"transB", kInt, "0"}},
     .infer = InferGemm,
     .traits = kSumsProducts},
    {.name = "FusedMatMul",
     .summary = "MatMul by a matrix, then Add of a bias and a residual, then an activation.",
     .inputs = {{"A", kFloats}, kB, kC, kResidual, kActivationOperands},
     .outputs = {{"Y"}},
     .attributes = {{"transB", kInt, "0"}, kActivationMin, kActivationMax, kActivationProgram},
     .infer = InferFusedMatMul,
     .traits = kPrivate | kSumsProducts},
    {.name = "GatherColumns",
     .summary = "Looks up embeddings in the matrix of a product.",
     .inputs = {{"indices", kIndices}, {"B", {DType::kF32}, kWeight}},
     .outputs = {{"Y"}},
     .attributes = {{"transB", kInt, "0"}},
     .infer = InferGatherColumns,
     .traits = kPrivate | kTakesSymbols},
    {.name = "GroupedMatMul",
     .summary = "Each row times each of the matrices that its indices select.",
     .inputs = {{"input", kFloats},
                {"weights", kFloats, kLikeFirst},
                {"group_indices", kIndices},
                {"bias", kFloats, kOptional | kLikeFirst}},
     .outputs = {{"output"}},
     .attributes = {{"transB", kInt, "0"}},
     .infer = InferGroupedMatMul,
     .traits = kSumsProducts},
    {.name = "Det",
     .summary = "The determinant of each matrix.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .infer = InferDeterminant,
     .traits = kSumsProducts},
};

}  // namespace

Layout MatMulParams::MatrixA(const Layout& a) const {
  return LeftMatrix(*this, a).BroadcastTo(Stacked(batch, m, k));
}

Layout MatMulParams::MatrixB(const Layout& b) const {
  return RightMatrix(*this, b).BroadcastTo(Stacked(batch, k, n));
}

Layout MatMulParams::MatrixC(const Layout& c) const { return c.BroadcastTo(Stacked(batch, m, n)); }

Layout MatMulParams::MatrixY(const Layout& y) const {
  const Layout with_rows = a_is_vector ? WithUnitAxis(y, batch.size()) : y;
  return b_is_vector ? WithUnitAxis(with_rows, batch.size() + 1) : with_rows;
}

Dims MatMulParams::ProductShape() const {
  Dims shape = batch;
  if (!a_is_vector) shape.push_back(m);
  if (!b_is_vector) shape.push_back(n);
  return shape;
}

absl::Status ResolveMatMul(Problem& problem, size_t right) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 1));
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, right, 1));
  MatMulParams params = {.transpose_a = op.Flag("transA") && problem.inputs[0].rank() > 1,
                         .transpose_b = op.Flag("transB"),
                         .a_is_vector = problem.inputs[0].rank() == 1,
                         .b_is_vector = problem.inputs[right].rank() == 1,
                         .alpha = op.Has("alpha") ? op.Float("alpha") : 1,
                         .beta = op.Has("beta") ? op.Float("beta") : 1,
                         .activation = Activation::Of(op)};
  const Dims a = LeftMatrix(params, problem.inputs[0]).shape;
  const Dims b = RightMatrix(params, problem.inputs[right]).shape;
  params.m = a[a.size() - 2];
  params.k = a.back();
  params.n = b.back();
  if (!MayBeEqual(b[b.size() - 2], params.k)) {
    return InvalidError("A ", problem.inputs[0].shape, " has an inner dimension of ", params.k,
                        ", but B ", problem.inputs[right].shape, " has ", b[b.size() - 2]);
  }
  const auto batch = Broadcast(problem, a.slice(0, a.size() - 2), b.slice(0, b.size() - 2));
  if (!batch.ok()) return Within("batch axes", batch.status());
  params.batch = *batch;
  problem.SetOutput(0, problem.inputs[0].dtype, params.ProductShape());
  SetParams(problem, params);
  return absl::OkStatus();
}

std::span<const OpDef> MatMulOps() {
  static constexpr auto kAll = WithTraits(kMatMulOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
