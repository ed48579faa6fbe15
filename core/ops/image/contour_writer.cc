#include "core/ops/image/contour_writer.h"

#include <array>

#include "core/base/interrupt.h"

namespace tenon {
namespace {

constexpr int kRight = 0;
constexpr int kLeft = 4;

}  // namespace

ContourWriter::Pixel ContourWriter::Pixel::Toward(int direction) const {
  static constexpr std::array<int, 8> kAcross = {1, 1, 0, -1, -1, -1, 0, 1};
  return {x + kAcross[direction & 7], y + kAcross[(direction + 2) & 7]};
}

ContourWriter::ContourWriter(const Problem& problem, const View& mask, std::span<View> outputs)
    : pixels_(mask.as<uint8_t>()),
      image_(ImageLayout::Of(mask, problem.params<ComponentParams>().format)),
      outputs_(outputs),
      which_(problem.op->Choice<ContourSet>("which")),
      simplifies_(problem.op->Flag("simplify")) {}

void ContourWriter::AddComponent(int64_t x, int64_t y, bool is_outermost) {
  if (is_outermost || which_ != ContourSet::kOutermost) Follow({x, y}, false);
}

void ContourWriter::AddHole(int64_t x, int64_t y) {
  if (which_ == ContourSet::kAll) Follow({x - 1, y}, true);
}

void ContourWriter::Finish() {
  for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i].shape[0] = i == 0 ? points_ : contours_;
}

bool ContourWriter::IsSet(Pixel pixel) const {
  return pixel.x >= 0 && pixel.x < image_.width && pixel.y >= 0 && pixel.y < image_.height &&
         pixels_[pixel.y * image_.row_stride + pixel.x * image_.column_stride] != 0;
}

void ContourWriter::Write(Pixel pixel) {
  float* point = outputs_[0].as<float>() + 2 * points_++;
  point[0] = static_cast<float>(pixel.x) + 0.5F;
  point[1] = static_cast<float>(pixel.y) + 0.5F;
}

void ContourWriter::Follow(Pixel start, bool is_hole) {
  const int64_t first_point = points_;
  // The way back to the contour's last pixel is the first one clockwise from the background.
  const int background = is_hole ? kRight : kLeft;
  int back = background - 1;
  while (back > background - 8 && !IsSet(start.Toward(back))) --back;
  if (back == background - 8) {
    Write(start);
  } else {
    const Pixel last = start.Toward(back);
    InterruptPoller poller;
    for (Pixel pixel = start; !poller.Interrupted();) {
      int onward = back + 1;
      while (onward < back + 8 && !IsSet(pixel.Toward(onward))) ++onward;
      if (!simplifies_ || onward != back + 4) Write(pixel);
      const Pixel next = pixel.Toward(onward);
      if (pixel == last && next == start) break;
      pixel = next;
      back = (onward + 4) & 7;
    }
  }
  outputs_[1].as<int32_t>()[contours_] = static_cast<int32_t>(points_ - first_point);
  if (outputs_.size() > 2) outputs_[2].as<uint8_t>()[contours_] = is_hole ? 1 : 0;
  ++contours_;
}

}  // namespace tenon
