#include "core/formats/onnx/ports.h"

#include <algorithm>

#include "core/formats/onnx/tensor_reader.h"

namespace tenon::onnx {

absl::Status ReadPort(const ValueInfoMessage& info, Port& port) {
  port.name = info.name;
  port.kind = info.sequence ? Port::Kind::kSequence : Port::Kind::kTensor;
  port.optional = info.optional;
  if (!info.other_kind.empty()) {
    return UnsupportedError(info.other_kind, " values are not supported");
  }
  if (info.shape && info.shape->size() <= kMaxRank) {
    port.shape.emplace();
    for (const ValueInfoMessage::Dimension& dimension : *info.shape) {
      port.shape->push_back(std::max(dimension.length, Port::kFree));
      port.symbols.push_back(dimension.length < 0 ? dimension.symbol : "");
    }
  }
  if (info.dtype != 0) {
    TENON_ASSIGN_OR_RETURN(port.dtype, ReadDType(info.dtype));
  }
  return absl::OkStatus();
}

}  // namespace tenon::onnx
