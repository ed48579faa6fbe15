// What an operator means: its operands, its attributes, and the one function that validates a use
// of it and gives the output shapes. The meaning is ONNX's at the newest opset.
//
// Definitions are constexpr tables, one for each family, listed in catalog.cc.
#ifndef TENON_CORE_OPS_SCHEMA_OP_DEF_H_
#define TENON_CORE_OPS_SCHEMA_OP_DEF_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "core/base/status.h"
#include "core/tensor/layout.h"

namespace tenon {

struct Problem;

// The first four are the C interface's.
enum OperandFlags : uint32_t {
  kOptional = 1,
  kVariadic = 2,      // The last operand, given once or more.
  kShaping = 4,       // `infer` reads its values.
  kWeight = 8,        // Fast algorithms pack it if it is constant.
  kLikeFirst = 16,    // It must have the dtype of input 0.
  kLayoutOnly = 32,   // Its values are never read, as by Shape.
  kDestination = 64,  // Output 0 starts as a copy of it, and may be the same memory.
};

// The specs have consteval constructors because GCC 12 cannot make a constant list of aggregates
// whose string_views come from literals.
struct OperandSpec {
  // NOLINTNEXTLINE(google-explicit-constructor): tables list it in braces.
  consteval OperandSpec(std::string_view name, DTypeSet dtypes = kPlainDTypes, uint32_t flags = 0)
      : name(name), dtypes(dtypes), flags(flags) {}

  bool Is(OperandFlags flag) const { return (flags & flag) != 0; }

  std::string_view name;
  DTypeSet dtypes;  // For an output, it says only whether storage dtypes are allowed.
  uint32_t flags;
};

// Numbered as in the C interface.
enum class AttributeType : int32_t {
  kInt = 1,
  kFloat = 2,
  kString = 3,
  kTensor = 4,
  kInts = 5,
  kFloats = 6,
  kStrings = 7,
  kDType = 8,
};

// A `default_value` for an attribute that must be given.
inline constexpr std::string_view kRequired = "(required)";

struct AttributeSpec {
  consteval AttributeSpec(std::string_view name, AttributeType type,
                          std::string_view default_value = {}, std::string_view choices = {})
      : name(name), type(type), default_value(default_value), choices(choices) {}

  std::string_view name;
  AttributeType type;
  std::string_view default_value;  // Text such as "1e-5" or "0,2". Empty: it may be left unset.
  std::string_view choices;        // For a string: the values that it may take, with commas.
};

enum OpTraits : uint32_t {
  // Made only by graph passes; no door but theirs leads to it.
  kPrivate = 1,
  // `infer` gives the largest shapes; the kernel writes dense outputs and sets their real shapes.
  kDataDependentShape = 2,
  // A caller's output of any shape with the right count is accepted, as by Relayout.
  kAnyOutputShape = 4,
  // Outputs are copies or exact conversions of inputs, so algorithms agree to the bit.
  kExact = 8,
  // Errors scale with the typical output, not with each one.
  kSumsProducts = 16,
  // Integer outputs are rounded from floats, so algorithms may differ by one code at a near tie.
  kRoundsToCodes = 32,
  // Its outputs depend on KernelArgs::draw, so they are never worked out ahead.
  kRandom = 64,
  // It belongs to a UserOp.
  kUserDefined = 128,
  // `infer` also takes symbols (symbols.h). The shapes that it then gives hold for all the real
  // lengths that it accepts. It may refuse symbols for which it cannot say.
  kTakesSymbols = 256,
  // Besides, what it accepts with symbols it accepts with any lengths in their place.
  kProvesShapes = 512,
};

// An output that is input 0 seen through other strides.
struct Alias {
  Layout layout;
  int64_t offset = 0;  // In elements, from input 0's element at index zero.
};

struct OpDef {
  // The spec of the input or output at a position, which a variadic one may reach past the list.
  const OperandSpec& input(size_t index) const {
    return index < leading_inputs.size() ? leading_inputs[index] : SpecAt(inputs, index);
  }
  const OperandSpec& output(size_t index) const { return SpecAt(outputs, index); }
  bool Is(OpTraits trait) const { return (traits & trait) != 0; }

  std::string_view name;
  std::string_view summary;
  std::initializer_list<OperandSpec> inputs;
  std::initializer_list<OperandSpec> outputs;
  std::initializer_list<AttributeSpec> attributes;

  // Validates shapes and attribute values, sets every output and stores the kernels' parameters,
  // which must not depend on strides. Counts, dtypes and flags are checked before it is called.
  absl::Status (*infer)(Problem& problem) = nullptr;

  // For an operator that only rearranges input 0: the output as a view, if these strides allow it.
  // They always do when input 0 is dense.
  std::optional<Alias> (*alias)(const Problem& problem, size_t output) = nullptr;

  uint32_t traits = 0;
  // For a definition that is made at run time: specs that replace the first of a variadic input.
  std::span<const OperandSpec> leading_inputs = {};

 private:
  static const OperandSpec& SpecAt(std::initializer_list<OperandSpec> specs, size_t index) {
    return specs.begin()[index < specs.size() ? index : specs.size() - 1];
  }
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_SCHEMA_OP_DEF_H_
