// Copies between two layouts of one shape, converting as Cast does if their dtypes differ.
#ifndef TENON_CORE_SELECT_COPY_H_
#define TENON_CORE_SELECT_COPY_H_

#include <memory>

#include "core/kernels/algorithm.h"

namespace tenon {

class Copy {
 public:
  // Uses the first algorithm that takes both layouts as they are.
  absl::Status Prepare(const Layout& from, const Layout& to, const KernelResources& resources);
  absl::Status Run(const void* from, void* to);

  size_t bytes() const { return to_.bytes(); }

 private:
  std::unique_ptr<Operator> op_;  // On the heap, because `problem_` points to it.
  Problem problem_;
  std::unique_ptr<Kernel> kernel_;
  Buffer workspace_;
  Threads threads_;
  View from_;
  View to_;
};

absl::Status CopyOnce(const View& from, const View& to, const AllocatorPtr& allocator);

// As memcpy and memset, but an interrupt stops them.
absl::Status CopyBytes(const std::byte* from, std::byte* to, size_t size);
absl::Status ZeroBytes(std::byte* to, size_t size);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_COPY_H_
