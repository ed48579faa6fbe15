// If, Loop, Scan and SequenceMap. Each subgraph is a Model with a Runner of its own, which keeps
// its plan from trip to trip. A subgraph's last inputs are the values that it captures.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/runtime/interpreter.h"
#include "core/runtime/runner.h"
#include "core/runtime/stack.h"

namespace tenon {
namespace {

using Inputs = std::span<const Datum>;
using Outputs = std::span<Datum>;

class BodyInterpreter : public Interpreter {
 public:
  BodyInterpreter(const Step& step, Threads threads) : Interpreter(step, threads) {
    for (const ModelPtr& body : step.bodies) runners_.push_back(Runner::ForBody(body, threads));
  }

 protected:
  // The node's inputs without the captured ones.
  Inputs Stated(Inputs inputs) const {
    return inputs.first(step().node->inputs.size() - step().node->captures);
  }

  // Puts the captured values after `stated` places, which are the caller's to fill.
  absl::Status SetUp(size_t body, Inputs inputs, size_t stated, size_t least_outputs) {
    const Model& model = runners_[body]->model();
    const size_t captures = step().node->captures;
    if (model.inputs().size() != stated + captures || model.outputs().size() < least_outputs) {
      return InvalidError("expected a subgraph with ", stated, " inputs and ", least_outputs,
                          " outputs, got ", model.inputs().size() - captures, " and ",
                          model.outputs().size());
    }
    arguments.resize(stated + captures);
    std::ranges::copy(inputs.subspan(Stated(inputs).size(), captures), arguments.begin() + stated);
    return absl::OkStatus();
  }

  Runner& runner(size_t body = 0) const { return *runners_[body]; }

  std::vector<Datum> arguments;  // NOLINT(readability-identifier-naming)

 private:
  std::vector<std::unique_ptr<Runner>> runners_;
};

class IfInterpreter : public BodyInterpreter {
 public:
  using BodyInterpreter::BodyInterpreter;

 private:
  absl::Status Interpret(Inputs inputs, Outputs outputs, RunScope& scope) override {
    if (Stated(inputs).size() != 1)
      return InvalidError("expected 1 input, got ", Stated(inputs).size());
    TENON_ASSIGN_OR_RETURN(const int64_t condition, ReadScalar(inputs[0], kBools, "the condition"));
    const size_t branch = condition != 0 ? 0 : 1;
    TENON_RETURN_IF_ERROR(SetUp(branch, inputs, 0, outputs.size()));
    TENON_RETURN_IF_ERROR(runner(branch).RunBody(arguments, scope));
    for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = runner(branch).BodyOutput(i);
    return absl::OkStatus();
  }
};

// What Loop and Scan share: the first outputs are carried from trip to trip, and the rest stacked.
class RepeatingInterpreter : public BodyInterpreter {
 public:
  using BodyInterpreter::BodyInterpreter;

 protected:
  // The body's arguments and results that hold the first carried value.
  struct Positions {
    size_t argument;
    size_t result;
  };

  void Begin(Inputs carried, size_t output_count, Positions first) {
    first_ = first;
    carried_ = carried.size();
    trips_ = 0;
    std::ranges::copy(carried, arguments.begin() + first.argument);
    stacks_.resize(output_count - std::min(output_count, carried_));
    for (Stack& stack : stacks_) stack.Clear();
  }

  absl::Status Trip(RunScope& scope) {
    const absl::Status status = runner().RunBody(arguments, scope);
    if (!status.ok()) return Within(absl::StrCat("trip ", trips_), status);
    ++trips_;
    for (size_t i = 0; i < carried_; ++i) {
      arguments[first_.argument + i] = runner().BodyOutput(first_.result + i);
    }
    for (size_t i = 0; i < stacks_.size(); ++i) {
      TENON_RETURN_IF_ERROR(stacks_[i].Push(runner().BodyOutput(first_.result + carried_ + i),
                                            context()->allocator()));
    }
    return absl::OkStatus();
  }

  absl::Status Finish(Outputs outputs, std::span<const int64_t> axes = {},
                      std::span<const int64_t> directions = {}) {
    for (size_t i = 0; i < std::min(carried_, outputs.size()); ++i) {
      const Datum& last = arguments[first_.argument + i];
      TENON_ASSIGN_OR_RETURN(outputs[i], trips_ == 0 ? HoldCopy(last) : last);
    }
    for (size_t i = 0; i < stacks_.size(); ++i) {
      const Port& declared = runner().model().outputs()[first_.result + carried_ + i];
      TENON_ASSIGN_OR_RETURN(const View stacked, stacks_[i].Result(declared, Entry(axes, i),
                                                                   Entry(directions, i) != 0));
      outputs[carried_ + i] = {stacked};
    }
    return absl::OkStatus();
  }

  static int64_t Entry(std::span<const int64_t> list, size_t index) {
    return index < list.size() ? list[index] : 0;
  }

 private:
  Positions first_{};
  size_t carried_ = 0;
  int64_t trips_ = 0;
  std::vector<Stack> stacks_;
};

class LoopInterpreter : public RepeatingInterpreter {
 public:
  using RepeatingInterpreter::RepeatingInterpreter;

 private:
  absl::Status Interpret(Inputs inputs, Outputs outputs, RunScope& scope) override {
    const Inputs stated = Stated(inputs);
    const Inputs carried = stated.subspan(std::min<size_t>(stated.size(), 2));
    const bool counted = !stated.empty() && !stated[0].absent();
    const bool conditional = stated.size() > 1 && !stated[1].absent();
    int64_t limit = INT64_MAX;
    int64_t condition = 1;
    if (counted) {
      TENON_ASSIGN_OR_RETURN(limit, ReadScalar(stated[0], kIndices, "the trip count"));
    }
    if (conditional) {
      TENON_ASSIGN_OR_RETURN(condition, ReadScalar(stated[1], kBools, "the condition"));
    }
    TENON_RETURN_IF_ERROR(
        SetUp(0, inputs, 2 + carried.size(), 1 + std::max(carried.size(), outputs.size())));
    Begin(carried, outputs.size(), {.argument = 2, .result = 1});
    arguments[0] = {{Layout::Dense(DType::kI64, {}), &trip_}};
    arguments[1] = {
        {Layout::Dense(DType::kBool, conditional ? stated[1].view.shape : Dims()), &going_}};
    for (trip_ = 0; trip_ < limit && condition != 0; ++trip_) {
      TENON_RETURN_IF_ERROR(Trip(scope));
      // ONNX says to ignore it if none was given, but exporters rely on it to break.
      TENON_ASSIGN_OR_RETURN(condition,
                             ReadScalar(runner().BodyOutput(0), kBools, "the body's condition"));
    }
    return Finish(outputs);
  }

  int64_t trip_ = 0;
  bool going_ = true;
};

class ScanInterpreter : public RepeatingInterpreter {
 public:
  using RepeatingInterpreter::RepeatingInterpreter;

 private:
  absl::Status Interpret(Inputs inputs, Outputs outputs, RunScope& scope) override {
    const Inputs stated = Stated(inputs);
    const int64_t count = op().Int("num_scan_inputs");
    if (count < 1 || count > std::ssize(stated)) {
      return InvalidError("num_scan_inputs must be from 1 to ", stated.size(), ", got ", count);
    }
    const Inputs scanned = stated.last(count);
    const size_t states = stated.size() - count;
    TENON_RETURN_IF_ERROR(SetUp(0, inputs, stated.size(), std::max(states, outputs.size())));
    TENON_ASSIGN_OR_RETURN(const int64_t length, ResolveAxes(scanned));
    Begin(stated.first(states), outputs.size(), {.argument = 0, .result = 0});
    for (int64_t trip = 0; trip < length; ++trip) {
      for (size_t i = 0; i < scanned.size(); ++i) {
        const bool reversed = Entry(op().Ints("scan_input_directions"), i) != 0;
        arguments[states + i] = {
            PlaneOf(scanned[i].view, axes_[i], reversed ? length - 1 - trip : trip)};
      }
      TENON_RETURN_IF_ERROR(Trip(scope));
    }
    return Finish(outputs, op().Ints("scan_output_axes"), op().Ints("scan_output_directions"));
  }

  // Gives the length that the inputs share.
  absl::StatusOr<int64_t> ResolveAxes(Inputs scanned) {
    axes_.resize(scanned.size());
    for (size_t i = 0; i < scanned.size(); ++i) {
      TENON_RETURN_IF_ERROR(RequireTensor(scanned[i], "a scan input"));
      const int rank = scanned[i].view.rank();
      TENON_ASSIGN_OR_RETURN(
          axes_[i], ResolveIndex(Entry(op().Ints("scan_input_axes"), i), rank, rank - 1, "axis"));
      if (scanned[i].view.shape[axes_[i]] != scanned[0].view.shape[axes_[0]]) {
        return InvalidError("the scan inputs ", scanned[0].view.shape, " and ",
                            scanned[i].view.shape, " differ in length");
      }
    }
    return scanned[0].view.shape[axes_[0]];
  }

  std::vector<int> axes_;
};

class SequenceMapInterpreter : public BodyInterpreter {
 public:
  using BodyInterpreter::BodyInterpreter;

 private:
  absl::Status Interpret(Inputs inputs, Outputs outputs, RunScope& scope) override {
    const Inputs stated = Stated(inputs);
    TENON_RETURN_IF_ERROR(RequireSequence(inputs[0], "the first input"));
    TENON_RETURN_IF_ERROR(SetUp(0, inputs, stated.size(), outputs.size()));
    const size_t length = inputs[0].sequence->elements.size();
    for (const Datum& input : stated) {
      if (input.sequence == nullptr || input.sequence->elements.size() == length) continue;
      return InvalidError("the sequences have ", length, " and ", input.sequence->elements.size(),
                          " elements");
    }
    std::vector<Sequence> results(outputs.size());
    for (size_t index = 0; index < length; ++index) {
      for (size_t i = 0; i < stated.size(); ++i) {
        const SequencePtr& sequence = stated[i].sequence;
        arguments[i] = sequence != nullptr ? Datum{sequence->elements[index].view()} : stated[i];
      }
      TENON_RETURN_IF_ERROR(runner().RunBody(arguments, scope));
      for (size_t i = 0; i < results.size(); ++i) {
        const Datum result = runner().BodyOutput(i);
        TENON_RETURN_IF_ERROR(RequireTensor(result, "the body's output"));
        TENON_ASSIGN_OR_RETURN(results[i].elements.emplace_back(), Own(result.view));
        results[i].dtype = result.view.dtype;
      }
    }
    for (size_t i = 0; i < results.size(); ++i) {
      if (length == 0) results[i].dtype = runner().model().outputs()[i].dtype;
      outputs[i] = {{}, std::make_shared<const Sequence>(std::move(results[i]))};
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::unique_ptr<Interpreter> MakeControlFlowInterpreter(const Step& step, Threads threads) {
  const std::string_view name = step.node->op.name();
  if (name == "If") return std::make_unique<IfInterpreter>(step, threads);
  if (name == "Loop") return std::make_unique<LoopInterpreter>(step, threads);
  if (name == "Scan") return std::make_unique<ScanInterpreter>(step, threads);
  if (name == "SequenceMap") return std::make_unique<SequenceMapInterpreter>(step, threads);
  return nullptr;
}

}  // namespace tenon
