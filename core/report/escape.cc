#include "core/report/escape.h"

#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace tenon::report {

std::string WithoutControls(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    // U+0080 to U+009F are controls too.
    const bool wide = text[i] == '\xc2' && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (wide) ++i;
    if (wide || absl::ascii_iscntrl(text[i])) {
      absl::StrAppend(&result, "\\x", absl::Hex(static_cast<uint8_t>(text[i]), absl::kZeroPad2));
    } else {
      result += text[i];
    }
  }
  return result;
}

std::string JsonString(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || absl::ascii_iscntrl(c)) {
      absl::StrAppend(&result, "\\u", absl::Hex(static_cast<uint8_t>(c), absl::kZeroPad4));
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string DotString(std::string_view text) {
  // Graphviz expands HTML entities even in a quoted label.
  return '"' +
         absl::StrReplaceAll(WithoutControls(text),
                             {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}}) +
         '"';
}

std::string FileStem(std::string_view text) {
  // Exporters put what tells names apart at their end.
  constexpr size_t kLongest = 120;
  std::string stem(text.substr(text.size() > kLongest ? text.size() - kLongest : 0));
  for (char& c : stem) {
    if (!absl::ascii_isalnum(c) && c != '-') c = '_';
  }
  return stem;
}

}  // namespace tenon::report
