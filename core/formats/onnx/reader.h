// Reads ONNX models and tensors. Older opsets are upgraded, so each node has today's meaning.
//
// What Tenon does not support never fails the read: it is all listed in Graph::unsupported. The
// result owns its tensors and does not depend on the file or bytes.
#ifndef TENON_CORE_FORMATS_ONNX_READER_H_
#define TENON_CORE_FORMATS_ONNX_READER_H_

#include <string>
#include <string_view>

#include "core/formats/metadata.h"
#include "core/formats/resolver.h"
#include "core/graph/ir/graph.h"
#include "core/ops/operator_set.h"

namespace tenon::onnx {

struct ReadOptions {
  const OperatorSet* operators = nullptr;  // Null: the catalog alone.
  Metadata* metadata = nullptr;            // Receives it.
  Resolver resolver;
};

// External data is read from the model's folder. Errors name the path.
absl::StatusOr<Graph> ReadModelFile(const std::string& path, const AllocatorPtr& allocator,
                                    const ReadOptions& options = {});

// External data needs a resolver, as there is no folder to find it in.
absl::StatusOr<Graph> ReadModelBytes(std::string_view bytes, const AllocatorPtr& allocator,
                                     const ReadOptions& options = {});

// Reads a TensorProto, as in the `.pb` files of ONNX's test cases.
absl::StatusOr<Tensor> ReadTensor(std::string_view bytes, const AllocatorPtr& allocator);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_READER_H_
