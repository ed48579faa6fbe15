#include <cstdint>
#include <limits>
#include <string>

#include "absl/strings/match.h"
#include "core/ops/nn/heads.h"
#include "tests/core/check/cases/families.h"

namespace tenon::test {
namespace {

// Sizes that are a multiple of 4 can be streamed.
int64_t DrawHeadSize(Draw& draw) { return draw.OneIn(2) ? draw.Length(17) : 4 * draw.Length(18); }

int64_t DrawBatch(Draw& draw) { return draw.OneIn(16) ? 0 : draw.Int(1, 3); }

QueryKeyValue DrawHeads(Draw& draw) {
  const HeadShape key = {DrawBatch(draw), draw.Int(1, 3), draw.Length(draw.large() ? 40 : 9),
                         draw.Is("LinearAttention") ? draw.Length(17) : DrawHeadSize(draw)};
  QueryKeyValue shapes = {key, key, key};
  shapes.query.heads *= draw.Int(1, 2);
  shapes.value.size = draw.Length(17);
  draw.Set("q_num_heads", shapes.query.heads);
  draw.Set("kv_num_heads", key.heads);
  return shapes;
}

void DataOrAbsent(Draw& draw, bool present, const Dims& shape, const Generator& generator = {}) {
  if (!present) return draw.Absent();
  draw.Exact(shape, generator, draw.dtype());
}

void DrawAttention(Draw& draw) {
  auto [query, key, value] = DrawHeads(draw);
  query.sequence = draw.Length(draw.large() && draw.OneIn(2) ? 40 : 9);
  // Enough for a window to begin in a later block of keys.
  if (draw.large() && draw.OneIn(3)) key.sequence = value.sequence = draw.Int(100, 220);
  const int rank = draw.Pick({3, 4});
  for (const HeadShape& shape : {query, key, value}) draw.Data(shape.InRank(rank)).batched = true;
  const bool has_past = draw.OneIn(2);
  const int64_t past = has_past ? draw.Int(0, 5) : 0;
  const int64_t total = past + key.sequence;
  Dims mask = draw.Narrowed({1, query.heads, query.sequence});
  mask.push_back(draw.OneIn(4) ? draw.Int(1, total) : total);
  if (draw.OneIn(3)) {
    draw.Exact(mask, {}, DType::kBool);
  } else {
    const double hidden = -std::numeric_limits<double>::infinity();
    DataOrAbsent(draw, draw.OneIn(2), mask, Generator::Values({0, hidden, 1, -2, hidden, 0, 0.5}));
  }
  if (has_past) {
    for (const int64_t size : {key.size, value.size}) {
      draw.Data({key.batch, key.heads, past, size}).batched = true;
    }
  } else if (draw.OneIn(3)) {
    draw.Absent();
    draw.Absent();
    draw.Exact({key.batch}, Generator::Uniform(0, static_cast<double>(total)), DType::kI64)
        .batched = true;
  }
  draw.Flag("is_causal");
  for (const char* side : {"left_window_size", "right_window_size"}) {
    if (draw.OneIn(3)) draw.Set(side, draw.Int(0, draw.OneIn(2) ? 3 : total));
  }
  draw.Floats(0.1, 1);
  draw.Set("qk_matmul_output_mode", draw.Int(0, 3));
  draw.Outputs(draw.Pick({1, 1, 3, 4}));
}

void DrawGroupQueryAttention(Draw& draw) {
  const int64_t key_heads = draw.Int(1, 2);
  const HeadShape query = {DrawBatch(draw), key_heads * draw.Pick({1, 2, 3, 7}),
                           draw.Length(draw.large() && draw.OneIn(2) ? 40 : 5), DrawHeadSize(draw)};
  HeadShape key = {query.batch, key_heads, query.sequence, query.size};
  const bool packed = draw.OneIn(2);
  const int64_t heads = query.heads + (packed ? 2 * key_heads : 0);
  draw.Data({query.batch, query.sequence, heads * query.size}).batched = true;
  for (int i = 0; i < 2; ++i) {
    if (packed) draw.Absent();
    if (!packed) draw.Data(key.InRank(3)).batched = true;
  }
  key.sequence = draw.Int(0, draw.large() ? 220 : 9);
  for (int i = 0; i < 2; ++i) draw.Data(key.InRank(4)).batched = true;
  int64_t total = query.sequence + draw.Int(key.sequence / 2, key.sequence);
  if (!draw.OneIn(5) && draw.OneIn(2) && key.sequence > 0) {
    draw.Set("local_window_size", draw.Int(1, key.sequence));
    if (draw.Flag("sliding_window_cache")) total += draw.Int(0, 30);
  } else {
    draw.Flag("causal");
  }
  const auto last = static_cast<double>(total - 1);
  draw.Exact({query.batch}, Generator::Uniform(draw.OneIn(2) ? last : -1, last), DType::kI32)
      .batched = true;
  draw.List(Dims{total}, DType::kI32);
  const bool rotates = draw.Flag("do_rotary");
  const int64_t pairs = draw.OneIn(2) ? query.size / 2 : draw.Int(0, query.size / 2);
  for (int i = 0; i < 2; ++i)
    DataOrAbsent(draw, rotates, {total, pairs}, Generator::Uniform(-1, 1));
  if (draw.OneIn(3)) {
    draw.Exact({query.batch, query.sequence}, Generator::Uniform(0, last), DType::kI64).batched =
        true;
  } else {
    draw.Absent();
  }
  const double hidden = -std::numeric_limits<double>::infinity();
  DataOrAbsent(draw, draw.OneIn(3), draw.Narrowed({1, query.heads, query.sequence, total}),
               Generator::Values({0, hidden, 1, -2, 0, 0.5}));
  DataOrAbsent(draw, draw.OneIn(3), {query.heads});
  draw.Set("num_heads", query.heads);
  draw.Set("kv_num_heads", key_heads);
  for (const char* name : {"k_quant_type", "v_quant_type"}) draw.Set(name, std::string("NONE"));
  draw.Set("qk_output", draw.Int(1, 2));
  draw.Flag("rotary_interleaved");
  draw.Flag("smooth_softmax");
  draw.Floats(0.1, 1);
  draw.Outputs(draw.Pick({1, 3, 3, 3, 4}));
}

void DrawRepeatedHeads(Draw& draw) {
  const HeadShape key = {draw.Int(1, 2), draw.Int(1, 3), draw.Length(draw.large() ? 220 : 20),
                         DrawHeadSize(draw)};
  const int64_t group = draw.Int(1, 4);
  draw.Data({key.batch, key.heads * group, draw.Length(9), key.size});
  for (int i = 0; i < 2; ++i) draw.Data(key.InRank(4));
  DataOrAbsent(draw, draw.OneIn(2), {key.heads * group, 1, key.sequence});
  for (int i = 0; i < 2; ++i) draw.Absent();
  for (int i = 0; i < 2; ++i) {
    draw.List(Dims{1, key.heads, group, 1, key.size});
    draw.List(Dims{key.batch, key.heads * group, key.sequence, key.size});
  }
  draw.Floats(0.1, 1);
}

void DrawFusedAttention(Draw& draw) {
  if (draw.OneIn(4)) return DrawRepeatedHeads(draw);
  const Dims batch = Dims{DrawBatch(draw), draw.Int(1, 3)}.slice(0, draw.Pick({1, 2}));
  const auto stacked = [&](int64_t rows, int64_t columns) {
    Dims shape = batch;
    shape.append(Dims{rows, columns});
    return shape;
  };
  const int64_t queries = draw.Length(draw.large() ? 150 : 20);
  const int64_t keys = draw.OneIn(16) ? 0 : draw.Length(draw.large() ? 220 : 20);
  const int64_t size = draw.Length(17);
  for (const Dims& shape :
       {stacked(queries, size), stacked(size, keys), stacked(keys, draw.Length(17))})
    draw.Data(shape).batched = true;
  const double hidden = -std::numeric_limits<double>::infinity();
  DataOrAbsent(draw, draw.OneIn(2), draw.Narrowed({queries, keys}),
               Generator::Values({0, hidden, 1, -2, hidden, -3e38, 0.5}));
  for (int i = 0; i < 2; ++i) DataOrAbsent(draw, draw.OneIn(2), {}, Generator::Uniform(0.1, 1));
  draw.Flag("zero_if_hidden");
  draw.Floats(0.1, 1);
}

void DrawRotary(Draw& draw) {
  const int64_t pairs = draw.Length(17);
  const HeadShape shape = {DrawBatch(draw), draw.Int(1, 3), draw.Length(draw.large() ? 80 : 9),
                           2 * pairs + draw.Pick({0, 0, 3})};
  draw.Data(shape.InRank(draw.Pick({3, 4})));
  const bool is_standard = draw.Is("RotaryEmbedding");
  if (!is_standard) {
    const Dims positions = draw.OneIn(2) ? Dims{1} : Dims{shape.batch, shape.sequence};
    draw.Exact(positions, Generator::Uniform(0, 19), DType::kI64);
  }
  const bool looks_up = !is_standard || draw.OneIn(2);
  const Dims cache = looks_up ? Dims{100, pairs} : Dims{shape.batch, shape.sequence, pairs};
  for (int i = 0; i < 2; ++i) draw.Exact(cache, Generator::Uniform(-1, 1), draw.dtype());
  if (looks_up && is_standard)
    draw.Exact({shape.batch, shape.sequence}, Generator::Uniform(0, 19), DType::kI64);
  draw.Set("num_heads", shape.heads);
  draw.Set("rotary_embedding_dim", 2 * pairs);
  draw.Flag("interleaved");
}

void DrawRotateHalves(Draw& draw) {
  const int64_t pairs = draw.Length(17);
  const Dims rows = {DrawBatch(draw), draw.Int(1, 3), draw.Length(draw.large() ? 80 : 9)};
  for (Dims shape : {rows, draw.Narrowed(rows), draw.Narrowed(rows)}) {
    shape.push_back(2 * pairs);
    draw.Exact(shape, Generator::Uniform(-1, 1), draw.dtype());
  }
  draw.Set("pairs", pairs);
}

void DrawLinearAttention(Draw& draw) {
  auto [query, key, value] = DrawHeads(draw);
  if (query.heads == key.heads && draw.OneIn(2)) {
    value.heads *= draw.Int(1, 3);
    draw.Set("v_num_heads", value.heads);
  }
  const std::string rule = draw.Choice("update_rule");
  draw.Data(query.InRank(3));
  // Longer keys would make the delta rule diverge.
  draw.Exact(key.InRank(3), Generator::Uniform(-0.25, 0.25), draw.dtype());
  draw.Data(value.InRank(3));
  DataOrAbsent(draw, draw.OneIn(2), {key.batch, value.heads, key.size, value.size});
  DataOrAbsent(draw, absl::StrContains(rule, "gated"),
               {key.batch, key.sequence, value.heads * draw.Pick<int64_t>({1, key.size})},
               Generator::Uniform(-1, 0));
  DataOrAbsent(draw, absl::StrContains(rule, "delta"),
               {key.batch, key.sequence, draw.Pick<int64_t>({1, value.heads})},
               Generator::Uniform(0, 1));
  draw.Floats(0.1, 1);
  draw.Outputs(draw.Int(2, 3));
}

void DrawCausalConv(Draw& draw) {
  const Dims shape = draw.Shape(3, 3);
  const int64_t taps = draw.Int(1, 5);
  const int64_t dilation = draw.Int(1, 3);
  const int64_t history = (taps - 1) * dilation;
  draw.Set("dilation", dilation);
  draw.Data(shape).batched = true;
  draw.Data({shape[1], 1, taps});
  DataOrAbsent(draw, draw.OneIn(2), {shape[1]});
  if (draw.OneIn(2)) draw.Data({shape[0], shape[1], history}).batched = true;
  draw.Outputs(2);
}

void DrawTensorScatter(Draw& draw) {
  const Dims cache = draw.Shape(2);
  const int64_t axis = draw.Int(1, cache.size() - 1);
  Dims update = cache;
  update[axis] = draw.Int(0, cache[axis]);
  draw.Data(cache);
  draw.Data(update);
  const int64_t last = draw.Choice("mode") == "linear" ? cache[axis] - update[axis] : 1000;
  if (!draw.OneIn(4)) {
    draw.Exact({cache[0]}, Generator::Uniform(0, static_cast<double>(last)), DType::kI64);
  }
  draw.Set("axis", draw.Spelled(axis, cache.size()));
}

}  // namespace

CaseGenerators AttentionCases() {
  return {{{"Attention"}, DrawAttention},
          {{"FusedAttention"}, DrawFusedAttention},
          {{"com.microsoft.GroupQueryAttention"}, DrawGroupQueryAttention},
          {{"RotaryEmbedding", "com.microsoft.RotaryEmbedding"}, DrawRotary},
          {{"RotateHalves"}, DrawRotateHalves},
          {{"LinearAttention"}, DrawLinearAttention},
          {{"CausalConvWithState"}, DrawCausalConv},
          {{"TensorScatter"}, DrawTensorScatter}};
}

}  // namespace tenon::test
