// ConcatFromSequence. It copies the elements one by one, since a Concat of millions of inputs would
// need several times the sequence's memory for its plan.
#ifndef TENON_CORE_RUNTIME_CONCATENATE_H_
#define TENON_CORE_RUNTIME_CONCATENATE_H_

#include <cstdint>

#include "core/base/thread_pool.h"
#include "core/runtime/datum.h"

namespace tenon {

// Into a dense tensor. With `new_axis`, each element first gets an axis of length 1 there.
absl::StatusOr<Tensor> Concatenate(const Sequence& sequence, int64_t axis, bool new_axis,
                                   const AllocatorPtr& allocator, Threads threads);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_CONCATENATE_H_
