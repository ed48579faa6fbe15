// Reads ONNX models and tensors. Older opsets are upgraded, so each node has today's meaning.
#ifndef TENON_CORE_FORMATS_ONNX_READER_H_
#define TENON_CORE_FORMATS_ONNX_READER_H_

#include <string>
#include <string_view>

#include "core/formats/common/read_options.h"
#include "core/formats/common/source.h"
#include "core/graph/ir/graph.h"

namespace tenon::onnx {

// Both start their errors with `subject`, and may throw Stopped and PastLimit. The path is empty
// for bytes in memory.
absl::StatusOr<Graph> ReadModel(Source& source, const std::string& path, std::string_view subject,
                                const AllocatorPtr& allocator, const ReadOptions& options);
absl::StatusOr<Tensor> ReadTensor(Source& source, std::string_view subject,
                                  const AllocatorPtr& allocator);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_READER_H_
