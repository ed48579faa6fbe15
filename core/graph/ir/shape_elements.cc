#include "core/graph/ir/shape_elements.h"

#include <algorithm>
#include <optional>

#include "core/ops/schema/symbols.h"
#include "core/ops/tensor/shape.h"

namespace tenon {
namespace {

using Elements = std::vector<int64_t>;

Elements Joined(const TypeInference& inference, const Node& concat) {
  Elements joined;
  for (const ValueId input : concat.inputs) {
    const std::optional<Elements> part = inference.Elements(input);
    if (!part) return {};
    joined.insert(joined.end(), part->begin(), part->end());
  }
  return joined;
}

Elements Gathered(const Elements& list, const std::optional<Elements>& indices) {
  Elements picked;
  for (const int64_t index : indices.value_or(Elements())) {
    if (index < -std::ssize(list) || index >= std::ssize(list)) return {};
    picked.push_back(list[index < 0 ? index + std::ssize(list) : index]);
  }
  return picked;
}

Elements Viewed(const Elements& list, const std::optional<Alias>& alias) {
  if (!alias) return {};
  const int64_t stride = alias->layout.rank() == 0 ? 0 : alias->layout.strides[0];
  Elements seen(alias->layout.count());
  for (int64_t i = 0; i < std::ssize(seen); ++i) seen[i] = list[alias->offset + i * stride];
  return seen;
}

Elements Follow(const TypeInference& inference, const Node& node, const Problem& problem,
                size_t output) {
  const std::string_view name = node.op.name();
  if (name == "Shape" || name == "Size") {
    const Dims& values = problem.params<ShapeParams>().values;
    return {values.begin(), values.end()};
  }
  if (name == "Concat") return Joined(inference, node);
  const auto alias = node.op.def().alias;
  if (name != "Gather" && alias == nullptr) return {};
  const std::optional<Elements> list = inference.Elements(node.inputs[0]);
  if (!list) return {};
  return alias != nullptr ? Viewed(*list, alias(problem, output))
                          : Gathered(*list, inference.Elements(node.inputs[1]));
}

}  // namespace

bool IsShortList(DType dtype, const Dims& shape) {
  return dtype == DType::kI64 && shape.size() <= 1 && !HasSymbols(shape) &&
         shape.product() <= kMostElements;
}

Elements OutputElements(const TypeInference& inference, const Node& node, const Problem& problem,
                        size_t output) {
  if (!IsShortList(problem.outputs[output].dtype, problem.outputs[output].shape)) return {};
  Elements elements = Follow(inference, node, problem, output);
  if (std::ranges::count(elements, kUnknown) == std::ssize(elements)) elements.clear();
  return elements;
}

}  // namespace tenon
