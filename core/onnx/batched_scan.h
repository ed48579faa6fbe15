// Scan as opset 8 has it, with a batch axis in front of every operand.
#ifndef TENON_CORE_ONNX_BATCHED_SCAN_H_
#define TENON_CORE_ONNX_BATCHED_SCAN_H_

#include <string>

#include "core/onnx/messages.h"

namespace tenon::onnx {

// A Scan over the batch whose body is today's Scan of one sample. `sequence_lens` must be absent.
NodeMessage AsScanOfScans(const NodeMessage& node, const std::string& name);

}  // namespace tenon::onnx

#endif  // TENON_CORE_ONNX_BATCHED_SCAN_H_
