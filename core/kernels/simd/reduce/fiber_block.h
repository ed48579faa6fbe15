// The reducer: runs an operator's passes over each block of fibers. The operator sees dense tiles
// of one dtype, whatever the strides and whichever way the vectors run.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_BLOCK_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_BLOCK_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/thread_pool.h"
#include "core/kernels/simd/reduce/fiber_tile.h"
#include "core/kernels/simd/reduce/fibers.h"

namespace tenon::simd {

using FiberAddresses = std::array<void*, kFiberOperands>;

// The operands at one tile's place.
class TileOperands {
 public:
  // Without data if the operand is absent.
  FiberTile Read(FiberOperand operand);
  // Y, to be written for good, or to be read again by a later pass.
  FiberTile Output();
  FiberTile Draft();
  // Scratch of the tile's size.
  FiberTile Spare() const { return InBuffer(plan_.spare); }

 private:
  friend class FiberBlock;

  TileOperands(const Fibers& plan, const FiberAddresses& addresses, std::byte* scratch)
      : plan_(plan), addresses_(addresses), scratch_(scratch) {}

  std::byte* Address(FiberOperand operand) const;
  FiberTile InBuffer(ScratchSlot<std::byte> buffer) const;
  FiberTile Locate(FiberOperand operand) const;
  void Stage(FiberOperand operand) const;
  void Flush() const;

  const Fibers& plan_;
  const FiberAddresses& addresses_;
  std::byte* scratch_;
  Fibers::Offsets offsets_{};
  FiberTile extent_;
  unsigned held_ = 0;  // A bit for each operand whose buffer is up to date.
  bool drafted_ = false;
  bool finished_ = false;
};

class FiberBlock {
 public:
  using Visitor = absl::FunctionRef<void(TileOperands& tile)>;
  // Gives the values to fold, which it may compute first.
  using Source = absl::FunctionRef<FiberTile(TileOperands& tile)>;

  // The workspace has the plan's scratch for each thread.
  static void ForEach(const Fibers& plan, const FiberAddresses& addresses, std::byte* workspace,
                      const Threads& threads, absl::FunctionRef<void(FiberBlock& block)> passes);

  int64_t count() const { return count_; }
  int64_t length() const { return plan_.length; }
  DType lanes() const { return plan_.lanes; }
  bool Has(FiberOperand operand) const { return plan_.dtypes[operand] != DType::kUndefined; }

  // Lists lie PitchOf(count()) elements apart, and last as long as the block.
  template <typename T>
  T* NewLists(int lists = 1) {
    auto* first = reinterpret_cast<T*>(next_list_);
    next_list_ += lists * PitchOf(count_);
    return first;
  }

  // A pass. Several threads may visit tiles at once, unless the fibers are taken in order.
  void ForEachTile(Visitor visit);
  // A pass that gives new lists of totals: of what `source` gives, or else of X.
  void* Fold(const Folder& folder, const void* given, Source source);
  void* Fold(const Folder& folder, const void* given = nullptr);

  // These two read X where it lies, which is slow. It must be f32 or f64.
  double FirstOf(int64_t fiber) const;
  void ForEachValueOf(int64_t fiber, absl::FunctionRef<void(double value)> visit) const;

  // Writes a list to an operand that has an element for each fiber, converting as Cast does.
  template <typename T>
  void Store(FiberOperand operand, const T* list) const;

 private:
  FiberBlock(const Fibers& plan, const FiberAddresses& addresses, std::byte* scratch,
             const Threads& threads)
      : plan_(plan), addresses_(addresses), scratch_(scratch), threads_(threads) {}

  void MoveTo(int64_t block);
  void Walk(int64_t segment, int thread, Visitor visit);

  const Fibers& plan_;
  const FiberAddresses& addresses_;
  std::byte* scratch_;
  const Threads& threads_;
  Fibers::Offsets origin_{};
  int64_t count_ = 0;
  double* next_list_ = nullptr;
  unsigned held_ = 0;  // As in TileOperands, for a block of one tile.
};

inline double FiberBlock::FirstOf(int64_t fiber) const {
  const void* first = static_cast<const std::byte*>(addresses_[kX]) + origin_[kX] +
                      fiber * plan_.kept.back().strides[kX];
  if (plan_.dtypes[kX] == DType::kF32) return *static_cast<const float*>(first);
  return *static_cast<const double*>(first);
}

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_BLOCK_H_
