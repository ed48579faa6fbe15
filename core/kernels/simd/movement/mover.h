// The mover, behind every gather and scatter. It walks a *plain* tensor, which is a gather's output
// or a scatter's updates, and finds each element's place in a *table* by strides and by indices.
// All three are read where they lie. Elements that lie together on both sides move as one.
#ifndef TENON_CORE_KERNELS_SIMD_MOVEMENT_MOVER_H_
#define TENON_CORE_KERNELS_SIMD_MOVEMENT_MOVER_H_

#include <cstdint>

#include "core/base/thread_pool.h"
#include "core/kernels/simd/movement/index_rows.h"
#include "core/ops/tensor/indexing.h"
#include "core/tensor/view.h"

namespace tenon::simd {

class Mover {
 public:
  // As in Gather: the axes of `indices` take the place of the table's `axis`.
  static Mover OfSlices(const View& plain, const View& table, const View& indices, int axis);
  // As in GatherElements: `indices` broadcasts to the plain tensor.
  static Mover OfElements(const View& plain, const View& table, const View& indices, int axis);
  // As in GatherND: the last axis of `indices` has one for each of the table's first after a batch.
  static Mover OfTuples(const View& plain, const View& table, const View& indices, int batch_rank);

  // Both are false if an index is out of range. A scatter has then written nothing.
  bool Gather(const Threads& threads) const;
  // Updates for one place are applied in row-major order. There is no mean, and a reduction needs
  // f32, f64 or integers.
  bool Scatter(ScatterReduction reduction, const Threads& threads) const;

  // Some elements of the plain tensor, of `bytes` each, and their places. All count bytes.
  struct Run {
    std::byte* plain;
    int64_t plain_step;
    std::byte* table;
    int64_t table_step;
    const int64_t* offsets;
    int64_t count;
    int64_t bytes;
  };
  using Transfer = void (*)(const Run& run);

 private:
  class Walk;

  // The axes of `indices` are the plain tensor's from `first` on.
  Mover(const View& plain, const View& table, const Dims& table_strides, const View& indices,
        int first);

  bool Resolve(const std::byte* indices, int64_t step, int64_t count, int64_t* offsets) const;
  bool IndicesAreInRange(const Threads& threads) const;

  View plain_;
  // These two have the plain tensor's shape, and strides of 0 where they have no say.
  View table_;
  View indices_;
  Layout tuples_;           // Of the indices alone, without a tuple's axis.
  int64_t tuple_step_ = 0;  // In bytes.
  // Of the table's axes that are indexed.
  Dims lengths_;
  Dims strides_;
  int64_t size_;  // Of an element.
  IndexResolver resolve_;
};

// The loops that move a Run.
void FetchRun(const Mover::Run& run);
Mover::Transfer ScatterTransfer(ScatterReduction reduction, DType dtype);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_MOVEMENT_MOVER_H_
