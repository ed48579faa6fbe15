// The way into XNNPACK: it is initialised on first use, its memory is charged to the calling
// context, and its codes become statuses.
#ifndef TENON_CORE_KERNELS_XNNPACK_LIBRARY_H_
#define TENON_CORE_KERNELS_XNNPACK_LIBRARY_H_

#include <xnnpack.h>

#include <cstddef>
#include <memory>

#include "absl/functional/function_ref.h"
#include "core/base/allocator.h"
#include "core/kernels/xnnpack/pool_bridge.h"

namespace tenon::xnnpack {

// How far any of its kernels may read past an input or output.
inline constexpr size_t kOverread = XNN_EXTRA_BYTES;

struct OperatorDeleter {
  void operator()(xnn_operator_t op) const { xnn_delete_operator(op); }
};

// It holds shapes and addresses, so it serves one Runner.
using OperatorPtr = std::unique_ptr<xnn_operator, OperatorDeleter>;

// For any call that may allocate, such as a reshape.
absl::Status Call(const AllocatorPtr& allocator, absl::FunctionRef<xnn_status()> call);

absl::StatusOr<OperatorPtr> CreateOperator(
    const AllocatorPtr& allocator, absl::FunctionRef<xnn_status(xnn_operator_t* op)> create);

// Runs an operator, given what its setup returned. The pool must be the one that reshaped it.
absl::Status RunAfterSetup(xnn_status setup, const OperatorPtr& op, pthreadpool& pool);

// For callbacks within a Call: memory from its allocator. After a failure the buffer is empty and
// the Call returns the allocator's error.
Buffer AllocateInCall(size_t size);

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_LIBRARY_H_
