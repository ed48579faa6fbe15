// How a reduction or a normalisation walks its operands. A *fiber* is the elements that share one
// result or one set of statistics. Neighbouring fibers form a *block*, which a thread takes through
// all its passes, and a pass sees the block in *tiles* that fit the L1 cache.
//
// Vectors run along the fibers if those are long and innermost in memory, and otherwise across
// them. That choice, and so the order of every sum, depends on neither batch nor threads.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_FIBERS_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_FIBERS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/tensor/layout.h"

namespace tenon::simd {

enum FiberOperand { kX, kY, kScale, kBias, kMean, kInverseDeviation, kFiberOperands };

struct FiberSpec {
  // Each broadcasts to X, or is absent.
  std::array<Layout, kFiberOperands> operands;
  Dims axes;                        // Those that a fiber spans.
  DType lanes = DType::kUndefined;  // What tiles hold. X is widened to it.
  bool writes_tiles = false;        // Y has an element for each of X's, and not one for each fiber.
  bool across = false;              // Vectors run across the fibers, whatever the layout.
  bool in_order = false;            // A fiber is taken in row-major order, by one thread.
  int64_t group = 1;                // So many neighbours on the innermost kept axis share a block.
};

struct Fibers {
  static constexpr int64_t kTileElements = 8192;
  // How many lists, of a number for each fiber, the passes over one block may take.
  static constexpr int64_t kMostLists = 8;

  using Offsets = std::array<int64_t, kFiberOperands>;  // In bytes.
  struct Axis {
    int64_t length = 1;
    Offsets strides{};
  };
  // Outermost first, and never empty. Tiles lie along the last.
  using Axes = absl::InlinedVector<Axis, kMaxRank + 1>;

  Fibers() = default;
  Fibers(const FiberSpec& spec, int threads);

  // Moves to a row-major position, and gives its index on the last axis.
  static int64_t Advance(const Axes& axes, int64_t position, Offsets& offsets);

  // Between a tile's columns, and between its rows.
  const Offsets& steps() const { return (along ? spanned : kept).back().strides; }
  const Offsets& row_strides() const { return (along ? kept : spanned).back().strides; }

  std::array<DType, kFiberOperands> dtypes{};
  DType lanes = DType::kUndefined;
  Axes kept;
  Axes spanned;
  bool along = false;
  int64_t length = 1;  // Of a fiber.
  int64_t width = 1;   // The most fibers in a block.
  int64_t blocks = 1;
  int64_t piece = 1;  // The most positions in a tile.
  // A long fiber is folded in segments, whose totals are then merged in order.
  int64_t segment = 1;
  int64_t segments = 1;
  bool shares_segments = false;  // Threads share out each block's segments, and not the blocks.

  // One thread's scratch. An operand is staged in its buffer if vectors cannot take it as it lies.
  std::array<bool, kFiberOperands> staged{};
  std::array<ScratchSlot<std::byte>, kFiberOperands> buffers;
  ScratchSlot<std::byte> spare;
  ScratchSlot<double> lists;
  ScratchSlot<double> partials;
  size_t scratch_bytes = 0;

 private:
  void FindAxes(const FiberSpec& spec);
  void CutIntoBlocks(const FiberSpec& spec, int threads);
  void LayOutScratch();
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_FIBERS_H_
