#include <cstdint>
#include <string>
#include <utility>

#include "core/formats/reader.h"
#include "gmock/gmock.h"
#include "tests/core/onnx/writer.h"

namespace tenon::test {
namespace {

using testing::ElementsAre;

absl::StatusOr<Graph> Read(const std::string& graph, int64_t opset = 21, int64_t ir_version = 10) {
  return ReadModelBytes(ModelBytes(graph, opset, ir_version), Heap());
}

std::string ReluGraph(const std::string& more = "") {
  return InputField("x") + NodeField("Relu", {"x"}, {"y"}, more) + OutputField("y");
}

TEST(ReadModel, SortsNodesAndTakesInitializersAsConstants) {
  const Graph graph = Must(Read(NodeField("Relu", {"sum"}, {"y"}, BytesField(3, "act")) +
                                NodeField("Add", {"x", "w"}, {"sum"}, BytesField(7, "ai.onnx")) +
                                Initializer(FloatTensor("w", {2}, {1, -5})) + InputField("w") +
                                InputField("x") + OutputField("y")));
  ASSERT_EQ(graph.inputs.size(), 1U);
  EXPECT_EQ(graph.nodes.at(0).Describe(), "node 'sum' (Add)");
  EXPECT_EQ(graph.nodes.at(1).Describe(), "node 'act' (Relu)");
  EXPECT_THAT(ToDoubles(Must(RunGraph(graph, {Values({2}, {2, 2})}))[0].view()), ElementsAre(3, 0));
}

TEST(ReadModel, KeepsDeclaredShapes) {
  const std::string shape = BytesField(1, BytesField(2, "batch")) + BytesField(1, IntField(1, 3)) +
                            BytesField(1, "") + BytesField(1, IntField(1, -7));
  const Graph graph = Must(Read(InputField("x", DType::kU8, BytesField(2, shape)) +
                                InputField("scalar", DType::kF32, BytesField(2, "")) +
                                InputField("any") + OutputField("x")));
  EXPECT_EQ(graph.inputs[0].dtype, DType::kU8);
  EXPECT_EQ(graph.inputs[0].shape, (Dims{-1, 3, -1, -1}));
  EXPECT_THAT(graph.inputs[0].symbols, ElementsAre("batch", "", "", ""));
  EXPECT_EQ(graph.inputs[1].shape, Dims{});
  EXPECT_FALSE(graph.inputs[2].shape.has_value());
}

TEST(ReadModel, RecordsInitializersThatAreInputs) {
  const std::string free = BytesField(2, BytesField(1, BytesField(2, "n")));
  const std::string wrong = BytesField(2, BytesField(1, IntField(1, 7)));
  const std::string sparse = BytesField(1, FloatTensor("s", {0}, {})) + PackedField(3, {4});
  const std::string fields =
      ReluGraph() + Initializer(FloatTensor("a", {2}, {1, 2})) +
      Initializer(FloatTensor("b", {1}, {3})) + Initializer(FloatTensor("c", {1}, {4})) +
      BytesField(15, sparse) + InputField("a", DType::kF32, free) +
      InputField("b", DType::kI64, wrong) + InputField("s") + InputField("s");
  for (const int64_t ir_version : {3, 10}) {
    const Graph graph = Must(Read(fields, 21, ir_version));
    EXPECT_EQ(graph.inputs.size(), 1U);
    ASSERT_EQ(graph.overridable.size(), 3U);
    EXPECT_EQ(graph.overridable[0].shape, Dims{Port::kFree});
    EXPECT_EQ(graph.overridable[1].shape, Dims{1});
    EXPECT_EQ(graph.overridable[1].dtype, DType::kF32);
    EXPECT_EQ(graph.values[graph.overridable[2].value].constant.view().shape, Dims{4});
  }
}

TEST(ReadModel, TakesANewerFormat) {
  const Graph graph = Must(Read(ReluGraph(BytesField(99, "new")) + IntField(98, 1), 29, 30));
  EXPECT_EQ(Labels(graph), "Relu");
  EXPECT_TRUE(graph.unsupported.empty());
  EXPECT_EQ(graph.later_opset, "");
}

TEST(ReadModel, ListsALaterOpset) {
  const Graph graph = Must(Read(ReluGraph(), 40));
  EXPECT_EQ(Labels(graph), "Relu");
  EXPECT_THAT(graph.later_opset, testing::HasSubstr("opset 40 is later than 29"));
  EXPECT_THAT(graph.unsupported, ElementsAre(graph.later_opset));

  EXPECT_THAT(Must(Read(ReluGraph(IntAttribute("gain", 2)), 40)).unsupported,
              ElementsAre(graph.later_opset, testing::HasSubstr("no attribute 'gain'")));
  ExpectError(Read(ReluGraph(BytesField(1, "x")), 40).status(), absl::StatusCode::kUnimplemented,
              graph.later_opset);
}

TEST(ReadModel, TurnsConstantNodesIntoConstants) {
  const auto read = [](const std::string& attribute) {
    const Graph graph = Must(Read(NodeField("Constant", {}, {"c"}, attribute) + OutputField("c")));
    EXPECT_TRUE(graph.nodes.empty());
    const View& view = graph.values.at(0).constant.view();
    return absl::StrCat(view, " ", ToDoubles(view).back());
  };
  EXPECT_EQ(read(OtherAttribute("value", 4, BytesField(5, FloatTensor("", {1, 2}, {1, 2})))),
            "f32[1, 2] 2");
  EXPECT_EQ(read(FloatAttribute("value_float", 1.5)), "f32[] 1.5");
  EXPECT_EQ(read(OtherAttribute("value_floats", 6, FloatField(7, 1) + FloatField(7, 3))),
            "f32[2] 3");
  EXPECT_EQ(read(IntAttribute("value_int", -4)), "i64[] -4");
  EXPECT_EQ(read(OtherAttribute("value_int", 2, "")), "i64[] 0");
  EXPECT_EQ(read(IntsAttribute("value_ints", {1, 2, 3})), "i64[3] 3");
  const std::string sparse = BytesField(1, FloatTensor("", {1}, {9})) +
                             BytesField(2, TensorHead("", DType::kI64, {1}) + IntField(7, 3)) +
                             IntField(3, 4);
  EXPECT_EQ(read(OtherAttribute("sparse_value", 11, BytesField(22, sparse))), "f32[4] 9");
  ExpectInvalid(Read(NodeField("Constant", {}, {"c"}) + OutputField("c")).status(), "node 'c'");
}

TEST(ReadModel, ListsAllThatIsUnsupported) {
  constexpr auto kString = static_cast<DType>(8);
  const std::string map = BytesField(11, BytesField(1, "table") + BytesField(2, BytesField(5, "")));
  const Graph graph = Must(
      Read(Initializer(TensorHead("words", kString, {0})) + InputField("x") + map +
           InputField("z", static_cast<DType>(14)) +
           NodeField("Frobnicate", {"x", "words"}, {"a"}, BytesField(3, "one")) +
           NodeField("Frobnicate", {"a"}, {"b"}, OtherAttribute("body", 5, BytesField(6, ""))) +
           NodeField("Relu", {"b"}, {"c"}, BytesField(7, "com.example")) +
           NodeField("FusedConv", {"c", "c"}, {"d"}) +
           NodeField("Cast", {"d"}, {"e"}, IntAttribute("to", 8)) + OutputField("e")));
  EXPECT_THAT(graph.unsupported,
              ElementsAre("dtype string is not supported (1 value, 'words')",
                          "map values are not supported (1 input, 'table')",
                          "dtype complex64 is not supported (1 input, 'z')",
                          "operator 'Frobnicate' is not supported (2 nodes, first 'one')",
                          "operator 'com.example.Relu' is not supported (1 node, 'c')",
                          "operator 'FusedConv' is not supported (1 node, 'd')",
                          "Cast attribute 'to': dtype string is not supported (1 node, 'e')"));
  EXPECT_EQ(Labels(graph), "Frobnicate Frobnicate com.example.Relu FusedConv Cast");
}

TEST(ReadModel, RefusesWhatIsInvalid) {
  ExpectInvalid(Read(ReluGraph(IntAttribute("gain", 2))).status(),
                "node 'y' (Relu): Relu has no attribute 'gain'");
  ExpectInvalid(Read(ReluGraph(BytesField(1, "x"))).status(), "node 'y' (Relu): expected 1 input");
  ExpectInvalid(Read(ReluGraph() + NodeField("Relu", {"x"}, {"y"})).status(), "defined twice");
  ExpectInvalid(Read(ReluGraph() + Initializer(FloatTensor("w", {3}, {1}))).status(),
                "initializer 'w': f32[3] needs 12 bytes");
}

TEST(ReadModel, GivesNamesThatAreValidText) {
  for (const auto& [given, expected] : {
           std::pair<std::string, std::string>{"größe/名/😀", "größe/名/😀"},
           {std::string("a\0b", 3), R"(a\x00b)"},
           {"\xff\xc0\xaf", R"(\xff\xc0\xaf)"},
           {"\xed\xa0\x80", R"(\xed\xa0\x80)"},
           {"\xf4\x90\x80\x80", R"(\xf4\x90\x80\x80)"},
           {"x\xe5\x90", R"(x\xe5\x90)"},
       }) {
    EXPECT_EQ(Must(Read(InputField(given) + OutputField(given))).outputs[0].name, expected);
  }
}

}  // namespace
}  // namespace tenon::test
