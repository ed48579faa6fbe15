#ifndef _WIN32

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "core/base/arithmetic.h"
#include "core/base/os/pages.h"

namespace tenon {
namespace {

std::byte* MapAnonymous(size_t size, int flags) {
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | flags, -1, 0);
  return data == MAP_FAILED ? nullptr : static_cast<std::byte*>(data);
}

}  // namespace

size_t PageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

#ifdef __linux__
std::byte* MapPages(size_t size, PageUse use) {
  if (use == PageUse::kSparse) {
    std::byte* data = MapAnonymous(size, MAP_NORESERVE);
    if (data != nullptr) madvise(data, size, MADV_NOHUGEPAGE);
    return data;
  }
  size = RoundUp(size, PageSize());
  std::byte* mapped = MapAnonymous(size + kHugePage, 0);
  if (mapped == nullptr) return nullptr;
  const size_t before = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  std::byte* data = mapped + before;
  if (before != 0) munmap(mapped, before);
  munmap(data + size, kHugePage - before);
  madvise(data, size, MADV_HUGEPAGE);
  return data;
}
#else
std::byte* MapPages(size_t size, PageUse /*use*/) { return MapAnonymous(size, 0); }
#endif

void UnmapPages(std::byte* data, size_t size) { munmap(data, size); }

absl::Status ForbidPages([[maybe_unused]] std::byte* data, [[maybe_unused]] size_t size) {
#ifdef __wasm__
  return UnsupportedError("WebAssembly has no guard pages");
#else
  if (mprotect(data, size, PROT_NONE) == 0) return absl::OkStatus();
  return OutOfMemoryError("could not make a guard page");
#endif
}

}  // namespace tenon

#endif
