// Operators that reshape, join, cut or pad. They move codes as they are.
#include <algorithm>

#include "core/formats/tflite/translation.h"

namespace tenon::tflite {
namespace {

void Reshape(Translation& op) {
  ValueId shape = kNoValue;
  if (op.Has(1) && (op.Rank(1) == 1 || !op.Input(1).is_constant())) {
    shape = op.List(1);
  } else {
    const std::vector<int32_t> stated = op.options().List<int32_t>(0);
    // Old files write a scalar's shape as [0].
    shape = stated == std::vector{0} ? op.Ints({})
                                     : op.Ints(std::vector<int64_t>(stated.begin(), stated.end()));
  }
  op.SetStored(0, op.Emit("Reshape", {op.Stored(0), shape}, {{"allowzero", 1}}));
}

void Squeeze(Translation& op) {
  const std::vector<int32_t> stated = op.options().List<int32_t>(0);
  const std::vector<int64_t> axes(stated.begin(), stated.end());
  op.SetStored(0, op.Emit("Squeeze", {op.Stored(0), axes.empty() ? kNoValue : op.Ints(axes)}));
}

// For the operators whose second input is a list.
void ByList(Translation& op) { op.SetStored(0, op.Emit(op.target(), {op.Stored(0), op.List(1)})); }

void Transpose(Translation& op) {
  Dims axes(op.Required(1, "an order of axes"));
  for (int64_t& axis : axes) axis += axis < 0 ? axes.size() : 0;
  op.SetStored(0, axes.empty() ? op.Stored(0) : op.Transpose(op.Stored(0), axes));
}

void Reverse(Translation& op) {
  op.SetStored(0, op.Reverse(op.Stored(0), op.Required(1, "an axis")));
}

void Concatenate(Translation& op) {
  const Order order = op.CommonOrder();
  std::vector<ValueId> parts(op.input_count());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = op.Recoded(i, order);
  const ValueId whole = op.Concat(parts, AxisIn(order, op.options().Int(0)));
  if (op.ActivationOption(1) != Activation::kNone) Unsupported("an activation");
  op.SetStored(0, whole, order);
}

void Pack(Translation& op) {
  const int64_t axis = op.options().Int(1);
  std::vector<ValueId> parts(op.input_count());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = op.Unsqueeze(op.Stored(i), {axis});
  op.SetStored(0, op.Concat(parts, axis));
}

void Unpack(Translation& op) {
  const int64_t axis = op.options().Int(1);
  const std::vector<ValueId> parts =
      op.EmitMany(op.output_count(), "Split", {op.Stored(0)}, {{"axis", axis}});
  for (size_t i = 0; i < parts.size(); ++i) op.SetStored(i, op.Squeeze(parts[i], {axis}));
}

void SplitInput(Translation& op, size_t input, int64_t axis, ValueId lengths) {
  const Order order = op.Input(input).order();
  const std::vector<ValueId> parts =
      op.EmitMany(op.output_count(), "Split", {op.Stored(input, order), lengths},
                  {{"axis", AxisIn(order, axis)}});
  for (size_t i = 0; i < parts.size(); ++i) op.SetStored(i, parts[i], order);
}

void Split(Translation& op) { SplitInput(op, 1, op.Axis(0), kNoValue); }

// One length may be -1, for the rest.
void SplitByLengths(Translation& op) {
  const int64_t axis = op.Axis(2);
  ValueId lengths = op.List(1);
  if (const auto known = op.Known(1); !known || std::ranges::count(*known, -1) != 0) {
    const ValueId total = op.Gather(op.Lengths(op.Stored(0)), op.Int(axis), 0);
    const ValueId stated = op.Reduce("ReduceSum", op.Emit("Max", {lengths, op.Int(0)}), {0});
    lengths = op.Emit("Where", {op.Emit("Equal", {lengths, op.Int(-1)}),
                                op.Emit("Sub", {total, stated}), lengths});
  }
  SplitInput(op, 0, axis, lengths);
}

// A length of -1 reaches the end.
void Slice(Translation& op) {
  const ValueId starts = op.List(1);
  const ValueId lengths = op.List(2);
  const ValueId ends = op.Emit("Where", {op.Emit("Equal", {lengths, op.Int(-1)}), op.Int(kEnd),
                                         op.Emit("Add", {starts, lengths})});
  op.SetStored(0, op.Emit("Slice", {op.Stored(0), starts, ends}));
}

// Some entries of a list of bounds, each times a factor and plus an offset.
struct Bounds {
  void Add(int64_t entry, bool is_masked, bool is_reversed, int64_t if_masked) {
    entries.push_back(entry);
    factors.push_back(is_masked ? 0 : is_reversed ? -1 : 1);
    offsets.push_back(is_masked ? if_masked : is_reversed ? -1 : 0);
  }

  ValueId Of(Translation& op, ValueId list) const {
    const ValueId picked = op.Gather(list, op.Ints(entries), 0);
    return op.Emit("Add", {op.Emit("Mul", {picked, op.Ints(factors)}), op.Ints(offsets)});
  }

  ValueId OfInput(Translation& op, size_t input) const {
    const std::optional<std::vector<int64_t>> known = op.Known(input);
    if (!known || std::ssize(*known) <= entries.back()) return Of(op, op.List(input));
    std::vector<int64_t> bounds = offsets;
    for (size_t i = 0; i < bounds.size(); ++i) bounds[i] += factors[i] * (*known)[entries[i]];
    return op.Ints(bounds);
  }

  std::vector<int64_t> entries;
  std::vector<int64_t> factors;
  std::vector<int64_t> offsets;
};

// NumPy's indexing. The entries after an ellipsis count their axes from the end, so the rank is
// not needed. An axis with a negative step is reversed first, which gives NumPy's clamping.
void StridedSlice(Translation& op) {
  enum Mask { kBegin, kEndMask, kEllipsis, kNewAxis, kShrink, kEndIsOffset };
  const std::vector<int64_t> strides = op.Required(3, "a stride");
  if (strides.size() > kMaxRank + 1) Unsupported(absl::StrCat("a rank above ", kMaxRank));
  std::vector<int64_t> added, reversed, removed, axes, steps;  // NOLINT(*-isolate-declaration)
  Bounds starts;
  Bounds ends;
  int64_t shift = 0;
  for (int64_t i = 0; i < std::ssize(strides); ++i) {
    const auto is_set = [&](Mask mask) { return (op.options().Int(mask) >> i & 1) != 0; };
    const int64_t axis = i - shift;
    if (is_set(kEllipsis)) {
      shift = std::ssize(strides);
    } else if (is_set(kNewAxis)) {
      added.push_back(axis);
    } else {
      const bool goes_back = strides[i] < 0 && !is_set(kShrink);
      if (goes_back) reversed.push_back(axis);
      if (is_set(kShrink)) removed.push_back(axis);
      axes.push_back(axis);
      steps.push_back(is_set(kShrink) ? kEnd : std::abs(strides[i]));
      starts.Add(i, is_set(kBegin), goes_back, 0);
      ends.Add(i, is_set(kEndMask) || is_set(kShrink), goes_back, kEnd);
    }
  }
  ValueId x = op.Reverse(op.Unsqueeze(op.Stored(0), added), reversed);
  if (!axes.empty()) {
    const ValueId end = op.options().Flag(kEndIsOffset)
                            ? ends.Of(op, op.Emit("Add", {op.List(1), op.List(2)}))
                            : ends.OfInput(op, 2);
    x = op.Emit("Slice", {x, starts.OfInput(op, 1), end, op.Ints(axes), op.Ints(steps)});
  }
  op.SetStored(0, op.Squeeze(x, removed));
}

void PadBy(Translation& op, const char* mode, ValueId value) {
  const std::optional<std::vector<int64_t>> pairs = op.Known(1);
  if (!pairs) {
    const ValueId pads = op.Reshape(op.Transpose(op.Indices(1), {1, 0}), {-1});
    op.SetStored(0, op.Emit("Pad", {op.Stored(0), pads, value}, {{"mode", mode}}));
    return;
  }
  const int64_t rank = std::ssize(*pairs) / 2;
  // A convolution can then take the padding over.
  const Order order = rank == 4 ? ChannelsFirst(4) : Order();
  std::vector<int64_t> pads(2 * rank);
  for (int64_t axis = 0; axis < rank; ++axis) {
    pads[AxisIn(order, axis)] = (*pairs)[2 * axis];
    pads[AxisIn(order, axis) + rank] = (*pairs)[2 * axis + 1];
  }
  op.SetStored(0, op.Emit("Pad", {op.Stored(0, order), op.Ints(pads), value}, {{"mode", mode}}),
               order);
}

void Pad(Translation& op) {
  PadBy(op, "constant", op.Has(2) ? op.Reshape(op.Stored(2), {}) : op.ZeroCode());
}

void MirrorPad(Translation& op) {
  if (!op.options().Flag(0)) {
    PadBy(op, "reflect", kNoValue);
    return;
  }
  // This mirror repeats the edge.
  const std::vector<int64_t> pairs = op.Required(1, "symmetric padding");
  ValueId x = op.Stored(0);
  for (int64_t axis = 0; axis < std::ssize(pairs) / 2; ++axis) {
    const int64_t before = pairs[2 * axis];
    const int64_t after = pairs[2 * axis + 1];
    if (before == 0 && after == 0) continue;
    const ValueId mirrored = op.Reverse(x, {axis});
    x = op.Concat({op.Slice(mirrored, axis, before > 0 ? -before : kEnd, kEnd), x,
                   op.Slice(mirrored, axis, 0, after)},
                  axis);
  }
  op.SetStored(0, x);
}

void Shape(Translation& op) {
  op.SetStored(0, op.Cast(op.Lengths(op.Stored(0)), op.Output().dtype));
}

void Rank(Translation& op) {
  op.SetStored(0, op.Cast(op.Emit("Size", {op.Lengths(op.Stored(0))}), op.Output().dtype));
}

void BroadcastShapes(Translation& op) {
  const ValueId both = op.Emit("Expand", {op.Zeros(op.List(0), DType::kBool), op.List(1)});
  op.SetStored(0, op.Cast(op.Lengths(both), op.Output().dtype));
}

void Fill(Translation& op) { op.SetStored(0, op.Emit("Expand", {op.Stored(1), op.List(0)})); }

void ZerosLike(Translation& op) {
  op.SetStored(0, op.Zeros(op.Lengths(op.Stored(0)), op.Output().dtype));
}

void Range(Translation& op) {
  const auto scalar = [&](size_t input) { return op.Reshape(op.Stored(input), {}); };
  op.SetStored(0, op.Emit("Range", {scalar(0), scalar(1), scalar(2)}));
}

constexpr auto kByParts = Recipe::kByParts;
constexpr Recipe kRecipes[] = {
    {"BROADCAST_ARGS", BroadcastShapes},
    {"BROADCAST_TO", ByList, "Expand", kByParts},
    {"CONCATENATION", Concatenate, nullptr, kByParts},
    {"EXPAND_DIMS", ByList, "Unsqueeze", kByParts},
    {"FILL", Fill},
    {"MIRROR_PAD", MirrorPad},
    {"PACK", Pack, nullptr, kByParts},
    {"PAD", Pad, nullptr, kByParts},
    {"PADV2", Pad},
    {"RANGE", Range},
    {"RANK", Rank, nullptr, Recipe::kHandled},
    {"RESHAPE", Reshape, nullptr, kByParts},
    {"REVERSE_V2", Reverse, nullptr, kByParts},
    {"SHAPE", Shape, nullptr, Recipe::kHandled},
    {"SLICE", Slice, nullptr, kByParts},
    {"SPLIT", Split, nullptr, kByParts},
    {"SPLIT_V", SplitByLengths, nullptr, kByParts},
    {"SQUEEZE", Squeeze, nullptr, kByParts},
    {"STRIDED_SLICE", StridedSlice, nullptr, kByParts},
    {"TILE", ByList, "Tile", kByParts},
    {"TRANSPOSE", Transpose, nullptr, kByParts},
    {"UNPACK", Unpack, nullptr, kByParts},
    {"ZEROS_LIKE", ZerosLike},
};

}  // namespace

std::span<const Recipe> MovementRecipes() { return kRecipes; }

}  // namespace tenon::tflite
