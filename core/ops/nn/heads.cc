#include "core/ops/nn/heads.h"

#include <cmath>

#include "core/base/arithmetic.h"
#include "core/ops/schema/validation.h"

namespace tenon {

Dims HeadShape::InRank(int rank) const {
  if (rank == 4) return {batch, heads, sequence, size};
  return {batch, sequence, SaturatingMul(heads, size)};
}

double HeadShape::DefaultScale() const {
  return size == 0 ? 1 : 1 / std::sqrt(static_cast<double>(size));
}

absl::StatusOr<HeadShape> ReadHeadShape(const Problem& problem, size_t input,
                                        std::string_view attribute) {
  const Dims& shape = problem.inputs[input].shape;
  const std::string_view name = problem.op->def().input(input).name;
  const int64_t heads = problem.op->Int(attribute);
  if (shape.size() == 4) {
    if (heads != 0 && heads != shape[1]) {
      return InvalidError("'", attribute, "' is ", heads, ", but input '", name, "' of shape ",
                          shape, " has ", shape[1], " heads");
    }
    return HeadShape{.batch = shape[0], .heads = shape[1], .sequence = shape[2], .size = shape[3]};
  }
  if (shape.size() != 3) {
    return InvalidError("input '", name, "' must have rank 3 or 4, got shape ", shape);
  }
  if (heads < 1 || shape[2] % heads != 0) {
    return InvalidError("'", attribute, "' must be positive and divide the last axis of input '",
                        name, "' of shape ", shape, ", got ", heads);
  }
  const HeadShape split = {
      .batch = shape[0], .heads = heads, .sequence = shape[1], .size = shape[2] / heads};
  TENON_RETURN_IF_ERROR(Within(attribute, CheckShape(split.InRank(4))));
  return split;
}

absl::StatusOr<QueryKeyValue> QueryKeyValue::Of(const Problem& problem) {
  const int rank = problem.inputs[0].rank();
  QueryKeyValue shapes;
  TENON_ASSIGN_OR_RETURN(shapes.query, ReadHeadShape(problem, 0, "q_num_heads"));
  TENON_ASSIGN_OR_RETURN(shapes.key, ReadHeadShape(problem, 1, "kv_num_heads"));
  const bool own_heads = problem.op->Int("v_num_heads") != 0;
  TENON_ASSIGN_OR_RETURN(shapes.value,
                         ReadHeadShape(problem, 2, own_heads ? "v_num_heads" : "kv_num_heads"));
  if (shapes.key.heads == 0 || shapes.query.heads % shapes.key.heads != 0) {
    return InvalidError("the ", shapes.query.heads, " query heads must be a multiple of the ",
                        shapes.key.heads, " key heads");
  }
  HeadShape expected = shapes.key;
  expected.batch = shapes.query.batch;
  expected.size = shapes.query.size;
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, expected.InRank(rank)));
  expected.size = shapes.value.size;
  if (own_heads) expected.heads = shapes.value.heads;
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, expected.InRank(rank)));
  return shapes;
}

View SplitHeads(const View& view, int64_t heads) {
  if (view.rank() != 3) return view;
  const int64_t size = view.shape[2] / heads;
  const int64_t step = view.shape[2] > 1 ? view.strides[2] : 0;
  View split = view;
  split.shape = {view.shape[0], heads, view.shape[1], size};
  split.strides = {view.strides[0], size * step, view.strides[1], step};
  return split;
}

}  // namespace tenon
