// Roughly the memory that a copy of a message takes, together with the tensors that it stands for.
#ifndef TENON_CORE_FORMATS_ONNX_FOOTPRINT_H_
#define TENON_CORE_FORMATS_ONNX_FOOTPRINT_H_

#include <cstddef>

#include "core/formats/onnx/messages.h"

namespace tenon::onnx {

size_t Footprint(const AttributeMessage& attribute);
size_t Footprint(const NodeMessage& node);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_FOOTPRINT_H_
