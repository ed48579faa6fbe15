// Flip(src) and QuarterTurn(src). Both are views, so OpDef::alias says all that a kernel needs.
// Preprocess turns a sensor's frame in the same ways.
#ifndef TENON_CORE_OPS_IMAGE_ORIENTATION_H_
#define TENON_CORE_OPS_IMAGE_ORIENTATION_H_

#include <cstdint>
#include <span>

#include "core/ops/image/image.h"
#include "core/ops/image/matrix3.h"
#include "core/ops/schema/operator.h"

namespace tenon {

// The source's axes are reversed first, and swapped afterwards.
struct Orientation {
  static Orientation Turned(int64_t clockwise);
  // What makes a frame upright, from the attributes below.
  static Orientation OfSensor(const Operator& op);

  ImageSize ResultSize(ImageSize source) const {
    return swap ? ImageSize{source.width, source.height} : source;
  }
  // From the result's points, with whole numbers at the pixels' edges.
  Matrix3 ToSource(ImageSize source) const;

  bool reverse_rows = false;
  bool reverse_columns = false;
  bool swap = false;
};

inline constexpr AttributeSpec kTurnsAttribute = {"turns", AttributeType::kInt, "0"};
inline constexpr AttributeSpec kMirrorAttribute = {"mirror", AttributeType::kInt, "0"};

std::span<const OpDef> OrientationOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_ORIENTATION_H_
