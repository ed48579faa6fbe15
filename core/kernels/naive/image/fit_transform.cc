// Least squares on points that are first centred and scaled, as Hartley advises. A perspective
// transform starts from the linear equations, and Gauss-Newton steps then shorten the distances.
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/image/geometry.h"
#include "core/ops/image/matrix3.h"

namespace tenon::naive {
namespace {

using Unknowns = std::array<double, 8>;

// Points that f32 has rounded off a line are still on it.
constexpr double kLeastSpread = 1e-5;
constexpr int kMostSteps = 20;

class NormalEquations {
 public:
  explicit NormalEquations(size_t unknowns) : size_(unknowns) {}

  void Add(const Unknowns& factors, double value) {
    ++equations_;
    for (size_t i = 0; i < size_; ++i) {
      for (size_t j = i; j < size_; ++j) matrix_[i][j] += factors[i] * factors[j];
      values_[i] += factors[i] * value;
    }
  }

  // The matrix is symmetric and positive, so elimination needs no exchanges.
  std::optional<Unknowns> Solve() && {
    for (size_t i = 0; i < size_; ++i) {
      if (!(matrix_[i][i] > kLeastSpread * kLeastSpread * equations_)) return std::nullopt;
      for (size_t row = i + 1; row < size_; ++row) {
        const double share = matrix_[i][row] / matrix_[i][i];
        for (size_t j = row; j < size_; ++j) matrix_[row][j] -= share * matrix_[i][j];
        values_[row] -= share * values_[i];
      }
    }
    for (size_t i = size_; i-- > 0;) {
      for (size_t j = i + 1; j < size_; ++j) values_[i] -= matrix_[i][j] * values_[j];
      values_[i] /= matrix_[i][i];
    }
    return values_;
  }

 private:
  size_t size_;
  double equations_ = 0;
  std::array<Unknowns, 8> matrix_{};
  Unknowns values_{};
};

// One set, with its centroid at 0 and a mean squared distance of 1 from there.
class PointSet {
 public:
  PointSet(const View& sets, int64_t index)
      : sets_(sets), first_(sets.as<float>() + (sets.shape[0] == 1 ? 0 : index) * sets.strides[0]) {
    std::array<double, 2> sums{};
    for (int64_t i = 0; i < size() && !ShouldStop(); ++i) {
      for (int axis = 0; axis < 2; ++axis) sums[axis] += (*this)[i][axis];
    }
    centroid_ = {sums[0] / static_cast<double>(size()), sums[1] / static_cast<double>(size())};
    double squares = 0;
    for (int64_t i = 0; i < size() && !ShouldStop(); ++i) {
      for (const double offset : (*this)[i]) squares += offset * offset;
    }
    scale_ = 1 / std::sqrt(squares / static_cast<double>(size()));
  }

  int64_t size() const { return sets_.shape[1]; }
  std::array<double, 2> operator[](int64_t i) const {
    const float* point = first_ + i * sets_.strides[1];
    return {(point[0] - centroid_[0]) * scale_, (point[sets_.strides[2]] - centroid_[1]) * scale_};
  }

  Matrix3 Normalising() const {
    return {{scale_, 0, -scale_ * centroid_[0], 0, scale_, -scale_ * centroid_[1], 0, 0, 1}};
  }
  Matrix3 Restoring() const {
    return {{1 / scale_, 0, centroid_[0], 0, 1 / scale_, centroid_[1], 0, 0, 1}};
  }

 private:
  const View& sets_;
  const float* first_;
  std::array<double, 2> centroid_{};
  double scale_ = 1;
};

std::optional<Matrix3> LinearFit(TransformKind kind, const PointSet& from, const PointSet& to) {
  const bool similar = kind == TransformKind::kSimilarity;
  NormalEquations equations(4 + 2 * static_cast<size_t>(kind));
  for (int64_t i = 0; i < from.size() && !ShouldStop(); ++i) {
    const auto [x, y] = from[i];
    const auto [u, v] = to[i];
    equations.Add(similar ? Unknowns{x, -y, 1, 0} : Unknowns{x, y, 1, 0, 0, 0, -u * x, -u * y}, u);
    equations.Add(similar ? Unknowns{y, x, 0, 1} : Unknowns{0, 0, 0, x, y, 1, -v * x, -v * y}, v);
  }
  const std::optional<Unknowns> solution = std::move(equations).Solve();
  if (!solution) return std::nullopt;
  const Unknowns& h = *solution;
  if (similar) return Matrix3{{h[0], -h[1], h[2], h[1], h[0], h[3], 0, 0, 1}};
  return Matrix3{{h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7], 1}};
}

Matrix3 Refined(Matrix3 best, const PointSet& from, const PointSet& to) {
  double least = HUGE_VAL;
  Matrix3 tried = best;
  for (int step = 0; step < kMostSteps; ++step) {
    NormalEquations equations(8);
    double squares = 0;
    for (int64_t i = 0; i < from.size() && !ShouldStop(); ++i) {
      const auto [wu, wv, w] = tried.Apply(from[i][0], from[i][1]);
      const auto [x, y, one, u, v] =
          std::array{from[i][0] / w, from[i][1] / w, 1 / w, wu / w, wv / w};
      const auto [miss_u, miss_v] = std::array{to[i][0] - u, to[i][1] - v};
      equations.Add({x, y, one, 0, 0, 0, -u * x, -u * y}, miss_u);
      equations.Add({0, 0, 0, x, y, one, -v * x, -v * y}, miss_v);
      squares += miss_u * miss_u + miss_v * miss_v;
    }
    if (!(squares < least * (1 - 1e-12))) break;
    least = squares;
    best = tried;
    const Unknowns change = std::move(equations).Solve().value_or(Unknowns{});
    for (size_t i = 0; i < change.size(); ++i) tried.m[i] += change[i];
  }
  return best;
}

bool Flattens(const Matrix3& matrix) {
  const auto& [a, b, c, d, e, f, g, h, i] = matrix.m;
  return !(std::abs(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)) >
           kLeastSpread);
}

absl::Status RunFitTransform(const KernelArgs& args) {
  const auto kind = args.problem.op->Choice<TransformKind>("kind");
  const Reals matrices(args.outputs[0]);
  const Dims& strides = matrices.view().strides;
  for (int64_t n = 0; n < matrices.view().shape[0] && !ShouldStop(); ++n) {
    const PointSet from(args.inputs[0], n);
    const PointSet to(args.inputs[1], n);
    std::optional<Matrix3> fit = LinearFit(kind, from, to);
    if (fit && kind == TransformKind::kPerspective && from.size() > 4)
      fit = Refined(*fit, from, to);
    if (!fit || Flattens(*fit)) {
      return InvalidError("the points of set ", n, " decide no ", args.problem.op->String("kind"),
                          " transform: they coincide, lie on a line or are not finite");
    }
    const Matrix3 whole = to.Restoring() * *fit * from.Normalising();
    const double divisor = std::abs(whole.m[8]) > kLeastSpread ? whole.m[8] : 1;
    for (int64_t i = 0; i < 3 * matrices.view().shape[1]; ++i)
      matrices.Store(n * strides[0] + i / 3 * strides[1] + i % 3 * strides[2],
                     whole.m[i] / divisor);
  }
  return absl::OkStatus();
}

constexpr Algorithm kFitAlgorithms[] = {
    {.name = kName,
     .operators = {"FitTransform"},
     .attributes = kAttributes,
     .run = RunFitTransform},
};

}  // namespace

std::span<const Algorithm> FitAlgorithms() { return kFitAlgorithms; }

}  // namespace tenon::naive
