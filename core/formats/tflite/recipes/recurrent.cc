// LSTM, RNN and SVDF. ONNX's LSTM cannot clip its cell, project or normalise, so the first two are
// one product for all the inputs, and a Scan for the rest.
#include <array>

#include "core/formats/tflite/subgraph.h"

namespace tenon::tflite {
namespace {

// One direction of a layer, by the positions of its inputs.
struct Pass {
  size_t weights;
  size_t state;
  bool backward = false;
};

struct Layer {
  Activation activation;
  int64_t time_axis = 0;
  float cell_clip = 0;
  float projection_clip = 0;
  bool has_diagonal_weights = false;
  bool normalizes = false;
};

using PassFunction = ValueId (*)(Translation& op, const Layer& layer, const Pass& pass, ValueId x);

// The weights and the states are real values here. A quantised state is rounded after each step.
class Recurrence : public Body {
 public:
  explicit Recurrence(Translation& op) : Body(op), op_(op) {}

  ValueId AddState(size_t input) {
    states_.push_back(input);
    return AddInput();
  }

  ValueId Rounded(ValueId value, size_t state) {
    const TensorEntry& entry = op_.Declared(state);
    return Dequantize(*this, Quantize(*this, value, entry, 0), entry, 0);
  }

  // The first state is also the step's result.
  ValueId Run(const Layer& layer, const Pass& pass, ValueId scanned, ListOf<ValueId> next) {
    std::vector<ValueId> inputs;
    for (size_t i = 0; i < next.size(); ++i) {
      AddOutput(next[i]);
      inputs.push_back(op_.Real(states_[i]));
    }
    AddOutput(next[0]);
    inputs.push_back(scanned);
    const Dims axis = {layer.time_axis};
    const Dims direction = {int64_t{pass.backward}};
    const std::vector<ValueId> results = EmitWith(op_, {this}, next.size() + 1, "Scan", inputs,
                                                  {{"num_scan_inputs", 1},
                                                   {"scan_input_axes", axis},
                                                   {"scan_output_axes", axis},
                                                   {"scan_input_directions", direction},
                                                   {"scan_output_directions", direction}});
    for (size_t i = 0; i < next.size(); ++i) op_.Update(states_[i], results[i]);
    return results.back();
  }

 private:
  Translation& op_;
  std::vector<size_t> states_;
};

ValueId RnnPass(Translation& op, const Layer& layer, const Pass& pass, ValueId x) {
  const ValueId from_input = op.Emit(
      "Add", {op.Emit("MatMul", {x, op.Real(pass.weights, {1, 0})}), op.Real(pass.weights + 2)});
  Recurrence step(op);
  const ValueId hidden = step.AddState(pass.state);
  const ValueId addend = step.AddInput();
  const ValueId product =
      step.Emit("MatMul", {hidden, step.Capture(op.Real(pass.weights + 1, {1, 0}))});
  return step.Run(layer, pass, from_input,
                  {Activate(step, step.Emit("Add", {product, addend}), layer.activation)});
}

class LstmCell {
 public:
  LstmCell(Translation& op, const Layer& layer, const Pass& pass)
      : op_(op), layer_(layer), pass_(pass), step_(op), first_gate_(Has(0) ? kInput : kForget) {}

  ValueId Run(ValueId x) {
    ValueId from_input = op_.Emit("MatMul", {x, Joined(0, {1, 0})});
    if (!layer_.normalizes) from_input = op_.Emit("Add", {from_input, Joined(kBiases, {})});
    const ValueId hidden = step_.AddState(pass_.state);
    const ValueId cell = step_.AddState(pass_.state + 1);
    const ValueId addend = step_.AddInput();
    const std::vector<ValueId> parts =
        step_.EmitMany(kGates - first_gate_, "Split",
                       {step_.Emit("Add", {FromHidden(hidden), addend})}, {{"axis", 1}});
    std::ranges::copy(parts, sums_.begin() + first_gate_);

    const ValueId forget = step_.Emit("Sigmoid", {Sum(kForget, cell)});
    const ValueId admit = first_gate_ == kInput ? step_.Emit("Sigmoid", {Sum(kInput, cell)})
                                                : step_.Emit("Sub", {step_.Scalar(1), forget});
    const ValueId candidate = Activate(step_, Sum(kCell, cell), layer_.activation);
    const ValueId mixed = step_.Emit(
        "Add", {step_.Emit("Mul", {forget, cell}), step_.Emit("Mul", {admit, candidate})});
    const ValueId next_cell = step_.Rounded(Clipped(mixed, layer_.cell_clip), pass_.state + 1);
    const ValueId shown = step_.Emit("Mul", {step_.Emit("Sigmoid", {Sum(kOutput, next_cell)}),
                                             Activate(step_, next_cell, layer_.activation)});
    return step_.Run(layer_, pass_, from_input,
                     {step_.Rounded(Projected(shown), pass_.state), next_cell});
  }

  static constexpr size_t kNormalizationScales = 20;

 private:
  enum Gate : size_t { kInput, kForget, kCell, kOutput, kGates };
  // From the first of the weights.
  static constexpr size_t kRecurrent = 4;
  static constexpr size_t kPeepholes = 8;
  static constexpr size_t kBiases = 11;
  static constexpr size_t kProjection = 15;

  bool Has(size_t offset) const { return op_.Has(pass_.weights + offset); }
  ValueId Weights(size_t offset, const Order& order = {}) {
    return step_.Capture(op_.Real(pass_.weights + offset, order));
  }

  ValueId Joined(size_t offset, const Order& order) {
    std::vector<ValueId> parts;
    for (size_t gate = first_gate_; gate < kGates; ++gate)
      parts.push_back(op_.Real(pass_.weights + offset + gate, order));
    return op_.Concat(parts, -1);
  }

  ValueId FromHidden(ValueId hidden) {
    if (!layer_.has_diagonal_weights)
      return step_.Emit("MatMul", {hidden, step_.Capture(Joined(kRecurrent, {1, 0}))});
    const ValueId repeated = step_.Concat(std::vector(kGates - first_gate_, hidden), 1);
    return step_.Emit("Mul", {repeated, step_.Capture(Joined(kRecurrent, {}))});
  }

  ValueId Sum(Gate gate, ValueId cell) {
    ValueId sum = sums_[gate];
    const size_t peephole = kPeepholes + std::min(gate, kCell);
    if (gate != kCell && Has(peephole))
      sum = step_.Emit("Add", {sum, step_.Emit("Mul", {cell, Weights(peephole)})});
    if (!layer_.normalizes) return sum;
    return step_.Emit(
        "LayerNormalization",
        {sum, step_.Capture(op_.Real(kNormalizationScales + gate)), Weights(kBiases + gate)},
        {{"epsilon", 1e-8F}});
  }

  ValueId Clipped(ValueId value, float bound) {
    return bound > 0 ? step_.Clip(value, -bound, bound) : value;
  }

  ValueId Projected(ValueId value) {
    if (!Has(kProjection)) return value;
    value = step_.Emit("MatMul", {value, Weights(kProjection, {1, 0})});
    if (Has(kProjection + 1)) value = step_.Emit("Add", {value, Weights(kProjection + 1)});
    return Clipped(value, layer_.projection_clip);
  }

  Translation& op_;
  const Layer& layer_;
  const Pass& pass_;
  Recurrence step_;
  Gate first_gate_;  // Without an input gate, the forget gate's complement stands in.
  std::array<ValueId, kGates> sums_{};
};

ValueId LstmPass(Translation& op, const Layer& layer, const Pass& pass, ValueId x) {
  return LstmCell(op, layer, pass).Run(x);
}

Layer LstmLayer(Translation& op) {
  return {.activation = op.ActivationOption(0),
          .cell_clip = op.options().Float(1),
          .projection_clip = op.options().Float(2)};
}

int64_t TimeAxis(bool is_time_major) { return is_time_major ? 0 : 1; }

void OneStep(Translation& op, const Layer& layer, const Pass& pass, PassFunction run) {
  op.SetReal(0, op.Squeeze(run(op, layer, pass, op.Unsqueeze(op.Real(0), {0})), {0}));
}

void BothWays(Translation& op, const Layer& layer, const std::array<Pass, 2>& passes,
              PassFunction run, bool merges, size_t auxiliary_input) {
  if (op.Has(auxiliary_input)) Unsupported("an auxiliary input");
  const ValueId forward = run(op, layer, passes[0], op.Real(0));
  const ValueId backward = run(op, layer, passes[1], op.Real(0));
  op.SetReal(0, merges ? op.Concat({forward, backward}, 2) : forward);
  if (!merges) op.SetReal(1, backward);
}

constexpr Pass kLstm = {.weights = 1, .state = 18};
constexpr Pass kRnn = {.weights = 1, .state = 4};

void Lstm(Translation& op) {
  if (op.options().Flag(3)) Unsupported("the basic kernel");
  Layer layer = LstmLayer(op);
  layer.normalizes = op.Has(LstmCell::kNormalizationScales + 1);
  OneStep(op, layer, kLstm, LstmPass);
}

void SequenceLstm(Translation& op) {
  Layer layer = LstmLayer(op);
  layer.time_axis = TimeAxis(op.options().Flag(3));
  layer.has_diagonal_weights = op.options().Flag(5);
  layer.normalizes = op.Has(LstmCell::kNormalizationScales + 1);
  op.SetReal(0, LstmPass(op, layer, kLstm, op.Real(0)));
}

void BidirectionalLstm(Translation& op) {
  Layer layer = LstmLayer(op);
  layer.time_axis = TimeAxis(op.options().Get<uint8_t>(4, 1) != 0);
  BothWays(op, layer, {{{1, 35}, {18, 37, true}}}, LstmPass, op.options().Flag(3), 39);
}

void Rnn(Translation& op) { OneStep(op, {op.ActivationOption(0)}, kRnn, RnnPass); }

Layer SequenceRnnLayer(Translation& op) {
  return {op.ActivationOption(1), TimeAxis(op.options().Flag(0))};
}

void SequenceRnn(Translation& op) {
  op.SetReal(0, RnnPass(op, SequenceRnnLayer(op), kRnn, op.Real(0)));
}

void BidirectionalRnn(Translation& op) {
  BothWays(op, SequenceRnnLayer(op), {{kRnn, {5, 8, true}}}, RnnPass, op.options().Flag(2), 9);
}

// Each filter keeps its latest responses, and weighs them over time.
void Svdf(Translation& op) {
  enum Input { kX, kFeatureWeights, kTimeWeights, kBias, kState };
  const ValueId time_weights = op.Real(kTimeWeights);
  const ValueId past = op.Regroup(op.Real(kState), 1, 2, op.Lengths(time_weights));
  ValueId latest = op.Emit("MatMul", {op.Real(kX), op.Real(kFeatureWeights, {1, 0})});
  latest = Dequantize(op, Quantize(op, latest, op.Declared(kState), 0), op.Declared(kState), 0);
  const ValueId memory = op.Concat({op.Slice(past, 2, 1, kEnd), op.Unsqueeze(latest, {2})}, 2);
  const ValueId by_filter = op.Reduce("ReduceSum", op.Emit("Mul", {memory, time_weights}), {2});
  ValueId sums =
      op.Reduce("ReduceSum", op.Reshape(by_filter, {0, -1, op.options().Int(0)}), {2}, false);
  if (op.Has(kBias)) sums = op.Emit("Add", {sums, op.Real(kBias)});
  op.Update(kState, op.Reshape(memory, {0, -1}));
  op.SetReal(0, sums, {}, op.ActivationOption(1));
}

constexpr Recipe kRecipes[] = {
    {"BIDIRECTIONAL_SEQUENCE_LSTM", BidirectionalLstm},
    {"BIDIRECTIONAL_SEQUENCE_RNN", BidirectionalRnn},
    {"LSTM", Lstm},
    {"RNN", Rnn},
    {"SVDF", Svdf},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", SequenceLstm},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", SequenceRnn},
};

}  // namespace

std::span<const Recipe> RecurrentRecipes() { return kRecipes; }

}  // namespace tenon::tflite
