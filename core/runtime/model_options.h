// What a caller may ask of a load, and the edits to the graph that this takes.
#ifndef TENON_CORE_RUNTIME_MODEL_OPTIONS_H_
#define TENON_CORE_RUNTIME_MODEL_OPTIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "core/graph/ir/graph.h"
#include "core/select/policy.h"

namespace tenon {

struct InputShape {
  std::string name;
  Dims shape;  // Port::kFree where any length will do.
};

struct ModelOptions {
  std::optional<Policy> policy;  // Replaces the context's.
  std::vector<InputShape> shapes;
  bool passes = true;
  bool keep_weights = false;
  std::vector<std::string> extra_outputs;       // Names of values.
  std::vector<std::string> overridable_inputs;  // Names from Graph::overridable.
  bool assume_newest_opset = false;
  bool last_logits = false;  // See graph/passes/last_position.h.
};

// Refuses a graph with anything unsupported, and lists it all. Returns the default of each input,
// which is absent unless it was an initializer or a variable.
absl::StatusOr<std::vector<Tensor>> ApplyOptions(const ModelOptions& options, Graph& graph);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_MODEL_OPTIONS_H_
