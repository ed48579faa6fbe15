// RNN, GRU and LSTM. The inputs of all steps are multiplied at once, and only the state goes step
// by step.
#include "core/ops/nn/recurrent.h"

#include <algorithm>
#include <array>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/product/product.h"
#include "core/kernels/simd/recurrent/algorithms.h"
#include "core/kernels/simd/recurrent/cell_rows.h"
#include "core/kernels/simd/recurrent/gate_program.h"
#include "core/kernels/simd/recurrent/recurrent_weights.h"

namespace tenon::simd {
namespace {

using enum RecurrentParams::Input;
using enum RecurrentParams::Output;
using enum RecurrentWeights::Part;

// One direction's products and activations.
struct Direction {
  std::array<Product, kParts> products;
  TileProgram f;
  TileProgram g;
  TileProgram h;
};

// One step of all samples. The rows of its matrices are the samples.
class Step {
 public:
  // Leaves the next hidden state in the first `size` columns of `gates`, and LSTM's next cell after
  // its last gate.
  void Run() const {
    if (params.cell == CellKind::kGru) return RunGru();
    Multiply(kOfState, hidden, {gates, inputs});
    params.cell == CellKind::kLstm ? FinishLstm() : Activate(direction.f, 0, 1);
  }

  const RecurrentParams& params;
  const Direction& direction;
  const Threads& threads;
  std::byte* workspace;
  const float* peepholes;
  ConstRows inputs;  // W x + Wb
  ConstRows hidden;
  ConstRows cell;
  Rows gates;  // With room for one gate more.
  int64_t size = params.hidden_size;
  const CellRows& rows = BestCellRows();

 private:
  float* Gate(int64_t sample, int gate) const { return gates.At(sample, gate * size).data; }

  void Multiply(RecurrentWeights::Part part, ConstRows state, const Destination& to) const {
    direction.products[part].Run(state, to, workspace, threads);
  }

  void Activate(const TileProgram& function, int first, int count) const {
    function.Run(gates.At(0, first * size), 0, 0, params.batch, count * size);
  }

  void RunGru() const {
    enum { kUpdate, kReset, kCandidate };
    const Rows candidates = gates.At(0, kCandidate * size);
    const ConstRows fresh = inputs.At(0, kCandidate * size);
    Multiply(kOfState, hidden, {gates, inputs});
    Activate(direction.f, kUpdate, 2);
    if (params.linear_before_reset) {
      Multiply(kOfCandidate, hidden, {candidates});
      for (int64_t i = 0; i < params.batch; ++i)
        rows.multiply_add(Gate(i, kReset), Gate(i, kCandidate), fresh.At(i, 0).data,
                          Gate(i, kCandidate), size);
    } else {
      for (int64_t i = 0; i < params.batch; ++i)
        rows.multiply(Gate(i, kReset), hidden.At(i, 0).data, Gate(i, kReset), size);
      Multiply(kOfCandidate, {Gate(0, kReset), gates.stride}, {candidates, fresh});
    }
    Activate(direction.g, kCandidate, 1);
    for (int64_t i = 0; i < params.batch; ++i)
      rows.blend(Gate(i, kUpdate), Gate(i, kCandidate), hidden.At(i, 0).data, Gate(i, 0), size);
  }

  void FinishLstm() const {
    enum { kIn, kOut, kForget, kNews, kNextCell };
    const auto peep = [&](int gate, ConstRows cells) {
      for (int64_t i = 0; peepholes != nullptr && i < params.batch; ++i)
        rows.multiply_add(peepholes + gate * size, cells.At(i, 0).data, Gate(i, gate),
                          Gate(i, gate), size);
      Activate(direction.f, gate, 1);
    };
    peep(kIn, cell);
    if (!params.input_forget) peep(kForget, cell);
    Activate(direction.g, kNews, 1);
    for (int64_t i = 0; i < params.batch; ++i) {
      if (params.input_forget) {
        rows.blend(Gate(i, kIn), cell.At(i, 0).data, Gate(i, kNews), Gate(i, kNextCell), size);
      } else {
        rows.multiply(Gate(i, kIn), Gate(i, kNews), Gate(i, kNews), size);
        rows.multiply_add(Gate(i, kForget), cell.At(i, 0).data, Gate(i, kNews), Gate(i, kNextCell),
                          size);
      }
      std::copy_n(Gate(i, kNextCell), size, Gate(i, kNews));
    }
    peep(kOut, {Gate(0, kNextCell), gates.stride});
    Activate(direction.h, kNews, 1);
    for (int64_t i = 0; i < params.batch; ++i)
      rows.multiply(Gate(i, kOut), Gate(i, kNews), Gate(i, 0), size);
  }
};

class RecurrentKernel : public Kernel {
 public:
  explicit RecurrentKernel(const KernelResources& resources)
      : weights_(resources.packed != nullptr
                     ? *static_cast<const RecurrentWeights*>(resources.packed)
                     : borrowed_),
        threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<RecurrentParams>();
    const int64_t state = params.batch * params.hidden_size;
    ScratchLayout layout;
    panels_ = layout.Add<std::byte>(
        borrows() ? static_cast<int64_t>(borrowed_.Borrow(problem.inputs)) : 0);
    ByteCount most = 0;
    for (int64_t i = 0; i < params.directions; ++i) {
      Direction& direction = directions_[i];
      for (int part = 0; part < (params.cell == CellKind::kGru ? kParts : kOfCandidate); ++part) {
        direction.products[part] =
            Product({&weights_.matrices[i][part], 1},
                    params.batch * (part == kOfInput ? params.steps : 1), threads_);
        most = std::max(most, direction.products[part].workspace_bytes());
      }
      const GateActivation* activation = params.activations[i].data();
      for (TileProgram* function : {&direction.f, &direction.g, &direction.h})
        function->PrepareAlone(ElementwiseProgram(GateProgram(*activation++, params.clip)));
    }
    inputs_ = layout.Add<float>(SaturatingMul(params.steps, params.gates * state));
    gates_ = layout.Add<float>((params.gates + 1) * state);
    hidden_ = layout.Add<float>(state);
    cell_ = layout.Add<float>(state);
    rest_ = layout.Add<std::byte>(static_cast<int64_t>(most));
    return layout.bytes();
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<RecurrentParams>();
    TENON_RETURN_IF_ERROR(CheckValues(args, kLengths, 0, params.steps));
    if (borrows()) borrowed_.Refill(args.inputs, panels_.In(args.workspace));
    for (int64_t direction = 0; direction < params.directions; ++direction)
      RunDirection(args, direction);
    return absl::OkStatus();
  }

 private:
  bool borrows() const { return &weights_ == &borrowed_; }

  void RunDirection(const KernelArgs& args, int64_t direction) const {
    const auto& params = args.problem.params<RecurrentParams>();
    const int64_t size = params.hidden_size;
    const int64_t width = params.gates * size;
    const bool has_cell = params.cell == CellKind::kLstm;
    // Of `count` sets of a row for each sample, in the operator's layout.
    const auto samples = [&](float* data, int64_t index, int64_t count, int64_t length) {
      return params.batch_first ? Rows{data, count * length}.At(0, index * length)
                                : Rows{data, length}.At(index * params.batch, 0);
    };
    const auto state_in = [&](std::span<const View> views, size_t index) {
      return samples(index < views.size() ? views[index].as<float>() : nullptr, direction,
                     params.directions, size);
    };
    const auto copy = [&](Rows from, Rows to, int64_t sample) {
      if (to.data == nullptr) return;
      from.data == nullptr ? std::fill_n(to.At(sample, 0).data, size, 0.0F)
                           : std::copy_n(from.At(sample, 0).data, size, to.At(sample, 0).data);
    };
    const Rows hidden = {hidden_.In(args.workspace), size};
    const Rows cell = {has_cell ? cell_.In(args.workspace) : nullptr, size};
    const Rows gates = {gates_.In(args.workspace), width + size};
    for (int64_t i = 0; i < params.batch; ++i) {
      copy(state_in(args.inputs, kInitialH), hidden, i);
      copy(state_in(args.inputs, kInitialC), cell, i);
    }
    directions_[direction].products[kOfInput].Run(
        ConstRows{args.inputs[kX].as<float>(), params.input_size},
        {{inputs_.In(args.workspace), width}}, rest_.In(args.workspace), args.threads);
    const int32_t* lengths = args.inputs[kLengths].as<int32_t>();
    for (int64_t done = 0; done < params.steps && !Interrupted(); ++done) {
      const int64_t time = params.RunsBackwards(direction) ? params.steps - 1 - done : done;
      const Rows inputs = samples(inputs_.In(args.workspace), time, params.steps, width);
      Step{params,
           directions_[direction],
           args.threads,
           rest_.In(args.workspace),
           ConstRows{has_cell ? args.inputs[kPeepholes].as<float>() : nullptr, 3 * size}
               .At(direction, 0)
               .data,
           {inputs.data, inputs.stride},
           {hidden.data, size},
           {cell.data, size},
           gates}
          .Run();
      const Rows y = samples(args.outputs[kY].as<float>(), time * params.directions + direction,
                             params.steps * params.directions, size);
      for (int64_t i = 0; i < params.batch; ++i) {
        const bool has_ended = lengths != nullptr && time >= lengths[i];
        copy(has_ended ? Rows() : gates, y, i);
        if (has_ended) continue;
        copy(gates, hidden, i);
        copy(gates.At(0, width), cell, i);
      }
    }
    for (int64_t i = 0; i < params.batch; ++i) {
      copy(hidden, state_in(args.outputs, kFinalH), i);
      copy(cell, state_in(args.outputs, kFinalC), i);
    }
  }

  RecurrentWeights borrowed_;
  const RecurrentWeights& weights_;
  int threads_;
  std::array<Direction, 2> directions_;
  ScratchSlot<std::byte> panels_;
  ScratchSlot<float> inputs_;
  ScratchSlot<float> gates_;
  ScratchSlot<float> hidden_;
  ScratchSlot<float> cell_;
  ScratchSlot<std::byte> rest_;
};

using Names = std::initializer_list<const char*>;

constexpr Algorithm OnPackedWeights(std::string_view name, Names operators) {
  return {.name = name,
          .operators = operators,
          .attributes = kReproducible,
          .arrange = ArrangeDense,
          .packer = &kRecurrentPacker,
          .create = Create<RecurrentKernel>};
}

constexpr Names kLstmName = {"LSTM"};
constexpr Names kGruName = {"GRU"};
constexpr Names kRnnName = {"RNN"};

bool HasWeights(const Problem& problem) { return IsF32(problem) && !problem.inputs[kW].empty(); }

}  // namespace

constexpr Algorithm kLstm = OnPackedWeights("simd.lstm", kLstmName);
constexpr Algorithm kGru = OnPackedWeights("simd.gru", kGruName);
constexpr Algorithm kRnn = OnPackedWeights("simd.rnn", kRnnName);

constexpr Algorithm kUnpackedRecurrent = {
    .name = "simd.unpacked_recurrent",
    .operators = {"RNN", "GRU", "LSTM"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = HasWeights,
    .arrange = ArrangeDense,
    .create = Create<RecurrentKernel>,
};

}  // namespace tenon::simd
