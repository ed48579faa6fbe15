// Operators are defined once, with their meaning at the newest opset. This gives a node of an older
// opset that meaning. An operator whose definition has changed needs a row in upgrade.cc's table.
#ifndef TENON_CORE_FORMATS_ONNX_UPGRADE_H_
#define TENON_CORE_FORMATS_ONNX_UPGRADE_H_

#include <cstdint>
#include <string_view>

#include "core/formats/onnx/node_editor.h"

namespace tenon::onnx {

// A failure shows in the editor's status.
void Upgrade(int64_t opset, NodeEditor& editor);

// Whether Upgrade takes the operator at every opset, so that the catalog need not have it.
bool IsAlwaysRewritten(std::string_view op_type);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_UPGRADE_H_
