// What the upgrade of one node needs to know of its whole graph.
#ifndef TENON_CORE_FORMATS_ONNX_GRAPH_FACTS_H_
#define TENON_CORE_FORMATS_ONNX_GRAPH_FACTS_H_

#include <string>
#include <string_view>
#include <unordered_set>

#include "core/formats/common/budget.h"
#include "core/formats/onnx/messages.h"

namespace tenon::onnx {

struct GraphFacts {
  AllocatorPtr allocator;
  std::unordered_set<std::string> value_names;
  std::unordered_set<std::string_view> wide_initializers;  // Those of f32 or f64.
  bool only_f32_floats = true;
};

// The graph must outlast the result.
GraphFacts GatherFacts(const GraphMessage& graph, const AllocatorPtr& allocator, Budget& budget);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_GRAPH_FACTS_H_
