#include "core/formats/onnx/tensor_reader.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <span>

#include "core/base/interrupt.h"
#include "core/formats/common/pieces.h"
#include "core/tensor/packing.h"
#include "protozero/varint.hpp"

namespace tenon::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are copied as they are stored");

DataField TypedFieldOf(DType dtype) {
  if (dtype == DType::kF32) return DataField::kFloats;
  if (dtype == DType::kF64) return DataField::kDoubles;
  if (dtype == DType::kI64) return DataField::kInt64s;
  return dtype == DType::kU32 || dtype == DType::kU64 ? DataField::kUint64s : DataField::kInt32s;
}

bool HoldsVarints(DataField field) {
  return field == DataField::kInt32s || field == DataField::kInt64s || field == DataField::kUint64s;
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

// A file may spell true as any byte but zero.
absl::Status NormalizeBools(const View& bools) {
  return InPieces(bools.bytes(), [&](size_t start, size_t size) {
    for (uint8_t& byte : std::span(bools.as<uint8_t>() + start, size)) byte = byte != 0 ? 1 : 0;
    return absl::OkStatus();
  });
}

size_t DataBytes(const TensorMessage& message) {
  size_t size = 0;
  for (const TensorMessage::Chunk& chunk : message.chunks) size += chunk.bytes.size();
  return size;
}

absl::Status CopyData(const Source& source, const TensorMessage& message, char* destination) {
  for (const TensorMessage::Chunk& chunk : message.chunks) {
    TENON_RETURN_IF_ERROR(source.Copy(chunk.bytes, destination));
    destination += chunk.bytes.size();
  }
  return absl::OkStatus();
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

absl::StatusOr<Layout> TensorReader::ReadLayout(int64_t dtype_number,
                                                std::span<const int64_t> dims) {
  TENON_ASSIGN_OR_RETURN(const DType dtype, ReadDType(dtype_number));
  TENON_RETURN_IF_ERROR(CheckRank(dims.size()));
  TENON_RETURN_IF_ERROR(CheckShape(Dims(dims)));
  return Layout::Dense(dtype, Dims(dims));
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
  if (const size_t size = DataBytes(message); size != layout.bytes()) {
    return InvalidError(layout, " needs ", layout.bytes(), " bytes of data, but has ", size);
  }
  TENON_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(allocator_, layout));
  TENON_RETURN_IF_ERROR(CopyData(source_, message, tensor.view().as<char>()));
  return tensor;
}

absl::StatusOr<Tensor> TensorReader::ReadVarints(const TensorMessage& message,
                                                 const Layout& layout) {
  TENON_ASSIGN_OR_RETURN(const Buffer buffer, Buffer::Allocate(allocator_, DataBytes(message)));
  const std::span<char> bytes(reinterpret_cast<char*>(buffer.data()), buffer.size());
  TENON_RETURN_IF_ERROR(CopyData(source_, message, bytes.data()));
  const auto ends_varint = [](char byte) { return static_cast<uint8_t>(byte) < 0x80; };
  int64_t count = 0;
  TENON_RETURN_IF_ERROR(InPieces(bytes.size(), [&](size_t start, size_t size) {
    count += std::ranges::count_if(bytes.subspan(start, size), ends_varint);
    return absl::OkStatus();
  }));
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
  InterruptPoller poller;
  for (int64_t i = 0; i < count; ++i) {
    if (poller.Interrupted()) return CheckInterrupt();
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
  if (layout.dtype == DType::kBool) TENON_RETURN_IF_ERROR(NormalizeBools(tensor.view()));
  return tensor;
}

}  // namespace tenon::onnx
