#include "core/graph/ir/dtype_rules.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/ops/tensor/elementwise_program.h"

namespace tenon {
namespace {

using enum DType;

// An output that need not have the dtype of input 0. It takes the first of these that is there:
// what the attribute states, the dtype of the input, and `otherwise`.
struct Rule {
  static constexpr size_t kNoInput = SIZE_MAX;

  const char* op_name;
  size_t output = 0;
  const char* attribute = "";
  size_t input = kNoInput;
  DType otherwise = kUndefined;
};

constexpr Rule Fixed(const char* op_name, DType dtype, size_t output = 0) {
  return {.op_name = op_name, .output = output, .otherwise = dtype};
}

constexpr Rule Like(const char* op_name, size_t input, size_t output = 0) {
  return {.op_name = op_name, .output = output, .input = input};
}

constexpr Rule Stated(const char* op_name, const char* attribute, size_t output = 0) {
  return {.op_name = op_name, .output = output, .attribute = attribute, .input = 0};
}

// tests/core/check/property holds this to each operator's `infer`.
constexpr Rule kRules[] = {
    Fixed("ArgMax", kI64),
    Fixed("ArgMin", kI64),
    Like("Attention", 2, 2),
    Like("BatchNormalization", 3, 1),
    Like("BatchNormalization", 4, 2),
    Stated("BitCast", "to"),
    Stated("Cast", "to"),
    Like("CastLike", 1),
    Fixed("ConnectedComponents", kF64),
    Fixed("ConnectedComponents", kI32, 1),
    {.op_name = "ConstantOfShape", .attribute = "value", .otherwise = kF32},
    Fixed("ConvInteger", kI32),
    Fixed("ConvertColor", kU8),
    Fixed("ConvertColor", kU8, 1),
    Fixed("ConvertColor", kU8, 2),
    Fixed("ConvexHull", kI32, 1),
    {.op_name = "DequantizeLinear", .attribute = "output_dtype", .input = 1},
    Stated("DequantizePacked", "output_dtype"),
    Fixed("Dropout", kBool, 1),
    Fixed("DynamicQuantizeLinear", kU8),
    Fixed("DynamicQuantizeLinear", kU8, 2),
    Fixed("Equal", kBool),
    Stated("EyeLike", "dtype"),
    Fixed("FindContours", kF32),
    Fixed("FindContours", kI32, 1),
    Fixed("FindContours", kBool, 2),
    Fixed("GatherBlockColumns", kF32),
    Fixed("GatherColumns", kF32),
    Fixed("Greater", kBool),
    Fixed("GreaterOrEqual", kBool),
    Fixed("IsInf", kBool),
    Fixed("IsNaN", kBool),
    Fixed("KeyMask", kF32),
    Stated("LayerNormalization", "stash_type", 1),
    Stated("LayerNormalization", "stash_type", 2),
    Fixed("Less", kBool),
    Fixed("LessOrEqual", kBool),
    Like("LinearAttention", 3, 1),
    Like("LinearAttention", 3, 2),
    Fixed("MatMulInteger", kI32),
    Fixed("MaxPool", kI64, 1),
    Stated("MelWeightMatrix", "output_datatype"),
    Stated("Multinomial", "dtype"),
    Fixed("NonMaxSuppression", kI64),
    Fixed("NonZero", kI64),
    Like("OneHot", 2),
    Fixed("OptionalHasElement", kBool),
    Stated("Pack", "output_type"),
    Stated("Preprocess", "dtype"),
    Fixed("Preprocess", kF32, 1),
    Like("QLinearConv", 7),
    Like("QLinearMatMul", 7),
    {.op_name = "QuantizeLinear", .attribute = "output_dtype", .input = 2, .otherwise = kU8},
    Like("RMSNormalization", 1),
    Stated("RandomNormalLike", "dtype"),
    Stated("RandomUniformLike", "dtype"),
    Like("RemapBackwardData", 1),
    Fixed("RemapBackwardMap", kF32),
    Stated("SeparableFilter", "dtype"),
    Stated("SequenceEmpty", "dtype"),
    Fixed("SequenceLength", kI64),
    Fixed("Shape", kI64),
    Fixed("Size", kI64),
    Fixed("TfIdfVectorizer", kF32),
    Fixed("Threshold", kU8),
    Fixed("TopK", kI64, 1),
    Fixed("UndistortMap", kF32),
    Fixed("Unique", kI64, 1),
    Fixed("Unique", kI64, 2),
    Fixed("Unique", kI64, 3),
    Fixed("Unpack", kU8),
    Like("Where", 1),
    Like("com.microsoft.GatherBlockQuantized", 2),
    Like("com.microsoft.MatMulIntegerToFloat", 2),
    {.op_name = "com.microsoft.QGemm", .input = 8, .otherwise = kF32},
};

constexpr std::string_view kSequenceMakers[] = {
    "SequenceConstruct", "SequenceEmpty", "SequenceErase", "SequenceInsert", "SplitToSequence"};

ValueType At(std::span<const ValueType> types, size_t index) {
  return index < types.size() ? types[index] : ValueType();
}

DType StatedDType(const Operator& op, std::string_view attribute) {
  if (attribute.empty() || !op.Has(attribute)) return kUndefined;
  if (const View value = op.TensorView(attribute); value.present()) return value.dtype;
  return DTypeFromNumber(op.Int(attribute)).value_or(kUndefined);
}

// That of input 0, or of any input that must have the same.
DType FirstDType(const OpDef& def, std::span<const ValueType> inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].known() && (i == 0 || def.input(i).Is(kLikeFirst))) {
      return inputs[i].dtype;
    }
  }
  return kUndefined;
}

DType OutputDType(const Operator& op, std::span<const ValueType> inputs, size_t output) {
  if (op.def().Is(kUserDefined)) return kUndefined;
  const DType first = FirstDType(op.def(), inputs);
  if (op.name() == "CastUp") return kHalfFloats.contains(first) ? kF32 : first;
  if (const ElementwiseProgram program(op.Ints("program")); op.name() == "FusedElementwise")
    return program.empty() ? kUndefined : program.back().dtype();
  const Rule* rule = std::ranges::find_if(
      kRules, [&](const Rule& each) { return each.output == output && op.name() == each.op_name; });
  if (rule == std::end(kRules)) return first;
  if (const DType stated = StatedDType(op, rule->attribute); stated != kUndefined) return stated;
  const ValueType model = At(inputs, rule->input);
  const bool left_out = rule->input >= inputs.size() || (model.optional && !model.known());
  if (left_out) return rule->otherwise != kUndefined ? rule->otherwise : first;
  // A scale of powers of two has no arithmetic, so the result is f32.
  return op.name() == "DequantizeLinear" && model.dtype == kF8E8M0 ? kF32 : model.dtype;
}

}  // namespace

ValueType OutputType(const Operator& op, std::span<const ValueType> inputs, size_t output) {
  ValueType type{OutputDType(op, inputs, output)};
  const std::string_view name = op.name();
  if (name == "Identity" || name == "Optional" || name == "OptionalGetElement") {
    type.sequence = At(inputs, 0).sequence;
    type.optional = name == "Optional" || (name == "Identity" && At(inputs, 0).optional);
  } else {
    type.sequence = std::ranges::count(kSequenceMakers, name) != 0;
  }
  return type;
}

}  // namespace tenon
