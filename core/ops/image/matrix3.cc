#include "core/ops/image/matrix3.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/tensor/element.h"

namespace tenon {

Matrix3 Matrix3::Read(const View& view, int64_t offset) {
  const ElementLoader<double> load = LoaderFor<double>(view.dtype);
  const int axis = view.rank() - 2;
  Matrix3 matrix;
  for (int64_t i = 0; i < 3 * view.shape[axis]; ++i) {
    matrix.m[i] =
        load(view.data, offset + i / 3 * view.strides[axis] + i % 3 * view.strides[axis + 1]);
  }
  return matrix;
}

Matrix3 Matrix3::operator*(const Matrix3& other) const {
  Matrix3 product = {{}};
  for (int i = 0; i < 9; ++i) {
    for (int k = 0; k < 3; ++k) product.m[i] += m[i / 3 * 3 + k] * other.m[k * 3 + i % 3];
  }
  return product;
}

std::array<double, 3> Matrix3::Apply(double x, double y) const {
  return {m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5], m[6] * x + m[7] * y + m[8]};
}

Matrix3 Matrix3::Recounted(Origin from, Origin to) const {
  if (from == to) return *this;
  const auto shift = [](double by) { return Matrix3{{1, 0, by, 0, 1, by, 0, 0, 1}}; };
  const double half = to == Origin::kEdges ? 0.5 : -0.5;
  return shift(half) * *this * shift(-half);
}

std::array<float, 9> Matrix3::ToFloats() const {
  std::array<float, 9> floats{};
  std::ranges::transform(m, floats.begin(), ConvertElement<float, double>);
  return floats;
}

bool Matrix3::IsFinite() const {
  return std::ranges::all_of(ToFloats(), [](float entry) { return std::isfinite(entry); });
}

std::optional<Matrix3> Matrix3::Inverse() const {
  const auto at = [&](int row, int column) { return m[row % 3 * 3 + column % 3]; };
  double determinant = 0;
  double magnitude = 0;
  for (int column = 0; column < 3; ++column) {
    const double falling = at(0, column) * at(1, column + 1) * at(2, column + 2);
    const double rising = at(0, column) * at(1, column + 2) * at(2, column + 1);
    determinant += falling - rising;
    magnitude += std::abs(falling) + std::abs(rising);
  }
  const bool regular = std::abs(determinant) > magnitude * std::numeric_limits<float>::epsilon();
  if (!regular) return std::nullopt;
  Matrix3 inverse;
  for (int i = 0; i < 9; ++i) {
    const int row = i % 3;
    const int column = i / 3;
    inverse.m[i] = (at(row + 1, column + 1) * at(row + 2, column + 2) -
                    at(row + 1, column + 2) * at(row + 2, column + 1)) /
                   determinant;
  }
  return inverse;
}

}  // namespace tenon
