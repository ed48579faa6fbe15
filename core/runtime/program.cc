#include "core/runtime/program.h"

#include <algorithm>
#include <utility>

#include "core/base/interrupt.h"
#include "core/graph/ir/footprint.h"
#include "core/graph/ir/value_types.h"
#include "core/ops/catalog.h"
#include "core/ops/schema/control.h"
#include "core/ops/schema/symbols.h"
#include "core/runtime/alike_steps.h"
#include "core/runtime/concat_parts.h"
#include "core/runtime/deferred_casts.h"

namespace tenon {
namespace {

const OpDef& DefOf(const Step& step) { return step.node->op.def(); }

bool DecidesOwnShapes(const OpDef& def) {
  return def.Is(kDataDependentShape) || IsInterpreted(def);
}

bool ReadsData(const Step& step, size_t input) {
  return IsVariableInput(step, input) && !IsVariableInput(step, input, kLayoutOnly);
}

// A step writes each output straight to its buffer. Where no step can, one is added that copies.
absl::Status GiveEachOutputAStep(Graph& graph) {
  std::vector<bool> writable(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (const ValueId value : node.outputs) {
      writable[value] = !DecidesOwnShapes(node.op.def());
    }
  }
  TENON_ASSIGN_OR_RETURN(const Operator identity, MakeOperator("Identity"));
  for (Port& port : graph.outputs) {
    if (writable[port.value]) {
      writable[port.value] = false;
      continue;
    }
    const auto copy = static_cast<ValueId>(graph.values.size());
    graph.values.push_back({port.name});
    graph.nodes.push_back(
        {.name = port.name, .op = identity, .inputs = {port.value}, .outputs = {copy}});
    port.value = copy;
  }
  return absl::OkStatus();
}

// A subgraph can fold and pack a constant only if it holds it as one.
void MoveCapturedConstantsInside(const Graph& graph, Node& node) {
  size_t moved = 0;
  for (size_t from_end = node.captures; from_end > 0; --from_end) {
    const auto input = node.inputs.end() - from_end;
    const Tensor& constant = graph.values[*input].constant;
    for (Graph& body : node.bodies) {
      const auto port = body.inputs.end() - from_end;
      body.values[port->value].constant = constant;
      if (!constant.present()) std::iter_swap(port - moved, port);
    }
    if (constant.present()) {
      ++moved;
    } else {
      std::iter_swap(input - moved, input);
    }
  }
  for (Graph& body : node.bodies) body.inputs.resize(body.inputs.size() - moved);
  node.inputs.resize(node.inputs.size() - moved);
  node.captures -= moved;
}

void ReleaseUnreadConstants(Graph& graph) {
  std::vector<bool> read(graph.values.size());
  const auto mark = [&](const Node& node) {
    for (const ValueId value : node.inputs) {
      if (value != kNoValue) read[value] = true;
    }
  };
  for (const Port& port : graph.outputs) read[port.value] = true;
  for (const Node& node : graph.nodes) {
    mark(node);
    if (node.falls_back) std::ranges::for_each(node.replaced, mark);
  }
  for (size_t value = 0; value < read.size(); ++value) {
    if (!read[value]) graph.values[value].constant = Tensor();
  }
}

// Leaves each constant only with the graphs that read it, so that it can go once it is packed.
absl::Status HandOutConstants(Graph& graph, DeferredCasts& casts, bool keep_weights) {
  for (Node& node : graph.nodes) {
    TENON_RETURN_IF_ERROR(casts.Run(std::span(node.inputs).last(node.captures)));
    MoveCapturedConstantsInside(graph, node);
    std::ranges::for_each(node.bodies, ReleaseUnreadConstants);
  }
  if (!keep_weights) ReleaseUnreadConstants(graph);
  return absl::OkStatus();
}

absl::Status CompileBodies(Program& program, BodyCompiler compile) {
  auto step = program.steps.begin();
  for (Node& node : program.graph.nodes) {
    while (step->node != &node) ++step;
    for (Graph& body : std::exchange(node.bodies, {})) {
      absl::StatusOr<std::shared_ptr<const Model>> model = compile(std::move(body));
      if (!model.ok()) return Within(node.Describe(), model.status());
      step->bodies.push_back(*std::move(model));
    }
  }
  return absl::OkStatus();
}

void ListSteps(Program& program) {
  for (const Node& node : program.graph.nodes) {
    const size_t index = program.steps.size();
    program.steps.push_back({.program = &program, .node = &node, .label = node.Label()});
    if (!node.falls_back) continue;
    for (const Node& original : node.replaced) {
      program.steps.push_back({.program = &program,
                               .node = &original,
                               .label = original.Label(),
                               .fallback_for = index});
    }
  }
}

// Its BoundOp has a copy of the operator, and a tensor and a view for each input.
size_t StepFootprint(const Step& step) {
  const size_t inputs = std::max(step.node->inputs.size(), DefOf(step).inputs.size());
  return sizeof(Step) + step.label.size() + sizeof(BoundOp) + Footprint(step.node->op) +
         inputs * (sizeof(Tensor) + sizeof(View));
}

ValueTypes TypesFrom(const ValueTypes& inputs, const Graph& graph, const DeferredCasts& casts) {
  TypeInference inference(graph, inputs);
  casts.Describe(inference.types());
  for (const Node& node : graph.nodes) {
    if (Interrupted()) break;
    // A user's operator is not shown shapes that no run may have.
    if (!node.op.def().Is(kUserDefined)) inference.Visit(node);
  }
  return std::move(inference.types());
}

// Empty if there is no Concat.
ValueTypes TypesForConcats(const Graph& graph, const DeferredCasts& casts) {
  const auto is_concat = [](const Node& node) { return node.op.name() == "Concat"; };
  return std::ranges::any_of(graph.nodes, is_concat)
             ? TypesFrom(DeclaredInputTypes(graph), graph, casts)
             : ValueTypes();
}

// The types for a batch of one, by which packers choose. Only inputs that fix all their other
// dimensions count, and without one it is empty.
ValueTypes SampleTypes(const Graph& graph, const DeferredCasts& casts) {
  ValueTypes inputs = DeclaredInputTypes(graph);
  for (size_t i = 0; i < inputs.size(); ++i) {
    Dims shape = graph.inputs[i].shape.value_or(Dims());
    if (!shape.empty() && shape[0] == Port::kFree) shape[0] = 1;
    const bool fixed = inputs[i].known() && !shape.empty() && !shape.contains(Port::kFree);
    inputs[i].shape = fixed ? std::optional(shape) : std::nullopt;
  }
  if (std::ranges::none_of(inputs, [](const ValueType& input) { return input.shape.has_value(); }))
    return {};
  return TypesFrom(inputs, graph, casts);
}

// A tied embedding is bound with its product, or their source would be held all through the load.
// Codes keep their size when packed, so those go first, before the heap has gaps. Floats may
// shrink, or be widened on the way, so those go last.
std::vector<Step*> BindingOrder(Program& program) {
  std::vector<int> turns(program.values.size());
  std::vector<Step*> order;
  order.reserve(program.steps.size());
  for (Step& step : program.steps) {
    order.push_back(&step);
    if (DefOf(step).name == "GatherBlockColumns") turns[step.node->inputs[1]] = -1;
    if (DefOf(step).name == "GatherColumns") turns[step.node->inputs[1]] = 1;
  }
  std::ranges::sort(order, {}, [&](const Step* step) {
    const std::vector<ValueId>& inputs = step->node->inputs;
    return std::pair(inputs.size() > 1 && inputs[1] != kNoValue ? turns[inputs[1]] : 0, step);
  });
  return order;
}

// Lets go of each constant after its last step, so that source and packed weights are never all
// in memory together.
absl::Status BindSteps(Program& program, DeferredCasts& casts, const ContextPtr& context,
                       const Policy& policy, bool keep_weights, SharedPackings& shared,
                       Reservation& memory) {
  std::vector<Value>& values = program.graph.values;
  const ValueTypes sample = SampleTypes(program.graph, casts);
  const std::vector<Step*> order = BindingOrder(program);
  std::vector<const Step*> last_reader(values.size());
  for (const Step* step : order) {
    for (const ValueId value : step->node->inputs) {
      if (value != kNoValue) last_reader[value] = step;
    }
  }
  for (Step* next : order) {
    Step& step = *next;
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    TENON_RETURN_IF_ERROR(memory.Add(context->allocator(), StepFootprint(step)));
    const std::vector<ValueId>& inputs = step.node->inputs;
    TENON_RETURN_IF_ERROR(casts.Run(inputs));
    BindOptions options{std::vector<Tensor>(inputs.size()), 0, policy, keep_weights, {}, &shared};
    if (!sample.empty() && !inputs.empty() && inputs[0] != kNoValue) {
      const Dims shape = sample[inputs[0]].shape.value_or(Dims());
      if (!HasSymbols(shape)) options.sample_shape = shape;
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i] == kNoValue) continue;
      options.constants[i] = values[inputs[i]].constant;
      if (!options.constants[i].present() && i < DefOf(step).inputs.size()) {
        options.variable |= uint64_t{1} << i;
      }
    }
    for (const ValueId value : inputs) {
      if (!keep_weights && value != kNoValue && last_reader[value] == &step) {
        values[value].constant = Tensor();
      }
    }
    absl::StatusOr<BoundOpPtr> op = BoundOp::Create(context, step.node->op, std::move(options));
    if (!op.ok()) return Within(step.node->Describe(), op.status());
    step.op = *std::move(op);
  }
  return absl::OkStatus();
}

// A step is shape-only if it could run while planning, and either planning needs its result or it
// reads no data at all. Larger tensors made from shapes, such as masks, stay in the arena.
void FindShapeOnlySteps(Program& program) {
  std::vector<bool> known(program.values.size());
  for (Step& step : program.steps) {
    // The outputs of a fused step that may fall back have two makers.
    const Node& whole = step.fallback_for ? *program.steps[*step.fallback_for].node : *step.node;
    const bool shares_outputs = whole.falls_back && whole.outputs == step.node->outputs;
    step.shape_only = !shares_outputs && !IsInterpreted(DefOf(step)) && !DefOf(step).Is(kRandom);
    for (size_t i = 0; i < step.node->inputs.size(); ++i) {
      if (ReadsData(step, i) && !known[step.node->inputs[i]]) step.shape_only = false;
    }
    for (const ValueId value : step.node->outputs) {
      if (program.values[value].output != ValuePlan::kNotOutput) step.shape_only = false;
    }
    for (const ValueId value : step.node->outputs) known[value] = step.shape_only;
  }

  std::vector<bool> needed(program.values.size());
  for (auto step = program.steps.rbegin(); step != program.steps.rend(); ++step) {
    const bool reads_layouts =
        !step->node->inputs.empty() && IsVariableInput(*step, 0, kLayoutOnly);
    step->shape_only &=
        reads_layouts ||
        std::ranges::any_of(step->node->outputs, [&](ValueId value) { return needed[value]; });
    for (size_t i = 0; i < step->node->inputs.size(); ++i) {
      if (step->shape_only ? ReadsData(*step, i) : IsVariableInput(*step, i, kShaping)) {
        needed[step->node->inputs[i]] = true;
      }
    }
  }
}

void FindLifetimesAndStretches(Program& program) {
  // One past the step that computes each value; 0 if it is there before any step runs.
  std::vector<size_t> ready_at(program.values.size());
  size_t begin = 0;
  const auto end_stretch = [&](size_t end) {
    if (end > begin) program.stretches.push_back({begin, end});
    begin = end;
  };
  for (size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    for (size_t i = 0; i < step.node->inputs.size(); ++i) {
      if (!ReadsData(step, i)) continue;
      const ValueId value = step.node->inputs[i];
      program.values[value].last_step = index;
      if (IsVariableInput(step, i, kShaping) && ready_at[value] > begin) end_stretch(index);
    }
    if (step.shape_only) continue;
    for (const ValueId value : step.node->outputs) {
      program.values[value].last_step = index;
      ready_at[value] = index + 1;
    }
    if (DecidesOwnShapes(DefOf(step))) end_stretch(index + 1);
  }
  end_stretch(program.steps.size());
}

}  // namespace

bool Step::JoinsParts() const {
  const auto is_part = [&](ValueId value) {
    return value != kNoValue && program->values[value].part;
  };
  return node->op.name() == "Concat" && std::ranges::all_of(node->inputs, is_part);
}

bool IsVariableInput(const Step& step, size_t input, uint32_t flags) {
  return step.node->inputs[input] != kNoValue && !step.op->constant(input).present() &&
         (DefOf(step).input(input).flags & flags) == flags;
}

absl::StatusOr<std::unique_ptr<const Program>> Program::Compile(
    const ContextPtr& context, Graph graph, const Policy& policy, bool keep_weights,
    BodyCompiler compile_body, SharedPackings& shared, Reservation& memory) {
  auto program = std::make_unique<Program>();
  program->context = context;
  program->graph = std::move(graph);
  DeferredCasts casts(program->graph, context, policy.backend);
  TENON_RETURN_IF_ERROR(GiveEachOutputAStep(program->graph));
  program->values.resize(program->graph.values.size());
  for (size_t i = 0; i < program->graph.outputs.size(); ++i) {
    program->values[program->graph.outputs[i].value].output = static_cast<int>(i);
  }
  for (const Port& port : program->graph.inputs) program->values[port.value].is_input = true;
  ListSteps(*program);
  TENON_RETURN_IF_ERROR(HandOutConstants(program->graph, casts, keep_weights));
  const ValueTypes types = TypesForConcats(program->graph, casts);
  TENON_RETURN_IF_ERROR(CompileBodies(*program, compile_body));
  TENON_RETURN_IF_ERROR(BindSteps(*program, casts, context, policy, keep_weights, shared, memory));
  FindShapeOnlySteps(*program);
  FindLifetimesAndStretches(*program);
  if (!types.empty()) FindConcatParts(*program, types);
  LinkAlikeSteps(*program);
  return program;
}

}  // namespace tenon
