// A graph made ready to run. Immutable, shared by its Runners, and independent of its source.
#ifndef TENON_CORE_RUNTIME_MODEL_H_
#define TENON_CORE_RUNTIME_MODEL_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/datum.h"
#include "core/runtime/program.h"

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
  std::vector<std::string> extra_outputs;  // Names of values.
};

class Model;
using ModelPtr = std::shared_ptr<const Model>;

class Model {
 public:
  // Refuses a graph with anything unsupported, and lists it all.
  static absl::StatusOr<ModelPtr> Create(ContextPtr context, Graph graph,
                                         const ModelOptions& options = {});

  const ContextPtr& context() const { return context_; }
  const Policy& policy() const { return policy_; }
  const Program& program() const { return *program_; }
  std::span<const Port> inputs() const { return program_->graph.inputs; }
  std::span<const Port> outputs() const { return program_->graph.outputs; }
  // Whether program().graph still has every constant, those of replaced nodes too.
  bool keeps_weights() const { return keeps_weights_; }

 private:
  Model() = default;

  ContextPtr context_;
  Policy policy_;
  bool keeps_weights_ = false;
  std::unique_ptr<const Program> program_;
};

// `noun` is "input" or "output". The error lists the names that there are.
absl::StatusOr<size_t> FindPort(std::span<const Port> ports, std::string_view noun,
                                std::string_view name);

// Holds an input to its declared kind, dtype and fixed dimensions.
absl::Status CheckAgainstPort(const Port& port, const View& view, const Sequence* sequence);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_MODEL_H_
