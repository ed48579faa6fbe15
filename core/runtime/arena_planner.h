// Gives tensors offsets in one arena, step by step, each in the tightest gap that dead ones left.
// It never looks ahead, so planning can stop at a data-dependent shape and go on from a copy.
#ifndef TENON_CORE_RUNTIME_ARENA_PLANNER_H_
#define TENON_CORE_RUNTIME_ARENA_PLANNER_H_

#include <cstddef>
#include <cstdint>

#include "core/base/counted.h"

namespace tenon {

class ArenaPlanner {
 public:
  // Keeps its memory.
  void Clear();

  // Frees the blocks that this step and later ones do not use.
  void BeginStep(size_t step);

  // Returns an aligned offset, which also names the block. `size` must not be 0.
  size_t Allocate(size_t size, size_t last_step);

  // For a new view of a live block.
  void Extend(size_t offset, size_t last_step);
  size_t LastStep(size_t offset) const;

  size_t high_water() const { return high_water_; }

 private:
  struct Block {
    size_t offset;
    size_t end;
    size_t last_step;
  };

  // Each step looks through the live blocks, so past this many the lower half is forgotten. Real
  // models keep far fewer, or keep them to the end anyway.
  static constexpr size_t kMostBlocks = 1024;

  static constexpr size_t kImpossibleBytes = SIZE_MAX / 4 + 1;

  size_t IndexOf(size_t offset) const;

  CountedWhenLong<Block> live_;  // By offset.
  size_t floor_ = 0;             // Blocks below it are forgotten, and so never freed.
  size_t high_water_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_ARENA_PLANNER_H_
