// A window of one or two axes as XNNPACK takes it: always two, in 32-bit numbers.
#ifndef TENON_CORE_KERNELS_XNNPACK_PLANE_WINDOW_H_
#define TENON_CORE_KERNELS_XNNPACK_PLANE_WINDOW_H_

#include <cstdint>

#include "core/ops/nn/window.h"
#include "core/ops/schema/problem.h"

namespace tenon::xnnpack {

struct WindowAxis {
  bool operator==(const WindowAxis&) const = default;

  uint32_t kernel = 1;
  uint32_t stride = 1;
  uint32_t dilation = 1;
  uint32_t pad_begin = 0;
  uint32_t pad_end = 0;  // With ceil_mode's overhang, since XNNPACK always rounds down.
};

struct PlaneWindow {
  static bool CanHold(const Window& window);
  static PlaneWindow Of(const Window& window);

  bool operator==(const PlaneWindow&) const = default;

  WindowAxis y;
  WindowAxis x;
};

// The height of a spatial shape of one or two axes. Its width is the last.
inline int64_t HeightOf(const Dims& spatial) { return spatial.size() == 2 ? spatial[0] : 1; }

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_PLANE_WINDOW_H_
