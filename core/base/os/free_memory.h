// How much memory this process can still use. Linux grants more than that, and kills the process
// when it touches the pages, so an allocator has to ask first. On other systems, this knows of no
// limit.
#ifndef TENON_CORE_BASE_OS_FREE_MEMORY_H_
#define TENON_CORE_BASE_OS_FREE_MEMORY_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tenon {

struct FreeMemory {
  int64_t bytes = INT64_MAX;  // With swap, and with the file cache that the kernel would drop.
  std::string_view bound_by;  // "machine" or "cgroup".
};

// `granted` bytes have been allocated so far. Those that cannot have been touched yet are taken
// off, as the kernel does not count them. `root` is for tests.
FreeMemory MeasureFreeMemory(int64_t granted, const std::string& root = "");

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_FREE_MEMORY_H_
