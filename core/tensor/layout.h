// Where a tensor's elements lie. Shapes are logical; channels-last is just an order of strides.
// Strides count elements, may be zero or negative, and mean nothing on an axis of length 1.
#ifndef TENON_CORE_TENSOR_LAYOUT_H_
#define TENON_CORE_TENSOR_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/tensor/dims.h"
#include "core/tensor/dtype.h"

namespace tenon {

struct Layout {
  // Row-major, without gaps.
  static Layout Dense(DType dtype, const Dims& shape);
  // Without gaps; `order` lists the axes from outermost to innermost.
  static Layout InOrder(DType dtype, const Dims& shape, const Dims& order);
  // Axis 1 innermost. Dense below rank 3.
  static Layout ChannelsLast(DType dtype, const Dims& shape);

  // False for an optional input that was left out.
  bool present() const { return dtype != DType::kUndefined; }
  int rank() const { return shape.size(); }
  int64_t count() const { return shape.product(); }
  bool empty() const { return shape.contains(0); }
  // Of the elements alone, as if dense.
  size_t bytes() const { return (static_cast<size_t>(count()) * BitsOf(dtype) + 7) / 8; }

  int64_t OffsetOf(const Dims& index) const {
    int64_t offset = 0;
    for (int axis = 0; axis < rank(); ++axis) offset += index[axis] * strides[axis];
    return offset;
  }

  // The elements lie in the bytes [begin, end), counted from the one at index zero. Saturates.
  struct Extent {
    int64_t begin = 0;
    int64_t end = 0;
  };
  Extent extent() const;

  // The axes from outermost to innermost. Those of length 1 or stride 0 follow the axis before.
  Dims StrideOrder() const;

  bool IsDense() const;

  // Dense in some order of its axes.
  bool IsCompact() const;
  Layout Compacted() const { return InOrder(dtype, shape, StrideOrder()); }
  // May say true of an exotic interleaving that does not overlap.
  bool MayOverlapItself() const;
  // Refuses a packed dtype with strides.
  absl::Status CheckPacking() const;

  // Views of the same elements. Permuted's axis i is this one's `axes[i]`.
  Layout Permuted(const Dims& axes) const;
  Layout BroadcastTo(const Dims& target) const;
  // Empty if the strides cannot express the new shape, whose count must be the same.
  std::optional<Layout> Reshaped(const Dims& target) const;

  // The same dtype and shape, with each element in the same place.
  bool operator==(const Layout& other) const;

  // Such as "f32[1, 3, 8, 8]", followed by the strides unless it is dense.
  std::string ToString() const;

  template <typename Sink>
  friend void AbslStringify(Sink& sink, const Layout& layout) {
    sink.Append(layout.ToString());
  }

  DType dtype = DType::kUndefined;
  Dims shape;
  Dims strides;
};

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_LAYOUT_H_
