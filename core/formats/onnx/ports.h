// A graph's inputs and outputs, as the file declares them.
#ifndef TENON_CORE_FORMATS_ONNX_PORTS_H_
#define TENON_CORE_FORMATS_ONNX_PORTS_H_

#include "core/formats/onnx/messages.h"
#include "core/graph/ir/graph.h"

namespace tenon::onnx {

// Fills in as much of the port as Tenon can hold, even if it fails.
absl::Status ReadPort(const ValueInfoMessage& info, Port& port);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_PORTS_H_
