#include "core/tensor/layout.h"

#include <algorithm>
#include <cstdlib>

#include "core/base/arithmetic.h"

namespace tenon {
Layout Layout::Dense(DType dtype, const Dims& shape) {
  Layout layout{dtype, shape, shape};
  int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    layout.strides[axis] = stride;
    stride = SaturatingMul(stride, std::max<int64_t>(shape[axis], 1));
  }
  return layout;
}

Layout Layout::InOrder(DType dtype, const Dims& shape, const Dims& order) {
  Layout layout{dtype, shape, shape};
  int64_t stride = 1;
  for (int i = order.size() - 1; i >= 0; --i) {
    layout.strides[order[i]] = stride;
    stride = SaturatingMul(stride, std::max<int64_t>(shape[order[i]], 1));
  }
  return layout;
}

Layout Layout::ChannelsLast(DType dtype, const Dims& shape) {
  Dims order = AllAxes(shape.size());
  if (order.size() > 2) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return InOrder(dtype, shape, order);
}

Layout::Extent Layout::extent() const {
  if (empty()) return {};
  if (kPacked.contains(dtype)) return {0, static_cast<int64_t>(bytes())};
  const auto size = static_cast<int64_t>(SizeOf(dtype));
  Extent extent{0, size};
  for (int axis = 0; axis < rank(); ++axis) {
    const int64_t reach = SaturatingMul(SaturatingMul(shape[axis] - 1, strides[axis]), size);
    int64_t& side = reach < 0 ? extent.begin : extent.end;
    side = SaturatingAdd(side, reach);
  }
  return extent;
}

Dims Layout::StrideOrder() const {
  Dims keys = strides;
  Dims order;
  for (int axis = 0; axis < rank(); ++axis) {
    const bool meaningful = shape[axis] > 1 && strides[axis] != 0;
    const int64_t inherited = axis == 0 ? INT64_MAX : keys[axis - 1];
    keys[axis] = meaningful ? std::abs(strides[axis]) : inherited;
    int place = axis;
    while (place > 0 && keys[order[place - 1]] < keys[axis]) --place;
    order.insert(place, axis);
  }
  return order;
}

bool Layout::IsDense() const {
  int64_t stride = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != stride) return empty();
    stride = SaturatingMul(stride, shape[axis]);
  }
  return true;
}
bool Layout::IsCompact() const { return *this == Compacted(); }

bool Layout::MayOverlapItself() const {
  if (empty()) return false;
  const Dims order = StrideOrder();
  int64_t inner_reach = 0;
  for (int i = rank() - 1; i >= 0; --i) {
    if (shape[order[i]] == 1) continue;
    const int64_t stride = std::abs(strides[order[i]]);
    if (stride <= inner_reach) return true;
    inner_reach += (shape[order[i]] - 1) * stride;
  }
  return false;
}

absl::Status Layout::CheckPacking() const {
  if (!kPacked.contains(dtype) || IsDense()) return absl::OkStatus();
  return InvalidError("a tensor of ", dtype, " is packed, so it must be dense; got ", *this);
}

Layout Layout::Permuted(const Dims& axes) const {
  Layout result{dtype};
  for (const int64_t axis : axes) {
    result.shape.push_back(shape[axis]);
    result.strides.push_back(strides[axis]);
  }
  return result;
}

Layout Layout::BroadcastTo(const Dims& target) const {
  Layout result{dtype, target, Dims::Filled(target.size(), 0)};
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] != 1) result.strides[target.size() - rank() + axis] = strides[axis];
  }
  return result;
}

std::optional<Layout> Layout::Reshaped(const Dims& target) const {
  Layout result = Dense(dtype, target);
  if (empty()) return result;
  // From the inside out, each new axis takes its length from a run of evenly spaced elements.
  int source = rank() - 1;
  int64_t run_length = 1;
  int64_t run_stride = 1;
  for (int axis = target.size() - 1; axis >= 0; --axis) {
    while (run_length % target[axis] != 0) {
      if (source < 0) return std::nullopt;
      if (shape[source] != 1) {
        if (run_length == 1) run_stride = strides[source];
        if (strides[source] != run_stride * run_length) return std::nullopt;
        run_length *= shape[source];
      }
      --source;
    }
    result.strides[axis] = run_stride;
    run_stride *= target[axis];
    run_length /= target[axis];
  }
  return result;
}

bool Layout::operator==(const Layout& other) const {
  if (dtype != other.dtype || shape != other.shape) return false;
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] != 1 && strides[axis] != other.strides[axis]) return empty();
  }
  return true;
}

std::string Layout::ToString() const {
  if (!present()) return "absent";
  return IsDense() ? absl::StrCat(dtype, shape) : absl::StrCat(dtype, shape, " strides ", strides);
}

}  // namespace tenon
