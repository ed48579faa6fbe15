// The frame around work that may be interrupted, or may run out of memory in a container.
#ifndef TENON_CORE_SELECT_SUPERVISED_H_
#define TENON_CORE_SELECT_SUPERVISED_H_

#include "core/base/counted.h"
#include "core/base/interrupt.h"

namespace tenon {

// Interrupted work may have stopped anywhere, so neither its success nor its errors are believed.
inline absl::Status Supervised(const AllocatorPtr& allocator,
                               absl::FunctionRef<absl::Status()> work) {
  absl::Status status = WithAllocator(allocator, work);
  const bool says_so = absl::IsCancelled(status) || absl::IsDeadlineExceeded(status);
  return !says_so && Interrupted() ? CheckInterrupt() : status;
}

}  // namespace tenon

#endif  // TENON_CORE_SELECT_SUPERVISED_H_
