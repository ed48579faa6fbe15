// Small files that ask for too much. Each is refused by the name of the limit, within the caps.

#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "tests/core/onnx/writer.h"
#include "tests/limits/capped.h"
#include "tests/limits/long_models.h"

namespace tenon::test {
namespace {

using absl::StatusCode;

void ExpectRefusal(const std::string& model, std::string_view words,
                   StatusCode code = StatusCode::kOutOfRange) {
  RunCapped([&] {
    const absl::StatusOr<ModelPtr> loaded = Load(model);
    ExpectError(loaded.ok() ? RunOnOne(*loaded).status() : loaded.status(), code, words);
  });
}

std::string ModelOf(const std::string& nodes) {
  return ModelBytes(InputField("x") + nodes + OutputField("y"));
}

std::string Repeated(std::string_view piece, int times) {
  std::string text(piece);
  while (text.size() < piece.size() * times) text += text;
  return text.substr(0, piece.size() * times);
}

std::string Integers(std::string_view name, const Ints& values) {
  return Initializer(TensorHead(name, DType::kI64, {std::ssize(values)}) + PackedField(7, values));
}

std::string Filled(const Ints& shape, const std::string& output = "y") {
  return Integers(output + " shape", shape) +
         NodeField("ConstantOfShape", {output + " shape"}, {output});
}

// A function from "x" to "y". The nodes are those of a graph, and get a function's field number.
std::string Function(const std::string& name, const Names& nodes, const std::string& more = "") {
  std::string fields = BytesField(1, name) + BytesField(4, "x") + BytesField(5, "y") + more;
  for (const std::string& node : nodes) fields += '\x3a' + node.substr(1);
  return BytesField(25, fields);
}

// f0 holds the leaf, and each later one calls the one before twice.
std::string Doubling(int levels, const std::string& leaf) {
  std::string functions = Function("f0", {leaf});
  for (int i = 0; i < levels; ++i) {
    const std::string inner = absl::StrCat("f", i);
    functions += Function(absl::StrCat("f", i + 1),
                          {NodeField(inner, {"x"}, {"half"}), NodeField(inner, {"half"}, {"y"})});
  }
  return ModelOf(NodeField(absl::StrCat("f", levels), {"x"}, {"y"})) + functions;
}

std::string NestedIfs(int depth) {
  std::string nodes = NodeField("Neg", {"x"}, {"y"});
  for (int i = 0; i < depth; ++i) {
    nodes = NodeField("If", {"true"}, {"y"},
                      OtherAttribute("then_branch", 5, BytesField(6, nodes + OutputField("y"))) +
                          OtherAttribute("else_branch", 5, BytesField(6, OutputField("x"))));
  }
  return ModelOf(NodeField("Cast", {"x"}, {"true"}, IntAttribute("to", 9)) + nodes);
}

TEST(Limits, Rank) {
  ExpectRefusal(ModelOf(Filled(Ints(9, 1))), "the rank limit of 8");
  ExpectRefusal(ModelOf(Initializer(FloatTensor("y", Ints(9, 1), {1}))), "only up to 8",
                StatusCode::kUnimplemented);
}

TEST(Limits, TensorSize) {
  constexpr int64_t kHalf = int64_t{1} << 32;
  ExpectRefusal(ModelOf(Filled({kHalf, kHalf})), "the limit of 2^44 elements");
  ExpectRefusal(ModelOf(Filled({INT64_MAX, INT64_MAX, 0})), "the limit of 2^44 elements");
  ExpectRefusal(ModelOf(Initializer(FloatTensor("y", {kHalf, kHalf}, {}))),
                "the limit of 2^44 elements");
  ExpectRefusal(ModelOf(Filled({kHalf, 1024})), "could not allocate",
                StatusCode::kResourceExhausted);
}

TEST(Limits, AnArenaOfMoreThan64Bits) {
  Names parts;
  std::string nodes = Integers("shape", {int64_t{1} << 44, 1, 1, 1}) +
                      NodeField("Cast", {"x"}, {"wide"}, IntAttribute("to", 11)) +
                      NodeField("Expand", {"wide", "shape"}, {"huge"});
  for (int i = 0; i < 1 << 17; ++i)
    nodes += NodeField("Neg", {"huge"}, {parts.emplace_back(absl::StrCat("v", i))});
  ExpectRefusal(ModelOf(nodes + NodeField("Sum", parts, {"y"})), "could not allocate",
                StatusCode::kResourceExhausted);
}

TEST(Limits, Nodes) {
  ExpectRefusal(ModelOf(Repeated(BytesField(1, ""), 50'000'000)), "the limit of 1000000 nodes");
  ExpectRefusal(ModelOf(BytesField(1, Repeated(BytesField(5, ""), 50'000'000))),
                "the limit of 4000000 nodes, attributes");
}

TEST(Limits, SubgraphNesting) {
  RunCapped([] { EXPECT_EQ(Must(RunOnOne(Must(Load(NestedIfs(64))))), -1); });
  ExpectRefusal(NestedIfs(65), "deeper than the limit of 64");
  ExpectRefusal(NestedIfs(5000), "deeper than the limit of 64");
}

TEST(Limits, FunctionNesting) {
  const std::string call = NodeField("f", {"x"}, {"y"});
  ExpectRefusal(ModelOf(call) + Function("f", {call}), "deeper than the limit of 64");
}

TEST(Limits, WhatFunctionsExpandTo) {
  const std::string neg = NodeField("Neg", {"x"}, {"y"});
  RunCapped([&] { EXPECT_EQ(Must(RunOnOne(Must(Load(Doubling(14, neg))))), 1); });
  ExpectRefusal(Doubling(60, neg), "the limit of 512 MiB");
  const std::string tensor = BytesField(5, FloatTensor("", {1 << 18}, std::vector<float>(1 << 18)));
  ExpectRefusal(Doubling(16, NodeField("Constant", {}, {"y"}, OtherAttribute("value", 4, tensor))),
                "the limit of 512 MiB");

  // Each call passes on a subgraph that holds its own twice, so no node is reached until the end.
  const std::string own = OtherAttribute("g", 5, BytesField(21, "g"));
  const std::string twice = BytesField(6, Repeated(NodeField("If", {}, {}, own), 2));
  const std::string call = NodeField("f", {"x"}, {"y"}, OtherAttribute("g", 5, twice));
  ExpectRefusal(ModelOf(NodeField("f", {"x"}, {"y"}, OtherAttribute("g", 5, BytesField(6, neg)))) +
                    Function("f", {call}, BytesField(6, "g")),
                "the limit of 512 MiB");
}

TEST(Limits, SparseTensorsTogether) {
  const auto sparse = [](std::string_view name, int64_t count) {
    return BytesField(15, BytesField(1, FloatTensor(name, {0}, {})) + PackedField(3, {count}));
  };
  ExpectRefusal(ModelOf(sparse("small", 1024) + sparse("y", 1 << 29)), "the limit of 2 GiB");
}

TEST(Limits, FoldingLeavesLongWorkToTheRun) {
  const std::string sums = ModelOf(
      Filled({2048}, "v") + NodeField("Einsum", {"v", "v", "v", "v"}, {"y"},
                                      OtherAttribute("equation", 3, BytesField(4, "a,b,c,d->"))));
  const std::string pool =
      ModelOf(Filled({1, 1, 1 << 20}, "v") +
              NodeField("MaxPool", {"v"}, {"y"}, IntsAttribute("kernel_shape", {1 << 19})));
  std::string chain = Filled({1 << 20}, "v0");
  for (int i = 0; i < 20'000; ++i)
    chain += NodeField("Neg", {absl::StrCat("v", i)}, {absl::StrCat("v", i + 1)});
  for (const std::string& model :
       {sums, pool, ModelOf(chain + NodeField("Neg", {"v20000"}, {"y"}))})
    RunCapped([&] { Must(Load(model)); });
}

TEST(Limits, FoldingLeavesLargeResultsToTheRun) {
  std::string nodes;
  for (int i = 0; i < 1000; ++i) {
    const std::string name = absl::StrCat("v", i);
    nodes += Filled({1 << 20}, name) + OutputField(name);
  }
  const std::string model = ModelOf(nodes + Filled({int64_t{1} << 40}));
  RunCapped([&] { EXPECT_LT(Must(Load(model))->context()->allocator()->peak_bytes(), 40 << 20); });
}

}  // namespace
}  // namespace tenon::test
