#include "core/base/allocator.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

#include "core/base/os/free_memory.h"
#include "core/base/os/pages.h"

namespace tenon {

namespace {

// Measuring free memory reads a dozen files, so one look covers this much growth.
constexpr int64_t kMostGrowthUnmeasured = 32 << 20;

// What all contexts together have from the system, and how much more they may take without a look.
std::atomic<int64_t> granted = 0;
std::atomic<int64_t> credit = kMostGrowthUnmeasured / 4;

absl::Status Grant(size_t size) {
  const auto bytes = static_cast<int64_t>(std::min<uint64_t>(size, INT64_MAX / 4));
  if (bytes > credit.load()) {
    const FreeMemory free = MeasureFreeMemory(granted.load());
    // Page tables and the rest of the process need a little too.
    const int64_t left = free.bytes - bytes - bytes / 256 - (int64_t{4} << 20);
    if (left < 0) {
      return OutOfMemoryError("could not allocate ", size, " bytes: the ", free.bound_by,
                              " has only ", free.bytes, " left");
    }
    credit = std::min(left / 4, kMostGrowthUnmeasured);
  } else {
    credit -= bytes;
  }
  granted += bytes;
  return absl::OkStatus();
}

void Ungrant(size_t size) {
  const auto bytes = static_cast<int64_t>(size);
  granted -= bytes;
  credit = std::min(credit.load() + bytes, kMostGrowthUnmeasured);
}

// A large block is mapped on its own, and so goes back to the system as soon as it is freed.
void* MapOrNew(size_t size) {
  if (size < kHugePage) return operator new(size, std::align_val_t{kAlignment}, std::nothrow);
  return MapPages(size, PageUse::kWhole);
}

absl::StatusOr<void*> AllocateFromSystem(size_t size) {
  TENON_RETURN_IF_ERROR(Grant(size));
  void* data = MapOrNew(size);
  if (data == nullptr) Ungrant(size);
  return data;
}

void ReturnToSystem(void* data, size_t size) {
  Ungrant(size);
  if (size < kHugePage) return operator delete(data, std::align_val_t{kAlignment});
  UnmapPages(static_cast<std::byte*>(data), size);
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

  const absl::StatusOr<void*> block = hooks_.allocate != nullptr
                                          ? hooks_.allocate(hooks_.user_data, size, kAlignment)
                                          : AllocateFromSystem(size);
  void* data = block.value_or(nullptr);
  if (data == nullptr) {
    in_use_ -= size;
    TENON_RETURN_IF_ERROR(block.status());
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

absl::StatusOr<Buffer> Buffer::Allocate(const AllocatorPtr& allocator, ByteCount size) {
  if (size > PTRDIFF_MAX / 2) return OutOfMemoryError("could not allocate ", size, " bytes");
  TENON_ASSIGN_OR_RETURN(void* data, allocator->Allocate(size + kSpareBytes));
  Buffer buffer;
  buffer.data_ = {static_cast<std::byte*>(data), Deleter{allocator, static_cast<size_t>(size)}};
  std::memset(buffer.data() + size, 0, kSpareBytes);
  return buffer;
}

absl::Status Buffer::Reserve(const AllocatorPtr& allocator, ByteCount size) {
  if (data_ != nullptr && size <= this->size()) return absl::OkStatus();
  data_.reset();
  TENON_ASSIGN_OR_RETURN(*this, Allocate(allocator, size));
  return absl::OkStatus();
}

}  // namespace tenon
