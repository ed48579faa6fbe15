#include "core/formats/onnx/footprint.h"

#include <string>
#include <vector>

namespace tenon::onnx {
namespace {

using onnx::Footprint;

template <typename Message>
size_t Sum(const std::vector<Message>& messages);

size_t Footprint(const std::string& text) { return sizeof(std::string) + text.size(); }

size_t Footprint(const TensorMessage& tensor) {
  size_t bytes = sizeof(tensor) + tensor.name.size() + tensor.location.size() +
                 tensor.offset.value_or("").size() + tensor.length.value_or("").size() +
                 sizeof(int64_t) * tensor.dims.size();
  for (const TensorMessage::Chunk& chunk : tensor.chunks)
    bytes += sizeof(chunk) + chunk.bytes.size();
  return bytes;
}

size_t Footprint(const SparseTensorMessage& tensor) {
  return Footprint(tensor.values) + Footprint(tensor.indices) +
         sizeof(int64_t) * tensor.dims.size();
}

size_t Footprint(const ValueInfoMessage::Dimension& dimension) {
  return sizeof(dimension) + dimension.symbol.size();
}

size_t Footprint(const ValueInfoMessage& value) {
  return sizeof(value) + value.name.size() + (value.shape ? Sum(*value.shape) : 0);
}

size_t Footprint(const GraphMessage& graph) {
  return sizeof(graph) + Sum(graph.nodes) + Sum(graph.initializers) +
         Sum(graph.sparse_initializers) + Sum(graph.inputs) + Sum(graph.outputs);
}

template <typename Message>
size_t Sum(const std::vector<Message>& messages) {
  size_t bytes = 0;
  for (const Message& message : messages) bytes += Footprint(message);
  return bytes;
}

}  // namespace

size_t Footprint(const AttributeMessage& attribute) {
  return sizeof(attribute) + attribute.name.size() + attribute.reference.size() +
         sizeof(float) * attribute.floats.size() + sizeof(int64_t) * attribute.ints.size() +
         Sum(attribute.strings) + Sum(attribute.tensors) + Sum(attribute.sparse_tensors) +
         Sum(attribute.graphs);
}

size_t Footprint(const NodeMessage& node) {
  return sizeof(node) + node.name.size() + node.domain.size() + node.op_type.size() +
         node.overload.size() + Sum(node.inputs) + Sum(node.outputs) + Sum(node.attributes);
}

}  // namespace tenon::onnx
