// The 3x3 matrices of warps and cameras. They describe an operator's work as attributes would, but
// arrive as tensors, so reading and inverting them belongs to the definition.
#ifndef TENON_CORE_OPS_IMAGE_MATRIX3_H_
#define TENON_CORE_OPS_IMAGE_MATRIX3_H_

#include <array>
#include <optional>

#include "core/tensor/view.h"

namespace tenon {

// Where whole coordinates lie in a pixel. In the order of the attribute's choices.
enum class Origin { kCentres, kEdges };

struct Matrix3 {
  // The matrix in the view's last two axes, `offset` elements in. With two rows, the last is 0 0 1.
  static Matrix3 Read(const View& view, int64_t offset = 0);

  Matrix3 operator*(const Matrix3& other) const;
  std::array<double, 3> Apply(double x, double y) const;  // To (x, y, 1).

  // The same mapping between two images, for coordinates that count from elsewhere.
  Matrix3 Recounted(Origin from, Origin to) const;
  std::array<float, 9> ToFloats() const;
  // In f32.
  bool IsFinite() const;

  // Empty if it is not finite, or is singular to within the rounding of f32 entries.
  std::optional<Matrix3> Inverse() const;

  std::array<double, 9> m = {1, 0, 0, 0, 1, 0, 0, 0, 1};  // Row-major.
};

}  // namespace tenon

#endif  // TENON_CORE_OPS_IMAGE_MATRIX3_H_
