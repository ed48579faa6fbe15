// What is known of shapes before a run, and what the passes make of it.
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

constexpr int64_t kFree = Port::kFree;

class Types : public testing::Test {
 protected:
  std::string Length(const std::string& value, double axis) {
    return g.Op("Gather", {g.Op("Shape", {value}), g.Integers({axis})});
  }
  std::string List(const Names& parts) { return g.Op("Concat", parts, {{"axis", int64_t{0}}}); }
  bool FallsBack(const std::string& output) const {
    const Node last = Optimized(g.Build({output})).nodes.back();
    EXPECT_FALSE(last.replaced.empty());
    return last.falls_back;
  }

  TestGraph g;
  std::string x = g.Input(Random({2, 3, 8}), {kFree, kFree, 8});
};

TEST_F(Types, AFixedLengthFoldsBesideFreeOnes) {
  const std::string y = g.Op("MatMul", {g.Op("Relu", {x}), g.Constant(Random({8, 6}))});
  g.Expect({Length(y, 2)}, "");
  g.Expect({Length(y, 1)}, "Relu MatMul Shape Gather");
  g.Expect({Length(g.Op("Reshape", {y, g.Integers({0, 0, -1, 2})}), 2)}, "");
}

TEST_F(Types, ALengthThatIsClampedOrMayBroadcastStaysOpen) {
  const std::string head = g.Op("Slice", {x, g.Integers({0}), g.Integers({5}), g.Integers({1})});
  g.Expect({Length(head, 1)}, "Slice Shape Gather");
  g.Expect({Length(head, 2)}, "");
  const std::string sum = g.Op("Add", {g.Input(Random({1, 1, 8}), {kFree, kFree, 8}), x});
  g.Expect({g.Op("Reshape", {x, g.Op("Shape", {sum})})}, "Add Shape Reshape");
}

TEST_F(Types, AnEmptyPartOfAConcatHasNoSay) {
  const std::string empty = g.Input(Random({0, 5}), {kFree, 5});
  g.Expect({Length(List({empty, g.Input(Random({2, 7}), {kFree, kFree})}), 1)},
           "Concat Shape Gather");
  const std::string open = g.Input(Random({0, 5}), {kFree, kFree});
  g.Expect({Length(List({open, g.Input(Random({2, 7}), {2, 7})}), 1)}, "");
}

TEST_F(Types, AReshapeTakesItsOwnLengthsFromAnyValueThatHasThem) {
  const std::string y = g.Op("Neg", {x});
  g.Expect({g.Op("Reshape", {y, List({Length(x, 0), Length(x, 1), g.Integers({2, 4})})})},
           "Neg Reshape");
  g.Expect({g.Op("Reshape", {y, List({Length(x, 1), Length(x, 0), g.Integers({8})})})},
           "Neg Shape Gather Gather Concat Reshape");
}

TEST_F(Types, EqualListsOfLengthsAreMadeOnce) {
  const auto filled = [&](const std::string& like) {
    return g.Op("ConstantOfShape", {List({Length(like, 1), Length(like, 0)})});
  };
  g.Expect({filled(x), filled(g.Op("Neg", {x}))},
           "Shape Gather Gather Concat ConstantOfShape ConstantOfShape");
}

TEST_F(Types, AttentionFallsBackOnlyIfItsOperandsMayBroadcast) {
  const std::string scores = g.Op("MatMul", {x, g.Op("Transpose", {x}, {{"perm", Ints{0, 2, 1}}})});
  const auto blend = [&](const std::string& logits) {
    return g.Op("MatMul", {g.Op("Softmax", {logits}), x});
  };
  EXPECT_FALSE(FallsBack(blend(scores)));
  const std::string mask = g.Input(Random({2, 1, 3}), {kFree, 1, kFree});
  EXPECT_TRUE(FallsBack(blend(g.Op("Add", {scores, mask}))));
  g.Expect({blend(scores)}, "Transpose MatMul+Softmax+MatMul");
}

TEST_F(Types, LayerNormalizationFallsBackOnlyIfItsRowsMayBeShorter) {
  const auto normalized = [&](const std::string& input) {
    const auto mean = [&](const std::string& of) {
      return g.Op("ReduceMean", {of, g.Integers({2})});
    };
    const std::string centred = g.Op("Sub", {input, mean(input)});
    const std::string variance = mean(g.Op("Mul", {centred, centred}));
    const std::string deviation = g.Op("Sqrt", {g.Op("Add", {variance, g.Scalar(0.1)})});
    return g.Op("Mul", {g.Op("Div", {centred, deviation}), g.Constant(Random({8}))});
  };
  const Names outputs = {normalized(x), normalized(g.Input(Random({2, 3, 1}), {2, 3, kFree}))};
  EXPECT_FALSE(FallsBack(outputs[0]));
  EXPECT_TRUE(FallsBack(outputs[1]));
  for (const std::string& y : outputs)
    g.Expect({y}, "ReduceMean+Sub+Mul+ReduceMean+Add+Sqrt+Div+Mul");
}

}  // namespace
}  // namespace tenon::test
