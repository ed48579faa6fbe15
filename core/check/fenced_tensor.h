// A tensor in memory that shows what a kernel did to it. Every byte starts as poison: a NaN in each
// float type, so that a stray read which reaches a result shows there, and random otherwise, so
// that a stray write shows even if it copies another tensor's poison.
#ifndef TENON_CORE_CHECK_FENCED_TENSOR_H_
#define TENON_CORE_CHECK_FENCED_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "core/base/allocator.h"
#include "core/base/random.h"
#include "core/tensor/view.h"

namespace tenon {

// An unreadable page against the tensor. It is the only way to see a read whose value goes unused,
// and such a read then kills the process: a library must not install a signal handler.
enum class GuardPage { kNone, kAfter, kBefore };

struct Fence {
  GuardPage guard_page = GuardPage::kNone;
  size_t spare_bytes = 0;    // What the view admits to, and all that lies before a guard page.
  uint8_t start_offset = 0;  // Elements past an aligned address, where there is no guard page.
};

class FencedTensor {
 public:
  FencedTensor() = default;  // Absent.

  // With a guard page, the memory comes from the system instead of the allocator.
  static absl::StatusOr<FencedTensor> Allocate(const AllocatorPtr& allocator, const Layout& layout,
                                               const Fence& fence, Random& random);

  const View& view() const { return view_; }

  // Records every byte as it is now.
  void Seal();

  // The first change since Seal, such as "was written 4 bytes past its end"; or "".
  std::string FindChange(bool elements_may_change);

 private:
  struct Unmapper {
    size_t size;
    void operator()(std::byte* data) const;
  };

  // Makes `size_` usable bytes between two unreadable pages.
  absl::Status MapBetweenGuards();

  Buffer buffer_;
  std::unique_ptr<std::byte, Unmapper> mapping_;
  std::byte* begin_ = nullptr;
  size_t size_ = 0;
  View view_;
  Buffer sealed_;
};

// Refuses a shape, or strides, that no memory could hold.
absl::Status CheckCanAllocate(const Layout& layout);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_FENCED_TENSOR_H_
