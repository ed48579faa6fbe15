// Turns tensor messages into dense tensors, wherever and however their elements are stored.
#ifndef TENON_CORE_FORMATS_ONNX_TENSOR_READER_H_
#define TENON_CORE_FORMATS_ONNX_TENSOR_READER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "core/formats/onnx/external_data.h"
#include "core/formats/onnx/messages.h"
#include "core/tensor/tensor.h"

namespace tenon::onnx {

// Unlike DTypeFromNumber, takes an unknown number for a dtype of a newer ONNX: unsupported.
absl::StatusOr<DType> ReadDType(int64_t number);
absl::Status CheckRank(size_t rank);

class TensorReader {
 public:
  // `model_path` is empty for bytes in memory.
  TensorReader(const Source& source, std::string model_path, AllocatorPtr allocator,
               const ReadOptions& options)
      : source_(source),
        external_(std::move(model_path), options),
        allocator_(std::move(allocator)) {}

  absl::StatusOr<Tensor> Read(const TensorMessage& message);
  absl::StatusOr<Tensor> Read(const SparseTensorMessage& message);

  const AllocatorPtr& allocator() const { return allocator_; }

 private:
  static absl::StatusOr<Layout> ReadLayout(int64_t dtype_number, std::span<const int64_t> dims);
  absl::StatusOr<Tensor> ReadExternal(const TensorMessage& message, const Layout& layout);
  absl::StatusOr<Tensor> ReadElements(const TensorMessage& message, const Layout& layout);
  absl::StatusOr<Tensor> ReadVarints(const TensorMessage& message, const Layout& layout);

  const Source& source_;
  ExternalData external_;
  AllocatorPtr allocator_;
  size_t sparse_bytes_ = 0;
};

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_TENSOR_READER_H_
