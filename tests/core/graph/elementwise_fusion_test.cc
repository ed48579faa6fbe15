#include <cstdint>
#include <string>

#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

class ElementwiseFusion : public testing::Test {
 protected:
  std::string Parameter(const Dims& shape = {4}) { return g.Constant(Random(shape, 0.5, 2)); }
  std::string Normalize(const std::string& input) {
    return g.Op("BatchNormalization", {input, Parameter(), Parameter(), Parameter(), Parameter()});
  }
  std::string Cast(const std::string& input, DType to) {
    return g.Op("Cast", {input}, {{"to", static_cast<int64_t>(to)}});
  }
  std::string Conv() { return g.Op("Conv", {x, Parameter({4, 4, 1, 1})}); }
  std::string Mish(const std::string& input) {
    return g.Op("Mul", {input, g.Op("Tanh", {g.Op("Softplus", {input})})});
  }

  TestGraph g;
  // A parameter on the wrong axis would still broadcast.
  std::string x = g.Input(Random({2, 4, 4, 4}));
  std::string y = g.Input(Random({2, 4, 4, 4}));
};

TEST_F(ElementwiseFusion, JoinsChainsAndDiamonds) {
  g.Expect({g.Op("Relu", {Normalize(x)})}, "{BatchNormalization+Relu}");
  g.Expect({Mish(g.Op("Sub", {x, y}))}, "{Sub+Softplus+Tanh+Mul}");
  const std::string gate = g.Op("Sigmoid", {y});
  const std::string kept = g.Op("Mul", {gate, x});
  const std::string rest = g.Op("Mul", {g.Op("Sub", {g.Scalar(1), gate}), y});
  g.Expect({g.Op("Add", {kept, rest})}, "{Sigmoid+Mul+Sub+Mul+Add}");
}

TEST_F(ElementwiseFusion, NeverSwallowsAValueThatIsNeeded) {
  const std::string sum = g.Op("Add", {x, y});
  g.Expect({Mish(sum), sum}, "Add {Softplus+Tanh+Mul}");
  const std::string square = g.Op("Mul", {x, x});
  g.Expect({g.Op("Neg", {g.Op("Add", {square, g.Op("Softmax", {square})})})},
           "Mul Softmax {Add+Neg}");
}

TEST_F(ElementwiseFusion, BroadcastsAsItsNodesDo) {
  const std::string small = g.Op("Exp", {g.Input(Random({4, 1, 1}))});
  g.Expect({g.Op("Mul", {x, small})}, "{Exp+Mul}");
  // The channels of the normalised tensor are not axis 1 of the result.
  g.Expect({g.Op("Add", {Normalize(g.Input(Random({4, 4}))), x})}, "{BatchNormalization+Add}");
  g.Expect({g.Op("Abs", {g.Op("Add", {x, Parameter({1, 1, 1, 1, 1})})})}, "{Add+Abs}");
}

TEST_F(ElementwiseFusion, LeavesWhatComputesAParameter) {
  const std::string bound = g.Op("Abs", {g.Input(Random({1}))});
  g.Expect({g.Op("Clip", {g.Op("Neg", {x}), "", bound})}, "Abs {Neg+Clip}");
}

TEST_F(ElementwiseFusion, MixesDTypes) {
  const std::string mask = g.Op("And", {g.Op("Greater", {x, y}), g.Op("Less", {x, g.Scalar(1)})});
  g.Expect({g.Op("Where", {mask, x, g.Scalar(-9)})}, "{Greater+Less+And+Where}");
  const std::string rounded = g.Op("Round", {g.Op("Div", {x, g.Scalar(0.01)})});
  g.Expect({Cast(g.Op("Clip", {rounded, g.Scalar(-128), g.Scalar(127)}), DType::kI8)},
           "{Div+Round+Clip+Cast}");
}

TEST_F(ElementwiseFusion, PutsNoJumpAfterAnInexactFunction) {
  g.Expect({g.Op("Floor", {g.Op("Neg", {g.Op("Exp", {x})})})}, "Exp {Neg+Floor}");
  g.Expect({g.Op("Floor", {g.Op("Sum", {x, y, x})})}, "Sum Floor");
  g.Expect({g.Op("Where", {g.Op("Less", {x, y}), g.Op("Exp", {x}), y})}, "{Less+Exp+Where}");
  const std::string conv = Conv();
  g.Expect({g.Op("Where", {g.Op("Less", {conv, y}), conv, y})}, "Conv {Less+Where}");
}

TEST_F(ElementwiseFusion, EndsAtCodes) {
  const std::string scale = g.Scalar(1.0 / 128);
  const auto requantized = [&](const char* op, const std::string& codes) {
    return g.Op("QuantizeLinear", {g.Op(op, {g.Op("DequantizeLinear", {codes, scale})}), scale});
  };
  const std::string codes = g.Input(Values({5}, {0, 7, 100, 128, 255}, DType::kU8));
  g.Expect({requantized("Tanh", requantized("Sigmoid", codes))},
           "{DequantizeLinear+Sigmoid+QuantizeLinear} {DequantizeLinear+Tanh+QuantizeLinear}");
}

TEST_F(ElementwiseFusion, CutsALongChainIntoPrograms) {
  std::string value = x;
  for (int i = 0; i < 100; ++i) value = g.Op(i % 2 == 0 ? "Add" : "Max", {value, Parameter()});
  const Graph fused = Optimized(g.Build({value}));
  EXPECT_EQ(fused.nodes.size(), 4U);
  g.Expect({value}, Labels(fused));
}

TEST_F(ElementwiseFusion, HangsOnAProduct) {
  g.Expect({Mish(Conv())}, "{Conv+Softplus+Tanh+Mul}");
  g.Expect({g.Op("PRelu", {Conv(), Parameter({4, 1, 1})})}, "{Conv+PRelu}");
  g.Expect({g.Op("Add", {g.Op("Swish", {Conv()}), y})}, "{Conv+Swish+Add}");
  const std::string gate = g.Op("Swish", {g.Op("MatMul", {x, Parameter({4, 9})})});
  g.Expect({g.Op("Mul", {gate, g.Op("MatMul", {x, Parameter({4, 9})})})},
           "MatMul {MatMul+Swish+Mul}");
}

TEST_F(ElementwiseFusion, AnOperandMayBeLargerThanTheProduct) {
  const std::string pooled = g.Op("Conv", {g.Op("GlobalMaxPool", {x}), Parameter({4, 4, 1, 1})});
  g.Expect({g.Op("Mul", {g.Op("Sigmoid", {pooled}), y})}, "GlobalMaxPool {Conv+Sigmoid+Mul}");
}

TEST_F(ElementwiseFusion, ReportsAnIntegerDivisionByZero) {
  TestGraph integers;
  const Tensor sample = Values({2}, {3, 1}, DType::kI32);
  const std::string input = integers.Input(sample);
  const Graph graph =
      integers.Build({integers.Op("Div", {input, integers.Op("Sub", {input, input})})});
  EXPECT_EQ(Labels(Optimized(graph)), "{Sub+Div}");
  ExpectInvalid(RunGraph(graph, {sample}, /*passes=*/true).status(), "integer division by zero");
}

}  // namespace
}  // namespace tenon::test
