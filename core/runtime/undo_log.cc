#include "core/runtime/undo_log.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tenon {

absl::Status UndoLog::Save(std::span<std::byte> bytes, const AllocatorPtr& allocator) {
  if (used_ + bytes.size() > saved_.size()) {
    TENON_ASSIGN_OR_RETURN(Buffer larger, Buffer::Allocate(allocator, 2 * (used_ + bytes.size())));
    std::copy_n(saved_.data(), used_, larger.data());
    saved_ = std::move(larger);
  }
  places_.push_back(bytes);
  std::ranges::copy(bytes, saved_.data() + used_);
  used_ += bytes.size();
  return absl::OkStatus();
}

// The last first, as the same bytes may have been saved twice.
void UndoLog::Restore() {
  for (const std::span<std::byte> place : std::views::reverse(places_)) {
    used_ -= place.size();
    std::copy_n(saved_.data() + used_, place.size(), place.data());
  }
  Clear();
}

}  // namespace tenon
