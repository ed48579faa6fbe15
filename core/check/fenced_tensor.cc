#include "core/check/fenced_tensor.h"

#include <algorithm>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/base/os/pages.h"

namespace tenon {
namespace {

// Four of the widest vectors: as far as an unrolled loop overshoots.
constexpr size_t kMarginBytes = 256;

void Poison(std::byte* data, size_t size, Random& random) {
  for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
    const uint64_t word = random.Bits() | 0x7ff87ff87ff87ff8;
    std::memcpy(data + i, &word, sizeof(word));
  }
}

// `byte` counts from the element at index zero.
std::string DescribeChange(const Layout& layout, int64_t byte) {
  const Layout::Extent extent = layout.extent();
  if (byte >= extent.end)
    return absl::StrCat("was written past its end, at byte +", byte - extent.end);
  if (byte < extent.begin) {
    return absl::StrCat("was written before its start, at byte ", byte - extent.begin);
  }
  const auto size = static_cast<int64_t>(SizeOf(layout.dtype));
  Dims index = Dims::Filled(layout.rank(), 0);
  do {
    const int64_t within = byte - layout.OffsetOf(index) * size;
    if (within >= 0 && within < size) return absl::StrCat("was changed at ", index);
  } while (NextIndex(layout.shape, index));
  return absl::StrCat("was written between its elements, at byte ", byte - extent.begin);
}

}  // namespace

absl::Status CheckCanAllocate(const Layout& layout) {
  TENON_RETURN_IF_ERROR(CheckShape(layout.shape));
  TENON_RETURN_IF_ERROR(layout.CheckPacking());
  constexpr int64_t kMaxReach = kMaxElements * 8;
  const Layout::Extent extent = layout.extent();
  if (extent.begin >= -kMaxReach && extent.end <= kMaxReach) return absl::OkStatus();
  return LimitError("the strides ", layout.strides, " reach more than ", kMaxReach, " bytes");
}

void FencedTensor::Unmapper::operator()(std::byte* data) const { UnmapPages(data, size); }

absl::Status FencedTensor::MapBetweenGuards() {
  const size_t total = size_ + 2 * PageSize();
  mapping_ = {MapPages(total, PageUse::kSparse), Unmapper{total}};
  if (!mapping_) return OutOfMemoryError("could not map ", total, " bytes with guard pages");
  begin_ = mapping_.get() + PageSize();
  TENON_RETURN_IF_ERROR(ForbidPages(mapping_.get(), PageSize()));
  return ForbidPages(begin_ + size_, PageSize());
}

absl::StatusOr<FencedTensor> FencedTensor::Allocate(const AllocatorPtr& allocator,
                                                    const Layout& layout, const Fence& fence,
                                                    Random& random) {
  TENON_RETURN_IF_ERROR(CheckCanAllocate(layout));
  const Layout::Extent extent = layout.extent();
  const size_t element = SizeOf(layout.dtype);
  const size_t readable = extent.end - extent.begin + RoundUp(fence.spare_bytes, element);

  FencedTensor tensor;
  size_t start = 0;
  if (fence.guard_page == GuardPage::kNone) {
    start = kMarginBytes + fence.start_offset * element;
    tensor.size_ = RoundUp(start + readable + kMarginBytes, kAlignment);
    TENON_ASSIGN_OR_RETURN(tensor.buffer_, Buffer::Allocate(allocator, tensor.size_));
    tensor.begin_ = tensor.buffer_.data();
  } else {
    tensor.size_ = RoundUp(readable + kMarginBytes, PageSize());
    TENON_RETURN_IF_ERROR(tensor.MapBetweenGuards());
    if (fence.guard_page == GuardPage::kAfter) start = tensor.size_ - readable;
  }
  TENON_ASSIGN_OR_RETURN(tensor.sealed_, Buffer::Allocate(allocator, tensor.size_));
  Poison(tensor.begin_, tensor.size_, random);
  tensor.view_ = {layout, tensor.begin_ + start - extent.begin,
                  std::min(fence.spare_bytes, kSpareBytes)};
  return tensor;
}

void FencedTensor::Seal() {
  if (view_.present()) std::memcpy(sealed_.data(), begin_, size_);
}

std::string FencedTensor::FindChange(bool elements_may_change) {
  if (!view_.present()) return "";
  const int64_t origin = view_.as<std::byte>() - begin_;
  if (elements_may_change) CopyElements(view_, {view_.layout(), sealed_.data() + origin});
  if (std::memcmp(begin_, sealed_.data(), size_) == 0) return "";
  const std::byte* changed = std::mismatch(begin_, begin_ + size_, sealed_.data()).first;
  return DescribeChange(view_, changed - begin_ - origin);
}

}  // namespace tenon
