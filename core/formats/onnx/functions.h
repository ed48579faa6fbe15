// Replaces each call of a model-local function by the function's nodes.
#ifndef TENON_CORE_FORMATS_ONNX_FUNCTIONS_H_
#define TENON_CORE_FORMATS_ONNX_FUNCTIONS_H_

#include "core/base/status.h"
#include "core/formats/onnx/messages.h"

namespace tenon::onnx {

// Refuses a function that calls itself, and calls that nest or multiply past the limits.
absl::Status InlineFunctions(ModelMessage& model, Budget& budget);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_FUNCTIONS_H_
