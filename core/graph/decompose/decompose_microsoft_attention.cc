// ONNX Runtime's attention operators, as ONNX's Attention.
#include <array>
#include <limits>
#include <vector>

#include "core/graph/decompose/decompose_microsoft.h"

namespace tenon {
namespace {

// Queries, keys and values have one of the two forms of core/ops/nn/heads.h. The rest may be
// absent.
struct Operands {
  ValueId query = kNoValue;
  ValueId key = kNoValue;
  ValueId value = kNoValue;
  ValueId mask = kNoValue;
  ValueId score_bias = kNoValue;
  ValueId past_key = kNoValue;
  ValueId past_value = kNoValue;
};

std::vector<ValueId> SplitEvenly(Parts& parts, ValueId value, int64_t count, int64_t axis) {
  return parts.EmitMany(count, "Split", {value}, {{"axis", axis}});
}

ValueId WithHeadAxis(Parts& parts, ValueId value) {
  return parts.Emit("SplitHeads", {value}, {{"num_heads", parts.op().Int("num_heads")}});
}

// From (batch, sequence, heads, ...) to (batch, sequence, heads * size).
ValueId JoinHeads(Parts& parts, ValueId value) {
  return parts.Emit("Reshape", {value, parts.Ints(Dims{0, 0, -1})});
}

// All that is added to the scores, or kNoValue.
ValueId AddedToScores(Parts& parts, const Operands& in, bool causal) {
  if (in.mask == kNoValue && !causal) return in.score_bias;
  const ValueId mask =
      in.mask != kNoValue
          ? in.mask
          : parts.Emit("Expand", {parts.Real(1, DType::kI32), parts.Ints(Dims{1, 1})});
  const ValueId added = parts.Emit(
      "KeyMask", {mask, in.query, in.key, in.past_key},
      {{"filter", parts.op().Float("mask_filter_value")}, {"causal", int64_t{causal ? 1 : 0}}});
  if (in.score_bias == kNoValue) return added;
  return parts.Emit("Add", {parts.Emit("CastLike", {added, in.score_bias}), in.score_bias});
}

std::vector<ValueId> Attend(Parts& parts, const Operands& in, ValueId added, bool causal,
                            size_t outputs) {
  const int64_t heads = parts.op().Int("num_heads");
  std::vector<Attribute> attributes = {
      {"q_num_heads", heads}, {"kv_num_heads", heads}, {"is_causal", int64_t{causal ? 1 : 0}}};
  if (const float scale = parts.op().Float("scale"); scale != 0)
    attributes.push_back({"scale", scale});
  return parts.EmitMany(outputs, "Attention",
                        {in.query, in.key, in.value, added, in.past_key, in.past_value},
                        attributes);
}

// `projected` holds the queries, keys and values side by side, and `past` stacks keys on values.
void SelfAttention(Parts& parts, ValueId projected, Operands in, ValueId past) {
  const Operator& op = parts.op();
  for (const char* name : {"do_rotary", "past_present_share_buffer"}) {
    if (op.Flag(name)) return parts.Fail(UnsupportedError("'", name, "' is not supported"));
  }
  const std::span<const int64_t> sizes = op.Ints("qkv_hidden_sizes");
  const std::vector<ValueId> qkv =
      parts.EmitMany(3, "Split", {projected, sizes.empty() ? kNoValue : parts.Ints(sizes)},
                     {{"axis", int64_t{2}}});
  in.query = qkv[0];
  in.key = qkv[1];
  in.value = qkv[2];
  if (past != kNoValue) {
    const std::vector<ValueId> halves = SplitEvenly(parts, past, 2, 0);
    in.past_key = parts.Emit("Squeeze", {halves[0], parts.Int(0)});
    in.past_value = parts.Emit("Squeeze", {halves[1], parts.Int(0)});
  }
  // A later key scores the lowest f32, so skipping it is the same unless others can be as low.
  const bool causal = op.Flag("unidirectional");
  const bool skips =
      causal && in.score_bias == kNoValue &&
      (in.mask == kNoValue || op.Float("mask_filter_value") > std::numeric_limits<float>::lowest());
  parts.SetOutput(0, Attend(parts, in, AddedToScores(parts, in, causal && !skips), skips, 1)[0]);
  if (!parts.Wants(1)) return;

  const auto stackable = [&](ValueId value) {
    return parts.Emit("Unsqueeze", {WithHeadAxis(parts, value), parts.Int(0)});
  };
  const ValueId fresh = parts.Concat({stackable(in.key), stackable(in.value)}, 0);
  parts.SetOutput(1, past == kNoValue ? fresh : parts.Concat({past, fresh}, 3));
}

void Attention(Parts& parts) {
  const ValueId product = parts.Emit("MatMul", {parts.input(0), parts.input(1)});
  SelfAttention(parts, Plus(parts, product, parts.input(2)),
                {.mask = parts.input(3), .score_bias = parts.input(5)}, parts.input(4));
}

void QuantizedAttention(Parts& parts) {
  const ValueId projected =
      parts.Emit("com.microsoft.MatMulIntegerToFloat",
                 {parts.input(0), parts.input(1), parts.input(3), parts.input(4), parts.input(6),
                  parts.input(7), parts.input(2)});
  SelfAttention(parts, projected, {.mask = parts.input(5)}, parts.input(8));
}

// The last of the three inputs that is given holds the rest, as (batch, sequence, heads, 2 or 3,
// size).
std::vector<ValueId> Unpacked(Parts& parts) {
  std::vector<ValueId> qkv = {parts.input(0)};
  for (size_t i = 1; i < 3 && parts.input(i) != kNoValue; ++i) qkv.push_back(parts.input(i));
  if (qkv.size() == 3) return qkv;
  const ValueId packed = qkv.back();
  qkv.pop_back();
  for (const ValueId part : SplitEvenly(parts, packed, 3 - std::ssize(qkv), 3))
    qkv.push_back(JoinHeads(parts, part));
  return qkv;
}

// For the queries, keys and values. Keys and values that have their heads split come from a cache
// and have had theirs, so they get zeros.
std::array<ValueId, 3> Biases(Parts& parts, ValueId bias, ValueId query, ValueId key) {
  const ValueId width = LengthOf(parts, query, -1);
  const ValueId both = parts.Emit("Add", {width, width});
  const auto slice = [&](ValueId start, ValueId end) {
    return parts.Emit("Slice", {bias, start, end});
  };
  const ValueId rank = parts.Emit("Size", {parts.Emit("Shape", {key})});
  const ValueId is_cached = parts.Emit("Equal", {rank, parts.Int(4)});
  const auto unless_cached = [&](ValueId values) {
    return parts.Emit("Where", {is_cached, parts.RealLike(0, bias), values});
  };
  return {slice(parts.Int(0), width), unless_cached(slice(width, both)),
          unless_cached(slice(both, parts.Int(INT64_MAX)))};
}

// The scaled and masked scores, which Attention itself would show only on its slow path.
ValueId Scores(Parts& parts, ValueId query, ValueId keys, ValueId added) {
  const float stated = parts.op().Float("scale");
  const ValueId size = parts.Cast(LengthOf(parts, query, -1), DType::kF64);
  const ValueId scale =
      stated != 0 ? parts.Real(stated) : parts.Emit("Pow", {size, parts.Real(-0.5)});
  const ValueId products = parts.Emit("MatMul", {query, MoveAxis(parts, keys, -1, -2)});
  const ValueId scores = parts.Emit("Mul", {products, parts.Emit("CastLike", {scale, query})});
  return added == kNoValue ? scores : Plus(parts, scores, parts.Emit("CastLike", {added, query}));
}

void MultiHeadAttention(Parts& parts) {
  if (parts.input(8) != kNoValue || parts.input(9) != kNoValue) {
    return parts.Fail(UnsupportedError(
        "inputs 'past_sequence_length' and 'cache_indirection' are not supported"));
  }
  if (parts.input(1) == kNoValue && parts.input(2) != kNoValue)
    return parts.Fail(InvalidError("input 'value' needs the input 'key'"));
  const std::vector<ValueId> qkv = Unpacked(parts);
  std::array<ValueId, 3> biases = {kNoValue, kNoValue, kNoValue};
  if (parts.input(3) != kNoValue) biases = Biases(parts, parts.input(3), qkv[0], qkv[1]);
  Operands in = {.query = WithHeadAxis(parts, Plus(parts, qkv[0], biases[0])),
                 .key = WithHeadAxis(parts, qkv[1]),
                 .value = WithHeadAxis(parts, qkv[2]),
                 .mask = parts.input(4),
                 .score_bias = parts.input(5),
                 .past_key = parts.input(6),
                 .past_value = parts.input(7)};

  // The keys' bias adds one number to all of a query's scores, which Softmax ignores, and the
  // values' comes through their weighted mean unchanged. That spares a pass over a long cache.
  const bool shows_keys = parts.Wants(1) || parts.Wants(2) || parts.Wants(3);
  ValueId result_bias = biases[2];
  if (result_bias != kNoValue && (shows_keys || in.past_key != kNoValue)) {
    const ValueId by_head = parts.Ints(Dims{parts.op().Int("num_heads"), 1, -1});
    in.key = Plus(parts, in.key, parts.Emit("Reshape", {biases[1], by_head}));
    in.value = Plus(parts, in.value, parts.Emit("Reshape", {biases[2], by_head}));
    result_bias = kNoValue;
  }
  const ValueId added = AddedToScores(parts, in, parts.op().Flag("unidirectional"));
  const std::vector<ValueId> outputs = Attend(parts, in, added, false, shows_keys ? 3 : 1);
  parts.SetOutput(0, Plus(parts, JoinHeads(parts, MoveAxis(parts, outputs[0], 1, 2)), result_bias));
  for (size_t i = 1; i < outputs.size(); ++i) parts.SetOutput(i, outputs[i]);
  if (parts.Wants(3)) parts.SetOutput(3, Scores(parts, in.query, outputs[1], added));
}

constexpr Recipe kRecipes[] = {
    {"com.microsoft.Attention", Attention},
    {"com.microsoft.MultiHeadAttention", MultiHeadAttention},
    {"com.microsoft.QAttention", QuantizedAttention},
};

}  // namespace

std::span<const Recipe> MicrosoftAttentionRecipes() { return kRecipes; }

}  // namespace tenon
