// Collects what each trip of a loop gives, to be stacked along a new axis.
#ifndef TENON_CORE_RUNTIME_STACK_H_
#define TENON_CORE_RUNTIME_STACK_H_

#include <cstdint>

#include "core/graph/ir/graph.h"
#include "core/runtime/datum.h"

namespace tenon {

class Stack {
 public:
  void Clear() { count_ = 0; }

  // Takes a dense tensor, of the same dtype and shape each time.
  absl::Status Push(const Datum& item, const AllocatorPtr& allocator);

  // Valid until the next Push. Without items, their dtype and shape are taken from `declared`.
  absl::StatusOr<View> Result(const Port& declared, int64_t axis, bool reversed) const;

 private:
  Buffer buffer_;
  Layout item_;
  int64_t count_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_STACK_H_
