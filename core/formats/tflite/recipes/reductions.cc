// Reductions, and the operators that normalise along an axis.
#include <algorithm>

#include "core/formats/tflite/translation.h"

namespace tenon::tflite {
namespace {

void Reduce(Translation& op) {
  const bool keeps_axes = op.options().Flag(0);
  std::optional<std::vector<int64_t>> axes = op.Known(1);
  if (!axes) {
    op.SetReal(0, op.Emit(op.target(), {op.Real(0), op.List(1)},
                          {{"keepdims", int64_t{keeps_axes}}, {"noop_with_empty_axes", 1}}));
    return;
  }
  // Without its axes, only an image's samples and channels are in the file's order.
  Order order = op.Input(0).order();
  for (int64_t& axis : *axes) axis += axis < 0 ? op.Rank(0) : 0;
  std::ranges::sort(*axes);
  axes->erase(std::unique(axes->begin(), axes->end()), axes->end());
  if (!keeps_axes && (order != ChannelsFirst(4) || *axes != std::vector<int64_t>{1, 2})) order = {};
  for (int64_t& axis : *axes) axis = AxisIn(order, axis);
  op.SetReal(0, op.Reduce(op.target(), op.Real(0, order), *axes, keeps_axes),
             keeps_axes ? order : Order());
}

void FindExtreme(Translation& op) {
  const ValueId index =
      op.Emit(op.target(), {op.Stored(0)}, {{"axis", op.Axis(1)}, {"keepdims", 0}});
  op.SetStored(0, op.Cast(index, op.Output().dtype));
}

void CumSum(Translation& op) {
  op.SetStored(0, op.Emit("CumSum", {op.Stored(0), op.Reshape(op.Stored(1), {})},
                          {{"exclusive", int64_t{op.options().Flag(0)}},
                           {"reverse", int64_t{op.options().Flag(1)}}}));
}

void Softmax(Translation& op) {
  const float beta = op.options().Float(0);
  const ValueId x = beta == 1 ? op.Real(0) : op.Emit("Mul", {op.Real(0), op.Number(beta)});
  op.SetReal(0, op.Emit("Softmax", {x}));
}

void LogSoftmax(Translation& op) { op.SetReal(0, op.Emit("LogSoftmax", {op.Real(0)})); }

void L2Normalization(Translation& op) {
  constexpr double kLeastNorm = 1e-6;
  if (op.ActivationOption(0) != Activation::kNone) Unsupported("an activation");
  const ValueId norm = op.Reduce("ReduceL2", op.Real(0), {-1});
  op.SetReal(0, op.Emit("Div", {op.Real(0), op.Emit("Max", {norm, op.Number(kLeastNorm)})}));
}

constexpr Recipe kRecipes[] = {
    {"ARG_MAX", FindExtreme, "ArgMax"},
    {"ARG_MIN", FindExtreme, "ArgMin"},
    {"CUMSUM", CumSum},
    {"L2_NORMALIZATION", L2Normalization},
    {"LOG_SOFTMAX", LogSoftmax},
    {"MEAN", Reduce, "ReduceMean"},
    {"REDUCE_ALL", Reduce, "ReduceMin"},
    {"REDUCE_ANY", Reduce, "ReduceMax"},
    {"REDUCE_MAX", Reduce, "ReduceMax"},
    {"REDUCE_MIN", Reduce, "ReduceMin"},
    {"REDUCE_PROD", Reduce, "ReduceProd"},
    {"SOFTMAX", Softmax},
    {"SUM", Reduce, "ReduceSum"},
};

}  // namespace

std::span<const Recipe> ReductionRecipes() { return kRecipes; }

}  // namespace tenon::tflite
