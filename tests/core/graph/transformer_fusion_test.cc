#include <numbers>
#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

constexpr std::string_view kFused = "ReduceMean+Sub+Pow+ReduceMean+Add+Sqrt+Div+Mul+Add";
constexpr std::string_view kApart = "ReduceMean Sub {Pow+ReduceMean} {Add+Sqrt+Div+Mul+Add}";

struct Spelling {
  Dims shape = {2, 4, 4};
  Doubles mean_axes = {-1};
  Doubles variance_axes = {-1};
  double power = 2;
  Dims parameters = {4};
};

struct LayerNorm {
  explicit LayerNorm(const Spelling& spelling) {
    const std::string x = g.Input(Random(spelling.shape));
    centred = g.Op("Sub", {x, g.Op("ReduceMean", {x, g.Integers(spelling.mean_axes)})});
    const std::string square = g.Op("Pow", {centred, g.Scalar(spelling.power)});
    const std::string variance = g.Op("ReduceMean", {square, g.Integers(spelling.variance_axes)});
    const std::string deviation = g.Op("Sqrt", {g.Op("Add", {variance, g.Scalar(0.1)})});
    scaled =
        g.Op("Mul", {g.Op("Div", {centred, deviation}), g.Constant(Random(spelling.parameters))});
    y = g.Op("Add", {scaled, g.Constant(Random(spelling.parameters))});
  }

  void Expect(std::string_view labels) const { g.Expect({y}, labels); }

  TestGraph g;
  std::string centred;
  std::string scaled;
  std::string y;
};

TEST(LayerNormalizationFusion, FindsTheExportedForm) {
  const LayerNorm norm({});
  norm.Expect(kFused);
  EXPECT_EQ(Optimized(norm.g.Build({norm.y})).nodes.at(0).op.name(), "LayerNormalization");
  LayerNorm({.mean_axes = {-2, -1}, .variance_axes = {-1, -2}, .parameters = {4, 4}})
      .Expect(kFused);
}

TEST(LayerNormalizationFusion, FallsBackWhereTheScaleStretchesTheInput) {
  LayerNorm({.shape = {2, 4, 1}}).Expect(kFused);
}

TEST(LayerNormalizationFusion, LeavesLookalikes) {
  LayerNorm({.mean_axes = {-2}, .variance_axes = {-2}}).Expect(kApart);
  LayerNorm({.mean_axes = {1}, .variance_axes = {1}}).Expect(kApart);
  LayerNorm({.variance_axes = {-2, -1}}).Expect(kApart);
  LayerNorm({.power = 4}).Expect(kApart);
  LayerNorm({.parameters = {4, 1}}).Expect(kApart);
}

TEST(LayerNormalizationFusion, NeverSwallowsAValueThatIsNeeded) {
  const LayerNorm norm({});
  norm.g.Expect({norm.y, norm.centred}, "ReduceMean Sub Pow+ReduceMean+Add+Sqrt+Div+Mul Add");
  norm.g.Expect({norm.y, norm.scaled}, "ReduceMean+Sub+Pow+ReduceMean+Add+Sqrt+Div+Mul Add");
}

TEST(RmsNormalizationFusion, FindsEachSpellingOfTheRoot) {
  for (const std::string_view spelling : {"Div", "Div+Mul", "Reciprocal+Mul"}) {
    TestGraph g;
    const std::string x = g.Input(Random({2, 3, 8}));
    const std::string mean = g.Op("ReduceMean", {g.Op("Pow", {x, g.Scalar(2)}), g.Integers({-1})});
    const std::string root = g.Op("Sqrt", {g.Op("Add", {mean, g.Scalar(0.1)})});
    const std::string unit =
        spelling == "Div" ? g.Op("Div", {x, root})
                          : g.Op("Mul", {x, spelling == "Div+Mul" ? g.Op("Div", {g.Scalar(1), root})
                                                                  : g.Op("Reciprocal", {root})});
    const std::string y = g.Op("Mul", {g.Constant(Random({8})), unit});
    g.Expect({y}, absl::StrCat("Pow+ReduceMean+Add+Sqrt+", spelling, "+Mul"));
    EXPECT_EQ(Optimized(g.Build({y})).nodes.at(0).op.name(), "RMSNormalization");
  }
}

void ExpectRotation(const Dims& angles, double first_end, double second_start,
                    std::string_view labels) {
  TestGraph g;
  const std::string x = g.Input(Random({2, 3, 5, 8}));
  const auto slice = [&](double start, double end) {
    return g.Op("Slice", {x, g.Integers({start}), g.Integers({end}), g.Integers({-1})});
  };
  const std::string straight = g.Op("Mul", {x, g.Input(Random(angles))});
  const std::string first = slice(0, first_end);
  const std::string turned =
      g.Op("Concat", {g.Op("Neg", {slice(second_start, 99)}), first}, {{"axis", int64_t{-1}}});
  g.Expect({g.Op("Add", {straight, g.Op("Mul", {turned, g.Input(Random(angles))})})}, labels);
}

TEST(RotationFusion, FallsBackWhereTheHalvesOrTheAnglesAreNotTheUsual) {
  constexpr std::string_view kRotation = "Mul+Slice+Slice+Neg+Concat+Mul+Add";
  ExpectRotation({2, 1, 5, 8}, 4, 4, kRotation);
  ExpectRotation({2, 1, 5, 8}, 3, 3, kRotation);
  ExpectRotation({5, 1}, 4, 4, kRotation);
  ExpectRotation({8}, -4, 4, "Slice Slice Neg Concat {Mul+Mul+Add}");
}

TEST(RepeatedHeadsFusion, FallsBackWhereTheReshapeDoesSomethingElse) {
  for (const Doubles& merged : {Doubles{1, 6, 5, 4}, Doubles{1, 6, -1, 4}, Doubles{1, 1, 30, 4}}) {
    TestGraph g;
    const auto repeated = [&] {
      const std::string heads = g.Op("Unsqueeze", {g.Input(Random({1, 2, 5, 4})), g.Integers({2})});
      return g.Op("Reshape",
                  {g.Op("Expand", {heads, g.Integers({1, 1, 3, 1, 1})}), g.Integers(merged)});
    };
    const std::string keys = g.Op("Transpose", {repeated()}, {{"perm", Ints{0, 1, 3, 2}}});
    const std::string values = repeated();
    const std::string weights =
        g.Op("Softmax", {g.Op("MatMul", {g.Input(Random({1, 6, 2, 4})), keys})});
    g.Expect({g.Op("MatMul", {weights, values})},
             "Unsqueeze+Expand+Reshape+Transpose+Unsqueeze+Expand+Reshape+MatMul+Softmax+MatMul");
  }
}

class GeluFusion : public testing::Test {
 protected:
  std::string Gate(const std::string& scaled, double addend = 1) {
    return g.Op("Add", {g.Op("Erf", {scaled}), g.Scalar(addend)});
  }
  std::string Divided(double divisor = std::numbers::sqrt2) {
    return g.Op("Div", {x, g.Scalar(divisor)});
  }
  std::string Product(const std::string& a, const std::string& b, const std::string& c) {
    return g.Op("Mul", {g.Op("Mul", {a, b}), c});
  }

  TestGraph g;
  std::string x = g.Input(Random({3, 7}, -4, 4));
  std::string half = g.Scalar(0.5);
};

TEST_F(GeluFusion, FindsEveryGrouping) {
  const std::string gate = Gate(Divided());
  for (const std::string& y :
       {Product(x, gate, half), Product(x, half, gate), Product(half, gate, x)}) {
    g.Expect({y}, "Div+Erf+Add+Mul+Mul");
    EXPECT_EQ(Optimized(g.Build({y})).nodes.at(0).op.name(), "Gelu");
  }
  const std::string scaled = g.Op("Mul", {g.Scalar(std::numbers::sqrt2 / 2), x});
  g.Expect({Product(Gate(scaled), x, half)}, "Mul+Erf+Add+Mul+Mul");
}

TEST_F(GeluFusion, LeavesLookalikesAndValuesThatAreNeeded) {
  constexpr std::string_view kGeluApart = "{Div+Erf+Add+Mul+Mul}";
  const std::string gate = Gate(Divided());
  g.Expect({Product(x, gate, half), gate}, "{Div+Erf+Add} {Mul+Mul}");
  g.Expect({Product(x, Gate(Divided(1.41)), half)}, kGeluApart);
  g.Expect({Product(x, Gate(Divided(), 2), half)}, kGeluApart);
  g.Expect({Product(x, gate, g.Scalar(0.6))}, kGeluApart);
  g.Expect({Product(x, gate, g.Constant(Values({1, 1, 1}, {0.5})))}, kGeluApart);
  g.Expect({Product(g.Input(Random({3, 7})), gate, half)}, kGeluApart);
}

}  // namespace
}  // namespace tenon::test
