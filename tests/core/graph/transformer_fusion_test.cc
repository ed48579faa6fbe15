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
  norm.g.Expect({norm.y, norm.centred}, kApart);
  norm.g.Expect({norm.y, norm.scaled}, "ReduceMean+Sub+Pow+ReduceMean+Add+Sqrt+Div+Mul Add");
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
