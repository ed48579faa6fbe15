// Reads a model in ONNX's format or TensorFlow Lite's, which its content tells apart.
//
// What Tenon does not support never fails the read: it is all listed in Graph::unsupported. The
// result owns its tensors and does not depend on the file or bytes.
#ifndef TENON_CORE_FORMATS_READER_H_
#define TENON_CORE_FORMATS_READER_H_

#include <string>
#include <string_view>

#include "core/formats/common/read_options.h"
#include "core/graph/ir/graph.h"

namespace tenon {

// Errors name the path.
absl::StatusOr<Graph> ReadModelFile(const std::string& path, const AllocatorPtr& allocator,
                                    const ReadOptions& options = {});

absl::StatusOr<Graph> ReadModelBytes(std::string_view bytes, const AllocatorPtr& allocator,
                                     const ReadOptions& options = {});

// Reads a TensorProto, as in the `.pb` files of ONNX's test cases.
absl::StatusOr<Tensor> ReadOnnxTensor(std::string_view bytes, const AllocatorPtr& allocator);

}  // namespace tenon

#endif  // TENON_CORE_FORMATS_READER_H_
