#include "core/base/counted.h"

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace tenon {
namespace {

thread_local const AllocatorPtr* current = nullptr;

struct AllocationFailure : std::bad_alloc {
  explicit AllocationFailure(absl::Status status) : status(std::move(status)) {}
  absl::Status status;
};

// Each block follows the Buffer that owns it.
constexpr size_t kHeaderBytes = kAlignment;
static_assert(sizeof(Buffer) <= kHeaderBytes);

}  // namespace

ScopedAllocator::ScopedAllocator(const AllocatorPtr* allocator)
    : outer_(std::exchange(current, allocator)) {}

ScopedAllocator::~ScopedAllocator() { current = outer_; }

const AllocatorPtr* ScopedAllocator::Current() { return current; }

absl::Status WithAllocator(const AllocatorPtr& allocator, absl::FunctionRef<absl::Status()> work) {
  const ScopedAllocator scope(&allocator);
  try {
    return work();
  } catch (const AllocationFailure& failure) {
    return failure.status;
  } catch (const std::bad_alloc&) {
    return OutOfMemoryError("out of memory");
  } catch (const std::length_error&) {
    return OutOfMemoryError("out of memory");
  }
}

void* AllocateCounted(size_t count, size_t element_size) {
  if (count > PTRDIFF_MAX / element_size) throw std::bad_array_new_length();
  absl::StatusOr<Buffer> buffer =
      Buffer::Allocate(current != nullptr ? *current : std::make_shared<Allocator>(),
                       kHeaderBytes + count * element_size);
  if (!buffer.ok()) throw AllocationFailure(buffer.status());
  std::byte* header = buffer->data();
  new (header) Buffer(*std::move(buffer));
  return header + kHeaderBytes;
}

void DeallocateCounted(void* block) noexcept {
  Buffer* header =
      std::launder(reinterpret_cast<Buffer*>(static_cast<std::byte*>(block) - kHeaderBytes));
  const Buffer owner = std::move(*header);
  std::destroy_at(header);
}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  allocator_.swap(other.allocator_);
  blocks_.swap(other.blocks_);
  std::swap(held_, other.held_);
  std::swap(used_, other.used_);
  return *this;
}

Reservation::~Reservation() {
  for (const auto& [data, size] : blocks_) allocator_->Deallocate(data, size);
}

absl::Status Reservation::Add(const AllocatorPtr& allocator, size_t bytes) {
  if (bytes > held_ - used_) {
    // Growing by a share keeps the blocks few.
    const size_t size = std::max(bytes - (held_ - used_), held_ / 16);
    if (size > PTRDIFF_MAX / 2) return OutOfMemoryError("could not allocate ", size, " bytes");
    blocks_.reserve(blocks_.size() + 1);
    TENON_ASSIGN_OR_RETURN(void* data, allocator->Allocate(size));
    allocator_ = allocator;
    blocks_.emplace_back(data, size);
    held_ += size;
  }
  used_ += bytes;
  return absl::OkStatus();
}

}  // namespace tenon
