// A short program of elementwise primitives. Each instruction makes one value from earlier ones,
// rounded to its dtype, and the last value is the result. An instruction fits 64 bits, so a fused
// operator holds its program as a list of integers.
#ifndef TENON_CORE_OPS_TENSOR_ELEMENTWISE_PROGRAM_H_
#define TENON_CORE_OPS_TENSOR_ELEMENTWISE_PROGRAM_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/schema/problem.h"
#include "core/ops/tensor/elementwise.h"

namespace tenon {

inline constexpr int kMostInstructions = 128;
inline constexpr int kMostOperands = 4;

int OperandCount(Primitive primitive);
// Whether its result is a bool, whatever its operands are.
bool IsPredicate(Primitive primitive);

struct Instruction {
  // For a parameter that must have one element.
  static constexpr int8_t kNoAxis = INT8_MAX;

  DType dtype() const { return static_cast<DType>(dtype_number); }
  // An integer takes it by wrapping.
  float constant() const { return std::bit_cast<float>(operands); }
  bool reads_input() const {
    return primitive == Primitive::kInput || primitive == Primitive::kParameter;
  }

  Primitive primitive = Primitive::kConstant;
  uint8_t dtype_number = 0;  // An input of another dtype is converted, as by Cast.
  uint8_t input = 0;
  int8_t axis = 0;  // A parameter lies along this axis of its one operand.
  std::array<uint8_t, kMostOperands> operands{};
};

// Input 0 stands apart because it may be a result, as that of the product before an epilogue.
struct ProgramInputs {
  static ProgramInputs Of(std::span<const View> inputs) { return {inputs[0], inputs.subspan(1)}; }

  size_t size() const { return rest.size() + 1; }
  const View& operator[](size_t input) const { return input == 0 ? first : rest[input - 1]; }

  const View& first;
  std::span<const View> rest;
};

// It does not own its code.
class ElementwiseProgram {
 public:
  ElementwiseProgram() = default;
  explicit ElementwiseProgram(std::span<const int64_t> code) : code_(code) {}

  bool empty() const { return code_.empty(); }
  int size() const { return static_cast<int>(code_.size()); }
  Instruction operator[](int value) const { return std::bit_cast<Instruction>(code_[value]); }
  Instruction back() const { return (*this)[size() - 1]; }

  // Refuses an instruction that is malformed, or whose primitive does not take its dtypes. The
  // functions after this one need a program that has passed.
  absl::Status Check() const;

  // Checks the inputs that it reads, and broadcasts them with `shape`. The result is in the stride
  // order of a full-size input that is not row-major, if there is one.
  absl::StatusOr<Layout> ResultLayout(const Problem& problem, const ProgramInputs& inputs,
                                      Dims shape = {}) const;

  // The input that a value reads, with axes that line up for broadcasting.
  Layout InputLayout(int value, const ProgramInputs& inputs) const;

  // Whether every algorithm gives the same bits, as each instruction rounds correctly or not at
  // all.
  bool IsExact() const;
  // Whether a last place of a float operand can move the value by far more, as for a comparison.
  bool Jumps(int value) const;

 private:
  bool IsWellTyped(const Instruction& instruction) const;
  int RankOf(int value, const ProgramInputs& inputs) const;

  std::span<const int64_t> code_;
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_ELEMENTWISE_PROGRAM_H_
