#include "core/formats/onnx/reader.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/formats/common/other_formats.h"
#include "core/formats/common/source.h"
#include "core/formats/onnx/functions.h"
#include "core/formats/onnx/import.h"
#include "core/formats/onnx/messages.h"
#include "core/formats/onnx/opsets.h"
#include "core/formats/onnx/tensor_reader.h"
#include "core/formats/onnx/upgrade_control_flow.h"
#include "protozero/exception.hpp"

namespace tenon::onnx {
namespace {

// protozero cuts lengths to 32 bits.
constexpr size_t kMaxBytes = std::numeric_limits<uint32_t>::max();

absl::Status NoProtobuf(std::string_view subject) {
  return InvalidError(subject, " is cut off or damaged: it is not a valid protobuf message");
}

absl::Status CheckSize(const Source& source, std::string_view subject) {
  const size_t size = source.bytes().size();
  if (size == 0) return InvalidError(subject, " is empty");
  if (size <= kMaxBytes) return absl::OkStatus();
  return LimitError(subject, " has ", size, " bytes, more than the 4 GiB that are read; larger ",
                    "models keep their weights as external data");
}

// Parses the bytes, or says what they are if not a whole model.
absl::StatusOr<ModelMessage> ParseWholeModel(Source& source, std::string_view subject) {
  const std::string_view start = source.bytes().substr(0, kSignatureBytes);
  // Writers put field 1, the IR version, first.
  const bool starts_like_model = start.starts_with('\x08');
  const absl::Status failure = CheckSize(source, subject);
  std::string_view fault;
  try {
    ModelMessage model = failure.ok() ? ParseModel(source) : ModelMessage();
    if (model.graph && !model.opsets.empty()) return model;
    fault = model.graph ? "is cut off or incomplete: it has no opset"
                        : "is cut off or is not an ONNX model: it has no graph";
  } catch (const protozero::end_of_buffer_exception&) {
    fault = "is cut off or damaged: a field runs past its end";
  } catch (const protozero::exception&) {
    fault = "is damaged: it is not a valid protobuf message";
  }
  if (const std::string_view other = DescribeOtherFormat(start); !other.empty()) {
    return InvalidError(subject, " is not an ONNX model: it is ", other);
  }
  TENON_RETURN_IF_ERROR(failure);
  if (!starts_like_model) return InvalidError(subject, " is not an ONNX model");
  return InvalidError(subject, " (", source.bytes().size(), " bytes) ", fault);
}

}  // namespace

absl::StatusOr<Graph> ReadModel(Source& source, const std::string& path, std::string_view subject,
                                const AllocatorPtr& allocator, const ReadOptions& options) try {
  TENON_ASSIGN_OR_RETURN(ModelMessage model, ParseWholeModel(source, subject));
  AssignOpsets(model);
  TENON_RETURN_IF_ERROR(Within(subject, InlineFunctions(model, source.budget())));
  const absl::Status opsets = CheckOpsets(*model.graph);
  if (!absl::IsUnimplemented(opsets)) TENON_RETURN_IF_ERROR(Within(subject, opsets));
  UpgradeControlFlow(*model.graph, source.budget());
  if (options.metadata != nullptr) *options.metadata = std::move(model.metadata);
  TensorReader tensors(source, path, allocator, options);
  const OperatorSet catalog;
  absl::StatusOr<Graph> graph =
      ImportGraph(*model.graph, tensors,
                  options.operators != nullptr ? *options.operators : catalog, source.budget());
  if (absl::IsInvalidArgument(graph.status()) && !opsets.ok()) {
    // What looks invalid may be right in that opset.
    return UnsupportedError(subject, ": ", opsets.message(), ", but then ",
                            graph.status().message());
  }
  TENON_RETURN_IF_ERROR(Within(subject, graph.status()));
  if (!opsets.ok()) {
    graph->later_opset = opsets.message();
    graph->unsupported.insert(graph->unsupported.begin(), graph->later_opset);
  }
  return graph;
} catch (const protozero::exception&) {
  return NoProtobuf(subject);
}

absl::StatusOr<Tensor> ReadTensor(Source& source, std::string_view subject,
                                  const AllocatorPtr& allocator) try {
  TENON_RETURN_IF_ERROR(CheckSize(source, subject));
  absl::StatusOr<Tensor> tensor = TensorReader(source, "", allocator, {}).Read(ParseTensor(source));
  TENON_RETURN_IF_ERROR(Within(subject, tensor.status()));
  return tensor;
} catch (const protozero::exception&) {
  return NoProtobuf(subject);
}

}  // namespace tenon::onnx
