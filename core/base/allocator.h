// The memory that a context accounts for: tensors, packed weights, arenas and XNNPACK's own.
#ifndef TENON_CORE_BASE_ALLOCATOR_H_
#define TENON_CORE_BASE_ALLOCATOR_H_

#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/status.h"

namespace tenon {

inline constexpr size_t kAlignment = 64;
// Readable bytes after all owned memory, and the furthest that a kernel may over-read.
inline constexpr size_t kSpareBytes = 64;

// Thread-safe.
class Allocator {
 public:
  struct Hooks {
    void* (*allocate)(void* user_data, size_t size, size_t alignment) = nullptr;
    void (*deallocate)(void* user_data, void* data, size_t size, size_t alignment) = nullptr;
    void* user_data = nullptr;
    std::shared_ptr<void> owner;  // Keeps `user_data` alive.
  };

  Allocator() = default;
  // Empty hooks mean the system's memory, and a limit of 0 means none.
  Allocator(Hooks hooks, size_t limit) : hooks_(std::move(hooks)), limit_(limit) {}

  // Aligned to kAlignment. Most code wants a Buffer.
  absl::StatusOr<void*> Allocate(size_t size);
  void Deallocate(void* data, size_t size);

  size_t bytes_in_use() const { return in_use_.load(std::memory_order_relaxed); }
  size_t peak_bytes() const { return peak_.load(std::memory_order_relaxed); }

 private:
  Hooks hooks_;
  size_t limit_ = 0;
  std::atomic<size_t> in_use_ = 0;
  std::atomic<size_t> peak_ = 0;
};

using AllocatorPtr = std::shared_ptr<Allocator>;

// Uninitialised, aligned memory followed by kSpareBytes of zeros.
class Buffer {
 public:
  static absl::StatusOr<Buffer> Allocate(const AllocatorPtr& allocator, ByteCount size);

  // Makes the buffer at least this large. Growing loses the contents, and frees them first.
  absl::Status Reserve(const AllocatorPtr& allocator, ByteCount size);

  std::byte* data() const { return data_.get(); }
  size_t size() const { return data_ ? data_.get_deleter().size : 0; }

 private:
  struct Deleter {
    AllocatorPtr allocator;
    size_t size;
    void operator()(std::byte* data) const { allocator->Deallocate(data, size + kSpareBytes); }
  };

  std::unique_ptr<std::byte, Deleter> data_;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_ALLOCATOR_H_
