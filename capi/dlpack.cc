#include "tenon/dlpack.h"

#include <memory>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/views.h"
#include "dlpack/dlpack.h"

namespace tenon::capi {
namespace {

constexpr std::pair<DType, DLDataTypeCode> kCodes[] = {
    {DType::kBool, kDLBool},  {DType::kI8, kDLInt},    {DType::kI16, kDLInt},
    {DType::kI32, kDLInt},    {DType::kI64, kDLInt},   {DType::kU8, kDLUInt},
    {DType::kU16, kDLUInt},   {DType::kU32, kDLUInt},  {DType::kU64, kDLUInt},
    {DType::kF16, kDLFloat},  {DType::kF32, kDLFloat}, {DType::kF64, kDLFloat},
    {DType::kBF16, kDLBfloat}};

absl::StatusOr<DType> ReadDType(const DLDataType& type) {
  for (const auto& [dtype, code] : kCodes) {
    if (code == type.code && BitsOf(dtype) == type.bits && type.lanes == 1) return dtype;
  }
  return UnsupportedError("DLPack's type code ", int{type.code}, " with ", int{type.bits},
                          " bits and ", type.lanes, " lanes is not supported");
}

absl::StatusOr<DLDataType> WriteDType(DType wanted) {
  for (const auto& [dtype, code] : kCodes) {
    if (dtype == wanted)
      return DLDataType{static_cast<uint8_t>(code), static_cast<uint8_t>(BitsOf(dtype)), 1};
  }
  return UnsupportedError("DLPack 1.0 has no type for ", wanted);
}

struct Export {
  Tensor tensor;
  tenon_view view;  // Holds the shape and strides.
  DLManagedTensorVersioned managed;
};

}  // namespace

extern "C" TENON_API tenon_status tenon_view_from_dlpack(const DLManagedTensorVersioned* managed,
                                                         tenon_view* view) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(managed);
    TENON_REQUIRE(view);
    if (managed->version.major != DLPACK_MAJOR_VERSION)
      return UnsupportedError("expected DLPack 1, got version ", managed->version.major);
    const DLTensor& given = managed->dl_tensor;
    if (const int device = given.device.device_type;
        device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost)
      return UnsupportedError("expected CPU memory, got DLPack's device type ", device);
    TENON_ASSIGN_OR_RETURN(const DType dtype, ReadDType(given.dtype));
    TENON_ASSIGN_OR_RETURN(const Dims shape, ReadDims(given.ndim, given.shape));
    TENON_RETURN_IF_ERROR(CheckShape(shape));
    Layout layout = Layout::Dense(dtype, shape);
    if (given.strides != nullptr) {
      TENON_ASSIGN_OR_RETURN(layout.strides, ReadDims(given.ndim, given.strides));
    }
    // DLPack states no size, so only the bytes that the elements span count as readable.
    const auto [begin, end] = layout.extent();
    tenon_view made = WriteView({layout});
    made.offset = 0 - static_cast<size_t>(begin);
    made.size = made.offset + end;
    if (given.data != nullptr)
      made.data = static_cast<char*>(given.data) + given.byte_offset - made.offset;
    TENON_RETURN_IF_ERROR(ReadView(made).status());
    *view = made;
    return absl::OkStatus();
  });
}

extern "C" TENON_API tenon_status tenon_tensor_into_dlpack(tenon_tensor* tensor,
                                                           DLManagedTensorVersioned** managed) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(managed);
    *managed = nullptr;
    TENON_REQUIRE(tensor);
    const View dense = tensor->tensor.view();
    TENON_ASSIGN_OR_RETURN(const DLDataType type, WriteDType(dense.dtype));
    auto* held = new Export{tensor->tensor, WriteView(dense)};
    held->managed = {
        .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
        .manager_ctx = held,
        .deleter =
            [](DLManagedTensorVersioned* self) { delete static_cast<Export*>(self->manager_ctx); },
        .dl_tensor = {.data = dense.empty() ? nullptr : dense.data,
                      .device = {kDLCPU, 0},
                      .ndim = dense.rank(),
                      .dtype = type,
                      .shape = held->view.shape,
                      .strides = held->view.strides}};
    *managed = &held->managed;
    delete tensor;
    return absl::OkStatus();
  });
}

extern "C" TENON_API void tenon_dlpack_release(DLManagedTensorVersioned* managed) {
  if (managed != nullptr && managed->deleter != nullptr) managed->deleter(managed);
}

}  // namespace tenon::capi
