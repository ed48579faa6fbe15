#include "core/base/allocator.h"

#include <cstdint>
#include <cstring>
#include <new>

namespace tenon {

absl::StatusOr<void*> Allocator::Allocate(size_t size) {
  size_t before = in_use_.load();
  do {
    if (limit_ != 0 && size > limit_ - before) {
      return OutOfMemoryError("allocating ", size, " bytes would pass the memory limit of ", limit_,
                              " bytes, of which ", before, " are in use");
    }
  } while (!in_use_.compare_exchange_weak(before, before + size));

  void* data = hooks_.allocate != nullptr
                   ? hooks_.allocate(hooks_.user_data, size, kAlignment)
                   : operator new(size, std::align_val_t{kAlignment}, std::nothrow);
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
    operator delete(data, std::align_val_t{kAlignment});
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
