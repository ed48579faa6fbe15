// The values of a node's attributes, and the tensor that a Constant node's attribute stands for.
#ifndef TENON_CORE_FORMATS_ONNX_ATTRIBUTES_H_
#define TENON_CORE_FORMATS_ONNX_ATTRIBUTES_H_

#include <vector>

#include "core/formats/onnx/messages.h"
#include "core/formats/onnx/tensor_reader.h"
#include "core/ops/schema/operator.h"

namespace tenon::onnx {

absl::StatusOr<std::vector<Attribute>> ReadAttributes(const NodeMessage& node,
                                                      TensorReader& tensors);

absl::StatusOr<Tensor> ReadConstantNode(const NodeMessage& node, TensorReader& tensors);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_ATTRIBUTES_H_
