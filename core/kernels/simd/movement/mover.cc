#include "core/kernels/simd/movement/mover.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

// The operands' places in the loop. The first only sets its order.
enum { kOrder, kPlain, kTable, kIndex };

constexpr int64_t kChunk = 1024;  // Indices that are resolved at a time.
constexpr int64_t kLargestElement = 1024;

}  // namespace

class Mover::Walk {
 public:
  Walk(const Mover& mover, const Layout& order)
      : mover_(mover),
        loop_(StridedLoop::Over(
            std::array<Layout, 4>{order, mover.plain_, mover.table_, mover.indices_})),
        bytes_(mover.size_) {
    if (HasDenseRuns() && loop_.shape.size() > 1 &&
        loop_.shape.back() * bytes_ <= kLargestElement) {
      bytes_ *= loop_.shape.back();
      loop_.shape.erase(loop_.shape.size() - 1);
    }
  }

  int64_t count() const { return loop_.shape.product(); }
  // An element that moves alone costs about as much as 16 bytes of a run.
  int64_t grain() const {
    return kMovedBytesPerThread / (HasDenseRuns() ? bytes_ : std::max<int64_t>(bytes_, 16));
  }

  // False for an index out of range, or if it was interrupted.
  bool Move(int64_t begin, int64_t end, Transfer transfer) const {
    const StridedLoop::Offsets& steps = loop_.inner_strides();
    constexpr int64_t kPart = kChunk * kChunk;
    const bool dense = HasDenseRuns();
    const int64_t most = dense ? kPart / bytes_ : kChunk;
    std::array<int64_t, kChunk> offsets;  // NOLINT(*-member-init): written first.
    const std::byte* resolved = nullptr;
    int64_t resolved_count = 0;
    bool valid = true;
    InterruptPoller poller;
    // In parts, since ForEachRun cannot be left half way.
    for (; begin < end && valid; begin = std::min(begin + kPart, end)) {
      const auto move = [&](const StridedLoop::Offsets& at, int64_t length) {
        for (int64_t i = 0; i < length && valid; i += most) {
          const int64_t taken = std::min(most, length - i);
          const int64_t count = dense ? 1 : taken;
          const std::byte* indices =
              mover_.indices_.as<std::byte>() + at[kIndex] + i * steps[kIndex];
          // Gather's indices are the same for each row.
          if (indices != resolved || count > resolved_count) {
            valid = mover_.Resolve(indices, steps[kIndex], count, offsets.data());
            resolved = indices;
            resolved_count = count;
          }
          valid = valid && !poller.Interrupted(taken);
          if (!valid) return;
          transfer({mover_.plain_.as<std::byte>() + at[kPlain] + i * steps[kPlain], steps[kPlain],
                    mover_.table_.as<std::byte>() + at[kTable] + i * steps[kTable], steps[kTable],
                    offsets.data(), count, dense ? taken * bytes_ : bytes_});
        }
      };
      loop_.ForEachRun(begin, std::min(begin + kPart, end), move);
    }
    return valid;
  }

 private:
  bool HasDenseRuns() const {
    const StridedLoop::Offsets& steps = loop_.inner_strides();
    return steps[kIndex] == 0 && steps[kPlain] == bytes_ && steps[kTable] == bytes_;
  }

  const Mover& mover_;
  StridedLoop loop_;
  int64_t bytes_;
};

Mover::Mover(const View& plain, const View& table, const Dims& table_strides, const View& indices,
             int first)
    : plain_(plain),
      table_{{table.dtype, plain.shape, table_strides}, table.data},
      indices_{{indices.dtype, plain.shape, Dims::Filled(plain.rank(), 0)}, indices.data},
      tuples_(indices),
      size_(static_cast<int64_t>(SizeOf(plain.dtype))),
      resolve_(BestIndexResolver(indices.dtype)) {
  for (int axis = 0; axis < indices.rank(); ++axis)
    indices_.strides[first + axis] = indices.shape[axis] == 1 ? 0 : indices.strides[axis];
}

Mover Mover::OfSlices(const View& plain, const View& table, const View& indices, int axis) {
  Dims strides = table.strides.slice(0, axis);
  strides.append(Dims::Filled(indices.rank(), 0));
  strides.append(table.strides.slice(axis + 1));
  Mover mover(plain, table, strides, indices, axis);
  mover.lengths_ = {table.shape[axis]};
  mover.strides_ = {table.strides[axis]};
  return mover;
}

Mover Mover::OfElements(const View& plain, const View& table, const View& indices, int axis) {
  Mover mover(plain, table, table.strides, indices, 0);
  mover.table_.strides[axis] = 0;
  mover.lengths_ = {table.shape[axis]};
  mover.strides_ = {table.strides[axis]};
  return mover;
}

Mover Mover::OfTuples(const View& plain, const View& table, const View& indices, int batch_rank) {
  const int rank = indices.rank() - 1;
  const int end = batch_rank + static_cast<int>(indices.shape.back());
  View tuples = {{indices.dtype, indices.shape.slice(0, rank), indices.strides.slice(0, rank)},
                 indices.data};
  if (indices.empty()) tuples.strides = Dims::Filled(rank, 0);
  Dims strides = table.strides.slice(0, batch_rank);
  strides.append(Dims::Filled(rank - batch_rank, 0));
  strides.append(table.strides.slice(end));
  Mover mover(plain, table, strides, tuples, 0);
  mover.tuple_step_ = indices.strides.back() * static_cast<int64_t>(SizeOf(indices.dtype));
  mover.lengths_ = table.shape.slice(batch_rank, end);
  mover.strides_ = table.strides.slice(batch_rank, end);
  return mover;
}

bool Mover::Resolve(const std::byte* indices, int64_t step, int64_t count, int64_t* offsets) const {
  if (lengths_.empty()) std::fill_n(offsets, count, 0);
  for (int i = 0; i < lengths_.size(); ++i) {
    if (!resolve_({indices + i * tuple_step_, step, count, lengths_[i], strides_[i] * size_},
                  i != 0, offsets)) {
      return false;
    }
  }
  return true;
}

bool Mover::IndicesAreInRange(const Threads& threads) const {
  const StridedLoop loop = StridedLoop::Over({&tuples_, 1});
  const int64_t step = loop.inner_strides()[0];
  std::atomic<bool> valid = true;
  threads.ParallelRanges(tuples_.count(), 16 * kChunk, [&](int64_t begin, int64_t end, int) {
    std::array<int64_t, kChunk> offsets;  // NOLINT(*-member-init): written first.
    loop.ForEachRun(begin, end, [&](const StridedLoop::Offsets& at, int64_t length) {
      for (int64_t i = 0; i < length; i += kChunk) {
        if (!Resolve(indices_.as<std::byte>() + at[0] + i * step, step,
                     std::min(kChunk, length - i), offsets.data()))
          valid = false;
      }
    });
  });
  return valid;
}

bool Mover::Gather(const Threads& threads) const {
  const Walk walk(*this, plain_);
  std::atomic<bool> valid = true;
  threads.ParallelRanges(walk.count(), walk.grain(), [&](int64_t begin, int64_t end, int) {
    if (!walk.Move(begin, end, FetchRun)) valid = false;
  });
  return valid;
}

// Only updates that differ on no axis with a stride in the table can meet. So threads share out
// such an axis, and the others keep their order.
bool Mover::Scatter(ScatterReduction reduction, const Threads& threads) const {
  if (!IndicesAreInRange(threads)) return false;
  if (plain_.empty()) return true;
  int shared = -1;
  int ordered_axes = 0;
  for (int axis = 0; axis < plain_.rank(); ++axis) {
    if (plain_.shape[axis] == 1) continue;
    const int64_t stride = std::abs(table_.strides[axis]);
    if (stride == 0) ++ordered_axes;
    if (stride > (shared < 0 ? 0 : std::abs(table_.strides[shared]))) shared = axis;
  }
  const Transfer transfer = ScatterTransfer(reduction, plain_.dtype);
  const auto scatter = [&](const Mover& part) {
    const Walk walk(part, ordered_axes > 1 ? Layout::Dense(plain_.dtype, part.plain_.shape)
                                           : part.plain_.layout());
    walk.Move(0, walk.count(), transfer);
  };
  if (shared < 0 || threads.count() == 1) {
    scatter(*this);
    return true;
  }
  // A share spans several cache lines, and is work enough.
  const int64_t length = plain_.shape[shared];
  const int64_t grain = std::max(CeilDiv<int64_t>(256, std::abs(table_.strides[shared]) * size_),
                                 CeilDiv(kMovedBytesPerThread, plain_.count() / length * size_));
  threads.ParallelRanges(length, grain, [&](int64_t begin, int64_t end, int /*thread*/) {
    Mover part = *this;
    for (View* view : {&part.plain_, &part.table_, &part.indices_}) {
      view->shape[shared] = end - begin;
      view->data = view->as<std::byte>() +
                   begin * view->strides[shared] * static_cast<int64_t>(SizeOf(view->dtype));
    }
    scatter(part);
  });
  return true;
}

}  // namespace tenon::simd
