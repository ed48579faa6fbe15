// Containers and bookkeeping that count against a context's allocator and its memory limit. They
// are for whatever a model can make large, and that is no tensor, packed weight or workspace.
#ifndef TENON_CORE_BASE_COUNTED_H_
#define TENON_CORE_BASE_COUNTED_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/allocator.h"

namespace tenon {

// Says which allocator this thread's counted containers use. The pool hands it to the workers.
class ScopedAllocator {
 public:
  // Null means the system's memory, uncounted.
  explicit ScopedAllocator(const AllocatorPtr* allocator);
  ~ScopedAllocator();
  ScopedAllocator(const ScopedAllocator&) = delete;
  ScopedAllocator& operator=(const ScopedAllocator&) = delete;

  static const AllocatorPtr* Current();

 private:
  const AllocatorPtr* outer_;
};

// Runs `work` with the allocator in scope. Containers can only fail by throwing; this turns that
// into the allocator's error. Loads, runs, and each call of a kernel or a packer go through it.
absl::Status WithAllocator(const AllocatorPtr& allocator, absl::FunctionRef<absl::Status()> work);

// Aligned to kAlignment. A block remembers its allocator, so it may outlive the scope.
void* AllocateCounted(size_t count, size_t element_size);
void DeallocateCounted(void* block) noexcept;

// NOLINTBEGIN(readability-identifier-naming): the standard library names them.
template <typename T, size_t kUncountedBytes>
struct CountedAllocator {
  using value_type = T;
  template <typename Other>
  struct rebind {
    using other = CountedAllocator<Other, kUncountedBytes>;
  };

  CountedAllocator() = default;
  template <typename Other>
  CountedAllocator(const CountedAllocator<Other, kUncountedBytes>&) {}  // NOLINT

  T* allocate(size_t count) {
    if (count <= kUncountedBytes / kSize) return std::allocator<T>().allocate(count);
    return static_cast<T*>(AllocateCounted(count, kSize));
  }
  void deallocate(T* block, size_t count) noexcept {
    if (count <= kUncountedBytes / kSize) return std::allocator<T>().deallocate(block, count);
    DeallocateCounted(static_cast<void*>(block));
  }
  bool operator==(const CountedAllocator&) const = default;

  static constexpr size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
};
// NOLINTEND(readability-identifier-naming)

// Each costs 128 bytes more than its elements, so one long vector is better than many short ones.
template <typename T>
using CountedVector = std::vector<T, CountedAllocator<T, 0>>;

// For a list that is nearly always short, and of which a step has only a few. While it is short,
// the plan's estimate covers it and the allocator is not asked.
template <typename T>
using CountedWhenLong = std::vector<T, CountedAllocator<T, 2048>>;

// Counts memory that is on the C++ heap, such as a graph's nodes with their names and attributes,
// by an estimate. It holds that many of the allocator's bytes, and never touches them.
//
// The first few megabytes are free, so an ordinary model costs the allocator nothing here. A load
// or a Runner must therefore have a fixed number of these, and not one for each subgraph.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

  // To be called before the memory is used, and always with the same allocator. It is cheap enough
  // to call for each small object.
  absl::Status Add(const AllocatorPtr& allocator, size_t bytes);

 private:
  static constexpr size_t kFreeBytes = 4 << 20;

  AllocatorPtr allocator_;
  std::vector<std::pair<void*, size_t>> blocks_;
  size_t held_ = kFreeBytes;
  size_t used_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_COUNTED_H_
