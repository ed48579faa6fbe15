#include <cstdint>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

TEST(MatMulFusion, TakesBiasAndActivationAtAnyRank) {
  for (const Dims& shape : {Dims{5}, Dims{3, 5}, Dims{2, 3, 5}}) {
    TestGraph g;
    const std::string product =
        g.Op("MatMul", {g.Input(Random(shape)), g.Constant(Random({5, 3}))});
    const std::string sum = g.Op("Add", {g.Constant(Random({3})), product});
    const std::string relu = g.Op("Relu", {sum});
    g.Expect({sum}, "MatMul+Add");
    g.Expect({relu}, "MatMul+Add+Relu");
    g.Expect({relu, sum}, "MatMul+Add Relu");
    g.Expect({relu, product}, "MatMul {Add+Relu}");
    g.Expect({g.Op("Clip", {relu, g.Scalar(-1), g.Scalar(1)})}, "{MatMul+Add+Relu+Clip}");
    g.Expect({g.Op("Clip", {product, g.Scalar(-1), g.Scalar(1)})}, "MatMul+Clip");
    g.Expect({g.Op("Add", {product, g.Constant(Random({1, 3}))})}, "MatMul+Add");
    g.Expect({g.Op("Add", {product, g.Input(Random({3}))})}, "MatMul+Add");
  }
}

TEST(MatMulFusion, NeedsAConstantFloatMatrix) {
  TestGraph g;
  const auto layer = [&](const std::string& weights, DType dtype) {
    const std::string product = g.Op("MatMul", {g.Input(Random({3, 3}, -4, 4, dtype)), weights});
    return g.Op("Add", {product, g.Constant(Random({3}, -4, 4, dtype))});
  };
  g.Expect({layer(g.Input(Random({3, 3})), DType::kF32)}, "MatMul Add");
  g.Expect({layer(g.Constant(Random({2, 3, 3})), DType::kF32)}, "MatMul Add");
  g.Expect({layer(g.Constant(Random({3, 3}, -4, 4, DType::kI32)), DType::kI32)}, "MatMul Add");
}

TEST(MatMulFusion, TakesAGemmThatIsAPlainLayer) {
  TestGraph g;
  const std::string x = g.Input(Random({3, 3}));
  const std::string weights = g.Constant(Random({3, 3}));
  const std::string bias = g.Constant(Random({3}));
  const auto layer = [&](const std::string& addend, const std::vector<Attribute>& attributes) {
    return g.Op("Relu", {g.Op("Gemm", {x, weights, addend}, attributes)});
  };
  g.Expect({layer(bias, {})}, "Gemm+Relu");
  g.Expect({layer(bias, {{"transB", int64_t{1}}})}, "Gemm+Relu");
  g.Expect({layer("", {{"beta", 2.0F}})}, "Gemm+Relu");
  g.Expect({layer(bias, {{"transA", int64_t{1}}})}, "Gemm Relu");
  g.Expect({layer(bias, {{"alpha", 2.0F}})}, "Gemm Relu");
  g.Expect({layer(bias, {{"beta", 2.0F}})}, "Gemm Relu");
  g.Expect({layer(g.Constant(Random({3, 1})), {})}, "Gemm Relu");
}

}  // namespace
}  // namespace tenon::test
