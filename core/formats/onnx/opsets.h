// Which version of its domain each node belongs to, and whether that version is known.
#ifndef TENON_CORE_FORMATS_ONNX_OPSETS_H_
#define TENON_CORE_FORMATS_ONNX_OPSETS_H_

#include <cstdint>

#include "core/base/status.h"
#include "core/formats/onnx/messages.h"

namespace tenon::onnx {

// Of ONNX's own domain: the one whose meaning the operators have.
inline constexpr int64_t kNewestOpset = 29;

// Sets NodeMessage::opset throughout. A function's own imports come before the model's.
void AssignOpsets(ModelMessage& model);

// Whether the node may mean something that was defined after Tenon was written.
bool HasLaterOpset(const NodeMessage& node);

// "Unsupported" if a node has a later opset, and "invalid" if one of ONNX's own has none. An import
// that no node uses does not matter, as converters list every domain that they know.
absl::Status CheckOpsets(const GraphMessage& graph);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_OPSETS_H_
