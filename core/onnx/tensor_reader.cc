#include "core/onnx/tensor_reader.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "core/tensor/packing.h"
#include "protozero/varint.hpp"

namespace tenon::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are copied as they are stored");

// A few bytes of a sparse tensor can ask for any size. This is what a file could hold as dense
// ones.
constexpr size_t kMaxSparseBytes = size_t{1} << 31;

DataField TypedFieldOf(DType dtype) {
  if (dtype == DType::kF32) return DataField::kFloats;
  if (dtype == DType::kF64) return DataField::kDoubles;
  if (dtype == DType::kI64) return DataField::kInt64s;
  return dtype == DType::kU32 || dtype == DType::kU64 ? DataField::kUint64s : DataField::kInt32s;
}

bool HoldsVarints(DataField field) {
  return field == DataField::kInt32s || field == DataField::kInt64s || field == DataField::kUint64s;
}

absl::StatusOr<Layout> ReadLayout(int64_t dtype_number, std::span<const int64_t> dims) {
  TENON_ASSIGN_OR_RETURN(const DType dtype, ReadDType(dtype_number));
  TENON_RETURN_IF_ERROR(CheckRank(dims.size()));
  TENON_RETURN_IF_ERROR(CheckShape(Dims(dims)));
  return Layout::Dense(dtype, Dims(dims));
}

// The one field that holds data.
absl::StatusOr<DataField> FieldInUse(const TensorMessage& message, DType dtype) {
  std::optional<DataField> field;
  for (const TensorMessage::Chunk& chunk : message.chunks) {
    if (chunk.bytes.empty()) continue;
    if (field && chunk.field != field) return InvalidError("it has data in two fields");
    field = chunk.field;
  }
  if (!field || field == DataField::kRaw) return DataField::kRaw;
  if (field != TypedFieldOf(dtype)) return InvalidError("its data is in no field for ", dtype);
  return *field;
}

// The row-major position of each value of a sparse tensor.
absl::StatusOr<std::vector<int64_t>> SparsePositions(const View& indices, int64_t count,
                                                     const Layout& dense) {
  const bool flat = indices.shape == Dims{count};
  if (!kIntegers.contains(indices.dtype) || (!flat && indices.shape != Dims{count, dense.rank()})) {
    return InvalidError("expected integer indices of shape [", count, "] or [", count, ", ",
                        dense.rank(), "], got ", indices);
  }
  const Dims bounds = flat ? Dims{dense.count()} : dense.shape;
  const std::vector<int64_t> numbers = ToIntegers(indices);
  std::vector<int64_t> positions(count);
  auto number = numbers.begin();
  for (int64_t& position : positions) {
    for (const int64_t bound : bounds) {
      if (*number < 0 || *number >= bound) {
        return InvalidError("index ", *number, " is outside ", dense);
      }
      position = position * bound + *number++;
    }
  }
  return positions;
}

}  // namespace

absl::StatusOr<DType> ReadDType(int64_t number) {
  absl::StatusOr<DType> dtype = DTypeFromNumber(number);
  if (number <= 0 || !absl::IsInvalidArgument(dtype.status())) return dtype;
  return UnsupportedError("dtype number ", number, " is not supported");
}

absl::Status CheckRank(size_t rank) {
  if (rank <= kMaxRank) return absl::OkStatus();
  return UnsupportedError("rank ", rank, " is not supported, only up to ", kMaxRank);
}

absl::StatusOr<Tensor> TensorReader::ReadExternal(const TensorMessage& message,
                                                  const Layout& layout) {
  TENON_ASSIGN_OR_RETURN(const uint64_t offset, external_.Find(message, layout.bytes()));
  TENON_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(allocator_, layout));
  TENON_RETURN_IF_ERROR(external_.Read(offset, layout.bytes(), tensor.view().data));
  return tensor;
}

absl::StatusOr<Tensor> TensorReader::ReadElements(const TensorMessage& message,
                                                  const Layout& layout) {
  size_t size = 0;
  for (const TensorMessage::Chunk& chunk : message.chunks) size += chunk.bytes.size();
  if (size != layout.bytes()) {
    return InvalidError(layout, " needs ", layout.bytes(), " bytes of data, but has ", size);
  }
  TENON_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(allocator_, layout));
  auto* next = tensor.view().as<char>();
  for (const TensorMessage::Chunk& chunk : message.chunks) {
    TENON_RETURN_IF_ERROR(source_.Copy(chunk.bytes, next));
    next += chunk.bytes.size();
  }
  return tensor;
}

absl::StatusOr<Tensor> TensorReader::ReadVarints(const TensorMessage& message,
                                                 const Layout& layout) {
  std::string bytes;
  for (const TensorMessage::Chunk& chunk : message.chunks) {
    const size_t start = bytes.size();
    bytes.resize(start + chunk.bytes.size());
    TENON_RETURN_IF_ERROR(source_.Copy(chunk.bytes, bytes.data() + start));
  }
  const auto ends_varint = [](char byte) { return static_cast<uint8_t>(byte) < 0x80; };
  const int64_t count = std::ranges::count_if(bytes, ends_varint);
  // A number holds one element or, where packed elements fill a byte evenly, a whole byte of them.
  const size_t width = SizeOf(layout.dtype);
  const bool straddles = kPacked.contains(layout.dtype) && 8 % BitsOf(layout.dtype) != 0;
  const int64_t needed = straddles ? layout.count() : static_cast<int64_t>(layout.bytes() / width);
  if (count != needed || !ends_varint(bytes.back())) {
    return InvalidError(layout, " needs ", needed, " values, but has ", count,
                        ends_varint(bytes.back()) ? "" : " and a part of one");
  }
  TENON_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(allocator_, layout));
  const char* next = bytes.data();
  for (int64_t i = 0; i < count; ++i) {
    uint64_t bits = protozero::decode_varint(&next, bytes.data() + bytes.size());
    if (layout.dtype == DType::kBool) bits = bits != 0 ? 1 : 0;
    if (straddles) {
      StorePacked(tensor.view().data, i, BitsOf(layout.dtype), bits);
    } else {
      std::memcpy(tensor.view().as<char>() + i * width, &bits, width);
    }
  }
  return tensor;
}

absl::StatusOr<Tensor> TensorReader::Read(const TensorMessage& message) {
  TENON_ASSIGN_OR_RETURN(const Layout layout, ReadLayout(message.dtype, message.dims));
  if (message.segmented) return UnsupportedError("tensors in segments are not supported");
  TENON_ASSIGN_OR_RETURN(const DataField field, FieldInUse(message, layout.dtype));
  if (!message.external && HoldsVarints(field)) return ReadVarints(message, layout);
  TENON_ASSIGN_OR_RETURN(Tensor tensor, message.external ? ReadExternal(message, layout)
                                                         : ReadElements(message, layout));
  if (layout.dtype == DType::kBool) {
    for (uint8_t& byte : std::span(tensor.view().as<uint8_t>(), layout.bytes())) {
      byte = byte != 0 ? 1 : 0;
    }
  }
  return tensor;
}

absl::StatusOr<Tensor> TensorReader::Read(const SparseTensorMessage& message) {
  TENON_ASSIGN_OR_RETURN(const Layout layout, ReadLayout(message.values.dtype, message.dims));
  if (kPacked.contains(layout.dtype))
    return UnsupportedError("sparse tensors of ", layout.dtype, " are not supported");
  sparse_bytes_ += layout.bytes();
  if (sparse_bytes_ > kMaxSparseBytes) {
    return LimitError("with ", layout, ", sparse tensors expand to more than the limit of 2 GiB");
  }
  TENON_ASSIGN_OR_RETURN(const Tensor values, Read(message.values));
  std::vector<int64_t> positions;
  if (!values.view().empty()) {
    TENON_ASSIGN_OR_RETURN(const Tensor indices, Read(message.indices));
    TENON_ASSIGN_OR_RETURN(positions,
                           SparsePositions(indices.view(), values.view().count(), layout));
  }
  TENON_ASSIGN_OR_RETURN(Tensor dense, Tensor::Allocate(allocator_, layout));
  std::fill_n(dense.view().as<char>(), layout.bytes(), 0);
  const size_t width = SizeOf(layout.dtype);
  for (size_t i = 0; i < positions.size(); ++i) {
    std::memcpy(dense.view().as<char>() + positions[i] * width,
                values.view().as<char>() + i * width, width);
  }
  return dense;
}

}  // namespace tenon::onnx
