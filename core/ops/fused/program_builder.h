// Writes an elementwise program. Each method gives the number of a value, and what was written
// before is not written again.
#ifndef TENON_CORE_OPS_FUSED_PROGRAM_BUILDER_H_
#define TENON_CORE_OPS_FUSED_PROGRAM_BUILDER_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "core/ops/tensor/elementwise_program.h"

namespace tenon {

// Single operators fit inline, so planning them allocates nothing.
using ProgramCode = absl::InlinedVector<int64_t, 16>;

class ProgramBuilder {
 public:
  DType dtype(int value) const { return ElementwiseProgram(code_)[value].dtype(); }

  int Input(size_t input, DType dtype);
  int Parameter(size_t input, DType dtype, int data, int64_t axis);
  int Constant(double number, DType dtype);

  // In the dtype of its last operand, unless it is a predicate or another is stated.
  int Apply(Primitive primitive, std::initializer_list<int> operands,
            std::optional<DType> stated = std::nullopt);
  int Cast(int value, DType to);

  // Copies a program, and gives its result. `read` gives the value for each of its instructions
  // that reads an input; a parameter's operand has been renumbered by then.
  int Append(const ElementwiseProgram& program, absl::FunctionRef<int(const Instruction&)> read);
  // A `read` that keeps the kind of reading, for another input.
  int Read(Instruction read, size_t input);

  // Empty if the program has grown too long.
  std::optional<ProgramCode> Finish(int result) &&;

 private:
  int Add(const Instruction& instruction);

  ProgramCode code_;
  bool too_long_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_FUSED_PROGRAM_BUILDER_H_
