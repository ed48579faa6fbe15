// Operators that work element by element. They run in whichever order their operands were made in,
// so that they fuse with the layer before them.
#include <algorithm>
#include <array>
#include <numbers>

#include "core/formats/tflite/translation.h"

namespace tenon::tflite {
namespace {

using Values = std::span<const ValueId>;

template <ValueId (*kFunction)(Translation& op, Values x), size_t kInputs = 1>
void Map(Translation& op) {
  const Order order = op.CommonOrder();
  std::array<ValueId, kInputs> inputs{};
  for (size_t i = 0; i < kInputs; ++i) inputs[i] = op.Real(i, order);
  op.SetReal(0, kFunction(op, inputs), order);
}

ValueId Same(Translation& op, Values x) { return op.Emit(op.target(), x); }
ValueId Square(Translation& op, Values x) { return op.Emit("Mul", {x[0], x[0]}); }
ValueId Rsqrt(Translation& op, Values x) { return op.Emit("Reciprocal", {op.Emit("Sqrt", x)}); }
ValueId NotEqual(Translation& op, Values x) { return op.Emit("Not", {op.Emit("Equal", x)}); }

template <int kLow, int kHigh>
ValueId Clamp(Translation& op, Values x) {
  return op.Clip(x[0], kLow, kHigh, op.Input(0).real_dtype());
}

ValueId LeakyRelu(Translation& op, Values x) {
  return op.Emit("LeakyRelu", x, {{"alpha", op.options().Float(0)}});
}

ValueId Gelu(Translation& op, Values x) {
  return op.Emit("Gelu", x, {{"approximate", op.options().Flag(0) ? "tanh" : "none"}});
}

ValueId SquaredDifference(Translation& op, Values x) {
  const ValueId difference = op.Emit("Sub", x);
  return Square(op, {&difference, 1});
}

// It has the divisor's sign.
ValueId FloorMod(Translation& op, Values x) {
  if (kIntegers.contains(op.Input(0).real_dtype())) return op.Emit("Mod", x);
  const ValueId rest = op.Emit("Mod", x, {{"fmod", 1}});
  const ValueId signs = op.Emit("Mul", {op.Emit("Sign", {rest}), op.Emit("Sign", {x[1]})});
  return op.Emit("Where",
                 {op.Emit("Less", {signs, op.Number(0)}), op.Emit("Add", {rest, x[1]}), rest});
}

ValueId FloorDiv(Translation& op, Values x) {
  const ValueId quotient = op.Emit("Div", x);
  const DType dtype = op.Input(0).real_dtype();
  if (!kIntegers.contains(dtype)) return op.Emit("Floor", {quotient});
  const ValueId truncated = op.Emit("Mod", x, {{"fmod", 1}});
  const ValueId is_floor = op.Emit("Equal", {truncated, op.Emit("Mod", x)});
  return op.Emit("Where", {is_floor, quotient, op.Emit("Sub", {quotient, op.Number(1)})});
}

ValueId Atan2(Translation& op, Values yx) {
  const ValueId zero = op.Number(0);
  // Also of -0.
  const auto is_negative = [&](ValueId value) {
    return op.Emit("Or", {op.Emit("Less", {value, zero}),
                          op.Emit("Less", {op.Emit("Reciprocal", {value}), zero})});
  };
  const ValueId slope =
      op.Emit("Where", {op.Emit("Equal", {yx[0], zero}), zero, op.Emit("Div", yx)});
  const ValueId angle = op.Emit("Atan", {slope});
  const ValueId half_turn = op.Emit(
      "Where", {is_negative(yx[0]), op.Number(-std::numbers::pi), op.Number(std::numbers::pi)});
  return op.Emit("Where", {is_negative(yx[1]), op.Emit("Add", {angle, half_turn}), angle});
}

ValueId RightShift(Translation& op, Values x) {
  const auto bits = static_cast<double>(BitsOf(op.Declared(0).dtype));
  const ValueId places = op.Clip(x[1], 0, bits - 1, op.Declared(0).dtype);
  return op.Emit("BitShift", {x[0], places}, {{"direction", "RIGHT"}});
}

void Arithmetic(Translation& op) {
  const Order order = op.CommonOrder();
  op.SetReal(0, op.Emit(op.target(), {op.Real(0, order), op.Real(1, order)}), order,
             op.ActivationOption(0));
}

void AddAll(Translation& op) {
  const Order order = op.CommonOrder();
  ValueId sum = op.Real(0, order);
  for (size_t i = 1; i < op.input_count(); ++i) sum = op.Emit("Add", {sum, op.Real(i, order)});
  op.SetReal(0, sum, order);
}

// The first version lines a condition of rank 1 up with the first axis.
void SelectRows(Translation& op) {
  const int added = op.Rank(0) == 1 ? op.Rank(1) - 1 : 0;
  const ValueId condition = op.Unsqueeze(op.Stored(0), AllAxes(std::max(added, 0) + 1).slice(1));
  op.SetReal(0, op.Emit("Where", {condition, op.Real(1), op.Real(2)}));
}

// Of a complex number it takes the real part.
void Cast(Translation& op) {
  const Order order = op.Input(0).order();
  op.SetStored(0, op.Cast(op.Stored(0, order), op.Output().dtype), order);
  if (!op.Output().is_complex) return;
  op.SetImaginary(0, op.Declared(0).is_complex ? op.ImaginaryInput(0).Stored(op)
                                               : op.Zeros(op.Lengths(op.Stored(0))));
}

// Quantising, dequantising, and making a sparse constant dense, which reading it does.
void Convert(Translation& op) {
  const TensorEntry& from = op.Declared(0);
  const TensorEntry& to = op.Output();
  const bool keeps_coding = from.dtype == to.dtype && from.quantization == to.quantization;
  // Weights are converted only once it is known in which order they are wanted.
  if (op.Input(0).is_constant() && (keeps_coding || to.dtype == DType::kF32)) {
    op.Set(0, op.Input(0));
    return;
  }
  const Order order = op.Input(0).order();
  const ValueId real = op.Real(0, order);
  op.SetReal(0, op.Input(0).real_dtype() == DType::kF32 ? real : op.Cast(real, DType::kF32), order);
}

constexpr Recipe kRecipes[] = {
    {"ABS", Map<Same>, "Abs"},
    {"ADD", Arithmetic, "Add", Recipe::kByParts},
    {"ADD_N", AddAll},
    {"ATAN2", Map<Atan2, 2>},
    {"BITWISE_XOR", Map<Same, 2>, "BitwiseXor"},
    {"CAST", Cast, nullptr, Recipe::kHandled},
    {"CEIL", Map<Same>, "Ceil"},
    {"COS", Map<Same>, "Cos"},
    {"DENSIFY", Convert},
    {"DEQUANTIZE", Convert},
    {"DIV", Arithmetic, "Div"},
    {"ELU", Map<Same>, "Elu"},
    {"EQUAL", Map<Same, 2>, "Equal"},
    {"EXP", Map<Same>, "Exp"},
    {"FLOOR", Map<Same>, "Floor"},
    {"FLOOR_DIV", Map<FloorDiv, 2>},
    {"FLOOR_MOD", Map<FloorMod, 2>},
    {"GELU", Map<Gelu>},
    {"GREATER", Map<Same, 2>, "Greater"},
    {"GREATER_EQUAL", Map<Same, 2>, "GreaterOrEqual"},
    {"HARD_SWISH", Map<Same>, "HardSwish"},
    {"LEAKY_RELU", Map<LeakyRelu>},
    {"LESS", Map<Same, 2>, "Less"},
    {"LESS_EQUAL", Map<Same, 2>, "LessOrEqual"},
    {"LOG", Map<Same>, "Log"},
    {"LOGICAL_AND", Map<Same, 2>, "And"},
    {"LOGICAL_NOT", Map<Same>, "Not"},
    {"LOGICAL_OR", Map<Same, 2>, "Or"},
    {"LOGISTIC", Map<Same>, "Sigmoid"},
    {"MAXIMUM", Map<Same, 2>, "Max"},
    {"MINIMUM", Map<Same, 2>, "Min"},
    {"MUL", Arithmetic, "Mul"},
    {"NEG", Map<Same>, "Neg"},
    {"NOT_EQUAL", Map<NotEqual, 2>},
    {"POW", Map<Same, 2>, "Pow"},
    {"PRELU", Map<Same, 2>, "PRelu"},
    {"QUANTIZE", Convert},
    {"RELU", Map<Same>, "Relu"},
    {"RELU6", Map<Clamp<0, 6>>},
    {"RELU_0_TO_1", Map<Clamp<0, 1>>},
    {"RELU_N1_TO_1", Map<Clamp<-1, 1>>},
    {"RIGHT_SHIFT", Map<RightShift, 2>},
    {"ROUND", Map<Same>, "Round"},
    {"RSQRT", Map<Rsqrt>},
    {"SELECT", SelectRows},
    {"SELECT_V2", Map<Same, 3>, "Where"},
    {"SIGN", Map<Same>, "Sign"},
    {"SIN", Map<Same>, "Sin"},
    {"SQRT", Map<Same>, "Sqrt"},
    {"SQUARE", Map<Square>},
    {"SQUARED_DIFFERENCE", Map<SquaredDifference, 2>},
    {"SUB", Arithmetic, "Sub", Recipe::kByParts},
    {"TANH", Map<Same>, "Tanh"},
};

}  // namespace

std::span<const Recipe> ElementwiseRecipes() { return kRecipes; }

}  // namespace tenon::tflite
