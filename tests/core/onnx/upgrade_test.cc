// Each old form is run, and held to what its own opset says that it gives.
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/reader.h"
#include "gmock/gmock.h"
#include "tests/core/onnx/writer.h"

namespace tenon::test {
namespace {

struct OldNode {
  int64_t opset;
  std::string_view op;
  std::string attributes;
  std::vector<Tensor> inputs;
  size_t outputs = 1;

  absl::StatusOr<Graph> Read() const {
    std::string fields;
    Names input_names;
    Names output_names;
    for (const Tensor& input : inputs) {
      input_names.push_back(absl::StrCat("x", input_names.size()));
      fields += InputField(input_names.back(), input.view().dtype);
    }
    while (output_names.size() < outputs) {
      output_names.push_back(absl::StrCat("y", output_names.size()));
      fields += OutputField(output_names.back());
    }
    fields += NodeField(op, input_names, output_names, attributes);
    return ReadModelBytes(ModelBytes(fields, opset), Heap());
  }

  // Of the last output, which has the dtype of the first input.
  void Expect(const Dims& shape, const Doubles& values) const {
    SCOPED_TRACE(absl::StrCat(op, "-", opset));
    for (const bool passes : {false, true}) {
      const Tensor output = Must(RunGraph(Must(Read()), inputs, passes)).back();
      EXPECT_EQ(output.view().dtype, inputs[0].view().dtype);
      EXPECT_EQ(output.view().shape, shape);
      EXPECT_THAT(ToDoubles(output.view()), testing::Pointwise(testing::DoubleNear(1e-6), values));
    }
  }
};

Doubles OneToFour() { return {1, 2, 3, 4}; }
Tensor Four(const Dims& shape, DType dtype = DType::kF32) {
  return Values(shape, OneToFour(), dtype);
}

TEST(Upgrade, GroupNormalizationHadAScaleAndBiasForEachGroup) {
  const std::string groups = IntAttribute("num_groups", 2) + FloatAttribute("epsilon", 0);
  OldNode{
      18, "GroupNormalization", groups, {Four({1, 4}), Values({2}, {1, 2}), Values({2}, {0, 10})}}
      .Expect({1, 4}, {-1, 1, 8, 12});
}

TEST(Upgrade, TheOrderOfLpPoolWasAFloat) {
  OldNode{1, "GlobalLpPool", FloatAttribute("p", 1), {Four({1, 1, 4})}}.Expect({1, 1, 1}, {10});
}

TEST(Upgrade, RecurrentLayersHadOutputSequence) {
  const Tensor one = Values({1, 1, 1}, {1});
  OldNode{6, "RNN", IntAttribute("output_sequence", 1), {one, one, one}}.Expect({1, 1, 1, 1},
                                                                                {std::tanh(1.0)});
}

TEST(Upgrade, MovesAttributesToInputs) {
  OldNode{4, "Reshape", IntsAttribute("shape", {-1, 2}), {Four({4})}}.Expect({2, 2}, OneToFour());
  OldNode{12, "Squeeze", IntsAttribute("axes", {0}), {Four({1, 4, 1})}}.Expect({4, 1}, OneToFour());
  OldNode{12, "Squeeze", "", {Four({1, 4, 1})}}.Expect({4}, OneToFour());
  OldNode{12, "Unsqueeze", IntsAttribute("axes", {-1}), {Four({4})}}.Expect({4, 1}, OneToFour());
  const std::string range = IntsAttribute("starts", {1}) + IntsAttribute("ends", {INT64_MAX});
  OldNode{9, "Slice", range, {Four({2, 2})}}.Expect({1, 2}, {3, 4});
  OldNode{9, "Slice", range + IntsAttribute("axes", {1}), {Four({2, 2})}}.Expect({2, 1}, {2, 4});
  OldNode{12, "Split", IntsAttribute("split", {1, 3}), {Four({4})}, 2}.Expect({3}, {2, 3, 4});
  OldNode{17, "Split", "", {Four({4})}, 2}.Expect({2}, {3, 4});
  OldNode{12, "ReduceSum", IntsAttribute("axes", {1}), {Four({2, 2})}}.Expect({2, 1}, {3, 7});
  OldNode{17, "ReduceMax", IntsAttribute("axes", {0}), {Four({2, 2})}}.Expect({1, 2}, {3, 4});
  OldNode{17, "ReduceMean", "", {Four({2, 2})}}.Expect({1, 1}, {2.5});
  OldNode{3, "Concat", "", {Four({1, 4})}}.Expect({1, 4}, OneToFour());
}

TEST(Upgrade, GivesFloatAttributesTheDTypeOfTheData) {
  for (const DType dtype : {DType::kF32, DType::kF64, DType::kF16}) {
    const Tensor x = Four({4}, dtype);
    OldNode{10, "Clip", FloatAttribute("min", 2) + FloatAttribute("max", 3), {x}}.Expect(
        {4}, {2, 2, 3, 3});
    OldNode{10, "Clip", FloatAttribute("max", 3), {x}}.Expect({4}, {1, 2, 3, 3});
    OldNode{10, "Pad", IntsAttribute("pads", {1, 0}) + FloatAttribute("value", 9), {x}}.Expect(
        {5}, {9, 1, 2, 3, 4});
  }
}

TEST(Upgrade, SoftmaxCoversAllAxesFromItsOwnOn) {
  const Tensor zeros = Values({2, 2, 2}, Doubles(8));
  OldNode{12, "Softmax", "", {zeros}}.Expect({2, 2, 2}, Doubles(8, 0.25));
  OldNode{12, "Softmax", IntAttribute("axis", -1), {zeros}}.Expect({2, 2, 2}, Doubles(8, 0.5));
  OldNode{12, "LogSoftmax", IntAttribute("axis", 0), {zeros}}.Expect({2, 2, 2},
                                                                     Doubles(8, -std::log(8)));
  OldNode{13, "Softmax", IntAttribute("axis", 1), {zeros}}.Expect({2, 2, 2}, Doubles(8, 0.5));
  OldNode{12, "Softmax", "", {Values({2, 3, 0}, {})}}.Expect({2, 3, 0}, {});
}

TEST(Upgrade, BroadcastsAsOpset6Did) {
  const std::string broadcast = IntAttribute("broadcast", 1);
  const std::vector<Tensor> inputs = {Four({2, 2}), Values({2}, {10, 20})};
  OldNode{6, "Add", broadcast, inputs}.Expect({2, 2}, {11, 22, 13, 24});
  OldNode{6, "Add", broadcast + IntAttribute("axis", 0), inputs}.Expect({2, 2}, {11, 12, 23, 24});
  OldNode{6, "Mul", broadcast + IntAttribute("axis", 1), inputs}.Expect({2, 2}, {10, 40, 30, 80});
  OldNode{6, "Gemm", broadcast, {inputs[0], inputs[0], inputs[1]}}.Expect({2, 2}, {17, 30, 25, 42});
  const Tensor negative = Values({1, 2, 2}, Doubles(4, -1));
  OldNode{6, "PRelu", "", {negative, inputs[1]}}.Expect({1, 2, 2}, {-10, -10, -20, -20});
  OldNode{7, "PRelu", "", {negative, inputs[1]}}.Expect({1, 2, 2}, {-10, -20, -10, -20});
  OldNode{6, "PRelu", "", {Values({1}, {-1}), Values({1}, {3})}}.Expect({1}, {-3});
  OldNode{5, "Relu", IntsAttribute("consumed_inputs", {0}), {Four({4})}}.Expect({4}, OneToFour());
}

TEST(Upgrade, RunsInferenceForms) {
  const std::string is_test = IntAttribute("is_test", 1);
  OldNode{6, "Dropout", is_test + FloatAttribute("ratio", 0.5), {Four({4})}}.Expect({4},
                                                                                    OneToFour());
  OldNode{9, "Dropout", "", {Four({4})}, 2}.Expect({4}, {1, 1, 1, 1});

  const Tensor each = Four({2, 2});
  const Tensor ones = Values({2, 2}, Doubles(4, 1));
  OldNode{8,
          "BatchNormalization",
          FloatAttribute("epsilon", 0) + IntAttribute("spatial", 0),
          {Four({1, 2, 2}), each, each, ones, ones}}
      .Expect({1, 2, 2}, {1, 4, 9, 16});
}

TEST(Upgrade, RenamesGridSampleModes) {
  const std::vector<Tensor> inputs = {Four({1, 1, 1, 4}), Values({1, 1, 1, 2}, {-0.5, 0})};
  OldNode{16, "GridSample", "", inputs}.Expect({1, 1, 1, 1}, {1.5});
  for (const auto& [mode, value] : {std::pair("bilinear", 1.5), {"bicubic", 1.5}, {"nearest", 1}}) {
    OldNode{19, "GridSample", OtherAttribute("mode", 3, BytesField(4, mode)), inputs}.Expect(
        {1, 1, 1, 1}, {value});
  }
}

TEST(Upgrade, RefusesAnAttributeOfTheWrongOpsetOrType) {
  ExpectInvalid(OldNode{13, "Squeeze", IntsAttribute("axes", {0}), {Four({4})}}.Read().status(),
                "no attribute 'axes'");
  ExpectInvalid(OldNode{12, "Squeeze", FloatAttribute("axes", 0), {Four({4})}}.Read().status(),
                "node 'y0' (Squeeze): attribute 'axes' has the wrong type");
}

}  // namespace
}  // namespace tenon::test
