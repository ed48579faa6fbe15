// XNNPACK's product of two batches of matrices, neither of which is known before a run.
#ifndef TENON_CORE_KERNELS_XNNPACK_BATCH_PRODUCT_H_
#define TENON_CORE_KERNELS_XNNPACK_BATCH_PRODUCT_H_

#include <cstdint>

#include "core/kernels/algorithm.h"
#include "core/kernels/xnnpack/library.h"

namespace tenon::xnnpack {

// All operands are dense: A is (batch..., m, k), B is (batch..., k, n) and Y is (batch..., m, n).
struct ProductShape {
  // Of equal rank, at most 6. They broadcast.
  Dims batch_a;
  Dims batch_b;
  int64_t m = 0;
  int64_t k = 0;  // The only size that may be 0.
  int64_t n = 0;
  bool transposed_b = false;  // B is (batch..., n, k).
};

class BatchProduct {
 public:
  explicit BatchProduct(const KernelResources& resources)
      : allocator_(resources.allocator), pool_{resources.threads} {}

  // Returns the workspace's size.
  absl::StatusOr<size_t> Reshape(const ProductShape& shape);
  absl::Status Run(const float* a, const float* b, float* y, std::byte* workspace);

 private:
  AllocatorPtr allocator_;
  pthreadpool pool_;
  ProductShape shape_;
  OperatorPtr op_;
};

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_BATCH_PRODUCT_H_
