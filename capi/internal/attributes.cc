#include "capi/internal/attributes.h"

#include <string>
#include <utility>
#include <vector>

#include "capi/internal/boundary.h"
#include "capi/internal/views.h"

namespace tenon::capi {
namespace {

template <typename T>
absl::StatusOr<std::vector<T>> ReadList(const tenon_attribute& given) {
  TENON_ASSIGN_OR_RETURN(const auto array,
                         Array("its data", static_cast<const T*>(given.data), given.count));
  return std::vector<T>(array.begin(), array.end());
}

absl::StatusOr<std::vector<std::string>> ReadStrings(const tenon_attribute& given) {
  TENON_ASSIGN_OR_RETURN(const std::vector<const char*> pointers, ReadList<const char*>(given));
  std::vector<std::string> strings;
  for (const char* pointer : pointers) {
    if (pointer == nullptr) return InvalidError("string ", strings.size(), " is NULL");
    strings.emplace_back(pointer);
  }
  return strings;
}

absl::StatusOr<AttributeValue> ReadValue(const tenon_attribute& given,
                                         const AllocatorPtr& allocator) {
  switch (given.type) {
    case TENON_ATTRIBUTE_INT:
    case TENON_ATTRIBUTE_DTYPE:
      return AttributeValue(given.integer);
    case TENON_ATTRIBUTE_FLOAT:
      return AttributeValue(given.real);
    case TENON_ATTRIBUTE_STRING:
      if (given.data == nullptr) return InvalidError("its data is NULL");
      return AttributeValue(std::string(static_cast<const char*>(given.data)));
    case TENON_ATTRIBUTE_TENSOR: {
      TENON_ASSIGN_OR_RETURN(const View view,
                             ReadPresentView(static_cast<const tenon_view*>(given.data)));
      return Tensor::CopyOf(allocator, view);
    }
    case TENON_ATTRIBUTE_INTS:
      return ReadList<int64_t>(given);
    case TENON_ATTRIBUTE_FLOATS:
      return ReadList<float>(given);
    case TENON_ATTRIBUTE_STRINGS:
      return ReadStrings(given);
    default:
      return InvalidError("unknown type ", given.type);
  }
}

}  // namespace

absl::StatusOr<std::vector<Attribute>> ReadAttributes(const char* name,
                                                      const tenon_attribute* attributes,
                                                      size_t count, const AllocatorPtr& allocator) {
  if (name == nullptr) return InvalidError("the operator's name is NULL");
  TENON_ASSIGN_OR_RETURN(const auto array, Array("attributes", attributes, count));
  std::vector<Attribute> read;
  for (const tenon_attribute& given : array) {
    if (given.name == nullptr)
      return InvalidError("the name of attribute ", read.size(), " is NULL");
    absl::StatusOr<AttributeValue> value = ReadValue(given, allocator);
    if (!value.ok())
      return Within(absl::StrCat(name, " attribute '", given.name, "'"), value.status());
    read.push_back({given.name, *std::move(value)});
  }
  return read;
}

absl::StatusOr<Operator> ReadOperator(const char* name, const tenon_attribute* attributes,
                                      size_t count, Context& context) {
  TENON_ASSIGN_OR_RETURN(const auto read,
                         ReadAttributes(name, attributes, count, context.allocator()));
  return context.operators().Make(name, read);
}

}  // namespace tenon::capi
