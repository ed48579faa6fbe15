#include "core/ops/schema/operator.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <type_traits>
#include <utility>

#include "absl/strings/charconv.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/lasting.h"
#include "core/ops/schema/attribute_types.h"
#include "core/ops/schema/user_op.h"

namespace tenon {
namespace {

std::string_view TypeName(AttributeType type) {
  constexpr std::array<std::string_view, 9> kNames = {
      "nothing", "int", "float", "string", "tensor", "ints", "floats", "strings", "dtype"};
  return kNames[static_cast<size_t>(type)];
}

std::string ValidAttributes(std::span<const AttributeSpec> specs) {
  if (specs.empty()) return "it takes none";
  return "valid ones are " +
         absl::StrJoin(specs, ", ", [](std::string* out, const AttributeSpec& spec) {
           absl::StrAppend(out, spec.name, " (", TypeName(spec.type), ")");
         });
}

std::vector<std::string> SplitList(std::string_view text) { return absl::StrSplit(text, ','); }

int IndexAmong(std::string_view choices, std::string_view value) {
  int index = 0;
  for (const std::string_view choice : absl::StrSplit(choices, ',')) {
    if (choice == value) return index;
    ++index;
  }
  return -1;
}

// The choice that differs from the text in case alone, or else the text.
std::string Respelled(std::string_view choices, std::string_view text) {
  for (const std::string_view choice : absl::StrSplit(choices, ',')) {
    if (absl::EqualsIgnoreCase(choice, text)) return std::string(choice);
  }
  return std::string(text);
}

template <typename T>
std::vector<T> ParseNumbers(std::string_view text) {
  std::vector<T> numbers;
  for (const std::string& word : SplitList(text)) {
    const char* const end = word.data() + word.size();
    // Not every standard library parses floats.
    if constexpr (std::is_integral_v<T>) {
      std::from_chars(word.data(), end, numbers.emplace_back());
    } else {
      absl::from_chars(word.data(), end, numbers.emplace_back());
    }
  }
  return numbers;
}

AttributeValue DefaultValue(const AttributeSpec& spec) {
  const std::string_view text = spec.default_value;
  if (text.empty()) return {};
  switch (spec.type) {
    case AttributeType::kInt:
      return ParseNumbers<int64_t>(text)[0];
    case AttributeType::kFloat:
      return ParseNumbers<float>(text)[0];
    case AttributeType::kString:
      return std::string(text);
    case AttributeType::kInts:
      return ParseNumbers<int64_t>(text);
    case AttributeType::kFloats:
      return ParseNumbers<float>(text);
    case AttributeType::kStrings:
      return SplitList(text);
    case AttributeType::kDType:
      return static_cast<int64_t>(DTypeFromName(text).value_or(DType::kUndefined));
    case AttributeType::kTensor:
      break;
  }
  return {};
}

absl::Status CheckValue(std::span<const AttributeSpec> specs, const AttributeSpec& spec,
                        const AttributeValue& value) {
  const auto given = static_cast<AttributeType>(value.index());
  if (given != (spec.type == AttributeType::kDType ? AttributeType::kInt : spec.type)) {
    return InvalidError("expected ", TypeName(spec.type), ", got ", TypeName(given), "; ",
                        ValidAttributes(specs));
  }
  if (spec.type == AttributeType::kDType) return DTypeFromNumber(std::get<int64_t>(value)).status();
  const auto* text = std::get_if<std::string>(&value);
  if (text != nullptr && !spec.choices.empty() && IndexAmong(spec.choices, *text) < 0) {
    return InvalidError("expected one of ", absl::StrJoin(SplitList(spec.choices), ", "), ", got '",
                        *text, "'");
  }
  return absl::OkStatus();
}

// Exporters spell "not set" as an empty choice, or as ONNX's undefined dtype.
bool MeansUnset(const AttributeSpec& spec, const AttributeValue& value) {
  if (spec.default_value == kRequired) return false;
  if (const auto* number = std::get_if<int64_t>(&value)) {
    return spec.type == AttributeType::kDType && *number == static_cast<int64_t>(DType::kUndefined);
  }
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr && text->empty() && !spec.choices.empty();
}

absl::Status CheckCount(std::string_view noun, std::initializer_list<OperandSpec> specs,
                        size_t count) {
  size_t least = 0;
  bool variadic = false;
  for (size_t i = 0; i < specs.size(); ++i) {
    if (!specs.begin()[i].Is(kOptional)) least = i + 1;
    variadic = specs.begin()[i].Is(kVariadic);
  }
  if (count >= least && (variadic || count <= specs.size())) return absl::OkStatus();
  std::string expected = absl::StrCat(least);
  if (variadic) absl::StrAppend(&expected, " or more");
  if (!variadic && least != specs.size()) absl::StrAppend(&expected, " to ", specs.size());
  const std::string names = absl::StrJoin(
      specs, ", ", [](std::string* out, const OperandSpec& spec) { out->append(spec.name); });
  return InvalidError("expected ", expected, " ", noun, " (", names, "), got ", count);
}

void AppendFloat(std::string* out, float value) {
  std::array<char, 32> text{};
  out->append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
}

struct ValuePrinter {
  void operator()(std::monostate /*unset*/) const {}
  void operator()(int64_t value) const { absl::StrAppend(out, value); }
  void operator()(float value) const { AppendFloat(out, value); }
  void operator()(const std::string& value) const { out->append(value); }
  void operator()(const Tensor& value) const { out->append(value.view().ToString()); }
  template <typename T>
  void operator()(const std::vector<T>& values) const {
    for (const T& value : values) {
      if (&value != values.data()) out->push_back(',');
      (*this)(value);
    }
  }
  std::string* out;
};

template <typename T>
const T& ValueOrZero(const AttributeValue& value) {
  static const T& zero = MakeLasting<T>();
  const T* held = std::get_if<T>(&value);
  return held != nullptr ? *held : zero;
}

}  // namespace

absl::StatusOr<Operator> Operator::Create(const OpDef& def, std::span<const Attribute> attributes) {
  Operator op;
  op.def_ = &def;
  op.specs_ = def.attributes;
  TENON_RETURN_IF_ERROR(op.Assign(attributes));
  return op;
}

absl::StatusOr<Operator> Operator::Create(std::shared_ptr<const UserOp> user_op,
                                          std::span<const Attribute> attributes) {
  Operator op;
  op.def_ = &user_op->def();
  op.specs_ = user_op->attributes();
  op.user_op_ = std::move(user_op);
  TENON_RETURN_IF_ERROR(op.Assign(attributes));
  return op;
}

absl::Status Operator::Assign(std::span<const Attribute> attributes) {
  values_.resize(specs_.size());
  for (const Attribute& attribute : attributes) {
    const auto spec = std::ranges::find(specs_, attribute.name, &AttributeSpec::name);
    if (spec == specs_.end()) {
      return InvalidError(name(), " has no attribute '", attribute.name, "'; ",
                          ValidAttributes(specs_));
    }
    if (MeansUnset(*spec, attribute.value)) continue;
    AttributeValue& value = values_[spec - specs_.begin()];
    const bool repeated = std::exchange(value, Widened(attribute.value, spec->type)).index() != 0;
    if (auto* text = std::get_if<std::string>(&value)) *text = Respelled(spec->choices, *text);
    const absl::Status status =
        repeated ? InvalidError("given twice") : CheckValue(specs_, *spec, value);
    if (!status.ok()) return Within(absl::StrCat(name(), " attribute '", spec->name, "'"), status);
  }
  for (size_t i = 0; i < values_.size(); ++i) {
    const AttributeSpec& spec = specs_[i];
    if (values_[i].index() != 0) continue;
    if (spec.default_value == kRequired) {
      return InvalidError(name(), " needs the attribute '", spec.name, "' (", TypeName(spec.type),
                          ")");
    }
    values_[i] = user_op_ != nullptr ? user_op_->defaults()[i].value : DefaultValue(spec);
  }
  return absl::OkStatus();
}

const AttributeValue& Operator::Value(std::string_view name) const {
  static const auto& unset = MakeLasting<AttributeValue>();
  const auto spec = std::ranges::find(specs_, name, &AttributeSpec::name);
  return spec == specs_.end() ? unset : values_[spec - specs_.begin()];
}

bool Operator::Has(std::string_view name) const { return Value(name).index() != 0; }
int64_t Operator::Int(std::string_view name) const { return ValueOrZero<int64_t>(Value(name)); }
float Operator::Float(std::string_view name) const { return ValueOrZero<float>(Value(name)); }

std::string_view Operator::String(std::string_view name) const {
  return ValueOrZero<std::string>(Value(name));
}

View Operator::TensorView(std::string_view name) const {
  return ValueOrZero<Tensor>(Value(name)).view();
}

std::span<const int64_t> Operator::Ints(std::string_view name) const {
  return ValueOrZero<std::vector<int64_t>>(Value(name));
}

std::span<const float> Operator::Floats(std::string_view name) const {
  return ValueOrZero<std::vector<float>>(Value(name));
}

std::span<const std::string> Operator::Strings(std::string_view name) const {
  return ValueOrZero<std::vector<std::string>>(Value(name));
}

int Operator::ChoiceIndex(std::string_view name) const {
  const auto spec = std::ranges::find(specs_, name, &AttributeSpec::name);
  return spec == specs_.end() ? -1 : IndexAmong(spec->choices, String(name));
}

std::vector<Attribute> Operator::attributes() const {
  std::vector<Attribute> set;
  for (const AttributeSpec& spec : specs_) {
    if (Has(spec.name)) set.push_back({std::string(spec.name), Value(spec.name)});
  }
  return set;
}

absl::Status Operator::CheckCounts(size_t inputs, size_t outputs) const {
  TENON_RETURN_IF_ERROR(CheckCount("inputs", def_->inputs, inputs));
  if (outputs == 0) return InvalidError("expected an output, got none");
  return CheckCount("outputs", def_->outputs, outputs);
}

std::string Operator::ToString() const {
  const auto print = [](std::string* out, const Attribute& attribute) {
    absl::StrAppend(out, attribute.name, "=");
    std::visit(ValuePrinter{out}, attribute.value);
  };
  return absl::StrCat(name(), "(", absl::StrJoin(attributes(), " ", print), ")");
}

}  // namespace tenon
