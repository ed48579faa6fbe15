// Writes ONNX's messages. Each function gives encoded fields, and `+` puts fields together.
#ifndef TENON_TESTS_CORE_ONNX_WRITER_H_
#define TENON_TESTS_CORE_ONNX_WRITER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tests/core/graph/test_graph.h"

namespace tenon::test {

std::string IntField(uint32_t number, int64_t value);
std::string FloatField(uint32_t number, float value);
std::string BytesField(uint32_t number, std::string_view bytes);
std::string PackedField(uint32_t number, const Ints& values);

template <typename T>
std::string RawBytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Fields of a tensor.
std::string TensorHead(std::string_view name, DType dtype, const Ints& dims);
std::string FloatTensor(std::string_view name, const Ints& dims, const std::vector<float>& values);

// Fields of a node.
std::string IntAttribute(std::string_view name, int64_t value);
std::string IntsAttribute(std::string_view name, const Ints& values);
std::string FloatAttribute(std::string_view name, float value);
std::string OtherAttribute(std::string_view name, int64_t type, const std::string& value_field);

// Fields of a graph.
std::string NodeField(std::string_view op, const Names& inputs, const Names& outputs,
                      const std::string& more = "");
std::string Initializer(const std::string& tensor);
std::string InputField(std::string_view name, DType dtype = DType::kF32,
                       const std::string& more = "");
std::string OutputField(std::string_view name);

std::string ModelBytes(const std::string& graph, int64_t opset = 21, int64_t ir_version = 10);

// A new, empty folder for the running test. Ends in a slash.
std::string NewFolder();

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_ONNX_WRITER_H_
