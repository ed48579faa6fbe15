// Follows one border of a mask at a time, as Suzuki and Abe (1985) do, into FindContours' outputs.
// That walk defines a contour; kernels differ in how they find where each one starts.
#ifndef TENON_CORE_OPS_IMAGE_CONTOUR_WRITER_H_
#define TENON_CORE_OPS_IMAGE_CONTOUR_WRITER_H_

#include <cstdint>
#include <span>

#include "core/ops/image/components.h"
#include "core/ops/schema/problem.h"

namespace tenon {

class ContourWriter {
 public:
  ContourWriter(const Problem& problem, const View& mask, std::span<View> outputs);

  // Each takes a first pixel in the order of a scan, and skips what the operator does not list.
  void AddComponent(int64_t x, int64_t y, bool is_outermost);
  void AddHole(int64_t x, int64_t y);
  // Gives the outputs their real shapes.
  void Finish();

 private:
  struct Pixel {
    bool operator==(const Pixel&) const = default;
    // Directions count eighths of a turn anticlockwise, from the right.
    Pixel Toward(int direction) const;

    int64_t x;
    int64_t y;
  };

  bool IsSet(Pixel pixel) const;
  void Follow(Pixel start, bool is_hole);
  void Write(Pixel pixel);

  const uint8_t* pixels_;
  ImageLayout image_;
  std::span<View> outputs_;
  ContourSet which_;
  bool simplifies_;
  int64_t points_ = 0;
  int64_t contours_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_CONTOUR_WRITER_H_
