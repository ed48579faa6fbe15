#include "core/formats/common/budget.h"

#include <cstdint>

namespace tenon {

absl::Status CountSparseBytes(const Layout& dense, size_t& total) {
  constexpr size_t kMaxSparseBytes = size_t{1} << 31;
  total += dense.bytes();
  if (total <= kMaxSparseBytes) return absl::OkStatus();
  return LimitError("with ", dense, ", sparse tensors expand to more than the limit of 2 GiB");
}

void Budget::Look(size_t work) {
  if (poller_.Interrupted(static_cast<int64_t>(work))) throw Stopped(CheckInterrupt());
}

void Budget::Spend(size_t bytes) {
  OrStop(reservation_.Add(allocator_, bytes));
  Look(bytes);
}

void Budget::Poll() {
  constexpr size_t kWorkOfATurn = 64;
  Look(kWorkOfATurn);
}

}  // namespace tenon
