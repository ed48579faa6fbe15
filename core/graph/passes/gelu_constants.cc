#include "core/graph/passes/gelu_constants.h"

#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "core/graph/passes/rewriter.h"
#include "core/tensor/small_float.h"

namespace tenon {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::sqrt2;

constexpr double kErfConstants[] = {sqrt2, sqrt2 / 2};
constexpr double kTanhConstants[] = {sqrt2 * inv_sqrtpi, 0.044715};

double RoundedTo(DType dtype, double number) {
  return dtype == DType::kF16 ? static_cast<double>(Float16(number))
                              : static_cast<double>(BFloat16(number));
}

struct Restorer {
  // Looks at the arithmetic that makes `value`, up to `depth` nodes back.
  absl::Status Visit(ValueId value, std::span<const double> constants, int depth) const {
    Node* node = value >= 0 && value < std::ssize(producers) ? producers[value] : nullptr;
    if (depth == 0 || node == nullptr) return absl::OkStatus();
    if (!Is(*node, "Mul") && !Is(*node, "Div") && !Is(*node, "Add")) return absl::OkStatus();
    for (ValueId& operand : node->inputs) {
      if (!Is(*node, "Add")) TENON_RETURN_IF_ERROR(Restore(operand, constants));
      TENON_RETURN_IF_ERROR(Visit(operand, constants, depth - 1));
    }
    return absl::OkStatus();
  }

  // In a new value, as others may read the old one.
  absl::Status Restore(ValueId& operand, std::span<const double> constants) const {
    const auto stored = stored_as.find(operand);
    if (stored == stored_as.end()) return absl::OkStatus();
    const View rounded = graph.values[operand].constant.view();
    for (const double& exact : constants) {
      if (rounded.count() != 1 || ToDoubles(rounded)[0] != RoundedTo(stored->second, exact))
        continue;
      TENON_ASSIGN_OR_RETURN(
          Tensor tensor, Tensor::FromDoubles(allocator, DType::kF32, rounded.shape, {&exact, 1}));
      graph.values.push_back({"", std::move(tensor)});
      operand = static_cast<ValueId>(graph.values.size() - 1);
    }
    return absl::OkStatus();
  }

  Graph& graph;
  const std::unordered_map<ValueId, DType>& stored_as;
  const AllocatorPtr& allocator;
  std::vector<Node*> producers;
};

}  // namespace

absl::Status RestoreGeluConstants(Graph& graph, const std::unordered_map<ValueId, DType>& stored_as,
                                  const AllocatorPtr& allocator) {
  Restorer restorer{graph, stored_as, allocator, std::vector<Node*>(graph.values.size())};
  for (Node& node : graph.nodes) {
    for (const ValueId output : node.outputs) restorer.producers[output] = &node;
    if (Is(node, "Erf")) TENON_RETURN_IF_ERROR(restorer.Visit(node.inputs[0], kErfConstants, 1));
    if (Is(node, "Tanh")) TENON_RETURN_IF_ERROR(restorer.Visit(node.inputs[0], kTanhConstants, 3));
  }
  return absl::OkStatus();
}

}  // namespace tenon
