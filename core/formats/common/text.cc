#include "core/formats/common/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace tenon {
namespace {

// The length of the character at the start, or 0 if there is no valid one.
size_t CharacterLength(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes.front());
  if (lead < 0x80) return lead != 0 ? 1 : 0;
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > bytes.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto next = static_cast<uint8_t>(bytes[i]);
    if ((next & 0xC0U) != 0x80) return 0;
    code = (code << 6U) | (next & 0x3FU);
  }
  constexpr std::array<uint32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= kLeastOfLength[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

}  // namespace

std::string Printable(std::string_view bytes) {
  // Every name of a model comes through here, and nearly all are ASCII.
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte != 0 && byte < 0x80; })) {
    return std::string(bytes);
  }
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    if (const size_t length = CharacterLength(bytes); length != 0) {
      text.append(bytes.substr(0, length));
      bytes.remove_prefix(length);
    } else {
      absl::StrAppend(&text, "\\x", absl::Hex(static_cast<uint8_t>(bytes[0]), absl::kZeroPad2));
      bytes.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace tenon
