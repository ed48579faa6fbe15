#include "core/ops/nn/recurrent.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/activations.h"
#include "core/kernels/naive/common/dot.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/task_kernel.h"

namespace tenon::naive {
namespace {

double Activate(const GateActivation& activation, double x) {
  using enum GateActivation::Kind;
  const double alpha = activation.alpha;
  const double beta = activation.beta;
  switch (activation.kind) {
    case kRelu:
      return std::max(x, 0.0);
    case kTanh:
      return std::tanh(x);
    case kSigmoid:
      return Sigmoid(x);
    case kAffine:
      return alpha * x + beta;
    case kLeakyRelu:
      return LeakyRelu(x, alpha);
    case kThresholdedRelu:
      return x < alpha ? 0 : x;  // Unlike the operator, it keeps alpha itself, as ONNX has it.
    case kScaledTanh:
      return alpha * std::tanh(beta * x);
    case kHardSigmoid:
      return HardSigmoid(x, alpha, beta);
    case kElu:
      return Elu(x, alpha);
    case kSoftsign:
      return Softsign(x);
    case kSoftplus:
      break;
  }
  return Softplus(x);
}

// A task is one direction of one sample. Its scratch holds three vectors of the hidden size.
class RecurrentTask {
 public:
  using enum RecurrentParams::Input;
  using enum RecurrentParams::Output;

  explicit RecurrentTask(const KernelArgs& args)
      : args_(args),
        params_(args.problem.params<RecurrentParams>()),
        size_(params_.hidden_size),
        x_(BatchLast(args.inputs[kX])),
        r_(args.inputs[kR]),
        bias_(args.inputs[kBias]),
        peepholes_(params_.cell == CellKind::kLstm ? args.inputs[kPeepholes] : View()),
        dot_(RealDotFor(x_.dtype)) {}

  static int64_t ScratchSize(const Problem& problem) {
    return 3 * problem.params<RecurrentParams>().hidden_size;
  }

  absl::Status Begin() const {
    Fill(args_.outputs[kY], View());
    return CheckValues(args_, kLengths, 0, params_.steps);
  }

  Dims shape() const { return {params_.directions, params_.batch}; }

  void Run(const Dims& task, std::span<double> scratch) const {
    State state = {.direction = task[0],
                   .sample = task[1],
                   .hidden = scratch.first(size_),
                   .cell = scratch.subspan(size_, size_)};
    const std::span<double> next = scratch.last(size_);
    Load(kInitialH, task, state.hidden);
    if (params_.cell == CellKind::kLstm) Load(kInitialC, task, state.cell);
    const Reals y(BatchLast(args_.outputs[kY]));
    const int64_t length = Integers(args_.inputs[kLengths]).GetOr({state.sample}, params_.steps);
    for (int64_t step = 0; step < length && !ShouldStop(); ++step) {
      state.time = params_.RunsBackwards(state.direction) ? length - 1 - step : step;
      if (params_.cell == CellKind::kRnn) StepRnn(state, next);
      if (params_.cell == CellKind::kGru) StepGru(state, next);
      if (params_.cell == CellKind::kLstm) StepLstm(state, next);
      for (int64_t unit = 0; unit < size_; ++unit) {
        state.hidden[unit] = next[unit];
        y.Set({state.time, state.direction, state.sample, unit}, next[unit]);
      }
    }
    Store(kFinalH, task, state.hidden);
    Store(kFinalC, task, state.cell);
  }

 private:
  struct State {
    int64_t direction = 0;
    int64_t sample = 0;
    int64_t time = 0;
    std::span<double> hidden;
    std::span<double> cell;  // GRU keeps the hidden state times the reset gate here.
  };

  // In layout 0, where the batch is the last axis but one.
  View BatchLast(const View& view) const {
    if (!params_.batch_first || !view.present()) return view;
    return Reframed(view, view.Permuted(view.rank() == 3 ? Dims{1, 0, 2} : Dims{1, 2, 0, 3}));
  }

  void Load(size_t input, const Dims& task, std::span<double> values) const {
    const Reals initial(BatchLast(args_.inputs[input]));
    for (int64_t unit = 0; unit < size_; ++unit) {
      values[unit] = initial.GetOr({task[0], task[1], unit}, 0);
    }
  }

  void Store(size_t output, const Dims& task, std::span<const double> values) const {
    if (output >= args_.outputs.size()) return;
    const Reals last(BatchLast(args_.outputs[output]));
    for (int64_t unit = 0; unit < size_; ++unit) last.Set({task[0], task[1], unit}, values[unit]);
  }

  // One row of W x + Wb.
  double FromInput(const State& state, int64_t row) const {
    const View& w = args_.inputs[kW];
    return dot_({x_.data, x_.OffsetOf({state.time, state.sample, 0}), x_.strides[2]},
                {w.data, w.OffsetOf({state.direction, row, 0}), w.strides[2]}, params_.input_size) +
           bias_.GetOr({state.direction, row}, 0);
  }

  // One row of R hidden + Rb.
  double FromHidden(const State& state, int64_t row, std::span<const double> hidden) const {
    if (ShouldStop(size_)) return 0;
    const int64_t origin = r_.view().OffsetOf({state.direction, row, 0});
    double sum = bias_.GetOr({state.direction, params_.gates * size_ + row}, 0);
    for (int64_t i = 0; i < size_; ++i)
      sum += r_.Load(origin + i * r_.view().strides[2]) * hidden[i];
    return sum;
  }

  double GateInput(const State& state, int gate, int64_t unit) const {
    const int64_t row = gate * size_ + unit;
    return FromInput(state, row) + FromHidden(state, row, state.hidden);
  }

  // `function` is 0, 1 or 2 for f, g or h.
  double Apply(const State& state, int function, double value) const {
    return Activate(params_.activations[state.direction][function],
                    std::clamp<double>(value, -params_.clip, params_.clip));
  }

  void StepRnn(const State& state, std::span<double> next) const {
    for (int64_t unit = 0; unit < size_; ++unit) {
      next[unit] = Apply(state, 0, GateInput(state, 0, unit));
    }
  }

  void StepGru(const State& state, std::span<double> next) const {
    const auto gate = [&](int index, int64_t unit) {
      return Apply(state, 0, GateInput(state, index, unit));
    };
    if (!params_.linear_before_reset) {
      for (int64_t unit = 0; unit < size_; ++unit)
        state.cell[unit] = gate(1, unit) * state.hidden[unit];
    }
    for (int64_t unit = 0; unit < size_; ++unit) {
      const int64_t row = 2 * size_ + unit;
      const double recalled = params_.linear_before_reset
                                  ? gate(1, unit) * FromHidden(state, row, state.hidden)
                                  : FromHidden(state, row, state.cell);
      const double candidate = Apply(state, 1, FromInput(state, row) + recalled);
      const double update = gate(0, unit);
      next[unit] = (1 - update) * candidate + update * state.hidden[unit];
    }
  }

  void StepLstm(const State& state, std::span<double> next) const {
    for (int64_t unit = 0; unit < size_; ++unit) {
      double& cell = state.cell[unit];
      const auto gate = [&](int index) {
        double sum = GateInput(state, index, unit);
        if (peepholes_.view().present())
          sum += peepholes_.Get({state.direction, index * size_ + unit}) * cell;
        return Apply(state, 0, sum);
      };
      const double input = gate(0);
      const double forget = params_.input_forget ? 1 - input : gate(2);
      cell = forget * cell + input * Apply(state, 1, GateInput(state, 3, unit));
      next[unit] = gate(1) * Apply(state, 2, cell);
    }
  }

  const KernelArgs& args_;
  const RecurrentParams& params_;
  int64_t size_;
  View x_;
  Reals r_;
  Reals bias_;
  Reals peepholes_;
  DotFunction<double> dot_;
};

constexpr Algorithm kAlgorithms[] = {
    {.name = kName,
     .operators = {"RNN", "GRU", "LSTM"},
     .attributes = kAttributes,
     .create = Create<TaskKernel<RecurrentTask>>},
};

}  // namespace

std::span<const Algorithm> RecurrentAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
