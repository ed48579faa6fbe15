#include "core/formats/tflite/schema.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/formats/common/text.h"
#include "core/formats/tflite/builtin_names.h"

namespace tenon::tflite {
namespace {

// The positions of the fields of each table.
enum ModelField { kVersion, kOperatorCodes, kSubgraphs, kDescription, kBuffers, kMetadata = 6 };
enum CodeField { kOldBuiltinCode, kCustomCode, kCodeVersion, kBuiltinCode };
enum BufferField { kData, kDataOffset, kDataSize };
enum MetadataField { kKey, kValueBuffer };
enum SubgraphField { kTensors, kInputs, kOutputs, kOperators, kSubgraphName };
enum TensorField {
  kShape,
  kType,
  kBuffer,
  kName,
  kQuantization,
  kIsVariable,
  kSparsity,
  kSignature,
  kExternalBuffer = 10
};
enum QuantizationField { kScales = 2, kZeroPoints, kDetailsType, kQuantizedAxis = 6 };
enum OperatorField {
  kCodeIndex,
  kOperands,
  kResults,
  kOptions = 4,
  kCustomOptions,
  kLaterOptions = 12
};

constexpr int64_t kKnownVersion = 3;
constexpr int64_t kCustom = 32;

enum TensorType { kComplex64 = 8, kResource = 13, kInt4 = 17 };

struct TypeEntry {
  DType dtype;
  const char* name = nullptr;  // Of one that cannot be held.
};

using enum DType;
constexpr TypeEntry kTypes[] = {{kF32},
                                {kF16},
                                {kI32},
                                {kU8},
                                {kI64},
                                {kUndefined, "string"},
                                {kBool},
                                {kI16},
                                {kF32},
                                {kI8},
                                {kF64},
                                {kUndefined, "complex128"},
                                {kU64},
                                {kUndefined, "resource"},
                                {kUndefined, "variant"},
                                {kU32},
                                {kU16},
                                {kI8},
                                {kBF16},
                                {kUndefined, "int2"},
                                {kUndefined, "uint4"}};

size_t CheckedIndex(int64_t index, size_t count, std::string_view noun) {
  if (index >= 0 && static_cast<uint64_t>(index) < count) return index;
  throw Stopped(InvalidError("it is damaged: it refers to ", noun, " ", index, " of ", count));
}

Quantization ParseQuantization(const Table& table, const TensorEntry& tensor) {
  const std::vector<float> scales = table.List<float>(kScales);
  constexpr DTypeSet kCodes = {kU8, kI8, kU16, kI16, kI32};
  if (!kCodes.contains(tensor.dtype) || scales.empty() || scales == std::vector{0.0F}) return {};
  Quantization result = {{scales.begin(), scales.end()}, table.List<int64_t>(kZeroPoints)};
  // Some writers give one zero point for all the scales, or none.
  if (result.zero_points.size() <= 1)
    result.zero_points.resize(scales.size(),
                              result.zero_points.empty() ? 0 : result.zero_points[0]);
  // Older converters give a bias the axis of its weights.
  if (scales.size() > 1 && tensor.shape.size() > 1) result.axis = table.Int(kQuantizedAxis);
  const bool fits = result.axis >= 0 && result.axis < tensor.shape.size() &&
                    tensor.shape[result.axis] == std::ssize(scales);
  if (result.zero_points.size() != scales.size() || (scales.size() > 1 && !fits)) {
    throw Stopped(InvalidError("tensor '", tensor.name, "' of shape ", tensor.shape, " has ",
                               scales.size(), " scales and ", result.zero_points.size(),
                               " zero points along axis ", result.axis));
  }
  if (!std::ranges::all_of(scales, [](float scale) { return std::isfinite(scale); }))
    throw Stopped(InvalidError("tensor '", tensor.name, "' has a scale that is not finite"));
  return result;
}

Dims ParseShape(const Table& table, int field) {
  Dims shape;
  for (const int32_t length : table.List<int32_t>(field)) shape.push_back(length);
  return shape;
}

TensorEntry ParseTensor(const Table& table, std::span<const std::string_view> buffers) {
  constexpr size_t kLongestName = 1024;
  const size_t type = table.Byte(kType);
  TensorEntry tensor = {.name = Printable(table.LoadedBytes(kName).substr(0, kLongestName)),
                        .dtype = type < std::size(kTypes) ? kTypes[type].dtype : kUndefined,
                        .is_complex = type == kComplex64,
                        .is_packed = type == kInt4,
                        .is_handle = type == kResource,
                        .is_variable = table.Flag(kIsVariable),
                        .shape = ParseShape(table, kShape),
                        .signature = ParseShape(table, kSignature),
                        .sparsity = table.Child(kSparsity)};
  if (tensor.signature.size() != tensor.shape.size()) tensor.signature = tensor.shape;
  if (const auto buffer = table.Get<uint32_t>(kBuffer); buffer != 0)
    tensor.data = buffers[CheckedIndex(buffer, buffers.size(), "buffer")];
  const Table quantization = table.Child(kQuantization);
  if (tensor.dtype == kUndefined) {
    tensor.unsupported = absl::StrCat(
        "dtype ", type < std::size(kTypes) ? kTypes[type].name : absl::StrCat("number ", type));
  } else if (tensor.shape.size() > kMaxRank) {
    tensor.unsupported = absl::StrCat("a rank above ", kMaxRank);
    tensor.shape = tensor.signature = {};
  } else if (table.Int(kExternalBuffer) != 0) {
    tensor.unsupported = "data in another file";
  } else if (quantization.Byte(kDetailsType) != 0) {
    tensor.unsupported = "quantisation by blocks or by a custom rule";
  } else if (tensor.is_complex && !tensor.data.empty()) {
    tensor.unsupported = "a complex constant";
  } else {
    tensor.quantization = ParseQuantization(quantization, tensor);
  }
  if (!tensor.unsupported.empty()) tensor.unsupported += " is not supported";
  return tensor;
}

std::vector<int32_t> ParseIndices(const Table& table, int field, size_t tensors, bool optional) {
  std::vector<int32_t> indices = table.List<int32_t>(field);
  for (const int32_t index : indices) {
    if (!optional || index != kNoTensor) CheckedIndex(index, tensors, "tensor");
  }
  return indices;
}

SubgraphEntry ParseSubgraph(const Table& table, std::span<const std::string_view> buffers,
                            std::span<const OperatorEntry> codes) {
  SubgraphEntry subgraph;
  for (const Table& tensor : table.Children(kTensors))
    subgraph.tensors.push_back(ParseTensor(tensor, buffers));
  const size_t tensors = subgraph.tensors.size();
  subgraph.inputs = ParseIndices(table, kInputs, tensors, /*optional=*/false);
  subgraph.outputs = ParseIndices(table, kOutputs, tensors, /*optional=*/false);
  for (const Table& op : table.Children(kOperators)) {
    OperatorEntry& entry = subgraph.operators.emplace_back(
        codes[CheckedIndex(op.Int(kCodeIndex), codes.size(), "operator code")]);
    entry.inputs = ParseIndices(op, kOperands, tensors, /*optional=*/true);
    entry.outputs = ParseIndices(op, kResults, tensors, /*optional=*/false);
    entry.options = op.Child(kOptions);
    if (!entry.options.present()) entry.options = op.Child(kLaterOptions);
    entry.custom_options = op.LoadedBytes(kCustomOptions);
  }
  return subgraph;
}

// Operators without operands, whose names are in `names`.
std::vector<OperatorEntry> ParseCodes(const Table& model, std::vector<std::string>& names) {
  const std::vector<std::string_view> builtins = absl::StrSplit(kBuiltinNames, ' ');
  const std::vector<Table> tables = model.Children(kOperatorCodes);
  names.reserve(tables.size());
  std::vector<OperatorEntry> codes;
  for (const Table& table : tables) {
    // The old field has one byte, so later operators are only in the new one.
    const int64_t code = std::max<int64_t>(table.Byte(kOldBuiltinCode), table.Int(kBuiltinCode));
    names.push_back(code == kCustom               ? table.Text(kCustomCode)
                    : code < std::ssize(builtins) ? std::string(builtins[code])
                                                  : absl::StrCat("number ", code));
    codes.push_back({names.back(), code == kCustom, table.Int(kCodeVersion, 1)});
  }
  return codes;
}

std::vector<std::string_view> ParseBuffers(const Table& model, const Source& source) {
  std::vector<std::string_view> buffers;
  for (const Table& buffer : model.Children(kBuffers)) {
    // A large model has its data after the FlatBuffer. An offset of 1 is a writer's placeholder.
    const auto offset = buffer.Get<uint64_t>(kDataOffset);
    buffers.push_back(offset > 1 ? PartOf(source, offset, buffer.Get<uint64_t>(kDataSize))
                                 : buffer.Bytes(kData));
  }
  return buffers;
}

// Most entries are binary, and are left out.
void AddTextEntries(const Table& model, std::span<const std::string_view> buffers, Source& source,
                    Metadata& metadata) {
  const auto is_text = [](unsigned char byte) { return byte >= ' ' || absl::ascii_isspace(byte); };
  for (const Table& entry : model.Children(kMetadata)) {
    std::string_view value =
        buffers[CheckedIndex(entry.Int(kValueBuffer), buffers.size(), "buffer")];
    source.CountMessages(value.size() / Source::kMessageBytes);
    source.Load(value);
    value = value.substr(0, value.find_last_not_of('\0') + 1);
    if (std::ranges::all_of(value, is_text))
      metadata.entries.emplace_back(entry.Text(kKey), Printable(value));
  }
}

}  // namespace

ModelEntry ParseModel(Source& source) {
  const Table table = Table::Root(source);
  ModelEntry model;
  const std::vector<OperatorEntry> codes = ParseCodes(table, model.operator_names);
  const std::vector<std::string_view> buffers = ParseBuffers(table, source);
  const std::vector<Table> subgraphs = table.Children(kSubgraphs);
  if (subgraphs.empty()) throw Stopped(InvalidError("it is damaged: it has no graph"));
  if (table.Int(kVersion) != kKnownVersion) {
    throw Stopped(UnsupportedError("its schema has version ", table.Int(kVersion), ", and only ",
                                   kKnownVersion, " is supported"));
  }
  for (const Table& subgraph : subgraphs)
    model.subgraphs.push_back(ParseSubgraph(subgraph, buffers, codes));
  model.metadata.description = table.Text(kDescription);
  model.metadata.graph_name = subgraphs[0].Text(kSubgraphName);
  AddTextEntries(table, buffers, source, model.metadata);
  return model;
}

}  // namespace tenon::tflite
