#include "tests/core/onnx/writer.h"

#include <cstdlib>

#include "gtest/gtest.h"
#include "protozero/pbf_writer.hpp"

namespace tenon::test {

std::string IntField(uint32_t number, int64_t value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_int64(number, value);
  return bytes;
}

std::string FloatField(uint32_t number, float value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_float(number, value);
  return bytes;
}

std::string BytesField(uint32_t number, std::string_view bytes) {
  std::string field;
  protozero::pbf_writer(field).add_bytes(number, bytes.data(), bytes.size());
  return field;
}

std::string PackedField(uint32_t number, const Ints& values) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_packed_int64(number, values.begin(), values.end());
  return bytes;
}

std::string TensorHead(std::string_view name, DType dtype, const Ints& dims) {
  return PackedField(1, dims) + IntField(2, static_cast<int64_t>(dtype)) + BytesField(8, name);
}

std::string FloatTensor(std::string_view name, const Ints& dims, const std::vector<float>& values) {
  return TensorHead(name, DType::kF32, dims) + BytesField(9, RawBytes(values));
}

std::string OtherAttribute(std::string_view name, int64_t type, const std::string& value_field) {
  return BytesField(5, BytesField(1, name) + value_field + IntField(20, type));
}

std::string IntAttribute(std::string_view name, int64_t value) {
  return OtherAttribute(name, 2, IntField(3, value));
}

std::string IntsAttribute(std::string_view name, const Ints& values) {
  std::string fields;
  for (const int64_t value : values) fields += IntField(8, value);
  return OtherAttribute(name, 7, fields);
}

std::string FloatAttribute(std::string_view name, float value) {
  return OtherAttribute(name, 1, FloatField(2, value));
}

std::string NodeField(std::string_view op, const Names& inputs, const Names& outputs,
                      const std::string& more) {
  std::string node;
  for (const std::string& input : inputs) node += BytesField(1, input);
  for (const std::string& output : outputs) node += BytesField(2, output);
  return BytesField(1, node + BytesField(4, op) + more);
}

std::string Initializer(const std::string& tensor) { return BytesField(5, tensor); }

std::string InputField(std::string_view name, DType dtype, const std::string& more) {
  const std::string type = BytesField(1, IntField(1, static_cast<int64_t>(dtype)) + more);
  return BytesField(11, BytesField(1, name) + BytesField(2, type));
}

std::string OutputField(std::string_view name) { return BytesField(12, BytesField(1, name)); }

std::string ModelBytes(const std::string& graph, int64_t opset, int64_t ir_version) {
  return IntField(1, ir_version) + BytesField(7, graph) + BytesField(8, IntField(2, opset));
}

std::string NewFolder() {
  std::string path = testing::TempDir() + "onnx_XXXXXX";
  EXPECT_NE(mkdtemp(path.data()), nullptr);
  return path + "/";
}

}  // namespace tenon::test
