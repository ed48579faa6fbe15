// Turns a parsed graph into a Graph. What is invalid fails; what is unsupported is collected.
#ifndef TENON_CORE_FORMATS_ONNX_IMPORT_H_
#define TENON_CORE_FORMATS_ONNX_IMPORT_H_

#include "core/formats/onnx/messages.h"
#include "core/formats/onnx/tensor_reader.h"
#include "core/graph/ir/graph.h"
#include "core/ops/operator_set.h"

namespace tenon::onnx {

// Its nodes must have their opsets.
absl::StatusOr<Graph> ImportGraph(const GraphMessage& graph, TensorReader& tensors,
                                  const OperatorSet& operators, Budget& budget);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_IMPORT_H_
