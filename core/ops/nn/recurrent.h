// RNN, GRU and LSTM. Each of W, R and the two halves of B stacks its gates in ONNX's order: z, r, h
// for GRU and i, o, f, c for LSTM. The peepholes are i, o, f.
#ifndef TENON_CORE_OPS_NN_RECURRENT_H_
#define TENON_CORE_OPS_NN_RECURRENT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

enum class CellKind { kRnn, kGru, kLstm };

struct GateActivation {
  enum class Kind {
    kRelu,
    kTanh,
    kSigmoid,
    kAffine,
    kLeakyRelu,
    kThresholdedRelu,
    kScaledTanh,
    kHardSigmoid,
    kElu,
    kSoftsign,
    kSoftplus,
  };

  Kind kind = Kind::kTanh;
  float alpha = 0;
  float beta = 0;
};

// Past a sample's length, Y is zero and its state stays as it was.
struct RecurrentParams {
  enum Input : size_t { kX, kW, kR, kBias, kLengths, kInitialH, kInitialC, kPeepholes };
  enum Output : size_t { kY, kFinalH, kFinalC };

  bool RunsBackwards(int64_t direction) const { return reverse || direction == 1; }

  CellKind cell = CellKind::kRnn;
  int64_t gates = 1;
  int64_t steps = 0;
  int64_t batch = 0;
  int64_t input_size = 0;
  int64_t hidden_size = 0;
  int64_t directions = 1;
  bool reverse = false;
  // The batch is the first axis of X, Y and the states. Otherwise it is their last but one.
  bool batch_first = false;
  bool linear_before_reset = false;
  bool input_forget = false;  // LSTM's forget gate is one minus its input gate.
  float clip = 0;             // Bounds the input of every activation. Infinite for no bound.
  std::array<std::array<GateActivation, 3>, 2> activations;  // f, g and h of each direction.
};

std::span<const OpDef> RecurrentOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_RECURRENT_H_
