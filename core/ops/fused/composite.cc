#include "core/ops/fused/composite.h"

#include <algorithm>

#include "core/ops/fused/microsoft.h"
#include "core/ops/schema/validation.h"
#include "core/ops/tensor/random.h"

namespace tenon {
namespace {

absl::Status InferLoss(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckMinRank(problem, 0, 2));
  const View& scores = problem.inputs[0];
  Dims samples = scores.shape;
  samples.erase(1);
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 1, samples));
  TENON_RETURN_IF_ERROR(CheckInputShape(problem, 2, {scores.shape[1]}));
  problem.SetOutput(0, scores.dtype, problem.op->String("reduction") == "none" ? samples : Dims());
  problem.SetOutput(1, scores.dtype, scores.shape);
  return absl::OkStatus();
}

absl::Status InferWindow(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckOneElement(problem, 0));
  problem.SetOutput(0, problem.op->Type("output_datatype"), {ToIntegers(problem.inputs[0])[0]});
  return absl::OkStatus();
}

absl::Status InferCenterCropPad(Problem& problem) {
  const View& data = problem.inputs[0];
  TENON_ASSIGN_OR_RETURN(const Dims lengths, ReadDims(problem, 1));
  TENON_ASSIGN_OR_RETURN(
      const Dims axes,
      NormalizeAxes(problem.op->Has("axes") ? Dims(problem.op->Ints("axes")) : AllAxes(data.rank()),
                    data.rank()));
  if (lengths.size() != axes.size()) {
    return InvalidError("input 'shape' must have ", axes.size(), " values, got ", lengths.size());
  }
  Dims shape = data.shape;
  for (int i = 0; i < axes.size(); ++i) shape[axes[i]] = lengths[i];
  problem.SetOutput(0, data.dtype, shape);
  return absl::OkStatus();
}

absl::Status InferRandom(Problem& problem) {
  TENON_RETURN_IF_ERROR(CheckFloatTypeAttribute(*problem.op, "dtype"));
  problem.SetOutput(0, problem.op->Type("dtype"), Dims(problem.op->Ints("shape")));
  return absl::OkStatus();
}

absl::Status InferBernoulli(Problem& problem) {
  const View& input = problem.inputs[0];
  problem.SetOutput(0, problem.op->Has("dtype") ? problem.op->Type("dtype") : input.dtype,
                    input.shape);
  return absl::OkStatus();
}

absl::Status InferGated(Problem& problem) {
  problem.SetOutput(0, problem.inputs[0].dtype, problem.inputs[0].shape);
  return CheckInputShape(problem, 1, problem.inputs[0].shape);
}

constexpr AttributeSpec kRandomType = {"dtype", AttributeType::kDType, "f32"};
constexpr AttributeSpec kRandomShape = {"shape", AttributeType::kInts, kRequired};
constexpr AttributeSpec kReduction = {"reduction", AttributeType::kString, "mean", "none,sum,mean"};
constexpr AttributeSpec kIgnoreIndex = {"ignore_index", AttributeType::kInt};
constexpr OperandSpec kWindowSize = {"size", kIndices, kShaping};
constexpr AttributeSpec kWindowType = {"output_datatype", AttributeType::kDType, "f32"};
constexpr AttributeSpec kPeriodic = {"periodic", AttributeType::kInt, "1"};

constexpr OpDef kCompositeOps[] = {
    {.name = "NegativeLogLikelihoodLoss",
     .summary = "The weighted, negated score of each sample's target class.",
     .inputs = {{"input", kFloats},
                {"target", kIndices},
                {"weight", kFloats, kOptional | kLikeFirst}},
     .outputs = {{"loss"}},
     .attributes = {kIgnoreIndex, kReduction},
     .infer = InferLoss},
    {.name = "SoftmaxCrossEntropyLoss",
     .summary = "LogSoftmax followed by NegativeLogLikelihoodLoss.",
     .inputs = {{"scores", kFloats},
                {"labels", kIndices},
                {"weights", kFloats, kOptional | kLikeFirst}},
     .outputs = {{"output"}, {"log_prob", kFloats, kOptional}},
     .attributes = {kIgnoreIndex, kReduction},
     .infer = InferLoss},
    {.name = "HannWindow",
     .summary = "A Hann window.",
     .inputs = {kWindowSize},
     .outputs = {{"output"}},
     .attributes = {kWindowType, kPeriodic},
     .infer = InferWindow},
    {.name = "HammingWindow",
     .summary = "A Hamming window: alpha - beta * cos(angle).",
     .inputs = {kWindowSize},
     .outputs = {{"output"}},
     .attributes = {{"alpha", AttributeType::kFloat, "0.54"},
                    {"beta", AttributeType::kFloat, "0.46"},
                    kWindowType,
                    kPeriodic},
     .infer = InferWindow},
    {.name = "BlackmanWindow",
     .summary = "A Blackman window.",
     .inputs = {kWindowSize},
     .outputs = {{"output"}},
     .attributes = {kWindowType, kPeriodic},
     .infer = InferWindow},
    {.name = "GeGLU",
     .summary = "Gelu(A) * B.",
     .inputs = {{"A", kFloats}, {"B", kFloats, kLikeFirst}},
     .outputs = {{"Y"}},
     .attributes = {{"approximate", AttributeType::kString, "none", "none,tanh"}},
     .infer = InferGated},
    {.name = "SwiGLU",
     .summary = "Swish(A) * B.",
     .inputs = {{"A", kFloats}, {"B", kFloats, kLikeFirst}},
     .outputs = {{"Y"}},
     .attributes = {{"alpha", AttributeType::kFloat, "1"}},
     .infer = InferGated},
    {.name = "CenterCropPad",
     .summary = "Crops, or pads with zeros, to a shape, keeping the centre.",
     .inputs = {{"input_data"}, {"shape", kIndices, kShaping}},
     .outputs = {{"output_data"}},
     .attributes = {{"axes", AttributeType::kInts}},
     .infer = InferCenterCropPad},
    {.name = "Bernoulli",
     .summary = "1 with each element's probability, else 0.",
     .inputs = {{"input", kFloats}},
     .outputs = {{"output"}},
     .attributes = {{"dtype", AttributeType::kDType}, kSeedAttribute},
     .infer = InferBernoulli},
    {.name = "RandomNormal",
     .summary = "Normally distributed numbers.",
     .outputs = {{"output"}},
     .attributes = {kRandomType,
                    {"mean", AttributeType::kFloat, "0"},
                    {"scale", AttributeType::kFloat, "1"},
                    kSeedAttribute,
                    kRandomShape},
     .infer = InferRandom},
    {.name = "RandomUniform",
     .summary = "Uniformly distributed numbers.",
     .outputs = {{"output"}},
     .attributes = {kRandomType,
                    {"high", AttributeType::kFloat, "1"},
                    {"low", AttributeType::kFloat, "0"},
                    kSeedAttribute,
                    kRandomShape},
     .infer = InferRandom},
    {.name = "ai.onnx.preview.FlexAttention",
     .summary = "Attention whose scores and probabilities pass through subgraphs.",
     .inputs = {{"Q", kFloats},
                {"K", kFloats, kLikeFirst},
                {"V", kFloats, kLikeFirst},
                {"captured", kPlainDTypes, kOptional | kVariadic}},
     .outputs = {{"Y"}},
     .attributes = {{"scale", AttributeType::kFloat},
                    {"softmax_precision", AttributeType::kDType}}},
};

}  // namespace

std::span<const OpDef> CompositeOps() { return kCompositeOps; }

bool IsComposite(const OpDef& def) {
  const auto is_it = [&](const OpDef& each) { return &each == &def; };
  return std::ranges::any_of(kCompositeOps, is_it) || std::ranges::any_of(MicrosoftOps(), is_it);
}

}  // namespace tenon
