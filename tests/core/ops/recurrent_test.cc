#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

// Affine's defaults make it the identity, which keeps the arithmetic whole.
Attribute Linear(int count) { return {"activations", std::vector<std::string>(count, "Affine")}; }

// The hidden state becomes x + 10 h.
TEST(RecurrentTest, EachDirectionKeepsToTheSamplesLength) {
  const Values w = {kF32, {2, 1, 1}, {1}};
  const Values r = {kF32, {2, 1, 1}, {10}};
  const Attribute both = {"direction", "bidirectional"};
  const Values lengths = List(kI32, {2, 1});
  ExpectResults({
      {"RNN",
       {Linear(2), both},
       {{kF32, {2, 2, 1}, {1, 3, 2, 4}}, w, r, {}, lengths},
       {{kF32, {2, 2, 2, 1}, {1, 3, 21, 3, 12, 0, 2, 0}}, {kF32, {2, 2, 1}, {12, 3, 21, 3}}}},
      {"RNN",
       {Linear(2), both, {"layout", 1}},
       {Counting(kF32, {2, 2, 1}, 1), w, r, {}, lengths},
       {{kF32, {2, 2, 2, 1}, {1, 21, 12, 2, 3, 3, 0, 0}}, {kF32, {2, 2, 1}, {12, 21, 3, 3}}}},
      {"RNN", {both}, {{kF32, {0, 1, 1}}, w, r, {}, {}, r}, {{kF32, {0, 2, 1, 1}}, r}},
  });
}

TEST(RecurrentTest, GruResetsBeforeOrAfterTheBias) {
  // z = 0.5 and r = 3. The candidate is 1 + 3 * 2 + 4, or 1 + 3 * (2 + 4).
  const std::vector<Values> inputs = {{kF32, {1, 1, 1}, {1}},
                                      {kF32, {1, 3, 1}, {0.5, 3, 1}},
                                      {kF32, {1, 3, 1}, {0, 0, 1}},
                                      {kF32, {1, 6}, {0, 0, 0, 0, 0, 4}},
                                      {},
                                      {kF32, {1, 1, 1}, {2}}};
  ExpectResults({
      {"GRU", {Linear(2)}, inputs, {{kF32, {1, 1, 1, 1}, {6.5}}}},
      {"GRU", {Linear(2), {"linear_before_reset", 1}}, inputs, {{kF32, {1, 1, 1, 1}, {10.5}}}},
  });
}

TEST(RecurrentTest, LstmPeepsAtTheOldCellAndThenAtTheNew) {
  // i = 1 + 2, f = 3 + 2 * 2, the candidate is 4, and o = 2 + the new cell.
  const std::vector<Values> inputs = {
      {kF32, {1, 1, 1}, {1}}, Counting(kF32, {1, 4, 1}, 1), {kF32, {1, 4, 1}}, {}, {}, {},
      {kF32, {1, 1, 1}, {2}}, {kF32, {1, 3}, {1, 1, 2}}};
  const auto outputs = [](Number hidden, Number cell) {
    return std::vector<Values>{
        {kF32, {1, 1, 1, 1}, {hidden}}, {kF32, {1, 1, 1}, {hidden}}, {kF32, {1, 1, 1}, {cell}}};
  };
  ExpectResults({
      {"LSTM", {Linear(3)}, inputs, outputs(28 * 26, 26)},
      {"LSTM", {Linear(3), {"input_forget", 1}}, inputs, outputs(10 * 8, 8)},
      {"LSTM", {Linear(3), {"clip", 5.0F}}, inputs, outputs(5 * 5, 22)},
  });
}

TEST(RecurrentTest, Errors) {
  const Values one = {kF32, {1, 1, 1}};
  const std::vector<Values> inputs = {one, one, one};
  ExpectErrors({
      {"GRU", {}, inputs, "'W' must have shape [1, 3, 1]"},
      {"RNN", {{"hidden_size", 2}}, inputs, "'hidden_size' is 2"},
      {"RNN", {{"layout", 2}}, inputs, "0 or 1, got 2"},
      {"RNN", {{"clip", -1.0F}}, inputs, "'clip' must be positive"},
      {"LSTM", {Linear(2)}, inputs, "must have 3 values, got 2"},
      {"RNN", {{"activations", std::vector<std::string>{"Gelu"}}}, inputs, "Softplus, got 'Gelu'"},
      {"RNN", {}, {one, one, one, {}, List(kI32, {2})}, "from 0 to 1, got 2"},
  });
}

}  // namespace
}  // namespace tenon::test
