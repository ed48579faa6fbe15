// If, While and variables. A variable is whatever was last assigned to it, so a branch gives each
// one back after its results, and a loop carries them.
#include <utility>

#include "core/formats/tflite/subgraph.h"

namespace tenon::tflite {
namespace {

std::vector<Operand> Inputs(Translation& op, size_t first = 0) {
  std::vector<Operand> inputs;
  for (size_t i = first; i < op.input_count(); ++i) inputs.push_back(op.Input(i));
  return inputs;
}

std::vector<Operand> Call(const Emitter& emitter, int64_t subgraph, std::span<const Operand> inputs,
                          Variables& variables, size_t outputs) {
  std::vector<Operand> results =
      ResultsOf(Translate(emitter, SubgraphAt(emitter.reading(), subgraph), inputs, variables));
  if (results.size() != outputs)
    Invalid(absl::StrCat("its subgraph gives ", results.size(), " outputs, not ", outputs));
  return results;
}

void AddVariableOutputs(Body& body, Variables& inside, const Variables& outside) {
  if (inside.size() != outside.size())
    Unsupported("a variable that is first assigned in a branch or a loop");
  for (auto& [name, operand] : inside) body.AddOutput(operand.Stored(body));
}

// The results are the last of the list.
void TakeVariables(Variables& variables, std::span<const ValueId> results) {
  size_t next = results.size() - variables.size();
  for (auto& [name, operand] : variables) operand = Operand(operand.entry(), results[next++]);
}

void WriteBranch(Translation& op, Body& body, int64_t subgraph) {
  std::vector<Operand> inputs;
  for (size_t i = 1; i < op.input_count(); ++i) inputs.push_back(body.Capture(op, op.Input(i)));
  Variables variables;
  for (auto& [name, operand] : op.variables()) variables[name] = body.Capture(op, operand);
  for (Operand& result : Call(body, subgraph, inputs, variables, op.output_count()))
    body.AddOutput(result.Stored(body));
  AddVariableOutputs(body, variables, op.variables());
}

void If(Translation& op) {
  Body then_branch(op);
  Body else_branch(op);
  WriteBranch(op, then_branch, op.options().Int(0));
  WriteBranch(op, else_branch, op.options().Int(1));
  const size_t outputs = op.output_count() + op.variables().size();
  if (outputs == 0) return;
  const std::vector<ValueId> results =
      Body::EmitWith(op, {&then_branch, &else_branch}, outputs, "If", {op.Stored(0)});
  for (size_t i = 0; i < op.output_count(); ++i) op.SetStored(i, results[i]);
  TakeVariables(op.variables(), results);
}

// The condition runs once before the Loop, and again at the end of its body.
void While(Translation& op) {
  const int64_t condition = op.options().Int(0);
  const SubgraphEntry& step = SubgraphAt(op.reading(), op.options().Int(1));
  const size_t count = op.input_count();
  if (step.inputs.size() != count || step.outputs.size() != count || op.output_count() != count)
    Invalid("it and its body must have as many outputs as inputs");
  // Weights are passed round the loop too. As constants of the body they are packed.
  const auto is_carried = [&](size_t i) {
    return step.inputs[i] != step.outputs[i] && !op.Declared(i).is_handle;
  };

  Body body(op);
  body.AddInput();  // The trip's number and condition.
  body.AddInput();
  std::vector<ValueId> initial = {kNoValue,
                                  Call(op, condition, Inputs(op), op.variables(), 1)[0].Stored(op)};
  const auto carry = [&](Operand& operand) {
    initial.push_back(operand.Stored(op));
    return Operand(operand.entry(), body.AddInput());
  };
  std::vector<Operand> inputs(count);
  Variables variables;
  for (size_t i = 0; i < count; ++i) {
    if (is_carried(i)) inputs[i] = carry(op.Input(i));
  }
  for (auto& [name, operand] : op.variables()) variables[name] = carry(operand);
  for (size_t i = 0; i < count; ++i) {
    if (!is_carried(i)) inputs[i] = body.Capture(op, op.Input(i));
  }

  std::vector<Operand> next = Call(body, op.options().Int(1), inputs, variables, count);
  body.AddOutput(Call(body, condition, next, variables, 1)[0].Stored(body));
  for (size_t i = 0; i < count; ++i) {
    if (is_carried(i)) body.AddOutput(next[i].Stored(body));
  }
  AddVariableOutputs(body, variables, op.variables());
  const size_t carried = initial.size() - 2;
  const std::vector<ValueId> results = Body::EmitWith(op, {&body}, carried, "Loop", initial);
  for (size_t i = 0, result = 0; i < count; ++i)
    op.Set(i, is_carried(i) ? Operand(op.Output(i), results[result++]) : op.Input(i));
  TakeVariables(op.variables(), results);
}

// An operator that comes with its definition.
void Composite(Translation& op) {
  const std::vector<Operand> results =
      Call(op, op.options().Int(1), Inputs(op), op.variables(), op.output_count());
  for (size_t i = 0; i < results.size(); ++i) op.Set(i, results[i]);
}

// The reader has taken the variables' first values from it.
void CallOnce(Translation& op) {
  if (op.reading().depth > 1) Unsupported("initialising inside a subgraph");
}

void VariableHandle(Translation& op) {
  const std::string container = op.options().Text(0);
  op.Set(0, Operand::HandleOf(op.Output(), absl::StrCat(container, container.empty() ? "" : "/",
                                                        op.options().Text(1))));
}

const std::string& VariableOf(Translation& op) {
  if (op.Input(0).variable().empty()) Unsupported("a handle that names no variable");
  return op.Input(0).variable();
}

void ReadVariable(Translation& op) {
  const auto found = op.variables().find(VariableOf(op));
  if (found == op.variables().end())
    Invalid(absl::StrCat("variable '", VariableOf(op), "' is read before it has a value"));
  op.Set(0, found->second);
}

void AssignVariable(Translation& op) {
  if (op.Declared(1).is_handle) Unsupported("a handle as a variable's value");
  const Operand value = op.Input(1);
  op.variables()[VariableOf(op)] = value;
}

constexpr Recipe kRecipes[] = {
    {"ASSIGN_VARIABLE", AssignVariable},
    {"CALL_ONCE", CallOnce},
    {"IF", If},
    {"READ_VARIABLE", ReadVariable},
    {"STABLEHLO_COMPOSITE", Composite},
    {"VAR_HANDLE", VariableHandle},
    {"WHILE", While},
};

}  // namespace

std::span<const Recipe> ControlRecipes() { return kRecipes; }

}  // namespace tenon::tflite
