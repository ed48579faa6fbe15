// Turns a parsed graph into a Graph. What is invalid fails; what is unsupported is collected.
#ifndef TENON_CORE_ONNX_IMPORT_H_
#define TENON_CORE_ONNX_IMPORT_H_

#include <cstdint>

#include "core/graph/graph.h"
#include "core/onnx/messages.h"
#include "core/onnx/tensor_reader.h"
#include "core/ops/user_op.h"

namespace tenon::onnx {

// `opset` is the version of ONNX's own domain.
absl::StatusOr<Graph> ImportGraph(const GraphMessage& graph, int64_t opset, TensorReader& tensors,
                                  const OperatorSet& operators);

}  // namespace tenon::onnx

#endif  // TENON_CORE_ONNX_IMPORT_H_
