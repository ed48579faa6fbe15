// The matrices of RNN, GRU and LSTM, packed at load or on each run.
#ifndef TENON_CORE_KERNELS_SIMD_RECURRENT_RECURRENT_WEIGHTS_H_
#define TENON_CORE_KERNELS_SIMD_RECURRENT_RECURRENT_WEIGHTS_H_

#include <array>
#include <span>

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/product/packed_matrix.h"

namespace tenon::simd {

struct RecurrentWeights : PackedWeights {
  // GRU's candidate is apart from the rest of R, since the reset gate comes between them.
  enum Part { kOfInput, kOfState, kOfCandidate, kParts };

  // For weights that come at run time, from their layouts. Returns the bytes that Refill needs.
  size_t Borrow(std::span<const View> inputs);
  void Refill(std::span<const View> inputs, std::byte* memory);

  std::array<std::array<PackedMatrix, kParts>, 2> matrices;  // For each direction.
};

extern const Packer kRecurrentPacker;

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_RECURRENT_RECURRENT_WEIGHTS_H_
