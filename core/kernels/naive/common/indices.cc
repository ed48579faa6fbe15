#include "core/kernels/naive/common/indices.h"

#include "core/kernels/naive/common/elements.h"

namespace tenon::naive {

View SliceOrElement(const View& view, int axis, int64_t index) {
  if (axis < 0) return Reframed(view, {view.dtype}, view.OffsetOf(IndexAt(view.shape, index)));
  return Reframed(view, {view.dtype, Collapsed(view.shape, {axis}), view.strides},
                  index * view.strides[axis]);
}

}  // namespace tenon::naive
