// Bytes that a run is about to overwrite, to be put back if it fails.
#ifndef TENON_CORE_RUNTIME_UNDO_LOG_H_
#define TENON_CORE_RUNTIME_UNDO_LOG_H_

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/allocator.h"

namespace tenon {

class UndoLog {
 public:
  absl::Status Save(std::span<std::byte> bytes, const AllocatorPtr& allocator);
  void Restore();
  // Keeps its memory.
  void Clear() {
    places_.clear();
    used_ = 0;
  }

 private:
  std::vector<std::span<std::byte>> places_;
  Buffer saved_;
  size_t used_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_UNDO_LOG_H_
