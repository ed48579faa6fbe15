#include "core/formats/onnx/budget.h"

#include <cstdint>

namespace tenon::onnx {

void Budget::Look(size_t work) {
  if (poller_.Interrupted(static_cast<int64_t>(work))) throw Stopped(CheckInterrupt());
}

void Budget::Spend(size_t bytes) {
  if (absl::Status status = reservation_.Add(allocator_, bytes); !status.ok()) {
    throw Stopped(std::move(status));
  }
  Look(bytes);
}

void Budget::Poll() {
  constexpr size_t kWorkOfATurn = 64;
  Look(kWorkOfATurn);
}

}  // namespace tenon::onnx
