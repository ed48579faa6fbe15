// LSTM as PyTorch and Keras have it: default activations, and no peepholes or clip. The inputs of
// all steps are multiplied at once, and only the state goes step by step.
#include "core/ops/nn/recurrent.h"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/base/interrupt.h"
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/product.h"
#include "core/kernels/simd/product/recurrent_rows.h"

namespace tenon::simd {
namespace {

using enum RecurrentParams::Input;
using enum RecurrentParams::Output;

struct Packed : PackedWeights {
  // For each direction.
  std::vector<PackedMatrix> of_input;
  std::vector<PackedMatrix> of_state;
};

bool Accepts(const Constants& constants) {
  const Operator& op = constants.op;
  const std::span<const std::string> names = op.Strings("activations");
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] != (i % 3 == 0 ? "Sigmoid" : "Tanh")) return false;
  }
  if (op.Has("clip") || op.Flag("input_forget") || op.Flag("layout")) return false;
  if (constants.IsVariable(kBias) || constants.IsVariable(kPeepholes) ||
      constants.inputs[kPeepholes].present())
    return false;
  const View& w = constants.inputs[kW];
  const View& r = constants.inputs[kR];
  const View& bias = constants.inputs[kBias];
  if (w.dtype != DType::kF32 || r.dtype != DType::kF32 || w.rank() != 3 || w.empty() ||
      w.shape[1] % 4 != 0)
    return false;
  return r.shape == Dims{w.shape[0], w.shape[1], w.shape[1] / 4} &&
         (!bias.present() ||
          (bias.dtype == DType::kF32 && bias.shape == Dims{w.shape[0], 2 * w.shape[1]}));
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  auto packed = std::make_shared<Packed>();
  for (int64_t direction = 0; direction < constants.inputs[kW].shape[0]; ++direction) {
    for (const size_t input : {kW, kR}) {
      const View& weights = constants.inputs[input];
      const int64_t columns = weights.shape[1];
      MatrixSource source = MatrixSource::OfFilters(
          weights.as<float>() + direction * weights.strides[0], columns, weights.shape[2], 1);
      if (constants.inputs[kBias].present())
        source.bias =
            constants.inputs[kBias].as<float>() + (2 * direction + (input == kW ? 0 : 1)) * columns;
      TENON_ASSIGN_OR_RETURN((input == kW ? packed->of_input : packed->of_state).emplace_back(),
                             PackedMatrix::Pack(source, allocator));
    }
  }
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

class LstmKernel : public Kernel {
 public:
  explicit LstmKernel(const KernelResources& resources)
      : packed_(*static_cast<const Packed*>(resources.packed)),
        threads_(resources.threads.count()) {}

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
    const auto& params = problem.params<RecurrentParams>();
    const int64_t state = params.batch * params.hidden_size;
    for (int64_t direction = 0; direction < params.directions; ++direction) {
      all_steps_[direction] =
          Product({&packed_.of_input[direction], 1}, params.steps * params.batch, threads_);
      one_step_[direction] = Product({&packed_.of_state[direction], 1}, params.batch, threads_);
    }
    ScratchLayout layout;
    inputs_ = layout.Add<float>(params.steps * 4 * state);
    gates_ = layout.Add<float>(4 * state);
    hidden_ = layout.Add<float>(state);
    cell_ = layout.Add<float>(state);
    rest_ = layout.Add<std::byte>(static_cast<int64_t>(
        std::max(all_steps_[0].workspace_bytes(), one_step_[0].workspace_bytes())));
    return layout.bytes();
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<RecurrentParams>();
    TENON_RETURN_IF_ERROR(CheckValues(args, kLengths, 0, params.steps));
    for (int64_t direction = 0; direction < params.directions; ++direction)
      RunDirection(args, direction);
    return absl::OkStatus();
  }

 private:
  void RunDirection(const KernelArgs& args, int64_t direction) const {
    const auto& params = args.problem.params<RecurrentParams>();
    const int64_t size = params.hidden_size;
    const int64_t state = params.batch * size;
    float* hidden = hidden_.In(args.workspace);
    float* cell = cell_.In(args.workspace);
    for (const auto& [input, to] : {std::pair(kInitialH, hidden), std::pair(kInitialC, cell)}) {
      const View& initial = args.inputs[input];
      initial.present() ? std::copy_n(initial.as<float>() + direction * state, state, to)
                        : std::fill_n(to, state, 0.0F);
    }
    const Rows inputs = {inputs_.In(args.workspace), 4 * size};
    const Rows gates = {gates_.In(args.workspace), 4 * size};
    all_steps_[direction].Run(ConstRows{args.inputs[kX].as<float>(), params.input_size}, {inputs},
                              rest_.In(args.workspace), args.threads);
    const View& lengths = args.inputs[kLengths];
    for (int64_t i = 0; i < params.steps && !Interrupted(); ++i) {
      const int64_t step = params.RunsBackwards(direction) ? params.steps - 1 - i : i;
      one_step_[direction].Run(ConstRows{hidden, size},
                               {gates, {inputs.At(step * params.batch, 0).data, inputs.stride}},
                               rest_.In(args.workspace), args.threads);
      for (int64_t sample = 0; sample < params.batch; ++sample) {
        float* y = args.outputs[kY].as<float>() + (step * params.directions + direction) * state +
                   sample * size;
        if (lengths.present() && step >= lengths.as<int32_t>()[sample]) {
          std::fill_n(y, size, 0.0F);
          continue;
        }
        StepLstm(gates.At(sample, 0).data, size, hidden + sample * size, cell + sample * size);
        std::copy_n(hidden + sample * size, size, y);
      }
    }
    if (args.outputs.size() > kFinalH)
      std::copy_n(hidden, state, args.outputs[kFinalH].as<float>() + direction * state);
    if (args.outputs.size() > kFinalC)
      std::copy_n(cell, state, args.outputs[kFinalC].as<float>() + direction * state);
  }

  const Packed& packed_;
  int threads_;
  // For each direction.
  std::array<Product, 2> all_steps_;
  std::array<Product, 2> one_step_;
  ScratchSlot<float> inputs_;
  ScratchSlot<float> gates_;
  ScratchSlot<float> hidden_;
  ScratchSlot<float> cell_;
  ScratchSlot<std::byte> rest_;
};

}  // namespace

constexpr Algorithm kLstm = {
    .name = "simd.lstm",
    .operators = {"LSTM"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .packer = &kPacker,
    .create = Create<LstmKernel>,
};

}  // namespace tenon::simd
