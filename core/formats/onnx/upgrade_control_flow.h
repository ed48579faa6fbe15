// Forms of Scan and Loop that differ from today's in their subgraphs, and so are rewritten while
// those are still messages.
#ifndef TENON_CORE_FORMATS_ONNX_UPGRADE_CONTROL_FLOW_H_
#define TENON_CORE_FORMATS_ONNX_UPGRADE_CONTROL_FLOW_H_

#include "core/formats/common/budget.h"
#include "core/formats/onnx/messages.h"

namespace tenon::onnx {

// Within subgraphs too. A node that is invalid stays so, for the importer to report.
void UpgradeControlFlow(GraphMessage& graph, Budget& budget);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_UPGRADE_CONTROL_FLOW_H_
