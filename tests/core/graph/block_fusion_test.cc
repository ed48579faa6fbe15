// Residuals, activations, gates, bottlenecks and attention.
#include <cmath>
#include <numbers>
#include <string>

#include "gtest/gtest.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

class BlockFusion : public testing::Test {
 protected:
  std::string Pointwise(const std::string& input, int64_t from = 4, int64_t to = 4) {
    return g.Op("Conv",
                {input, g.Constant(Random({to, from, 1, 1}, -1, 1)), g.Constant(Random({to}))});
  }
  std::string Depthwise(const std::string& input) {
    return g.Op("Conv", {input, g.Constant(Random({4, 1, 3, 3}))},
                {{"group", int64_t{4}}, {"pads", Ints{1, 1, 1, 1}}});
  }

  TestGraph g;
  std::string x = g.Input(Random({2, 4, 4, 4}));
};

TEST_F(BlockFusion, OnlyZerosAroundAnImageBecomePadding) {
  const auto padded = [&](std::initializer_list<double> pads, double value, const char* mode) {
    return Depthwise(g.Op("Pad", {x, g.Constant(Values({8}, pads, DType::kI64)), g.Scalar(value)},
                          {{"mode", std::string(mode)}}));
  };
  g.Expect({padded({0, 0, 1, 0, 0, 0, 2, 3}, 0, "constant")}, "Pad+Conv");
  g.Expect({padded({0, 0, 1, 0, 0, 0, 2, 3}, 1, "constant")}, "Pad Conv");
  g.Expect({padded({0, 0, 1, 0, 0, 0, 2, 3}, 0, "edge")}, "Pad Conv");
  g.Expect({padded({0, 0, -1, 0, 0, 0, 2, 3}, 0, "constant")}, "Pad Conv");
  g.Expect({padded({1, 0, 1, 0, 0, 0, 2, 3}, 0, "constant")}, "Pad Conv");
}

TEST_F(BlockFusion, AResidualMayBroadcastEitherWay) {
  for (const Dims& shape : {Dims{2, 4, 4, 4}, Dims{4, 1}, Dims{3, 1, 1, 1, 4}}) {
    g.Expect({g.Op("Relu", {g.Op("Add", {g.Input(Random(shape)), Pointwise(x)})})},
             "Conv+Add+Relu");
  }
  g.Expect({g.Op("Add", {Pointwise(g.Op("GlobalAveragePool", {x})), x})},
           "GlobalAveragePool Conv+Add");
}

TEST_F(BlockFusion, AResidualComesOnceAndBeforeTheActivation) {
  const std::string conv = Pointwise(x);
  g.Expect({g.Op("Add", {conv, conv})}, "{Conv+Add}");
  g.Expect({g.Op("Add", {conv, x}), conv}, "Conv Add");
  g.Expect({g.Op("Add", {g.Op("Relu", {conv}), x})}, "{Conv+Relu+Add}");
  g.Expect({g.Op("Add", {g.Op("Add", {conv, x}), x})}, "{Conv+Add+Add}");
  g.Expect({g.Op("Add", {conv, Pointwise(x)})}, "Conv Conv+Add");
}

TEST_F(BlockFusion, TakesEachActivationAsItIsSpelled) {
  const std::string conv = Pointwise(x);
  for (const std::string name :
       {"Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Sigmoid", "Swish"}) {
    g.Expect({g.Op(name, {conv})}, "{Conv+" + name + "}");
  }
  g.Expect({g.Op("Swish", {conv}, {{"alpha", 2.0F}})}, "{Conv+Swish}");
  g.Expect({g.Op("Mul", {g.Op("Sigmoid", {conv}), conv})}, "{Conv+Sigmoid+Mul}");
  g.Expect({g.Op("Mul", {conv, g.Op("HardSigmoid", {conv}, {{"alpha", 1.0F / 6}})})},
           "{Conv+HardSigmoid+Mul}");
  g.Expect({g.Op("Mul", {conv, g.Op("HardSigmoid", {conv})})}, "{Conv+HardSigmoid+Mul}");
  const std::string cubic =
      g.Op("Add", {conv, g.Op("Mul", {g.Op("Pow", {conv, g.Scalar(3)}), g.Scalar(0.044715)})});
  const std::string gate =
      g.Op("Tanh", {g.Op("Mul", {cubic, g.Scalar(std::sqrt(2 / std::numbers::pi))})});
  g.Expect({g.Op("Mul", {g.Op("Mul", {conv, g.Scalar(0.5)}), g.Op("Add", {gate, g.Scalar(1)})})},
           "{Conv+Pow+Mul+Add+Mul+Tanh+Mul+Add+Mul}");
}

TEST_F(BlockFusion, AGateMustComeFromTheWholeImageThatItScales) {
  const auto excite = [&](const std::string& squeezed, int64_t gates) {
    const std::string gate =
        g.Op("Sigmoid", {Pointwise(g.Op("Relu", {Pointwise(squeezed, 4, 2)}), 2, gates)});
    return Pointwise(g.Op("Mul", {gate, x}));
  };
  g.Expect({excite(g.Op("GlobalAveragePool", {x}), 4)},
           "GlobalAveragePool Conv+Relu {Conv+Sigmoid} Mul+Conv");
  g.Expect({excite(g.Op("ReduceMean", {x, g.Integers({-1, 2})}), 4)},
           "ReduceMean Conv+Relu {Conv+Sigmoid} Mul+Conv");
  g.Expect({excite(g.Op("ReduceMean", {x, g.Integers({2})}), 4)},
           "ReduceMean Conv+Relu {Conv+Sigmoid+Mul} Conv");
  g.Expect({excite(g.Op("GlobalAveragePool", {x}), 1)},
           "GlobalAveragePool Conv+Relu {Conv+Sigmoid+Mul} Conv");
  g.Expect({excite(g.Op("GlobalAveragePool", {g.Input(Random({1, 4, 2, 2}))}), 4)},
           "GlobalAveragePool Conv+Relu {Conv+Sigmoid+Mul} Conv");
}

TEST_F(BlockFusion, ABottleneckTakesWhatNobodyElseReads) {
  const std::string wide = g.Op("HardSwish", {Pointwise(x)});
  const std::string filtered = g.Op("Relu", {Depthwise(wide)});
  const std::string sum = g.Op("Add", {Pointwise(filtered), x});
  g.Expect({sum}, "Conv+HardSwish+Conv+Relu+Conv+Add");
  g.Expect({sum, wide}, "{Conv+HardSwish} Conv+Relu+Conv+Add");
  g.Expect({sum, filtered}, "Conv+HardSwish+Conv+Relu Conv+Add");
  g.Expect({g.Op("Relu", {sum})}, "Conv+HardSwish+Conv+Relu+Conv+Add+Relu");
  g.Expect({g.Op("PRelu", {sum, g.Constant(Random({4, 1, 1}))})},
           "{Conv+HardSwish+Conv+Relu+Conv+Add+PRelu}");
  g.Expect({g.Op("Add", {Pointwise(filtered), wide})}, "{Conv+HardSwish} Conv+Relu+Conv+Add");
}

class AttentionFusion : public testing::Test {
 protected:
  std::string Blend(const std::string& weights) { return g.Op("MatMul", {weights, v}); }

  TestGraph g;
  std::string q = g.Input(Random({2, 3, 5, 4}));
  std::string k = g.Input(Random({2, 3, 4, 5}));
  std::string v = g.Input(Random({2, 3, 5, 6}));
  std::string scores = g.Op("MatMul", {q, k});
};

TEST_F(AttentionFusion, TakesEachExportersSpelling) {
  const std::string mask = g.Input(Values({5}, {0, -INFINITY, 1, -3.4e38, 0}));
  g.Expect({Blend(g.Op("Softmax", {scores}))}, "MatMul+Softmax+MatMul");
  const std::string masked = g.Op("Add", {mask, g.Op("Div", {scores, g.Scalar(2)})});
  g.Expect({Blend(g.Op("Softmax", {masked}))}, "MatMul+Div+Add+Softmax+MatMul");
  const std::string rows = g.Op("Softmax", {g.Op("Flatten", {masked}, {{"axis", int64_t{3}}})});
  g.Expect({Blend(g.Op("Reshape", {rows, g.Op("Shape", {masked})}))},
           "MatMul+Div+Add+Flatten+Softmax+Shape+Reshape+MatMul");
  const std::string factor = g.Op("Sqrt", {g.Input(Values({1}, {0.3}))});
  const std::string scaled =
      g.Op("MatMul", {g.Op("Mul", {q, factor}), g.Op("Mul", {k, g.Scalar(0.5)})});
  g.Expect({Blend(g.Op("Softmax", {scaled}))}, "Sqrt Mul+Mul+MatMul+Softmax+MatMul");
}

TEST_F(AttentionFusion, AQueryThatSeesNothingGivesNaNUnlessGuarded) {
  const std::string mask = g.Input(Values({5, 1}, {0, -INFINITY, 0, -3.4e38, 0}));
  const std::string weights = g.Op("Softmax", {g.Op("Add", {scores, mask})});
  g.Expect({Blend(weights)}, "MatMul+Add+Softmax+MatMul");
  g.Expect({Blend(g.Op("Where", {g.Op("IsNaN", {weights}), g.Scalar(0), weights}))},
           "MatMul+Add+Softmax+IsNaN+Where+MatMul");
}

TEST_F(AttentionFusion, FallsBackOrStaysApartWhereItWouldDiffer) {
  g.Expect({Blend(g.Op("Softmax", {scores}, {{"axis", int64_t{2}}}))}, "MatMul+Softmax+MatMul");
  g.Expect({Blend(g.Op("Softmax", {g.Op("MatMul", {q, g.Input(Random({4, 5}))})}))},
           "MatMul+Softmax+MatMul");
  g.Expect({Blend(g.Op("Softmax", {g.Op("Add", {scores, g.Input(Random({2, 1, 1, 1, 5}))})}))},
           "MatMul+Add+Softmax+MatMul");
  const std::string weights = g.Op("Softmax", {scores});
  g.Expect({Blend(weights), weights}, "MatMul Softmax MatMul");
  g.Expect({g.Op("MatMul", {weights, weights})}, "MatMul Softmax MatMul");
  g.Expect({Blend(g.Op("Softmax", {g.Op("Add", {scores, scores})}))}, "MatMul Add Softmax MatMul");
}

}  // namespace
}  // namespace tenon::test
