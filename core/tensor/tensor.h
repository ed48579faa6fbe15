// A tensor that owns its memory. Copies share it, and its last owner frees it.
#ifndef TENON_CORE_TENSOR_TENSOR_H_
#define TENON_CORE_TENSOR_TENSOR_H_

#include <memory>
#include <span>

#include "core/base/allocator.h"
#include "core/tensor/view.h"

namespace tenon {

class Tensor {
 public:
  Tensor() = default;  // Absent.

  // Uninitialised, in any layout.
  static absl::StatusOr<Tensor> Allocate(const AllocatorPtr& allocator, const Layout& layout);

  // The rest are dense.
  static absl::StatusOr<Tensor> CopyOf(const AllocatorPtr& allocator, const View& source);
  // Each value is converted to the dtype, as by Cast.
  static absl::StatusOr<Tensor> FromDoubles(const AllocatorPtr& allocator, DType dtype,
                                            const Dims& shape, std::span<const double> values);
  static absl::StatusOr<Tensor> FromIntegers(const AllocatorPtr& allocator, DType dtype,
                                             const Dims& shape, std::span<const int64_t> values);

  // `view` must lie within the buffer.
  Tensor(Buffer buffer, const View& view);

  // Another view of the same memory.
  Tensor Alias(const View& view) const;

  bool present() const { return view_.present(); }
  const View& view() const { return view_; }
  // Expires when the memory is freed.
  std::weak_ptr<const void> lifetime() const { return buffer_; }

 private:
  std::shared_ptr<Buffer> buffer_;
  View view_;
};

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_TENSOR_H_
