#include "core/kernels/simd/conv/direct_sheets.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/movement/plane_copy.h"

namespace tenon::simd {
namespace {

constexpr int64_t kSize = sizeof(float);

// The elements of a sheet that lie on the image, along one axis.
struct Inside {
  Inside(const DirectAxis& axis, int64_t sheet, int64_t position, int64_t length) {
    const int64_t start = sheet + position * axis.input_step;
    const auto before = [&](int64_t limit) {
      return std::min(CeilDiv(std::max<int64_t>(limit - start, 0), axis.input_step), length);
    };
    first = before(0);
    count = before(axis.input) - first;
    coordinate = start + first * axis.input_step;
  }

  int64_t first;
  int64_t count;
  int64_t coordinate;  // Of the first.
};

// `strides` are those of the channels and the three axes.
void Fill(const DirectPlan& plan, const float* image, const Dims& strides, int64_t channels,
          const Dims& origin, float* sheets) {
  // The useless columns are zeroed too, as stale denormals would be slow.
  std::fill_n(sheets, channels * plan.channel_floats + DirectBlock::kOverrun, 0.0F);
  const auto& [layers, lines, pixels] = plan.axes;
  const auto stride_of = [&](int axis) {
    return strides[1 + axis] * plan.axes[axis].input_step * kSize;
  };
  InterruptPoller poller;
  for (const int64_t layer : layers.sheets) {
    const Inside z(layers, layer, origin[0], 1);
    for (const int64_t line : lines.sheets) {
      const Inside y(lines, line, origin[1], plan.lines + lines.halo);
      for (const int64_t pixel : pixels.sheets) {
        const Inside x(pixels, pixel, origin[2], plan.pitch);
        float* first =
            std::exchange(sheets, sheets + plan.sheet_floats) + y.first * plan.pitch + x.first;
        if (z.count * y.count * x.count == 0) continue;
        PlaneAxis outer = {y.count, stride_of(1), plan.pitch * kSize};
        PlaneAxis down = {channels, strides[0] * kSize, plan.channel_floats * kSize};
        if (std::abs(strides[0]) != 1 && y.count > 1) std::swap(outer, down);
        const float* from = image + z.coordinate * strides[1] + y.coordinate * strides[2] +
                            x.coordinate * strides[3];
        for (int64_t i = 0; i < outer.length; ++i) {
          if (poller.Interrupted(down.length * x.count)) return;
          CopyPlane(reinterpret_cast<const std::byte*>(from) + i * outer.from_stride,
                    reinterpret_cast<std::byte*>(first) + i * outer.to_stride, down,
                    {x.count, stride_of(2), kSize}, kSize);
        }
      }
    }
  }
}

}  // namespace

void FillSheets(const DirectPlan& plan, const View& image, int64_t sample, int64_t channel,
                int64_t channels, const Dims& origin, float* sheets) {
  Dims strides = image.strides.slice(1);
  // The stride of an axis of length 1 may be anything.
  for (int axis = 0; axis < strides.size(); ++axis)
    strides[axis] *= image.shape[1 + axis] > 1 ? 1 : 0;
  while (strides.size() < 4) strides.insert(1, 0);
  Fill(plan, image.as<float>() + sample * image.strides[0] + channel * strides[0], strides,
       channels, origin, sheets);
}

void MarkSheets(const DirectPlan& plan, int64_t channels, const Dims& origin, float* sheets) {
  constexpr float kOne = 1;
  Fill(plan, &kOne, Dims::Filled(4, 0), channels, origin, sheets);
}

}  // namespace tenon::simd
