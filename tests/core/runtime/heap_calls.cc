#include "tests/core/runtime/heap_calls.h"

#include <atomic>
#include <cstdlib>
#include <new>

#include "absl/base/config.h"

namespace {
std::atomic<size_t> heap_calls = 0;
}  // namespace

#if defined(ABSL_HAVE_ADDRESS_SANITIZER) || defined(ABSL_HAVE_THREAD_SANITIZER)
// A sanitizer has its own operator new, and calls this from it.
extern "C" void __sanitizer_malloc_hook(const volatile void*, size_t) { ++heap_calls; }
#else
void* operator new(size_t size) {
  ++heap_calls;
  if (void* data = std::malloc(size)) return data;
  throw std::bad_alloc();
}
void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, size_t /*size*/) noexcept { std::free(data); }
#endif

size_t tenon::test::HeapCalls() { return heap_calls; }
