#include "core/kernels/xnnpack/plane_window.h"

#include <algorithm>

namespace tenon::xnnpack {
namespace {

// XNNPACK multiplies pairs of these numbers in 32 bits.
constexpr int64_t kLargestNumber = 1 << 15;

WindowAxis AxisOf(const Window& window, int axis) {
  return {static_cast<uint32_t>(window.kernel[axis]), static_cast<uint32_t>(window.strides[axis]),
          static_cast<uint32_t>(window.dilations[axis]),
          static_cast<uint32_t>(window.pads_begin[axis]),
          static_cast<uint32_t>(window.pads_end[axis] + window.Overhang(axis))};
}

}  // namespace

bool PlaneWindow::CanHold(const Window& window) {
  if (window.rank() != 1 && window.rank() != 2) return false;
  for (int axis = 0; axis < window.rank(); ++axis) {
    const auto [least, most] =
        std::minmax({window.kernel[axis], window.strides[axis], window.dilations[axis],
                     window.pads_begin[axis], window.pads_end[axis]});
    if (least < 0 || most > kLargestNumber) return false;
  }
  return true;
}

PlaneWindow PlaneWindow::Of(const Window& window) {
  return {window.rank() == 2 ? AxisOf(window, 0) : WindowAxis(), AxisOf(window, window.rank() - 1)};
}

}  // namespace tenon::xnnpack
