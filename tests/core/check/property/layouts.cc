#include "tests/core/check/property/layouts.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/base/arithmetic.h"

namespace tenon::test {

Layout WithPermutedAxes(const Layout& layout, Random& random) {
  Dims order = layout.StrideOrder();
  for (int i = order.size() - 1; i > 0; --i) std::swap(order[i], order[random.Int(0, i)]);
  return Layout::InOrder(layout.dtype, layout.shape, order);
}

Layout WithGaps(const Layout& layout, Random& random) {
  const Dims order = layout.StrideOrder();
  Layout spaced = layout;
  int64_t stride = layout.rank() == 1 || random.OneIn(3) ? random.Int(2, 3) : 1;
  for (int i = order.size() - 1; i >= 0; --i) {
    spaced.strides[order[i]] = stride;
    stride = SaturatingMul(stride, std::max<int64_t>(layout.shape[order[i]], 1));
    if (random.OneIn(2)) stride = SaturatingAdd(stride, random.Int(1, 5));
  }
  return spaced;
}

Layout WithNegativeStrides(Layout layout, Random& random) {
  if (layout.rank() == 0) return layout;
  const int64_t certain = random.Int(0, layout.rank() - 1);
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (axis == certain || random.OneIn(3)) layout.strides[axis] = -layout.strides[axis];
  }
  return layout;
}

Layout WithBroadcastAxis(Layout layout, Random& random) {
  if (layout.rank() > 0) layout.strides[random.Int(0, layout.rank() - 1)] = 0;
  return layout;
}

Layout RandomLayout(Layout layout, bool may_broadcast, Random& random) {
  if (kPacked.contains(layout.dtype)) return layout;
  if (random.OneIn(2)) {
    layout = random.OneIn(2) ? Layout::ChannelsLast(layout.dtype, layout.shape)
                             : WithPermutedAxes(layout, random);
  }
  if (random.OneIn(2)) layout = WithGaps(layout, random);
  if (random.OneIn(4)) layout = WithNegativeStrides(layout, random);
  if (may_broadcast && random.OneIn(6)) layout = WithBroadcastAxis(layout, random);
  return layout;
}

}  // namespace tenon::test
