#include "core/kernels/naive/common/indices.h"

#include "core/kernels/naive/common/elements.h"

namespace tenon::naive {

absl::Status CheckIndices(const View& indices, const Dims& data, int axis) {
  const Integers values(indices);
  const int64_t length = data[axis];
  absl::Status status;
  ForEachIndex(indices.shape, [&](const Dims& place) {
    const int64_t index = values.Get(place);
    if (!status.ok() || (index >= -length && index < length)) return;
    status = InvalidError("index ", index, " at ", place, " is out of range for axis ", axis,
                          " of length ", length);
  });
  // The check may have been cut short.
  return status.ok() ? CheckInterrupt() : status;
}

View SliceOrElement(const View& view, int axis, int64_t index) {
  if (axis < 0) return Reframed(view, {view.dtype}, view.OffsetOf(IndexAt(view.shape, index)));
  return Reframed(view, {view.dtype, Collapsed(view.shape, {axis}), view.strides},
                  index * view.strides[axis]);
}

}  // namespace tenon::naive
