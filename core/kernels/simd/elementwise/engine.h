// Runs an elementwise program. A value that has fewer elements than the result, such as a factor by
// channel, is computed ahead and only once. All the others are one routine, in one pass over
// memory.
#ifndef TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ENGINE_H_
#define TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ENGINE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/kernels/simd/elementwise/block_walk.h"
#include "core/ops/tensor/elementwise_program.h"

namespace tenon::simd {

class Engine {
 public:
  // A value of the program, or one on the way through a cast.
  struct Value {
    static constexpr int kNoInput = -1;

    Layout layout;        // The strides count only if it is stored.
    Loop loop = nullptr;  // Null for an input or a constant.
    absl::InlinedVector<int, kMostOperands> operands;
    int input = kNoInput;
    bool stored = true;  // Or else it lives only in a block's buffer.
    uint64_t cell = 0;   // Holds a constant, or a computed value of one element.
    size_t offset = 0;   // Of a larger computed one, in the workspace.
    const void* data = nullptr;
  };

  // Computes one stored value from others.
  struct Pass {
    absl::InlinedVector<int, 4> values;  // The routine's operands.
    Routine routine;
    BlockWalk walk;
  };

  // The program has passed its checks, and the output is not empty. Returns the workspace's size.
  ByteCount Prepare(const ElementwiseProgram& program, const ProgramInputs& inputs,
                    const Layout& output);

  // The output may be input 0, in the same layout.
  absl::Status Run(const ProgramInputs& inputs, void* output, std::byte* workspace,
                   const Threads& threads);

  // For a caller that walks the last pass itself: locates its operands, and runs those before it.
  bool RunAhead(const ProgramInputs& inputs, std::byte* workspace, const Threads& threads);
  const Pass& last_pass() const { return passes_.back(); }
  const Value& value(int number) const { return values_[number]; }

 private:
  int AddValue(const Value& value);
  int AddComputed(Loop loop, DType dtype, std::span<const int> operands);
  int AddCast(int value, DType to);
  void AddValues(const ElementwiseProgram& program, const ProgramInputs& inputs);
  // From the values in [first, result] that are not stored.
  void PlanPass(int first, int result);
  bool RunPass(const Pass& pass, const Threads& threads) const;

  std::vector<Value> values_;
  std::vector<Pass> passes_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ELEMENTWISE_ENGINE_H_
