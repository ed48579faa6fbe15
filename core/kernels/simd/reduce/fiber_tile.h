// What the reducer's vector loops work on: a part of some neighbouring fibers, as dense rows.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_TILE_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_TILE_H_

#include <cstdint>

namespace tenon::simd {

// A list has a number for each fiber, and room to end on a whole vector.
inline constexpr int64_t kListPitch = 16;
constexpr int64_t PitchOf(int64_t fibers) { return (fibers + kListPitch - 1) & -kListPitch; }

struct FiberTile {
  template <typename T>
  T* Row(int64_t row) const {
    return static_cast<T*>(data) + row * stride;
  }
  int64_t fibers() const { return along ? rows : columns; }
  int64_t positions() const { return along ? columns : rows; }

  void* data = nullptr;
  int64_t stride = 0;  // In elements.
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t position = 0;  // Where in the fibers it begins.
  bool along = false;    // Each row is part of a fiber. Otherwise each column is.
  bool repeats = false;  // For a scale or a bias: one element stands for its whole row.
};

// Takes tiles into a running total for each fiber.
struct Folder {
  // `given` is a list that some folders need. A second list of totals follows the first.
  using Function = void (*)(const FiberTile& tile, const void* given, void* totals);

  void (*start)(void* totals, int64_t count) = nullptr;
  Function fold = nullptr;
  Function merge = nullptr;  // Folds a tile of totals.
  int lists = 1;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_TILE_H_
