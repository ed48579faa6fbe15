// Runs a routine over operands of any strides, with broadcasting, in the output's order in memory.
// Axes are merged where every operand allows it, and two of the rest are cut into blocks. An
// operand whose rows a loop cannot take as they are passes through a buffer.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_BLOCK_WALK_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_BLOCK_WALK_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"
#include "core/base/thread_pool.h"
#include "core/kernels/simd/elementwise/routine.h"
#include "core/tensor/layout.h"

namespace tenon::simd {

class BlockWalk {
 public:
  // In the order of the routine's operands. The output is not empty, and the others broadcast to
  // it.
  void Prepare(const Routine& routine, std::span<const Layout* const> layouts);

  // Gives false after an integer division by zero.
  bool Run(const Routine& routine, std::span<const void* const> data, const Threads& threads) const;

 private:
  static constexpr int kDirect = -1;

  struct Walked {
    int64_t row_stride() const { return strides[strides.size() - 2]; }

    Dims strides;  // In bytes.
    int64_t size = 0;
    int buffer = kDirect;
  };

  void MergeAxes(std::span<const Layout* const> layouts);
  // Says whether an input runs along the rows, and so is transposed.
  bool ChooseRowAxis();
  bool NeedsBuffer(const Walked& operand, int64_t widest) const;
  bool Visit(const Routine& routine, std::span<const void* const> data, int64_t begin,
             int64_t end) const;

  int row_axis() const { return shape_.size() - 2; }

  Dims shape_;  // The last two axes are those of a block's rows and columns.
  Dims grid_;   // That in blocks.
  int64_t block_rows_ = 0;
  int64_t block_columns_ = 0;
  int64_t buffer_bytes_ = 0;
  absl::InlinedVector<Walked, 3> operands_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_BLOCK_WALK_H_
