// ONNX lets a subgraph read any value of the graphs around it. Tenon passes those in as inputs.
#ifndef TENON_CORE_FORMATS_ONNX_CAPTURES_H_
#define TENON_CORE_FORMATS_ONNX_CAPTURES_H_

#include <set>
#include <string>

#include "core/formats/common/budget.h"
#include "core/formats/onnx/messages.h"

namespace tenon::onnx {

// The names that the graph's nodes and outputs read, or that its subgraphs capture.
std::set<std::string> NamesRead(const GraphMessage& graph, Budget& budget);

// Those of them that it does not define.
std::set<std::string> CapturedNames(const GraphMessage& graph, Budget& budget);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_CAPTURES_H_
