#include "core/kernels/xnnpack/batch_product.h"

#include <algorithm>
#include <array>

namespace tenon::xnnpack {

// XNNPACK does not check the batch's rank against its arrays.
static_assert(kMaxRank - 2 <= XNN_MAX_TENSOR_DIMS);

absl::StatusOr<size_t> BatchProduct::Reshape(const ProductShape& shape) {
  if (shape.transposed_b != shape_.transposed_b) op_.reset();
  shape_ = shape;
  if (shape.k == 0) return 0;
  if (op_ == nullptr) {
    TENON_ASSIGN_OR_RETURN(op_, CreateOperator(allocator_, [&](xnn_operator_t* op) {
                             return xnn_create_batch_matrix_multiply_nc_f32(
                                 shape.transposed_b ? XNN_FLAG_TRANSPOSE_B : 0, op);
                           }));
  }
  pool_.BlockColumns(shape.k);
  std::array<size_t, XNN_MAX_TENSOR_DIMS> batch_a = {1};
  std::array<size_t, XNN_MAX_TENSOR_DIMS> batch_b = {1};
  std::ranges::copy(shape.batch_a, batch_a.begin());
  std::ranges::copy(shape.batch_b, batch_b.begin());
  size_t bytes = 0;
  size_t alignment = 0;
  TENON_RETURN_IF_ERROR(Call(allocator_, [&] {
    return xnn_reshape_batch_matrix_multiply_nc_f32(op_.get(), std::max(shape.batch_a.size(), 1),
                                                    batch_a.data(), batch_b.data(), shape.m,
                                                    shape.k, shape.n, &bytes, &alignment, &pool_);
  }));
  return bytes;
}

absl::Status BatchProduct::Run(const float* a, const float* b, float* y, std::byte* workspace) {
  if (shape_.k != 0) {
    return RunAfterSetup(xnn_setup_batch_matrix_multiply_nc_f32(op_.get(), workspace, a, b, y), op_,
                         pool_);
  }
  int64_t count = shape_.m * shape_.n;
  for (int axis = 0; axis < shape_.batch_a.size(); ++axis) {
    count *= std::max(shape_.batch_a[axis], shape_.batch_b[axis]);
  }
  std::fill_n(y, count, 0.0F);
  return absl::OkStatus();
}

}  // namespace tenon::xnnpack
