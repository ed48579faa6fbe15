// An elementwise program on another kernel's result, which is a matrix of f32. It runs in place on
// each tile, while that is still in the cache.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_TILE_PROGRAM_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_TILE_PROGRAM_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/kernels/simd/common/rows.h"
#include "core/kernels/simd/elementwise/engine.h"

namespace tenon::simd {

class TileProgram {
 public:
  // Input 0 is the matrix: compact, with `columns` elements in its innermost axes. Gives the
  // workspace's size, or nothing if an operand does not follow its rows and columns at even steps.
  std::optional<size_t> Prepare(const ElementwiseProgram& program, const ProgramInputs& inputs,
                                int64_t columns);
  // Before the tiles of each run.
  void Begin(const ProgramInputs& inputs, std::byte* workspace, const Threads& threads);

  // Both of those, for a program that serves any matrix: it reads nothing but input 0, or else up
  // to three inputs of f32 that Map is given.
  void PrepareAlone(const ElementwiseProgram& program);

  // The tile starts at that row and column of the matrix. Threads may call this at once.
  void Run(Rows tile, int64_t row, int64_t column, int64_t rows, int64_t columns) const;

  void Map(std::span<const Operand> inputs, Rows to, int64_t rows, int64_t columns) const;

 private:
  // `locate(index, top, left)` gives an operand of the routine at a place in the tile.
  template <typename Locate>
  void RunBlocks(int64_t rows, int64_t columns, const Locate& locate) const;

  Engine engine_;
  // Those of the engine's last pass. The matrix itself has no data here.
  absl::InlinedVector<Operand, 4> operands_;
  int64_t capacity_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_TILE_PROGRAM_H_
