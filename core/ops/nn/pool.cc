#include "core/ops/nn/pool.h"

#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kInt;
using AttributeType::kInts;

template <PoolKind kKind>
absl::Status InferPool(Problem& problem) {
  const Operator& op = *problem.op;
  const View& x = problem.inputs[0];
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 3));
  if (kKind == PoolKind::kLp && op.Int("p") < 1) {
    return InvalidError("'p' must be positive, got ", op.Int("p"));
  }
  Window window = WholeWindow(x.shape.slice(2));
  if (op.Has("kernel_shape")) {
    TENON_ASSIGN_OR_RETURN(window, ResolveWindow(op, window.input, Dims(op.Ints("kernel_shape"))));
  }
  Dims shape = x.shape.slice(0, 2);
  shape.append(window.output);
  if (x.empty() && !shape.contains(0)) {
    return InvalidError("there is nothing to pool in an input of shape ", x.shape);
  }
  problem.SetOutputLike(0, x.dtype, shape, x);
  problem.SetOutputLike(1, DType::kI64, shape, x);
  SetParams(problem, PoolParams{.kind = kKind,
                                .batch = x.shape[0],
                                .channels = x.shape[1],
                                .window = window,
                                .count_include_pad = op.Flag("count_include_pad"),
                                .column_major_indices = op.Flag("storage_order"),
                                .p = op.Int("p")});
  return absl::OkStatus();
}

constexpr OpDef kPoolOps[] = {
    {.name = "AveragePool",
     .summary = "The mean of each window.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .attributes = {kAutoPadAttribute,
                    {"ceil_mode", kInt, "0"},
                    {"count_include_pad", kInt, "0"},
                    {"dilations", kInts},
                    {"kernel_shape", kInts, kRequired},
                    {"pads", kInts},
                    {"strides", kInts}},
     .infer = InferPool<PoolKind::kAverage>},
    {.name = "MaxPool",
     .summary = "The largest element of each window, and its position.",
     .inputs = {{"X", kFloats | DTypeSet{DType::kI8, DType::kU8}}},
     .outputs = {{"Y"}, {"Indices", {DType::kI64}, kOptional}},
     .attributes = {kAutoPadAttribute,
                    {"ceil_mode", kInt, "0"},
                    {"dilations", kInts},
                    {"kernel_shape", kInts, kRequired},
                    {"pads", kInts},
                    {"storage_order", kInt, "0"},
                    {"strides", kInts}},
     .infer = InferPool<PoolKind::kMax>},
    {.name = "GlobalAveragePool",
     .summary = "The mean of each channel.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .infer = InferPool<PoolKind::kAverage>},
    {.name = "GlobalMaxPool",
     .summary = "The largest element of each channel.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .infer = InferPool<PoolKind::kMax>},
    {.name = "LpPool",
     .summary = "The p-norm of each window.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .attributes = {kAutoPadAttribute,
                    {"ceil_mode", kInt, "0"},
                    {"dilations", kInts},
                    {"kernel_shape", kInts, kRequired},
                    {"p", kInt, "2"},
                    {"pads", kInts},
                    {"strides", kInts}},
     .infer = InferPool<PoolKind::kLp>},
    {.name = "GlobalLpPool",
     .summary = "The p-norm of each channel.",
     .inputs = {{"X", kFloats}},
     .outputs = {{"Y"}},
     .attributes = {{"p", kInt, "2"}},
     .infer = InferPool<PoolKind::kLp>},
};

}  // namespace

std::span<const OpDef> PoolOps() {
  static constexpr auto kAll = WithTraits(kPoolOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
