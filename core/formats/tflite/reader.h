// Reads a TensorFlow Lite model into the operators that an ONNX model has.
#ifndef TENON_CORE_FORMATS_TFLITE_READER_H_
#define TENON_CORE_FORMATS_TFLITE_READER_H_

#include <string_view>

#include "core/formats/common/read_options.h"
#include "core/formats/common/source.h"
#include "core/graph/ir/graph.h"

namespace tenon::tflite {

// Whether a file that starts with these bytes is one.
bool HasSignature(std::string_view start);

// Throws Stopped and PastLimit.
Graph ReadModel(Source& source, const AllocatorPtr& allocator, const ReadOptions& options);

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_READER_H_
