#include "core/graph/ir/sample_shapes.h"

#include "core/base/interrupt.h"
#include "core/ops/schema/problem.h"

namespace tenon {

std::vector<Dims> SampleShapes(const Graph& graph) {
  std::vector<Dims> shapes(graph.values.size());
  std::vector<DType> dtypes(graph.values.size());
  for (const Port& port : graph.inputs) {
    if (!port.shape || port.shape->empty() || port.shape->slice(1).contains(Port::kFree)) continue;
    dtypes[port.value] = port.dtype;
    shapes[port.value] = *port.shape;
    if (shapes[port.value][0] == Port::kFree) shapes[port.value][0] = 1;
  }
  Problem problem;
  std::vector<View> inputs;
  for (const Node& node : graph.nodes) {
    if (Interrupted()) break;
    inputs.clear();
    // A user's operator is not shown shapes that no run may have.
    bool known = !node.op.def().Is(kDataDependentShape) && !node.op.def().Is(kUserDefined);
    for (const ValueId value : node.inputs) {
      View& input =
          inputs.emplace_back(value == kNoValue ? View() : graph.values[value].constant.view());
      if (value != kNoValue && !input.present())
        input = {Layout::Dense(dtypes[value], shapes[value])};
      known &= value == kNoValue || input.present();
    }
    if (!known || !problem.Resolve(node.op, inputs, node.outputs.size()).ok()) continue;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      dtypes[node.outputs[i]] = problem.outputs[i].dtype;
      shapes[node.outputs[i]] = problem.outputs[i].shape;
    }
  }
  return shapes;
}

}  // namespace tenon
