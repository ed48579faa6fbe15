// Reads the options of a custom operator: a FlexBuffers map of numbers and lists of numbers.
#ifndef TENON_CORE_FORMATS_TFLITE_FLEXBUFFER_H_
#define TENON_CORE_FORMATS_TFLITE_FLEXBUFFER_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tenon::tflite {

// Whatever is damaged, missing or no number throws Stopped.
class FlexMap {
 public:
  explicit FlexMap(std::string_view bytes);

  double Number(std::string_view key, std::optional<double> if_absent = std::nullopt) const;
  // Of 32 bits, and at least `least`.
  int64_t Int(std::string_view key, int64_t least,
              std::optional<double> if_absent = std::nullopt) const;
  std::vector<double> Numbers(std::string_view key) const;

 private:
  struct Item {
    uint64_t at;
    uint64_t width;
    uint64_t packed_type;  // The type, and below it the width of what the item refers to.

    uint64_t type() const { return packed_type >> 2U; }
    uint64_t inner_width() const { return uint64_t{1} << (packed_type & 3U); }
  };

  uint64_t Unsigned(uint64_t at, uint64_t width) const;
  uint64_t Target(const Item& item) const { return item.at - Unsigned(item.at, item.width); }
  uint64_t Length(const Item& vector) const;
  Item Element(const Item& vector, uint64_t index) const;
  std::optional<Item> Find(std::string_view key) const;
  double ToNumber(const Item& item, std::string_view key) const;

  std::string_view bytes_;
  Item map_{};
};

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_FLEXBUFFER_H_
