// The memory for the outputs that a caller does not provide.
#ifndef TENON_CORE_RUNTIME_OUTPUT_BUFFERS_H_
#define TENON_CORE_RUNTIME_OUTPUT_BUFFERS_H_

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/tensor/tensor.h"

namespace tenon {

class OutputBuffers {
 public:
  explicit OutputBuffers(size_t count) : current_(count), set_aside_(count) {}

  // Keeps this run from overwriting an output of the last one that the caller has passed back, as
  // a decoder does with its state. Two buffers then take turns.
  void SetAsideIfLent(std::span<const View> lent);

  absl::StatusOr<std::byte*> Reserve(size_t output, size_t size, const AllocatorPtr& allocator);

  Buffer Take(size_t output) { return std::move(current_[output]); }

 private:
  std::vector<Buffer> current_;
  std::vector<Buffer> set_aside_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_OUTPUT_BUFFERS_H_
