// Runs an elementwise program for one element at a time.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_PROGRAM_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_PROGRAM_H_

#include <array>
#include <cstdint>
#include <optional>

#include "core/ops/tensor/elementwise_program.h"

namespace tenon::naive {

// The bytes of one element, of any plain dtype.
using Cell = uint64_t;

class ProgramEvaluator {
 public:
  // The inputs broadcast to `shape`.
  ProgramEvaluator(const ElementwiseProgram& program, const ProgramInputs& inputs,
                   const Dims& shape);

  // Empty for an integer division by zero. `first`, if given, stands for input 0's element.
  std::optional<Cell> At(const Dims& index, const void* first = nullptr) const;

 private:
  struct Source {
    const void* data = nullptr;
    DType dtype = DType::kUndefined;
    Dims strides;
  };

  ElementwiseProgram program_;
  std::array<Source, kMostInstructions> sources_;  // Of the values that read an input.
};

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_PROGRAM_H_
