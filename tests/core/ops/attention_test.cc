#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

// One head of size 1.
Values Tokens(const std::vector<Number>& numbers) {
  return {kF32, {1, 1, std::ssize(numbers), 1}, numbers};
}

// Queries of zero weigh all the keys that they see alike.
TEST(AttentionTest, HiddenKeysAddNothing) {
  const Values q = Tokens({0, 0});
  const Values k = Tokens({1, 2, kNaN});
  const Values v = Tokens({2, 4, kNaN});
  ExpectResults({
      {"Attention", {}, {q, k, v, List(kF32, {0, 0, -kInf})}, {Tokens({3, 3})}},
      {"Attention",
       {{"softcap", 1.0F}},
       {q, k, v, List(kF32, {-kInf, 0, -kInf})},
       {Tokens({4, 4})}},
      {"Attention", {}, {q, k, v, List(kF32, {0, 0})}, {Tokens({3, 3})}},
      {"Attention", {}, {q, k, v, {}, {}, {}, List(kI64, {1})}, {Tokens({2, 2})}},
      {"Attention", {{"is_causal", 1}}, {q, k, v}, {Tokens({2, 3})}},
      // The first query sees no key.
      {"Attention", {{"is_causal", 1}}, {q, k, v, List(kBool, {0, 1, 1})}, {Tokens({0, 4})}},
      {"Attention", {}, {q, {kF32, {1, 1, 0, 1}}, {kF32, {1, 1, 0, 1}}}, {Tokens({0, 0})}},
  });
}

TEST(AttentionTest, CausalityCountsThePast) {
  ExpectResults({{"Attention",
                  {{"is_causal", 1}},
                  {Tokens({0, 0}), Tokens({2, 3}), Tokens({4, 6}), {}, Tokens({1}), Tokens({2})},
                  {Tokens({3, 4}), Tokens({1, 2, 3}), Tokens({2, 4, 6})},
                  1e-6}});
}

TEST(AttentionTest, ShowsEachStageOfTheScores) {
  const Number capped = 2 * std::tanh(3.0);
  const std::vector<Number> stages = {6, capped, capped + 1, 1};
  for (int mode = 0; mode < 4; ++mode) {
    ExpectResults({{"Attention",
                    {{"scale", 0.5F}, {"softcap", 2.0F}, {"qk_matmul_output_mode", mode}},
                    {Tokens({3}), Tokens({4}), Tokens({5}), List(kF32, {1})},
                    {Tokens({5}), Tokens({4}), Tokens({5}), Tokens({stages[mode]})},
                    1e-6}});
  }
}

TEST(AttentionTest, Errors) {
  const Values one = Tokens({1});
  const Values packed = {kF32, {1, 1, 6}};
  const Values two_heads = {kF32, {1, 2, 1, 1}};
  ExpectErrors({
      {"Attention", {}, {packed, packed, packed}, "'q_num_heads' must be positive"},
      {"Attention",
       {},
       {{kF32, {1, 3, 1, 1}}, two_heads, two_heads},
       "multiple of the 2 key heads"},
      {"Attention", {}, {one, one, Tokens({1, 2})}, "'V' must have shape [1, 1, 1, 1]"},
      {"Attention", {}, {one, one, one, List(kF32, {0, 0})}, "'attn_mask' must broadcast"},
      {"Attention", {}, {one, one, one, {}, one}, "must be given together"},
      {"Attention", {}, {one, one, one, {}, {}, {}, List(kI64, {2})}, "from 0 to 1, got 2"},
      {"Attention", {{"qk_matmul_output_mode", 4}}, {one, one, one}, "0 to 3, got 4"},
  });
}

TEST(RotaryEmbeddingTest, ResultsAndErrors) {
  const Values x = Counting(kF32, {1, 1, 1, 5}, 1);
  // Position 1 is a quarter turn.
  const Values cosines = {kF32, {2, 2}, {1, 1, 0, 0}};
  const Values sines = {kF32, {2, 2}, {0, 0, 1, 1}};
  const std::vector<Values> inputs = {x, cosines, sines, {kI64, {1, 1}, {1}}};
  const Attribute four = {"rotary_embedding_dim", 4};
  ExpectResults({
      {"RotaryEmbedding", {four}, inputs, {{kF32, x.shape, {-3, -4, 1, 2, 5}}}},
      {"RotaryEmbedding", {four, {"interleaved", 1}}, inputs, {{kF32, x.shape, {-2, 1, -4, 3, 5}}}},
  });
  ExpectErrors({
      {"RotaryEmbedding", {}, inputs, "must be even"},
      {"RotaryEmbedding", {{"rotary_embedding_dim", 2}}, inputs, "must have shape [2, 1]"},
      {"RotaryEmbedding", {four}, {x, cosines, sines, {kI64, {1, 1}, {2}}}, "from 0 to 1, got 2"},
  });
}

TEST(DecoderStateTest, Results) {
  const Values cache = Counting(kI32, {2, 3});
  const Values update = Counting(kI32, {2, 2}, 10);
  const auto steps = [](Number first, Number second) {
    return Values{kF32, {1, 2, 1}, {first, second}};
  };
  ExpectResults({
      {"TensorScatter",
       {{"axis", 1}},
       {cache, update, List(kI64, {1, 0})},
       {{kI32, {2, 3}, {0, 10, 11, 12, 13, 5}}}},
      {"TensorScatter",
       {{"axis", 1}, {"mode", "circular"}},
       {cache, update, List(kI64, {2, INT64_MAX})},
       {{kI32, {2, 3}, {11, 1, 10, 3, 12, 13}}}},
      // The input is shorter than the state.
      {"CausalConvWithState",
       {},
       {{kF32, {1, 1, 1}, {3}}, {kF32, {1, 1, 3}, {100, 10, 1}}, {}, {kF32, {1, 1, 2}, {1, 2}}},
       {{kF32, {1, 1, 1}, {123}}, {kF32, {1, 1, 2}, {2, 3}}}},
      // The state goes from 2 to 2 + (4 - 2) / 2, and then to 3 + 2 * (7 - 2 * 3).
      {"LinearAttention",
       {{"q_num_heads", 1}, {"kv_num_heads", 1}, {"update_rule", "delta"}},
       {steps(1, 10), steps(1, 2), steps(4, 7), Tokens({2}), {}, steps(0.5, 1)},
       {steps(3, 50), Tokens({5})}},
  });
}

TEST(DecoderStateTest, Errors) {
  const Values x = {kF32, {1, 2, 1}};
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  ExpectErrors({
      {"TensorScatter", {}, {x, x, List(kI64, {1})}, "from 0 to 0, got 1"},
      {"TensorScatter", {}, {x, {kF32, {1, 3, 1}}}, "'update' must have shape [1, 2, 1]"},
      {"TensorScatter", {{"axis", 0}}, {x, x}, "batch axis"},
      {"CausalConvWithState", {}, {x, x}, "'weight' must have shape [2, 1, 1]", kInvalid, 2},
      {"LinearAttention",
       {{"q_num_heads", 1}, {"kv_num_heads", 1}},
       {x, x, x},
       "needs the input 'decay'",
       kInvalid,
       2},
  });
}

}  // namespace
}  // namespace tenon::test
