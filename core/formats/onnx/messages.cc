#include "core/formats/onnx/messages.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "core/formats/common/text.h"
#include "core/formats/onnx/fields.h"
#include "core/graph/ir/graph.h"

// The field numbers are those of onnx.proto.
namespace tenon::onnx {
namespace {

using Kind = AttributeMessage::Kind;

std::string Domain(std::string name) { return name == "ai.onnx" ? "" : std::move(name); }

std::pair<std::string_view, std::string_view> ParseEntry(Fields fields) {
  std::string_view key;
  std::string_view value;
  while (fields.Next()) {
    switch (fields.key()) {
      case Delimited(1):
        key = fields.Bytes();
        break;
      case Delimited(2):
        value = fields.Bytes();
        break;
      default:
        fields.Skip();
    }
  }
  return {key, value};
}

void ParseExternalEntry(Fields fields, TensorMessage& tensor) {
  const auto [key, value] = ParseEntry(fields);
  if (key == "location") tensor.location = value;
  if (key == "offset") tensor.offset = value;
  if (key == "length") tensor.length = value;
}

// A tool that rewrites a tensor sets its raw data, and may leave the typed field as it was.
void DropReplacedData(std::vector<TensorMessage::Chunk>& chunks) {
  const auto is_raw = [](const TensorMessage::Chunk& chunk) {
    return chunk.field == DataField::kRaw && !chunk.bytes.empty();
  };
  if (std::ranges::any_of(chunks, is_raw)) std::erase_if(chunks, std::not_fn(is_raw));
}

void Parse(Fields fields, TensorMessage& tensor) {
  while (fields.Next()) {
    switch (fields.key()) {
      case Varint(1):
      case Delimited(1):
        fields.Append(tensor.dims);
        break;
      case Varint(2):
        tensor.dtype = fields.Int();
        break;
      case Delimited(3):
        tensor.segmented = true;
        fields.Skip();
        break;
      case Fixed32(4):
      case Delimited(4):
      case Varint(5):
      case Delimited(5):
      case Varint(7):
      case Delimited(7):
      case Delimited(9):
      case Fixed64(10):
      case Delimited(10):
      case Varint(11):
      case Delimited(11):
        tensor.chunks.push_back({static_cast<DataField>(fields.number()), fields.Deferred()});
        break;
      case Delimited(8):
        tensor.name = fields.Text();
        break;
      case Delimited(13):
        ParseExternalEntry(fields.Message(), tensor);
        break;
      case Varint(14):
        tensor.external = fields.Int() == 1;
        break;
      default:
        fields.Skip();
    }
  }
  DropReplacedData(tensor.chunks);
}

void Parse(Fields fields, SparseTensorMessage& tensor) {
  while (fields.Next()) {
    switch (fields.key()) {
      case Delimited(1):
        Parse(fields.Message(), tensor.values);
        break;
      case Delimited(2):
        Parse(fields.Message(), tensor.indices);
        break;
      case Varint(3):
      case Delimited(3):
        fields.Append(tensor.dims);
        break;
      default:
        fields.Skip();
    }
  }
}

// The oldest files state no kind, and it follows from the field that holds the value.
Kind KindOfField(uint32_t number) {
  constexpr std::array kKinds = {std::pair{2U, Kind::kFloat},  std::pair{3U, Kind::kInt},
                                 std::pair{4U, Kind::kString}, std::pair{5U, Kind::kTensor},
                                 std::pair{6U, Kind::kGraph},  std::pair{7U, Kind::kFloats},
                                 std::pair{8U, Kind::kInts},   std::pair{9U, Kind::kStrings}};
  for (const auto& [field, kind] : kKinds) {
    if (field == number) return kind;
  }
  return Kind::kUndefined;
}

void Parse(Fields fields, GraphMessage& graph, int depth);

void Parse(Fields fields, AttributeMessage& attribute, int depth) {
  while (fields.Next()) {
    if (attribute.kind == Kind::kUndefined) attribute.kind = KindOfField(fields.number());
    switch (fields.key()) {
      case Delimited(1):
        attribute.name = fields.Text();
        break;
      case Fixed32(2):
      case Fixed32(7):
      case Delimited(7):
        fields.Append(attribute.floats);
        break;
      case Varint(3):
      case Varint(8):
      case Delimited(8):
        fields.Append(attribute.ints);
        break;
      case Delimited(4):
      case Delimited(9):
        attribute.strings.push_back(fields.Text());
        break;
      case Delimited(5):
        Parse(fields.Message(), attribute.tensors.emplace_back());
        break;
      case Delimited(6):
        Parse(fields.Message(), attribute.graphs.emplace_back(), depth + 1);
        break;
      case Delimited(21):
        attribute.reference = fields.Text();
        break;
      case Varint(20):
        attribute.kind = static_cast<Kind>(fields.Int());
        break;
      case Delimited(22):
        Parse(fields.Message(), attribute.sparse_tensors.emplace_back());
        break;
      default:
        fields.Skip();
    }
  }
}

void Parse(Fields fields, NodeMessage& node, int depth) {
  while (fields.Next()) {
    switch (fields.key()) {
      case Delimited(1):
        node.inputs.push_back(fields.Text());
        break;
      case Delimited(2):
        node.outputs.push_back(fields.Text());
        break;
      case Delimited(3):
        node.name = fields.Text();
        break;
      case Delimited(4):
        node.op_type = fields.Text();
        break;
      case Delimited(5):
        Parse(fields.Message(), node.attributes.emplace_back(), depth);
        break;
      case Delimited(7):
        node.domain = Domain(fields.Text());
        break;
      case Delimited(8):
        node.overload = fields.Text();
        break;
      default:
        fields.Skip();
    }
  }
}

void Parse(Fields fields, ValueInfoMessage::Dimension& dimension) {
  while (fields.Next()) {
    switch (fields.key()) {
      case Varint(1):
        dimension.length = fields.Int();
        break;
      case Delimited(2):
        dimension.symbol = fields.Text();
        break;
      default:
        fields.Skip();
    }
  }
}

void Parse(Fields fields, std::vector<ValueInfoMessage::Dimension>& shape) {
  while (fields.Next()) {
    if (fields.key() == Delimited(1)) {
      Parse(fields.Message(), shape.emplace_back());
    } else {
      fields.Skip();
    }
  }
}

void ParseTensorType(Fields fields, ValueInfoMessage& value) {
  while (fields.Next()) {
    switch (fields.key()) {
      case Varint(1):
        value.dtype = fields.Int();
        break;
      case Delimited(2):
        Parse(fields.Message(), value.shape.emplace());
        break;
      default:
        fields.Skip();
    }
  }
}

void ParseType(Fields fields, ValueInfoMessage& value);

// That of a sequence or an optional.
void ParseElementType(Fields fields, ValueInfoMessage& value) {
  while (fields.Next()) {
    if (fields.key() == Delimited(1)) {
      ParseType(fields.Message(), value);
    } else {
      fields.Skip();
    }
  }
}

void ParseType(Fields fields, ValueInfoMessage& value) {
  while (fields.Next()) {
    if (fields.key() == Delimited(1)) {
      ParseTensorType(fields.Message(), value);
      continue;
    }
    const bool optional = fields.key() == Delimited(9) && !value.optional && !value.sequence;
    const bool sequence = fields.key() == Delimited(4) && !value.sequence;
    if (optional || sequence) {
      (optional ? value.optional : value.sequence) = true;
      ParseElementType(fields.Message(), value);
      continue;
    }
    if (fields.key() == Delimited(4)) value.other_kind = "nested sequence";
    if (fields.key() == Delimited(5)) value.other_kind = "map";
    if (fields.key() == Delimited(7)) value.other_kind = "opaque";
    if (fields.key() == Delimited(8)) value.other_kind = "sparse";
    if (fields.key() == Delimited(9)) value.other_kind = "nested optional";
    fields.Skip();
  }
}

void Parse(Fields fields, ValueInfoMessage& value) {
  while (fields.Next()) {
    switch (fields.key()) {
      case Delimited(1):
        value.name = fields.Text();
        break;
      case Delimited(2):
        ParseType(fields.Message(), value);
        break;
      default:
        fields.Skip();
    }
  }
}

void Parse(Fields fields, GraphMessage& graph, int depth) {
  if (depth > kMaxNesting)
    throw PastLimit(absl::StrCat("nests subgraphs deeper than the limit of ", kMaxNesting));
  while (fields.Next()) {
    switch (fields.key()) {
      case Delimited(1):
        if (graph.nodes.size() == kMaxNodes)
          throw PastLimit(
              absl::StrCat("has more than the limit of ", kMaxNodes, " nodes in a graph"));
        Parse(fields.Message(), graph.nodes.emplace_back(), depth);
        break;
      case Delimited(2):
        graph.name = fields.Text();
        break;
      case Delimited(10):
        graph.description = fields.Text();
        break;
      case Delimited(5):
        Parse(fields.Message(), graph.initializers.emplace_back());
        break;
      case Delimited(11):
        Parse(fields.Message(), graph.inputs.emplace_back());
        break;
      case Delimited(12):
        Parse(fields.Message(), graph.outputs.emplace_back());
        break;
      case Delimited(15):
        Parse(fields.Message(), graph.sparse_initializers.emplace_back());
        break;
      default:
        fields.Skip();
    }
  }
}

void Parse(Fields fields, OpsetMessage& opset) {
  while (fields.Next()) {
    switch (fields.key()) {
      case Delimited(1):
        opset.domain = Domain(fields.Text());
        break;
      case Varint(2):
        opset.version = fields.Int();
        break;
      default:
        fields.Skip();
    }
  }
}

void Parse(Fields fields, FunctionMessage& function) {
  while (fields.Next()) {
    switch (fields.key()) {
      case Delimited(1):
        function.name = fields.Text();
        break;
      case Delimited(4):
        function.inputs.push_back(fields.Text());
        break;
      case Delimited(5):
        function.outputs.push_back(fields.Text());
        break;
      case Delimited(7):
        Parse(fields.Message(), function.nodes.emplace_back(), 0);
        break;
      case Delimited(9):
        Parse(fields.Message(), function.opsets.emplace_back());
        break;
      case Delimited(10):
        function.domain = Domain(fields.Text());
        break;
      case Delimited(11):
        Parse(fields.Message(), function.defaults.emplace_back(), 0);
        break;
      case Delimited(13):
        function.overload = fields.Text();
        break;
      default:
        fields.Skip();
    }
  }
}

}  // namespace

ModelMessage ParseModel(Source& source) {
  ModelMessage model;
  Fields fields(source, source.bytes());
  while (fields.Next()) {
    switch (fields.key()) {
      case Delimited(7):
        Parse(fields.Message(), model.graph ? *model.graph : model.graph.emplace(), 0);
        model.metadata.graph_name = model.graph->name;
        model.metadata.graph_description = model.graph->description;
        break;
      case Delimited(25):
        Parse(fields.Message(), model.functions.emplace_back());
        break;
      case Delimited(8):
        Parse(fields.Message(), model.opsets.emplace_back());
        break;
      case Delimited(2):
        model.metadata.producer = fields.Text();
        break;
      case Delimited(3):
        model.metadata.producer_version = fields.Text();
        break;
      case Delimited(4):
        model.metadata.domain = fields.Text();
        break;
      case Varint(5):
        model.metadata.version = fields.Int();
        break;
      case Delimited(6):
        model.metadata.description = fields.Text();
        break;
      case Delimited(14): {
        const auto [key, value] = ParseEntry(fields.Message());
        model.metadata.entries.emplace_back(Printable(key), Printable(value));
        break;
      }
      default:
        fields.Skip();
    }
  }
  return model;
}

TensorMessage ParseTensor(Source& source) {
  TensorMessage tensor;
  Parse(Fields(source, source.bytes()), tensor);
  return tensor;
}

}  // namespace tenon::onnx
