#include "core/graph/ir/sort.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace tenon {

absl::Status SortNodes(Graph& graph) {
  enum class State : uint8_t { kUnseen, kWaiting, kPlaced };
  struct Visit {
    int64_t node;
    size_t next_input = 0;
  };

  std::vector<int64_t> producers(graph.values.size(), -1);
  for (int64_t i = 0; i < std::ssize(graph.nodes); ++i) {
    for (const ValueId output : graph.nodes[i].outputs) producers[output] = i;
  }

  std::vector<State> states(graph.nodes.size(), State::kUnseen);
  std::vector<Visit> stack;
  std::vector<int64_t> order;
  for (int64_t root = 0; root < std::ssize(graph.nodes); ++root) {
    if (states[root] == State::kUnseen) stack.push_back({root});
    while (!stack.empty()) {
      Visit& visit = stack.back();
      const Node& node = graph.nodes[visit.node];
      if (visit.next_input == node.inputs.size()) {
        states[visit.node] = State::kPlaced;
        order.push_back(visit.node);
        stack.pop_back();
        continue;
      }
      states[visit.node] = State::kWaiting;
      const ValueId input = node.inputs[visit.next_input++];
      const int64_t producer = input == kNoValue ? -1 : producers[input];
      if (producer < 0 || states[producer] == State::kPlaced) continue;
      if (states[producer] == State::kWaiting) {
        return InvalidError(node.Describe(), " is on a cycle: its input '",
                            graph.values[input].name, "' depends on its output");
      }
      stack.push_back({producer});
    }
  }

  std::vector<Node> sorted;
  sorted.reserve(order.size());
  for (const int64_t index : order) sorted.push_back(std::move(graph.nodes[index]));
  graph.nodes = std::move(sorted);
  return absl::OkStatus();
}

}  // namespace tenon
