// The interpreter: a straight line of loops over one block, whose inner values pass through a few
// buffers that stay in the L1 cache.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ROUTINE_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ROUTINE_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "core/kernels/simd/elementwise/block.h"

namespace tenon::simd {

// One thread's buffers. They are on its stack, since a product's tiles have no workspace to spare.
struct Buffers {
  static constexpr int64_t kBytes = 16 << 10;

  // The elements in each of `count` buffers.
  static int64_t Capacity(int count, int64_t element_size);

  alignas(64) std::byte bytes[kBytes];
};

struct Routine {
  // Operand 0 is the output.
  static constexpr int kMostPlaces = kMostInstructions + 1;

  // An operand of the routine, or a buffer.
  struct Place {
    uint8_t index = 0;
    uint8_t buffered_size = 0;  // Of an element in the buffer; 0 for an operand.
  };

  struct Step {
    Loop loop = nullptr;
    int count = 0;
    Place result;
    std::array<Place, kMostOperands> inputs;
  };

  // One loop on the operands in their order.
  static Routine Of(Loop loop, int inputs, int64_t widest);

  // The buffers are `buffer_bytes` apart, and each must hold the block.
  bool Run(const Operand* operands, int64_t rows, int64_t columns, Buffers& scratch,
           int64_t buffer_bytes) const;

  absl::InlinedVector<Step, 2> steps;
  int buffers = 0;
  int64_t widest = 1;  // The size of its largest element.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ROUTINE_H_
