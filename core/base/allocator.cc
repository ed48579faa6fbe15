#include "core/base/allocator.h"
#include "core/base/arithmetic.h"

#include <sys/mman.h>
#include <cstdint>
#include <cstring>
#include <new>

namespace tenon {

namespace {

// Blocks this large are mapped on their own. Huge pages then spare weights most of their page
// faults and TLB misses, and a freed block goes back to the system at once.
constexpr size_t kHugePage = 2 << 20;
constexpr size_t kLargestSmallPage = 64 << 10;

void* AllocateFromSystem(size_t size) {
  if (size < kHugePage) return operator new(size, std::align_val_t{kAlignment}, std::nothrow);
  size = RoundUp(size, kLargestSmallPage);
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const size_t before = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  std::byte* data = static_cast<std::byte*>(mapped) + before;
  if (before != 0) munmap(mapped, before);
  munmap(data + size, kHugePage - before);
  madvise(data, size, MADV_HUGEPAGE);
  return data;
}

void ReturnToSystem(void* data, size_t size) {
  if (size < kHugePage) return operator delete(data, std::align_val_t{kAlignment});
  munmap(data, RoundUp(size, kLargestSmallPage));
}

}  // namespace

absl::StatusOr<void*> Allocator::Allocate(size_t size) {
  size_t before = in_use_.load();
  do {
    if (limit_ != 0 && size > limit_ - before) {
      return OutOfMemoryError("allocating ", size, " bytes would pass the memory limit of ", limit_,
                              " bytes, of which ", before, " are in use");
    }
  } while (!in_use_.compare_exchange_weak(before, before + size));

  void* data = hooks_.allocate != nullptr ? hooks_.allocate(hooks_.user_data, size, kAlignment)
                                          : AllocateFromSystem(size);
  if (data == nullptr) {
    in_use_ -= size;
    return OutOfMemoryError("could not allocate ", size, " bytes");
  }
  if (reinterpret_cast<uintptr_t>(data) % kAlignment != 0) {
    Deallocate(data, size);
    return InvalidError("the allocator returned memory that is not aligned to ", kAlignment,
                        " bytes");
  }
  size_t peak = peak_.load();
  while (peak < before + size && !peak_.compare_exchange_weak(peak, before + size)) {
  }
  return data;
}

void Allocator::Deallocate(void* data, size_t size) {
  if (hooks_.deallocate != nullptr) {
    hooks_.deallocate(hooks_.user_data, data, size, kAlignment);
  } else {
    ReturnToSystem(data, size);
  }
  in_use_ -= size;
}

absl::StatusOr<Buffer> Buffer::Allocate(const AllocatorPtr& allocator, size_t size) {
  if (size > PTRDIFF_MAX / 2) return OutOfMemoryError("could not allocate ", size, " bytes");
  TENON_ASSIGN_OR_RETURN(void* data, allocator->Allocate(size + kSpareBytes));
  Buffer buffer;
  buffer.data_ = {static_cast<std::byte*>(data), Deleter{allocator, size}};
  std::memset(buffer.data() + size, 0, kSpareBytes);
  return buffer;
}

absl::Status Buffer::Reserve(const AllocatorPtr& allocator, size_t size) {
  if (data_ != nullptr && size <= this->size()) return absl::OkStatus();
  data_.reset();
  TENON_ASSIGN_OR_RETURN(*this, Allocate(allocator, size));
  return absl::OkStatus();
}

}  // namespace tenon
