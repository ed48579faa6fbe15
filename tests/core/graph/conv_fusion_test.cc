#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

// Every Conv here gives [2, 4, 4, 4], so that a constant on the wrong axis still broadcasts.
class ConvFusion : public testing::Test {
 protected:
  std::string Conv(const std::string& bias = "") {
    return g.Op("Conv", {x, weights, bias}, {{"group", int64_t{2}}, {"pads", Ints{1, 1, 1, 1}}});
  }
  std::string Parameter(const Dims& shape = {4}) { return g.Constant(Random(shape)); }
  std::string Normalize(const std::string& input, const Tensor& variance = Random({4}, 0.1, 2),
                        float epsilon = 0.01F) {
    return g.Op("BatchNormalization",
                {input, Parameter(), Parameter(), Parameter(), g.Constant(variance)},
                {{"epsilon", epsilon}});
  }

  TestGraph g;
  std::string x = g.Input(Random({2, 6, 4, 4}));
  std::string weights = Parameter({4, 3, 3, 3});
};

TEST_F(ConvFusion, FoldsBatchNormalization) {
  g.Expect({Normalize(Conv())}, "Conv+BatchNormalization");
  g.Expect({g.Op("Relu", {Normalize(Conv(Parameter()))})}, "Conv+BatchNormalization+Relu");
}

TEST_F(ConvFusion, LeavesSharedWeightsAsTheyWere) {
  g.Expect({Normalize(Conv()), Conv(), Normalize(Conv())},
           "Conv+BatchNormalization Conv Conv+BatchNormalization");
}

TEST_F(ConvFusion, FoldsMulAndAddByChannelAlone) {
  const std::string scaled = g.Op("Mul", {Parameter({4, 1, 1}), Conv(Parameter())});
  g.Expect({g.Op("Add", {scaled, Parameter({1, 4, 1, 1})})}, "Conv+Mul+Add");
  g.Expect({g.Op("Mul", {Conv(), g.Scalar(-3)})}, "Conv+Mul");
  for (const Dims& shape : {Dims{4}, Dims{4, 1}, Dims{2, 4, 1, 1}, Dims{1, 1, 4, 1, 1}}) {
    g.Expect({g.Op("Add", {Conv(), Parameter(shape)})}, "Conv+Add");  // As a residual.
  }
  const std::string conv = Conv();
  g.Expect({g.Op("Mul", {conv, conv})}, "{Conv+Mul}");
}

TEST_F(ConvFusion, DoesNotFoldWhatVariesOrOverflows) {
  g.Expect({Normalize(Conv(g.Input(Random({4}))))}, "Conv BatchNormalization");
  g.Expect({g.Op("Mul", {Conv(), g.Scalar(INFINITY)})}, "{Conv+Mul}");
  g.Expect({Normalize(Conv(), Values({4}, {1, -1, 1, 1}))}, "{Conv+BatchNormalization}");
}

TEST_F(ConvFusion, FusesOneActivationWithConstantBounds) {
  g.Expect({g.Op("Clip", {Conv(), g.Scalar(-1), g.Scalar(3)})}, "Conv+Clip");
  g.Expect({g.Op("Clip", {Conv(), "", g.Scalar(-1)})}, "Conv+Clip");
  g.Expect({g.Op("Clip", {Conv(), g.Scalar(3), g.Scalar(1)})}, "{Conv+Clip}");
  g.Expect({g.Op("Clip", {Conv(), g.Input(Values({}, {1}))})}, "{Conv+Clip}");
  g.Expect({g.Op("Relu", {g.Op("Clip", {Conv(), "", g.Scalar(-1)})})}, "{Conv+Clip+Relu}");
  g.Expect({Normalize(g.Op("Relu", {Conv()}))}, "{Conv+Relu+BatchNormalization}");
}

TEST_F(ConvFusion, NeverSwallowsAValueThatIsNeeded) {
  const std::string conv = Conv();
  const std::string normal = Normalize(conv);
  const std::string relu = g.Op("Relu", {normal});
  g.Expect({relu, conv}, "Conv {BatchNormalization+Relu}");
  g.Expect({relu, normal}, "Conv+BatchNormalization Relu");
  g.Expect({relu, g.Op("Identity", {normal})}, "Conv+BatchNormalization Relu");
  g.Expect({g.Op("Sub", {relu, conv})}, "{Conv+BatchNormalization+Relu+Sub}");
}

TEST_F(ConvFusion, KeepsTheOriginalsConstantsOnlyOnRequest) {
  const Graph graph = g.Build({g.Op("Relu", {Normalize(Conv())})});
  for (const bool keep : {false, true}) {
    const Graph fused = Optimized(graph, keep);
    const Node& node = fused.nodes.at(0);
    EXPECT_EQ(node.op.name(), "FusedConv");
    EXPECT_FALSE(node.falls_back);
    ASSERT_EQ(node.replaced.size(), 3U);
    for (size_t i = 0; i < 3; ++i) {
      EXPECT_EQ(node.replaced[i].inputs, graph.nodes[i].inputs);
      EXPECT_TRUE(node.replaced[i].replaced.empty());
    }
    EXPECT_EQ(std::ranges::count_if(fused.values, &Tensor::present, &Value::constant),
              keep ? 7 : 2);
  }
}

}  // namespace
}  // namespace tenon::test
