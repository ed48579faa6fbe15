// The tuning cache as text; docs/algorithms.md describes it. Every released format must stay
// readable.
#ifndef TENON_CORE_SELECT_CACHE_FORMAT_H_
#define TENON_CORE_SELECT_CACHE_FORMAT_H_

#include <map>
#include <string>
#include <string_view>

namespace tenon {

// From a key, whose fields are joined by tabs, to an algorithm's name.
using CacheEntries = std::map<std::string, std::string, std::less<>>;

struct ParsedCache {
  enum class State { kSound, kDamaged, kNewer, kNotACache };

  State state = State::kSound;
  CacheEntries entries;  // Empty unless it is sound.
};

ParsedCache ParseCache(std::string_view text);
std::string FormatCache(const CacheEntries& entries);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_CACHE_FORMAT_H_
