// Sparse tensors are made dense.

#include <cstring>
#include <vector>

#include "core/formats/common/pieces.h"
#include "core/formats/onnx/tensor_reader.h"

namespace tenon::onnx {
namespace {

// A few bytes of a sparse tensor can ask for any size. This is what a file could hold as dense
// ones.

absl::Status CheckSparseIndices(const View& indices, int64_t count, const Layout& dense) {
  if (kIntegers.contains(indices.dtype) &&
      (indices.shape == Dims{count} || indices.shape == Dims{count, dense.rank()})) {
    return absl::OkStatus();
  }
  return InvalidError("expected integer indices of shape [", count, "] or [", count, ", ",
                      dense.rank(), "], got ", indices);
}

// Stores some of a sparse tensor's values, each at a row-major position or at a row of indices.
absl::Status Scatter(const View& values, View indices, size_t first, size_t count,
                     const View& dense) {
  const Dims bounds = indices.rank() == 1 ? Dims{dense.count()} : dense.shape;
  indices.data = indices.as<char>() + first * bounds.size() * SizeOf(indices.dtype);
  indices.shape[0] = static_cast<int64_t>(count);
  const std::vector<int64_t> numbers = ToIntegers(indices);
  const size_t width = SizeOf(dense.dtype);
  auto number = numbers.begin();
  for (size_t i = first; i < first + count; ++i) {
    int64_t position = 0;
    for (const int64_t bound : bounds) {
      if (*number < 0 || *number >= bound) {
        return InvalidError("index ", *number, " is outside ", dense.layout());
      }
      position = position * bound + *number++;
    }
    std::memcpy(dense.as<char>() + position * width, values.as<char>() + i * width, width);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Tensor> TensorReader::Read(const SparseTensorMessage& message) {
  TENON_ASSIGN_OR_RETURN(const Layout layout, ReadLayout(message.values.dtype, message.dims));
  if (kPacked.contains(layout.dtype))
    return UnsupportedError("sparse tensors of ", layout.dtype, " are not supported");
  TENON_RETURN_IF_ERROR(CountSparseBytes(layout, sparse_bytes_));
  TENON_ASSIGN_OR_RETURN(const Tensor values, Read(message.values));
  const int64_t count = values.view().count();
  Tensor indices;
  if (count != 0) {
    TENON_ASSIGN_OR_RETURN(indices, Read(message.indices));
    TENON_RETURN_IF_ERROR(CheckSparseIndices(indices.view(), count, layout));
  }
  TENON_ASSIGN_OR_RETURN(Tensor dense, Tensor::Allocate(allocator_, layout));
  TENON_RETURN_IF_ERROR(InPieces(layout.bytes(), [&](size_t start, size_t size) {
    std::memset(dense.view().as<char>() + start, 0, size);
    return absl::OkStatus();
  }));
  constexpr size_t kValuesAtOnce = 4096;
  const auto scatter = [&](size_t first, size_t size) {
    return Scatter(values.view(), indices.view(), first, size, dense.view());
  };
  TENON_RETURN_IF_ERROR(InPieces(count, scatter, kValuesAtOnce));
  return dense;
}

}  // namespace tenon::onnx
