#include "core/runtime/arena_planner.h"

#include <algorithm>
#include <cstdint>

#include "core/base/allocator.h"
#include "core/base/arithmetic.h"

namespace tenon {

void ArenaPlanner::Clear() {
  live_.clear();
  floor_ = high_water_ = 0;
}

void ArenaPlanner::BeginStep(size_t step) {
  std::erase_if(live_, [&](const Block& block) { return block.last_step < step; });
}

size_t ArenaPlanner::Allocate(size_t size, size_t last_step) {
  // Saturates, so that offsets cannot wrap; no arena of that size is ever granted.
  size = high_water_ < kImpossibleBytes ? RoundUp(std::min(size, kImpossibleBytes), kAlignment)
                                        : kAlignment;
  if (live_.size() == kMostBlocks) {
    floor_ = live_[kMostBlocks / 2 - 1].end;
    live_.erase(live_.begin(), live_.begin() + kMostBlocks / 2);
  }
  auto next = live_.end();
  size_t offset = live_.empty() ? floor_ : live_.back().end;
  size_t tightest = SIZE_MAX;
  size_t gap_begin = floor_;
  for (auto block = live_.begin(); block != live_.end(); ++block) {
    const size_t gap = block->offset - gap_begin;
    if (gap >= size && gap < tightest) {
      tightest = gap;
      offset = gap_begin;
      next = block;
    }
    gap_begin = block->end;
  }
  live_.insert(next, {offset, offset + size, last_step});
  high_water_ = std::max(high_water_, offset + size);
  return offset;
}

size_t ArenaPlanner::IndexOf(size_t offset) const {
  return std::ranges::lower_bound(live_, offset, {}, &Block::offset) - live_.begin();
}

void ArenaPlanner::Extend(size_t offset, size_t last_step) {
  if (offset < floor_) return;
  Block& block = live_[IndexOf(offset)];
  block.last_step = std::max(block.last_step, last_step);
}

size_t ArenaPlanner::LastStep(size_t offset) const {
  return offset < floor_ ? SIZE_MAX : live_[IndexOf(offset)].last_step;
}

}  // namespace tenon
