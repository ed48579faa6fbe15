// ONNX's messages as plain structs, with only the fields that Tenon uses. Nothing in them has been
// checked, except that names are Printable.
#ifndef TENON_CORE_FORMATS_ONNX_MESSAGES_H_
#define TENON_CORE_FORMATS_ONNX_MESSAGES_H_

#include <cstdint>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/common/metadata.h"
#include "core/formats/common/source.h"

namespace tenon::onnx {

// Of subgraphs, types and function calls. It bounds the recursion of all that walks them.
inline constexpr int kMaxNesting = 64;

// Where the elements are, by field number.
enum class DataField : uint8_t {
  kFloats = 4,
  kInt32s = 5,
  kInt64s = 7,
  kRaw = 9,
  kDoubles = 10,
  kUint64s = 11,
};

struct TensorMessage {
  struct Chunk {
    DataField field;
    std::string_view bytes;  // For Source::Copy. Varints in the integer fields, else elements.
  };

  std::string name;
  int64_t dtype = 0;
  std::vector<int64_t> dims;
  std::vector<Chunk> chunks;
  bool segmented = false;
  bool external = false;
  // Of external data, as the file spells them.
  std::string location;
  std::optional<std::string> offset;
  std::optional<std::string> length;
};

struct SparseTensorMessage {
  TensorMessage values;
  TensorMessage indices;
  std::vector<int64_t> dims;
};

struct GraphMessage;

struct AttributeMessage {
  // Numbered as in ONNX.
  enum class Kind : int64_t {
    kUndefined = 0,
    kFloat = 1,
    kInt = 2,
    kString = 3,
    kTensor = 4,
    kGraph = 5,
    kFloats = 6,
    kInts = 7,
    kStrings = 8,
    kSparseTensor = 11,
  };

  std::string name;
  Kind kind = Kind::kUndefined;
  // A single value is a list of one, or of none if it is zero and the writer left it out.
  std::vector<float> floats;
  std::vector<int64_t> ints;
  std::vector<std::string> strings;
  std::vector<TensorMessage> tensors;
  std::vector<SparseTensorMessage> sparse_tensors;
  std::vector<GraphMessage> graphs;
  std::string reference;  // In a function: the attribute of the call that holds its value.
};

struct NodeMessage {
  std::string FullName() const { return domain.empty() ? op_type : domain + "." + op_type; }

  std::string name;
  std::string domain;  // Empty for ONNX's own.
  std::string op_type;
  std::string overload;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<AttributeMessage> attributes;
  int64_t opset = 0;  // The version of its domain, from AssignOpsets.
};

struct ValueInfoMessage {
  struct Dimension {
    int64_t length = -1;
    std::string symbol;
  };

  std::string name;
  bool optional = false;
  bool sequence = false;
  std::string_view other_kind;  // Such as "map". Empty for one that Tenon has.
  int64_t dtype = 0;
  std::optional<std::vector<Dimension>> shape;
};

struct GraphMessage {
  std::string name;
  std::string description;
  std::vector<NodeMessage> nodes;
  std::vector<TensorMessage> initializers;
  std::vector<SparseTensorMessage> sparse_initializers;
  std::vector<ValueInfoMessage> inputs;
  std::vector<ValueInfoMessage> outputs;
};

struct OpsetMessage {
  std::string domain;  // Empty for ONNX's own.
  int64_t version = 0;
};

struct FunctionMessage {
  std::string domain;
  std::string name;
  std::string overload;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<AttributeMessage> defaults;
  std::vector<NodeMessage> nodes;
  std::vector<OpsetMessage> opsets;
};

struct ModelMessage {
  std::vector<OpsetMessage> opsets;
  std::optional<GraphMessage> graph;
  std::vector<FunctionMessage> functions;
  Metadata metadata;
};

// Both throw what protozero throws on bytes that are no protobuf, PastLimit or Stopped.
ModelMessage ParseModel(Source& source);
TensorMessage ParseTensor(Source& source);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_MESSAGES_H_
