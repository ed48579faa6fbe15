#include "core/ops/nn/recurrent.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

using AttributeType::kFloat;
using AttributeType::kInt;
using AttributeType::kString;
using AttributeType::kStrings;
using Kind = GateActivation::Kind;

// An activation takes the next of activation_alpha or activation_beta if it has a default for it.
struct ActivationSpec {
  const char* name;
  Kind kind;
  std::optional<float> alpha;
  std::optional<float> beta;
};

constexpr ActivationSpec kActivations[] = {
    {"Relu", Kind::kRelu},
    {"Tanh", Kind::kTanh},
    {"Sigmoid", Kind::kSigmoid},
    {"Affine", Kind::kAffine, 1, 0},
    {"LeakyRelu", Kind::kLeakyRelu, 0.01F},
    {"ThresholdedRelu", Kind::kThresholdedRelu, 1},
    {"ScaledTanh", Kind::kScaledTanh, 1, 1},
    {"HardSigmoid", Kind::kHardSigmoid, 0.2F, 0.5F},
    {"Elu", Kind::kElu, 1},
    {"Softsign", Kind::kSoftsign},
    {"Softplus", Kind::kSoftplus},
};

absl::StatusOr<const ActivationSpec*> FindActivation(std::string_view name) {
  for (const ActivationSpec& spec : kActivations) {
    if (absl::EqualsIgnoreCase(spec.name, name)) return &spec;
  }
  const auto print = [](std::string* out, const ActivationSpec& spec) { out->append(spec.name); };
  return InvalidError("'activations' must be among ", absl::StrJoin(kActivations, ", ", print),
                      ", got '", name, "'");
}

float TakeCoefficient(std::span<const float>& given, std::optional<float> fallback) {
  if (!fallback || given.empty()) return fallback.value_or(0);
  const float value = given.front();
  given = given.subspan(1);
  return value;
}

absl::Status ReadActivations(const Operator& op, RecurrentParams& params) {
  const bool plain = params.cell == CellKind::kRnn;
  for (auto& direction : params.activations)
    direction[0].kind = plain ? Kind::kTanh : Kind::kSigmoid;
  const std::span<const std::string> names = op.Strings("activations");
  if (names.empty()) return absl::OkStatus();
  const int64_t each = std::max<int64_t>(params.gates - 1, 1);
  const int64_t count = each * params.directions;
  // RNN's default in ONNX has two entries whatever the direction, and some files spell it out.
  if (std::ssize(names) != count && !(plain && names.size() == 2)) {
    return InvalidError("'activations' must have ", count, " values, got ", names.size());
  }
  std::span<const float> alphas = op.Floats("activation_alpha");
  std::span<const float> betas = op.Floats("activation_beta");
  for (int64_t i = 0; i < count; ++i) {
    TENON_ASSIGN_OR_RETURN(const ActivationSpec* spec, FindActivation(names[i]));
    params.activations[i / each][i % each] = {.kind = spec->kind,
                                              .alpha = TakeCoefficient(alphas, spec->alpha),
                                              .beta = TakeCoefficient(betas, spec->beta)};
  }
  return absl::OkStatus();
}

absl::Status ReadAttributes(const Operator& op, RecurrentParams& params) {
  const int64_t layout = op.Int("layout");
  if (layout != 0 && layout != 1) return InvalidError("'layout' must be 0 or 1, got ", layout);
  params.batch_first = layout == 1;
  params.directions = op.String("direction") == "bidirectional" ? 2 : 1;
  params.reverse = op.String("direction") == "reverse";
  params.linear_before_reset = op.Flag("linear_before_reset");
  params.input_forget = op.Flag("input_forget");
  params.clip = op.Has("clip") ? op.Float("clip") : std::numeric_limits<float>::infinity();
  if (!(params.clip > 0)) return InvalidError("'clip' must be positive, got ", params.clip);
  return ReadActivations(op, params);
}

template <CellKind kCell, int kGates>
absl::Status InferRecurrent(Problem& problem) {
  const Operator& op = *problem.op;
  RecurrentParams params = {.cell = kCell, .gates = kGates};
  TENON_RETURN_IF_ERROR(ReadAttributes(op, params));
  TENON_RETURN_IF_ERROR(CheckRank(problem, RecurrentParams::kX, 3));
  TENON_RETURN_IF_ERROR(CheckRank(problem, RecurrentParams::kR, 3));
  const View& x = problem.inputs[RecurrentParams::kX];
  const int64_t directions = params.directions;
  const int64_t steps = params.steps = x.shape[params.batch_first ? 1 : 0];
  const int64_t batch = params.batch = x.shape[params.batch_first ? 0 : 1];
  const int64_t hidden = params.hidden_size = problem.inputs[RecurrentParams::kR].shape[2];
  params.input_size = x.shape[2];
  if (op.Has("hidden_size") && op.Int("hidden_size") != hidden) {
    return InvalidError("'hidden_size' is ", op.Int("hidden_size"), ", but that of 'R' is ",
                        hidden);
  }
  const Dims state =
      params.batch_first ? Dims{batch, directions, hidden} : Dims{directions, batch, hidden};
  const std::array<Dims, 8> shapes = {x.shape,
                                      Dims{directions, kGates * hidden, params.input_size},
                                      Dims{directions, kGates * hidden, hidden},
                                      Dims{directions, kGates * hidden * 2},
                                      Dims{batch},
                                      state,
                                      state,
                                      Dims{directions, 3 * hidden}};
  for (size_t input = 0; input < problem.inputs.size(); ++input) {
    TENON_RETURN_IF_ERROR(CheckInputShape(problem, input, shapes[input]));
  }
  Dims sequence = state;
  sequence.insert(params.batch_first ? 1 : 0, steps);
  problem.SetOutput(RecurrentParams::kY, x.dtype, sequence);
  problem.SetOutput(RecurrentParams::kFinalH, x.dtype, state);
  problem.SetOutput(RecurrentParams::kFinalC, x.dtype, state);
  SetParams(problem, params);
  return absl::OkStatus();
}

constexpr OperandSpec kX = {"X", kFloats};
constexpr OperandSpec kW = {"W", kFloats, kWeight | kLikeFirst};
constexpr OperandSpec kR = {"R", kFloats, kWeight | kLikeFirst};
constexpr OperandSpec kB = {"B", kFloats, kOptional | kWeight | kLikeFirst};
constexpr OperandSpec kLengths = {"sequence_lens", {DType::kI32}, kOptional};
constexpr OperandSpec kInitialH = {"initial_h", kFloats, kOptional | kLikeFirst};
constexpr OperandSpec kY = {"Y", kFloats, kOptional};
constexpr OperandSpec kFinalH = {"Y_h", kFloats, kOptional};

constexpr AttributeSpec kAlphas = {"activation_alpha", AttributeType::kFloats};
constexpr AttributeSpec kBetas = {"activation_beta", AttributeType::kFloats};
constexpr AttributeSpec kNames = {"activations", kStrings};
constexpr AttributeSpec kClip = {"clip", kFloat};
constexpr AttributeSpec kDirection = {"direction", kString, "forward",
                                      "forward,reverse,bidirectional"};
constexpr AttributeSpec kHiddenSize = {"hidden_size", kInt};
constexpr AttributeSpec kLayout = {"layout", kInt, "0"};

constexpr OpDef kRecurrentOps[] = {
    {.name = "RNN",
     .summary = "A simple recurrent layer.",
     .inputs = {kX, kW, kR, kB, kLengths, kInitialH},
     .outputs = {kY, kFinalH},
     .attributes = {kAlphas, kBetas, kNames, kClip, kDirection, kHiddenSize, kLayout},
     .infer = InferRecurrent<CellKind::kRnn, 1>,
     .traits = kSumsProducts},
    {.name = "GRU",
     .summary = "A layer of gated recurrent units.",
     .inputs = {kX, kW, kR, kB, kLengths, kInitialH},
     .outputs = {kY, kFinalH},
     .attributes = {kAlphas,
                    kBetas,
                    kNames,
                    kClip,
                    kDirection,
                    kHiddenSize,
                    kLayout,
                    {"linear_before_reset", kInt, "0"}},
     .infer = InferRecurrent<CellKind::kGru, 3>,
     .traits = kSumsProducts},
    {.name = "LSTM",
     .summary = "A long short-term memory layer.",
     .inputs = {kX,
                kW,
                kR,
                kB,
                kLengths,
                kInitialH,
                {"initial_c", kFloats, kOptional | kLikeFirst},
                {"P", kFloats, kOptional | kLikeFirst}},
     .outputs = {kY, kFinalH, {"Y_c", kFloats, kOptional}},
     .attributes = {kAlphas,
                    kBetas,
                    kNames,
                    kClip,
                    kDirection,
                    kHiddenSize,
                    {"input_forget", kInt, "0"},
                    kLayout},
     .infer = InferRecurrent<CellKind::kLstm, 4>,
     .traits = kSumsProducts},
};

}  // namespace

std::span<const OpDef> RecurrentOps() { return kRecurrentOps; }

}  // namespace tenon
