// What is worked out once for a Model: the steps in order, how long each value lives, which steps
// serve only to compute shapes, and where a run must stop to plan again.
#ifndef TENON_CORE_RUNTIME_PROGRAM_H_
#define TENON_CORE_RUNTIME_PROGRAM_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/counted.h"
#include "core/graph/ir/graph.h"
#include "core/select/bound_op.h"

namespace tenon {

class Model;
struct Program;

struct Step {
  // Whether it is a Concat whose inputs may be in place already.
  bool JoinsParts() const;

  const Program* program = nullptr;
  const Node* node = nullptr;
  std::string label;
  BoundOpPtr op;  // Holds the constant inputs.
  // It runs while planning, because it depends only on shapes and constants.
  bool shape_only = false;
  // It stands in for that earlier, fused step, and runs only when that does not fit its inputs.
  std::optional<size_t> fallback_for;
  std::optional<size_t> previous_alike;  // See alike_steps.h.
  std::vector<std::shared_ptr<const Model>> bodies;
};

// Steps that are planned together. It ends where later shapes depend on computed data.
struct Stretch {
  size_t begin = 0;
  size_t end = 0;
};

// A value's place along an axis of a Concat's result.
struct ConcatPart {
  ValueId whole = kNoValue;
  int axis = 0;
  int64_t offset = 0;
  int64_t whole_length = 0;
  size_t first_step = 0;  // It makes the first of the parts, and places the whole.
};

struct ValuePlan {
  static constexpr int kNotOutput = -1;

  size_t last_step = 0;     // The last that reads its data.
  int output = kNotOutput;  // Each of the graph's outputs has a value and a step of its own.
  bool is_input = false;
  std::optional<ConcatPart> part;
};

// Makes a Model of a subgraph.
using BodyCompiler = absl::FunctionRef<absl::StatusOr<std::shared_ptr<const Model>>(Graph body)>;

struct Program {
  // `graph` holds constants only if the weights were kept. The steps are counted in `memory`.
  static absl::StatusOr<std::unique_ptr<const Program>> Compile(
      const ContextPtr& context, Graph graph, const Policy& policy, bool keep_weights,
      BodyCompiler compile_body, SharedPackings& shared, Reservation& memory);

  ContextPtr context;
  Graph graph;
  std::vector<Step> steps;
  std::vector<Stretch> stretches;
  std::vector<ValuePlan> values;
};

// Whether that input comes from a value at run time, and has all of `flags`.
bool IsVariableInput(const Step& step, size_t input, uint32_t flags = 0);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_PROGRAM_H_
