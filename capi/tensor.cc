#include "tenon/tensor.h"

#include <cstring>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/views.h"
#include "core/formats/reader.h"
#include "core/report/npy.h"
#include "core/select/copy.h"

namespace tenon::capi {

extern "C" TENON_API tenon_status tenon_tensor_create(const tenon_context* context,
                                                      tenon_dtype dtype, int32_t rank,
                                                      const int64_t* shape, tenon_tensor** tensor) {
  return CallCreating(tensor, [&]() -> absl::StatusOr<Tensor> {
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    TENON_ASSIGN_OR_RETURN(const Dims dims, ReadDims(rank, shape));
    TENON_ASSIGN_OR_RETURN(
        Tensor zeros,
        Tensor::Allocate(shared->allocator(), Layout::Dense(static_cast<DType>(dtype), dims)));
    std::memset(zeros.view().data, 0, zeros.view().bytes());
    return zeros;
  });
}

extern "C" TENON_API tenon_status tenon_tensor_from_view(const tenon_context* context,
                                                         const tenon_view* view,
                                                         tenon_tensor** tensor) {
  return CallCreating(tensor, [&]() -> absl::StatusOr<Tensor> {
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    TENON_ASSIGN_OR_RETURN(const View source, ReadPresentView(view));
    TENON_ASSIGN_OR_RETURN(
        Tensor copy,
        Tensor::Allocate(shared->allocator(), Layout::Dense(source.dtype, source.shape)));
    TENON_RETURN_IF_ERROR(CopyOnce(source, copy.view(), shared->allocator()));
    return copy;
  });
}

extern "C" TENON_API tenon_status tenon_tensor_from_onnx(const tenon_context* context,
                                                         const void* bytes, size_t size,
                                                         tenon_tensor** tensor) {
  return CallCreating(tensor, [&]() -> absl::StatusOr<Tensor> {
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    TENON_ASSIGN_OR_RETURN(const auto array, Array("bytes", static_cast<const char*>(bytes), size));
    return ReadOnnxTensor({array.data(), array.size()}, shared->allocator());
  });
}

extern "C" TENON_API tenon_status tenon_tensor_to_npy(const tenon_context* context,
                                                      const tenon_tensor* tensor,
                                                      tenon_tensor** file) {
  return CallCreating(file, [&]() -> absl::StatusOr<Tensor> {
    TENON_REQUIRE(tensor);
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    TENON_ASSIGN_OR_RETURN(std::string bytes, report::EncodeNpy(tensor->tensor.view(), shared));
    return Tensor::CopyOf(shared->allocator(),
                          {Layout::Dense(DType::kU8, {std::ssize(bytes)}), bytes.data()});
  });
}

extern "C" TENON_API tenon_status tenon_tensor_view(const tenon_tensor* tensor, tenon_view* view) {
  return Call([&]() -> absl::Status {
    TENON_REQUIRE(tensor);
    TENON_REQUIRE(view);
    *view = WriteView(tensor->tensor.view());
    return absl::OkStatus();
  });
}

extern "C" TENON_API void tenon_tensor_release(tenon_tensor* tensor) { delete tensor; }

}  // namespace tenon::capi
