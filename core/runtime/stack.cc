#include "core/runtime/stack.h"

#include <algorithm>
#include <utility>

#include "core/runtime/interpreter.h"
#include "core/select/copy.h"

namespace tenon {

absl::Status Stack::Push(const Datum& item, const AllocatorPtr& allocator) {
  TENON_RETURN_IF_ERROR(RequireTensor(item, "a scan output"));
  if (count_ == 0) item_ = item.view;
  if (item.view.layout() != item_) {
    return InvalidError("a scan output was ", item_, " at first, but is now ", item.view.layout());
  }
  const size_t used = count_ * item_.bytes();
  if (buffer_.data() == nullptr || used + item_.bytes() > buffer_.size()) {
    TENON_ASSIGN_OR_RETURN(Buffer grown, Buffer::Allocate(allocator, 2 * used + item_.bytes()));
    TENON_RETURN_IF_ERROR(CopyBytes(buffer_.data(), grown.data(), used));
    buffer_ = std::move(grown);
  }
  TENON_RETURN_IF_ERROR(CopyBytes(item.view.as<std::byte>(), buffer_.data() + used, item_.bytes()));
  ++count_;
  return absl::OkStatus();
}

absl::StatusOr<View> Stack::Result(const Port& declared, int64_t axis, bool reversed) const {
  Layout item = item_;
  if (count_ == 0) {
    Dims shape = declared.shape.value_or(Dims());
    std::ranges::replace(shape, Port::kFree, 0);
    item = Layout::Dense(declared.dtype == DType::kUndefined ? DType::kF32 : declared.dtype, shape);
  }
  TENON_ASSIGN_OR_RETURN(const int place, ResolveIndex(axis, item.rank() + 1, item.rank(), "axis"));
  View stacked{item, buffer_.data(), kSpareBytes};
  stacked.shape.insert(place, count_);
  stacked.strides.insert(place, reversed ? -item.count() : item.count());
  TENON_RETURN_IF_ERROR(CheckShape(stacked.shape));
  if (reversed && count_ != 0) stacked.data = buffer_.data() + (count_ - 1) * item.bytes();
  return stacked;
}

}  // namespace tenon
