#include <vector>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

std::vector<Attribute> Equation(const char* text) { return {{"equation", text}}; }

TEST(EinsumTest, Results) {
  const Values square = Counting(kI32, {2, 2}, 1);
  const Values pair = List(kI32, {1, 10});
  ExpectResults({
      {"Einsum", Equation("ii"), {square}, {{kI32, {}, {5}}}},
      // An implicit output is in the order of ASCII, with capitals first.
      {"Einsum", Equation("aB"), {square}, {{kI32, {2, 2}, {1, 3, 2, 4}}}},
      {"Einsum", Equation("i, ij, j ->"), {pair, square, pair}, {{kI32, {}, {451}}}},
      {"Einsum", Equation("...i,...i"), {square, pair}, {List(kI32, {21, 43})}},
      {"Einsum", Equation("i...,...->...i"), {square, pair}, {{kI32, {2, 2}, {1, 3, 20, 40}}}},
      {"Einsum", Equation("ij,ij->i"), {square, {kI32, {2, 1}, {1, 10}}}, {List(kI32, {3, 70})}},
      {"Einsum", Equation("ij->i"), {{kF32, {2, 0}}}, {List(kF32, {0, 0})}},
      {"Einsum", Equation(",->"), {{kU8, {}, {16}}, {kU8, {}, {17}}}, {{kU8, {}, {16}}}},
      // More letters than a tensor may have axes.
      {"Einsum",
       Equation("abcde,fghij->"),
       {{kF32, {2, 1, 1, 1, 2}, {1}}, {kF32, {1, 2, 1, 1, 3}, {1}}},
       {{kF32, {}, {24}}}},
  });
}

TEST(EinsumTest, Errors) {
  const Values x = {kF32, {2, 3}};
  ExpectErrors({
      {"Einsum", Equation("ij,jk"), {x}, "expects 2 inputs, got 1"},
      {"Einsum", Equation("ij,jk"), {x, x}, "must have length 3, got shape [2, 3]"},
      {"Einsum", Equation("ii"), {{kF32, {1, 3}}}, "must have length 1"},
      {"Einsum", Equation("i"), {x}, "does not fit the rank"},
      {"Einsum", Equation("ijk..."), {x}, "does not fit the rank"},
      {"Einsum", Equation("i......"), {x}, "at most one ellipsis"},
      {"Einsum", Equation("ij->k"), {x}, "distinct letters of the inputs"},
      {"Einsum", Equation("ij->ii"), {x}, "distinct letters of the inputs"},
  });
}

}  // namespace
}  // namespace tenon::test
