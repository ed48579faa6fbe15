#ifdef _WIN32

#include <windows.h>

#include "core/base/os/pages.h"

namespace tenon {

size_t PageSize() {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  return system.dwPageSize;
}

// Large pages need a privilege that programs seldom have.
std::byte* MapPages(size_t size, PageUse /*use*/) {
  return static_cast<std::byte*>(
      VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void UnmapPages(std::byte* data, size_t /*size*/) { VirtualFree(data, 0, MEM_RELEASE); }

absl::Status ForbidPages(std::byte* data, size_t size) {
  DWORD before = 0;
  if (VirtualProtect(data, size, PAGE_NOACCESS, &before)) return absl::OkStatus();
  return OutOfMemoryError("could not make a guard page");
}

}  // namespace tenon

#endif
