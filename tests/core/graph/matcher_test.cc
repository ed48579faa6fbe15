#include "core/graph/passes/matcher.h"

#include <string>

#include "gtest/gtest.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

using pattern::Any;
using pattern::Op;

enum Slot { kX, kNegated };

// Records in its operator whether the Neg was taken.
pattern::Result Marked(const pattern::Match& match) {
  return Fusion{.op_name = match.Has(kNegated) ? "Sin" : "Cos", .inputs = {match[kX]}};
}

class Matcher : public testing::Test {
 protected:
  template <size_t kSize>
  std::string Fused(const pattern::Pattern<kSize>& wanted, const Names& outputs) const {
    Graph graph = g.Build(outputs);
    const OptimizeOptions options;
    Rewriter rewriter(graph, options);
    Must(pattern::FuseAll(rewriter, wanted, Marked));
    std::move(rewriter).Finish();
    return absl::StrCat(Labels(graph), " = ", graph.nodes.back().op.name());
  }

  TestGraph g;
  std::string x = g.Input(Random({3}));
  std::string negated = g.Op("Neg", {x});
};

TEST_F(Matcher, ASlotIsOneValueAndOnlyAddAndMulCommute) {
  const std::string sum = g.Op("Add", {negated, x});
  EXPECT_EQ(Fused(Op("Add", Any(kX), Op("Neg", Any(kX))), {sum}), "Neg+Add = Cos");
  EXPECT_EQ(Fused(Op("Add", Any(kX), Op("Neg")).InOrder(), {sum}), "Neg Add = Add");
  EXPECT_EQ(Fused(Op("Add", Any(kX), Any(kX)), {sum}), "Neg Add = Add");
}

TEST_F(Matcher, DoesWithoutAnOptionalNodeThatOthersRead) {
  const std::string y = g.Op("Exp", {negated});
  constexpr auto kNeg = Op("Neg", Any(kX)).As(kNegated);
  EXPECT_EQ(Fused(Op("Exp", Maybe(kNeg)), {y}), "Neg+Exp = Sin");
  EXPECT_EQ(Fused(Op("Exp", Maybe(kNeg)), {y, negated}), "Neg Exp = Cos");
  EXPECT_EQ(Fused(Op("Exp", kNeg), {y, negated}), "Neg Exp = Exp");
  EXPECT_EQ(Fused(Op("Exp", kNeg.Shared()), {y, negated}), "Neg Neg+Exp = Sin");
}

TEST_F(Matcher, NeverReadsAValueThatItRemoves) {
  const std::string y = g.Op("Sub", {negated, negated});
  EXPECT_EQ(Fused(Op("Sub", Op("Neg"), Any(kX)), {y}), "Neg Sub = Sub");
}

}  // namespace
}  // namespace tenon::test
