#include "core/graph/passes/last_position.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/graph/passes/rewriter.h"
#include "core/ops/catalog.h"

namespace tenon {
namespace {

// The constant that a value is, also if a subgraph captures it.
using Constants = absl::FunctionRef<View(ValueId value)>;

std::vector<Node>::iterator MakerOf(Graph& graph, ValueId value) {
  return std::ranges::find_if(
      graph.nodes, [&](const Node& node) { return std::ranges::count(node.outputs, value) != 0; });
}

int64_t CountReaders(const Graph& graph, ValueId value) {
  int64_t readers = std::ranges::count(graph.outputs, value, &Port::value);
  for (const Node& node : graph.nodes) readers += std::ranges::count(node.inputs, value);
  return readers;
}

class Cutter {
 public:
  Cutter(Graph& graph, Constants constant, const AllocatorPtr& allocator)
      : graph_(graph), constant_(constant), allocator_(allocator) {}

  absl::Status CutOutput(size_t index) {
    constexpr int kLongestChain = 16;
    ValueId* operand = &graph_.outputs[index].value;
    auto reader = graph_.nodes.end();
    for (int steps = 0; steps < kLongestChain; ++steps) {
      const auto maker = MakerOf(graph_, *operand);
      if (maker == graph_.nodes.end() || CountReaders(graph_, *operand) != 1) break;
      if (Is(*maker, "If")) return CutBranches(*maker, *operand);
      const bool multiplies = MultipliesRows(*maker);
      ValueId* source = multiplies ? maker->inputs.data() : ElementwiseSource(*maker);
      if (source == nullptr) break;
      operand = source;
      reader = maker;
      if (multiplies) break;
    }
    TENON_ASSIGN_OR_RETURN(Node slice, SliceOfLast(*operand));
    *operand = slice.outputs[0];
    graph_.nodes.insert(reader, std::move(slice));
    return absl::OkStatus();
  }

 private:
  bool MultipliesRows(const Node& node) const {
    if (!Is(node, "MatMul")) return Is(node, "com.microsoft.MatMulNBits");
    ValueId matrix = node.inputs[1];
    for (const char* name : {"Transpose", "Cast", "DequantizeLinear"}) {
      const auto maker = MakerOf(graph_, matrix);
      if (maker != graph_.nodes.end() && Is(*maker, name)) matrix = maker->inputs[0];
    }
    return constant_(matrix).rank() == 2;
  }

  // The one operand that differs from position to position, as in a bias or a soft cap.
  ValueId* ElementwiseSource(Node& node) const {
    if (Is(node, "Cast") || Is(node, "Identity") || Is(node, "Tanh")) return node.inputs.data();
    if (!Is(node, "Add") && !Is(node, "Mul") && !Is(node, "Div")) return nullptr;
    for (const size_t i : {0, 1}) {
      const View other = constant_(node.inputs[1 - i]);
      if (other.present() && (other.rank() < 2 || (other.rank() == 2 && other.shape[0] == 1)))
        return &node.inputs[i];
    }
    return nullptr;
  }

  absl::Status CutBranches(Node& choice, ValueId result) {
    const size_t index = std::ranges::find(choice.outputs, result) - choice.outputs.begin();
    for (Graph& body : choice.bodies) {
      if (index >= body.outputs.size()) continue;
      const auto constant = [&](ValueId value) {
        const auto port = std::ranges::find(body.inputs, value, &Port::value);
        const auto from_end = static_cast<size_t>(body.inputs.end() - port);
        return from_end == 0 || from_end > choice.captures
                   ? body.values[value].constant.view()
                   : constant_(*(choice.inputs.end() - from_end));
      };
      TENON_RETURN_IF_ERROR(Cutter(body, constant, allocator_).CutOutput(index));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Node> SliceOfLast(ValueId value) {
    const std::string name = absl::StrCat(graph_.values[value].name, "/last");
    Node slice = {.name = name, .inputs = {value}};
    TENON_ASSIGN_OR_RETURN(slice.op, MakeOperator("Slice"));
    for (const int64_t start_end_axis : {int64_t{-1}, INT64_MAX, int64_t{-2}}) {
      TENON_ASSIGN_OR_RETURN(
          Tensor list, Tensor::FromIntegers(allocator_, DType::kI64, {1}, {&start_end_axis, 1}));
      slice.inputs.push_back(static_cast<ValueId>(graph_.values.size()));
      graph_.values.push_back({"", std::move(list)});
    }
    slice.outputs = {static_cast<ValueId>(graph_.values.size())};
    graph_.values.push_back({name});
    return slice;
  }

  Graph& graph_;
  Constants constant_;
  const AllocatorPtr& allocator_;
};

}  // namespace

absl::Status KeepLastLogits(Graph& graph, const AllocatorPtr& allocator) {
  const auto logits = std::ranges::find(graph.outputs, "logits", &Port::name);
  if (logits == graph.outputs.end())
    return NotFoundError("the option last_logits needs an output named 'logits'");
  if (logits->shape) {
    if (logits->shape->size() < 3) {
      return InvalidError(
          "the option last_logits needs logits by sample and position, but their rank is ",
          logits->shape->size());
    }
    const size_t axis = logits->shape->size() - 2;
    (*logits->shape)[static_cast<int>(axis)] = 1;
    if (axis < logits->symbols.size()) logits->symbols[axis].clear();
  }
  const auto constant = [&](ValueId value) { return graph.values[value].constant.view(); };
  return Cutter(graph, constant, allocator).CutOutput(logits - graph.outputs.begin());
}

}  // namespace tenon
