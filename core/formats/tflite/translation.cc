#include "core/formats/tflite/translation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tenon::tflite {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Bounds {
  double low;
  double high;
};

// By Activation.
constexpr Bounds kClamps[] = {{-kInfinity, kInfinity}, {0, kInfinity}, {-1, 1}, {0, 6}};

Bounds CodeRange(DType dtype) {
  const double count = std::ldexp(1, static_cast<int>(BitsOf(dtype)));
  return kSignedIntegers.contains(dtype) ? Bounds{-count / 2, count / 2 - 1} : Bounds{0, count - 1};
}

}  // namespace

std::string VariableName(const Reading& reading, const SubgraphEntry& subgraph, int32_t tensor) {
  return absl::StrCat(subgraph.tensors[tensor].name, "#",
                      &subgraph - reading.model.subgraphs.data(), ".", tensor);
}

ValueId Activate(Emitter& emitter, ValueId real, Activation activation, DType dtype) {
  if (activation == Activation::kNone) return real;
  if (activation == Activation::kTanh) return emitter.Emit("Tanh", {real});
  if (activation == Activation::kRelu) return emitter.Emit("Relu", {real});
  const Bounds clamp = kClamps[static_cast<int>(activation)];
  return emitter.Clip(real, clamp.low, clamp.high, dtype);
}

Activation Translation::ActivationOption(int field) const {
  const int number = options().Byte(field);
  if (number > static_cast<int>(Activation::kTanh))
    Unsupported(absl::StrCat("activation number ", number));
  return static_cast<Activation>(number);
}

bool Translation::Has(size_t input) const {
  return input < input_count() && entry_.inputs[input] != kNoTensor;
}

Operand& Translation::Input(size_t index) {
  if (!Has(index)) Invalid(absl::StrCat("its input ", index, " is missing"));
  const int32_t tensor = entry_.inputs[index];
  const TensorEntry& entry = scope_.subgraph.tensors[tensor];
  if (imaginary_ && entry.is_complex) return ImaginaryInput(index);
  if (entry.is_variable) {
    const auto found = variables().find(VariableName(reading(), scope_.subgraph, tensor));
    if (found != variables().end()) return found->second;
  }
  Operand& operand = scope_.tensors[tensor];
  if (!operand.defined()) Invalid(absl::StrCat("its input '", entry.name, "' has no value"));
  return operand;
}

Operand& Translation::ImaginaryInput(size_t index) {
  const auto found = scope_.imaginary.find(Has(index) ? entry_.inputs[index] : kNoTensor);
  if (found == scope_.imaginary.end())
    Invalid(absl::StrCat("its input ", index, " is not complex"));
  return found->second;
}

const TensorEntry& Translation::Output(size_t index) const {
  if (index >= output_count()) Invalid(absl::StrCat("its output ", index, " is missing"));
  return scope_.subgraph.tensors[entry_.outputs[index]];
}

ValueId Translation::Stored(size_t input, const Order& order) {
  return Input(input).Stored(*this, order);
}

ValueId Translation::Real(size_t input, const Order& order) {
  Operand& operand = Input(input);
  // A scalar is the same in any order, and the fusions know it by its rank.
  const bool is_scalar = operand.is_constant() && operand.entry().shape.empty();
  return operand.Real(*this, is_scalar ? Order() : order);
}

ValueId Translation::Recoded(size_t input, const Order& order) {
  const Quantization& coding = Declared(input).quantization;
  if (!coding.present() || coding == Output().quantization) return Stored(input, order);
  return Encode(0, Real(input, order), order, Activation::kNone);
}

std::optional<std::vector<int64_t>> Translation::Known(size_t input) {
  constexpr int64_t kLongest = 1024;
  if (Declared(input).shape.product() > kLongest) return std::nullopt;
  const Tensor constant = Input(input).Constant(reading());
  if (!constant.present()) return std::nullopt;
  std::vector<int64_t> values = ToIntegers(constant.view());
  // No length comes near, and the recipes can then add and negate freely.
  for (int64_t& value : values) value = std::clamp(value, -kEnd, kEnd);
  return values;
}

std::vector<int64_t> Translation::Required(size_t input, std::string_view what) {
  std::optional<std::vector<int64_t>> values = Known(input);
  if (!values) Unsupported(absl::StrCat(what, " that is not constant"));
  return *std::move(values);
}

int64_t Translation::Axis(size_t input) {
  const std::vector<int64_t> values = Required(input, "an axis");
  if (values.size() != 1) Invalid(absl::StrCat("expected one axis, got ", values.size()));
  return values[0];
}

ValueId Translation::Indices(size_t input) {
  return Declared(input).dtype == DType::kI64 ? Stored(input) : Cast(Stored(input), DType::kI64);
}

ValueId Translation::List(size_t input) {
  if (const auto values = Known(input)) return Ints(*values);
  return Rank(input) == 1 ? Indices(input) : Reshape(Indices(input), {-1});
}

Order Translation::CommonOrder() {
  Order common;
  int highest = 0;
  for (size_t i = 0; i < input_count(); ++i) {
    const Order order = Input(i).order();
    if (order.empty() && Rank(i) == 0 && !Input(i).is_constant()) return {};
    if (order.size() > common.size()) common = order;
    highest = std::max(highest, Rank(i));
  }
  return highest <= common.size() ? common : Order();
}

ValueId Translation::ZeroCode() {
  const Quantization& coding = Declared(0).quantization;
  if (!coding.present()) return kNoValue;
  return Scalar(static_cast<double>(coding.zero_points[0]), Declared(0).dtype);
}

ValueId Translation::Encode(size_t output, ValueId real, const Order& order,
                            Activation activation) {
  const TensorEntry& entry = Output(output);
  const Quantization& coding = entry.quantization;
  if (!coding.present()) return Activate(*this, real, activation, entry.dtype);
  if (activation == Activation::kTanh || coding.scales.size() > 1)
    return Quantize(*this, Activate(*this, real, activation), entry, AxisIn(order, coding.axis));
  // The clamp is on the codes, where it is nearly always needless, so that the product before it
  // can run on integers.
  const ValueId codes = Quantize(*this, real, entry, 0);
  const auto code_of = [&](double value) {
    return std::round(value / coding.scales[0]) + static_cast<double>(coding.zero_points[0]);
  };
  const Bounds clamp = kClamps[static_cast<int>(activation)];
  const Bounds range = CodeRange(entry.dtype);
  if (code_of(clamp.low) <= range.low && code_of(clamp.high) >= range.high) return codes;
  return Clip(codes, code_of(clamp.low), code_of(clamp.high), entry.dtype);
}

void Translation::Set(size_t output, Operand operand) {
  const TensorEntry& entry = Output(output);
  const int32_t tensor = entry_.outputs[output];
  (imaginary_ ? scope_.imaginary[tensor] : scope_.tensors[tensor]) = operand.As(entry);
}

void Translation::SetStored(size_t output, ValueId value, const Order& order) {
  Set(output, Operand(Output(output), value, order));
}

void Translation::SetReal(size_t output, ValueId value, const Order& order, Activation activation) {
  SetStored(output, Encode(output, value, order, activation), order);
}

void Translation::SetImaginary(size_t output, ValueId value) {
  const Operand part(Output(output), value);
  scope_.imaginary[entry_.outputs[output]] = part;
}

void Translation::Update(size_t input, ValueId real) {
  const TensorEntry& entry = Declared(input);
  if (entry.is_variable) Input(input) = Operand(entry, Quantize(*this, real, entry, 0));
}

}  // namespace tenon::tflite
