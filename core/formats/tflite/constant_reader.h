// Reads the data of a file's tensors.
#ifndef TENON_CORE_FORMATS_TFLITE_CONSTANT_READER_H_
#define TENON_CORE_FORMATS_TFLITE_CONSTANT_READER_H_

#include <cstddef>

#include "core/formats/tflite/schema.h"
#include "core/tensor/tensor.h"

namespace tenon::tflite {

class ConstantReader {
 public:
  ConstantReader(Source& source, const AllocatorPtr& allocator)
      : source_(source), allocator_(allocator) {}

  // Dense, whatever the file's form. Throws Stopped.
  Tensor Read(const TensorEntry& entry);

 private:
  absl::StatusOr<Tensor> ReadElements(const TensorEntry& entry, const Dims& shape) const;
  absl::StatusOr<Tensor> ReadSparse(const TensorEntry& entry);

  Source& source_;
  const AllocatorPtr& allocator_;
  size_t sparse_bytes_ = 0;
};

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_CONSTANT_READER_H_
