// Memory straight from the system, in whole pages that start as zeros.
#ifndef TENON_CORE_BASE_OS_PAGES_H_
#define TENON_CORE_BASE_OS_PAGES_H_

#include <cstddef>

#include "core/base/status.h"

namespace tenon {

inline constexpr size_t kHugePage = 2 << 20;

enum class PageUse {
  kWhole,   // Huge pages, where the system has them, spare most page faults and TLB misses.
  kSparse,  // Only a few places are touched, and huge pages would make all of it resident.
};

size_t PageSize();

// Null if the system refuses.
std::byte* MapPages(size_t size, PageUse use);
void UnmapPages(std::byte* data, size_t size);

// Makes any access to these pages a fault.
absl::Status ForbidPages(std::byte* data, size_t size);

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_PAGES_H_
