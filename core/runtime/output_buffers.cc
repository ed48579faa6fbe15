#include "core/runtime/output_buffers.h"

#include <algorithm>

namespace tenon {

void OutputBuffers::SetAsideIfLent(std::span<const View> lent) {
  if (std::ranges::none_of(lent, &View::present)) return;
  for (size_t i = 0; i < current_.size(); ++i) {
    if (current_[i].size() == 0) continue;
    const View whole{Layout::Dense(DType::kU8, {static_cast<int64_t>(current_[i].size())}),
                     current_[i].data()};
    if (std::ranges::any_of(lent, [&](const View& view) { return MayOverlap(view, whole); })) {
      std::swap(current_[i], set_aside_[i]);
    }
  }
}

absl::StatusOr<std::byte*> OutputBuffers::Reserve(size_t output, size_t size,
                                                  const AllocatorPtr& allocator) {
  TENON_RETURN_IF_ERROR(current_[output].Reserve(allocator, size));
  return current_[output].data();
}

}  // namespace tenon
