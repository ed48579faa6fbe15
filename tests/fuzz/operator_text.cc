#include "tests/fuzz/operator_text.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/ops/catalog.h"
#include "core/tensor/element.h"

namespace tenon::test {
namespace {

using Words = std::span<const std::string>;

int64_t Integer(const std::string& word) { return std::strtoll(word.c_str(), nullptr, 10); }
float Real(const std::string& word) { return std::strtof(word.c_str(), nullptr); }

template <typename T>
std::vector<T> Each(Words words, T (*read)(const std::string&)) {
  std::vector<T> values;
  for (const std::string& word : words) values.push_back(read(word));
  return values;
}

absl::StatusOr<Tensor> ParseTensor(Words words, const AllocatorPtr& allocator) {
  const DType dtype = DTypeFromName(words.empty() ? "" : words[0]).value_or(DType::kUndefined);
  if (dtype == DType::kUndefined) return InvalidError("a tensor needs a dtype");
  const auto equals = std::find(words.begin() + 1, words.end(), "=");
  const Dims shape(Each({words.begin() + 1, equals}, Integer));
  TENON_RETURN_IF_ERROR(CheckShape(shape));
  TENON_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(allocator, Layout::Dense(dtype, shape)));
  const View view = tensor.view();
  std::memset(view.data, 0, view.bytes());
  const Words values(equals + (equals != words.end() ? 1 : 0), words.end());
  if (values.empty() || !kPlainDTypes.contains(dtype)) return tensor;
  const auto repeat = [&]<typename T>(const std::vector<T>& numbers) {
    const auto store = StorerFor<T>(dtype);
    for (int64_t i = 0; i < view.count(); ++i) store(view.data, i, numbers[i % numbers.size()]);
  };
  if (kFloats.contains(dtype)) {
    repeat(Each<double>(values, [](const std::string& word) { return double{Real(word)}; }));
  } else {
    repeat(Each(values, Integer));
  }
  return tensor;
}

absl::StatusOr<AttributeValue> ParseValue(AttributeType type, Words words,
                                          const AllocatorPtr& allocator) {
  std::string first = words.empty() ? "" : words[0];
  switch (type) {
    case AttributeType::kInt:
    case AttributeType::kDType:
      return Integer(first);
    case AttributeType::kFloat:
      return Real(first);
    case AttributeType::kString:
      return first;
    case AttributeType::kInts:
      return Each(words, Integer);
    case AttributeType::kFloats:
      return Each(words, Real);
    case AttributeType::kStrings:
      return std::vector(words.begin(), words.end());
    case AttributeType::kTensor:
      break;
  }
  return ParseTensor(words, allocator);
}

std::string Text(std::monostate /*unset*/) { return ""; }
std::string Text(const auto& value) { return absl::StrCat(value); }

template <typename T>
std::string Text(const std::vector<T>& values) {
  return absl::StrJoin(values, " ");
}

std::string Text(const Tensor& tensor, size_t most_values = 16) {
  const View view = tensor.view();
  std::vector<double> values;
  if (kPlainDTypes.contains(view.dtype)) values = ToDoubles(view);
  values.resize(std::min<size_t>(values.size(), most_values));
  return absl::StrCat(view.dtype, " ", absl::StrJoin(view.shape, " "), " = ", Text(values));
}

}  // namespace

absl::StatusOr<Tensor> ParseTensorText(std::string_view text, const AllocatorPtr& allocator) {
  const std::vector<std::string> words = absl::StrSplit(text, ' ', absl::SkipEmpty());
  return ParseTensor(words, allocator);
}

absl::StatusOr<OperatorUse> ParseOperatorUse(std::string_view text, const AllocatorPtr& allocator) {
  OperatorUse use;
  const OpDef* def = nullptr;
  std::vector<Attribute> attributes;
  for (std::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    const bool is_attribute = absl::ConsumePrefix(&line, "@");
    const bool constant = absl::ConsumePrefix(&line, "!");
    const std::vector<std::string> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (words.empty()) continue;
    if (def == nullptr) {
      def = FindOpDef(words[0]);
      if (def == nullptr) return NotFoundError("there is no operator ", words[0]);
      if (words.size() > 1) use.output_count = std::clamp<int64_t>(Integer(words[1]), 0, 16);
    } else if (is_attribute) {
      const auto* spec = std::ranges::find(def->attributes, words[0], &AttributeSpec::name);
      const AttributeType type = spec != def->attributes.end() ? spec->type : AttributeType::kInts;
      TENON_ASSIGN_OR_RETURN(AttributeValue value,
                             ParseValue(type, Words(words).subspan(1), allocator));
      attributes.push_back({words[0], std::move(value)});
    } else {
      use.constant.push_back(constant);
      use.inputs.emplace_back();
      if (words[0] == "-") continue;
      TENON_ASSIGN_OR_RETURN(use.inputs.back(), ParseTensor(words, allocator));
    }
  }
  if (def == nullptr) return InvalidError("the text is empty");
  TENON_ASSIGN_OR_RETURN(use.op, Operator::Create(*def, attributes));
  return use;
}

std::string FormatOperatorUse(const OperatorUse& use, size_t most_values) {
  std::string text = absl::StrCat(use.op.name(), " ", use.output_count, "\n");
  for (const auto& [name, value] : use.op.attributes()) {
    const std::string words = std::visit([](const auto& held) { return Text(held); }, value);
    absl::StrAppend(&text, "@", name, " ", words, "\n");
  }
  for (size_t i = 0; i < use.inputs.size(); ++i) {
    absl::StrAppend(&text, use.constant[i] ? "!" : "",
                    use.inputs[i].present() ? Text(use.inputs[i], most_values) : "-", "\n");
  }
  return text;
}

}  // namespace tenon::test
