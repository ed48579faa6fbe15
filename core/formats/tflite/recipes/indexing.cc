// Operators that read or write at indices, or that find them.
#include <algorithm>

#include "core/formats/tflite/translation.h"

namespace tenon::tflite {
namespace {

// Swaps the axes [first, middle) with [middle, end).
ValueId Rotated(Translation& op, ValueId value, int rank, int64_t first, int64_t middle,
                int64_t end) {
  if (first < 0 || first > middle || middle > end || end > rank || rank > kMaxRank)
    Invalid("its axes do not suit the ranks of its inputs");
  Dims order = AllAxes(rank);
  std::rotate(order.begin() + first, order.begin() + middle, order.begin() + end);
  return op.Transpose(value, order);
}

void Gather(Translation& op) {
  int64_t axis = op.options().Int(0);
  int64_t batch = op.options().Int(1);
  if (batch == 0) {
    op.SetStored(0, op.Gather(op.Stored(0), op.Stored(1), axis));
    return;
  }
  axis += axis < 0 ? op.Rank(0) : 0;
  batch += batch < 0 ? op.Rank(1) : 0;
  // GatherND needs the axis just after the samples'.
  const ValueId data = Rotated(op, op.Stored(0), op.Rank(0), batch, axis, axis + 1);
  const ValueId picked =
      op.Emit("GatherND", {data, op.Unsqueeze(op.Indices(1), {-1})}, {{"batch_dims", batch}});
  const int rank = op.Rank(0) + op.Rank(1) - 1 - static_cast<int>(batch);
  op.SetStored(0, Rotated(op, picked, rank, batch, op.Rank(1), op.Rank(1) + axis - batch));
}

void GatherND(Translation& op) {
  op.SetStored(0, op.Emit("GatherND", {op.Stored(0), op.Indices(1)}));
}

void EmbeddingLookup(Translation& op) {
  const bool dequantizes = op.Declared(1).dtype != op.Output().dtype;
  op.SetStored(0, op.Gather(dequantizes ? op.Real(1) : op.Stored(1), op.Stored(0), 0));
}

void AddAt(Translation& op, ValueId shape, ValueId indices, ValueId updates) {
  op.SetStored(0, op.Emit("ScatterND", {op.Zeros(shape, op.Output().dtype), indices, updates},
                          {{"reduction", "add"}}));
}

void ScatterND(Translation& op) { AddAt(op, op.List(2), op.Indices(0), op.Stored(1)); }

void SegmentSum(Translation& op) {
  const ValueId segments = op.Indices(1);
  const ValueId count = op.Emit("Add", {op.Slice(segments, 0, -1, kEnd), op.Int(1)});
  AddAt(op, op.Concat({count, op.Lengths(op.Stored(0), 1)}, 0), op.Unsqueeze(segments, {1}),
        op.Stored(0));
}

void SparseToDense(Translation& op) {
  const ValueId indices = op.Rank(0) == 2 ? op.Indices(0) : op.Reshape(op.Indices(0), {-1, 1});
  const ValueId values = op.Emit("Expand", {op.Stored(2), op.Lengths(indices, 0, 1)});
  op.SetStored(
      0, op.Emit("ScatterND", {op.Emit("Expand", {op.Stored(3), op.List(1)}), indices, values}));
}

// The start is moved so that the update fits.
void DynamicUpdateSlice(Translation& op) {
  const ValueId lengths = op.Lengths(op.Stored(1));
  const ValueId room = op.Emit("Sub", {op.Lengths(op.Stored(0)), lengths});
  const ValueId before = op.Emit("Min", {op.Emit("Max", {op.List(2), op.Int(0)}), room});
  const ValueId pads = op.Concat({before, op.Emit("Sub", {room, before})}, 0);
  const ValueId inside = op.Emit("Expand", {op.Scalar(1, DType::kBool), lengths});
  op.SetStored(0, op.Emit("Where", {op.Emit("Pad", {inside, pads}),
                                    op.Emit("Pad", {op.Stored(1), pads}), op.Stored(0)}));
}

// Unlike ONNX's, it gives nothing for a negative index.
void OneHot(Translation& op) {
  const int64_t axis = op.options().Int(0);
  const int after = axis == -1 ? 0 : op.Rank(0) - static_cast<int>(axis);
  if (after < 0 || axis < -1) Invalid(absl::StrCat("axis ", axis, " is out of range"));
  const ValueId classes = op.Unsqueeze(op.Count(op.List(1)), AllAxes(after + 1).slice(1));
  const ValueId is_hot = op.Emit("Equal", {op.Unsqueeze(op.Indices(0), {axis}), classes});
  op.SetStored(0, op.Emit("Where", {is_hot, op.Stored(2), op.Stored(3)}));
}

void Where(Translation& op) {
  op.SetStored(0, op.Transpose(op.Emit("NonZero", {op.Stored(0)}), {1, 0}));
}

void ReverseSequence(Translation& op) {
  const int64_t time = op.options().Int(0);
  const int64_t batch = op.options().Int(1);
  Order order = {batch, time};
  for (int axis = 0; axis < op.Rank(0); ++axis) {
    if (!order.contains(axis)) order.push_back(axis);
  }
  if (order.size() != op.Rank(0)) Invalid("its axes do not suit the rank of its input");
  op.SetStored(0,
               op.Emit("ReverseSequence", {op.Stored(0, order), op.Indices(1)},
                       {{"batch_axis", 0}, {"time_axis", 1}}),
               order);
}

void TopK(Translation& op) {
  const std::vector<ValueId> best = op.EmitMany(2, "TopK", {op.Stored(0), op.List(1)});
  op.SetStored(0, best[0]);
  op.SetStored(1, op.Cast(best[1], op.Output(1).dtype));
}

void Unique(Translation& op) {
  const std::vector<ValueId> found = op.EmitMany(3, "Unique", {op.Stored(0)}, {{"sorted", 0}});
  op.SetStored(0, found[0]);
  op.SetStored(1, op.Cast(found[2], op.Output(1).dtype));
}

constexpr Recipe kRecipes[] = {
    {"DYNAMIC_UPDATE_SLICE", DynamicUpdateSlice},
    {"EMBEDDING_LOOKUP", EmbeddingLookup},
    {"GATHER", Gather, nullptr, Recipe::kByParts},
    {"GATHER_ND", GatherND},
    {"ONE_HOT", OneHot},
    {"REVERSE_SEQUENCE", ReverseSequence},
    {"SCATTER_ND", ScatterND},
    {"SEGMENT_SUM", SegmentSum},
    {"SPARSE_TO_DENSE", SparseToDense},
    {"TOPK_V2", TopK},
    {"UNIQUE", Unique},
    {"WHERE", Where},
};

}  // namespace

std::span<const Recipe> IndexingRecipes() { return kRecipes; }

}  // namespace tenon::tflite
