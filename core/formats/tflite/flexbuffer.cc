#include "core/formats/tflite/flexbuffer.h"

#include <bit>
#include <cstring>

#include "core/formats/common/budget.h"

namespace tenon::tflite {
namespace {

enum Type : uint8_t {
  kInt = 1,
  kUnsigned = 2,
  kFloat = 3,
  kMap = 9,
  kVector = 10,
  kVectorOfInt = 11,
  kVectorOfFloat = 13,
  kBool = 26,
};

[[noreturn]] void Damaged() { throw Stopped(InvalidError("its options are damaged")); }

[[noreturn]] void BadOption(std::string_view key, std::string_view fault) {
  throw Stopped(InvalidError("its option '", key, "' ", fault));
}

}  // namespace

FlexMap::FlexMap(std::string_view bytes) : bytes_(bytes) {
  const uint64_t end = bytes.size();
  const uint64_t width = Unsigned(end - 1, 1);
  map_ = {end - 2 - width, width, Unsigned(end - 2, 1)};
  if (map_.type() != kMap) Damaged();
}

uint64_t FlexMap::Unsigned(uint64_t at, uint64_t width) const {
  uint64_t value = 0;
  if (width == 0 || width > sizeof(value) || at > bytes_.size() || width > bytes_.size() - at)
    Damaged();
  std::memcpy(&value, &bytes_[at], width);
  return value;
}

uint64_t FlexMap::Length(const Item& vector) const {
  const uint64_t length = Unsigned(Target(vector) - vector.inner_width(), vector.inner_width());
  if (length > bytes_.size()) Damaged();
  return length;
}

FlexMap::Item FlexMap::Element(const Item& vector, uint64_t index) const {
  const uint64_t start = Target(vector);
  const uint64_t width = vector.inner_width();
  const uint64_t type = vector.type() >= kVectorOfInt
                            ? (vector.type() - kVectorOfInt + kInt) << 2U
                            : Unsigned(start + Length(vector) * width + index, 1);
  return {start + index * width, width, type};
}

std::optional<FlexMap::Item> FlexMap::Find(std::string_view key) const {
  const uint64_t width = map_.inner_width();
  const uint64_t keys = Target({Target(map_) - 3 * width, width, 0});
  const uint64_t key_width = Unsigned(Target(map_) - 2 * width, width);
  for (uint64_t i = 0; i < Length(map_); ++i) {
    const uint64_t text = Target({keys + i * key_width, key_width, 0});
    if (text >= bytes_.size()) Damaged();
    if (bytes_.substr(text).starts_with(key) && Unsigned(text + key.size(), 1) == 0)
      return Element(map_, i);
  }
  return std::nullopt;
}

double FlexMap::ToNumber(const Item& item, std::string_view key) const {
  const uint64_t bits = Unsigned(item.at, item.width);
  const uint64_t unused = 64 - 8 * item.width;
  if (item.type() == kUnsigned || item.type() == kBool) return static_cast<double>(bits);
  if (item.type() == kInt)
    return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
  if (item.type() != kFloat || item.width < sizeof(float)) BadOption(key, "is no number");
  return item.width == sizeof(float) ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                     : std::bit_cast<double>(bits);
}

double FlexMap::Number(std::string_view key, std::optional<double> if_absent) const {
  if (const std::optional<Item> item = Find(key)) return ToNumber(*item, key);
  if (!if_absent) BadOption(key, "is missing");
  return *if_absent;
}

int64_t FlexMap::Int(std::string_view key, int64_t least, std::optional<double> if_absent) const {
  const double number = Number(key, if_absent);
  if (number >= static_cast<double>(least) && number <= INT32_MAX)
    return static_cast<int64_t>(number);
  BadOption(key, absl::StrCat("must be from ", least, " to ", INT32_MAX, ", got ", number));
}

std::vector<double> FlexMap::Numbers(std::string_view key) const {
  const std::optional<Item> list = Find(key);
  if (!list || list->type() < kVector || list->type() > kVectorOfFloat)
    BadOption(key, "is no list of numbers");
  std::vector<double> numbers(Length(*list));
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = ToNumber(Element(*list, i), key);
  return numbers;
}

}  // namespace tenon::tflite
