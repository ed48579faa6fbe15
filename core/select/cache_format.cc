#include "core/select/cache_format.h"

#include <cstdint>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tenon {
namespace {

constexpr std::string_view kMagic = "tenon-tuning-cache ";
constexpr int kFormat = 1;

std::string EntryLines(const CacheEntries& entries) {
  std::string lines;
  for (const auto& [key, algorithm] : entries) absl::StrAppend(&lines, key, "\t", algorithm, "\n");
  return lines;
}

// 64-bit FNV-1a.
std::string ChecksumLine(std::string_view lines) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : lines) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return absl::StrCat("checksum ", absl::Hex(hash, absl::kZeroPad16));
}

}  // namespace

ParsedCache ParseCache(std::string_view text) {
  using State = ParsedCache::State;
  // Editors and version control add byte-order marks, carriage returns and empty lines.
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  std::vector<std::string_view> lines = absl::StrSplit(text, '\n', absl::SkipWhitespace());
  for (std::string_view& line : lines) line = absl::StripTrailingAsciiWhitespace(line);
  if (lines.empty()) return {};

  std::string_view header = lines.front();
  if (!absl::ConsumePrefix(&header, kMagic)) {
    return {kMagic.starts_with(header) ? State::kDamaged : State::kNotACache};
  }
  int format = 0;
  if (!absl::SimpleAtoi(header, &format) || format < 1) return {State::kDamaged};
  if (format > kFormat) return {State::kNewer};

  ParsedCache parsed;
  for (size_t i = 1; i + 1 < lines.size(); ++i) {
    const size_t tab = lines[i].rfind('\t');
    if (tab == std::string_view::npos) return {State::kDamaged};
    parsed.entries.emplace(lines[i].substr(0, tab), lines[i].substr(tab + 1));
  }
  if (lines.back() != ChecksumLine(EntryLines(parsed.entries))) return {State::kDamaged};
  return parsed;
}

std::string FormatCache(const CacheEntries& entries) {
  const std::string lines = EntryLines(entries);
  return absl::StrCat(kMagic, kFormat, "\n", lines, ChecksumLine(lines), "\n");
}

}  // namespace tenon
