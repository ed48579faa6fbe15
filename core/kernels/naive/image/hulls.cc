// ConvexHull by Andrew's monotone chain, and MinAreaRect by turning calipers around the hull.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>
#include <utility>

#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

struct Point {
  bool operator==(const Point&) const = default;
  bool operator<(Point other) const { return x < other.x || (x == other.x && y < other.y); }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  double Dot(Point other) const { return x * other.x + y * other.y; }
  // A quarter turn clockwise, as y points down.
  Point Turned() const { return {-y, x}; }

  double x;
  double y;
};

// In pieces, so that it can stop between them. `spare` is as long as `points`.
void Sort(std::span<Point> points, Point* spare) {
  constexpr size_t kPiece = 4096;
  const auto at = [&](size_t i) { return points.data() + std::min(i, points.size()); };
  for (size_t i = 0; i < points.size() && !ShouldStop(at(i + kPiece) - at(i)); i += kPiece)
    std::sort(at(i), at(i + kPiece));
  for (size_t length = kPiece; length < points.size(); length *= 2) {
    for (size_t i = 0; i < points.size() && !ShouldStop(static_cast<int64_t>(length));
         i += 2 * length) {
      Point* end = std::merge(at(i), at(i + length), at(i + length), at(i + 2 * length), spare);
      std::copy(spare, end, at(i));
    }
  }
}

// Clockwise from the leftmost. `corners` is twice as long as `points`.
std::span<const Point> Hull(std::span<Point> points, Point* corners) {
  Sort(points, corners);
  points = points.first(std::unique(points.begin(), points.end()) - points.begin());
  if (points.size() < 3) return points;
  size_t count = 0;
  const auto extend = [&](Point point, size_t fixed) {
    while (count > fixed &&
           (corners[count - 1] - corners[count - 2]).Turned().Dot(point - corners[count - 1]) <= 0)
      --count;
    corners[count++] = point;
  };
  for (const Point point : points) extend(point, 1);
  const size_t upper = count;
  for (size_t i = points.size() - 1; i-- > 0;) extend(points[i], upper);
  // Rounding might put a point on both chains.
  return {corners, std::min(count - 1, points.size())};
}

ByteCount HullBytes(const Problem& problem) {
  return 3 * problem.inputs[0].shape[0] * sizeof(Point);
}

absl::Status ForEachHull(
    const KernelArgs& args,
    absl::FunctionRef<absl::Status(int64_t set, std::span<const Point> hull)> visit) {
  const View& given = args.inputs[0];
  const int64_t total = given.shape[0];
  auto* const points = reinterpret_cast<Point*>(args.workspace);
  for (int64_t i = 0; i < total && !ShouldStop(); ++i) {
    const float* point = given.as<float>() + i * given.strides[0];
    points[i] = {point[0], point[given.strides[1]]};
    if (!std::isfinite(points[i].x + points[i].y))
      return InvalidError("point ", i, " must be finite, got ", points[i].x, ", ", points[i].y);
  }
  const Integers lengths(args.inputs[1]);
  const int64_t sets = lengths.view().present() ? lengths.view().shape[0] : 1;
  int64_t first = 0;
  for (int64_t set = 0; set < sets; ++set) {
    if (ShouldStop()) return absl::OkStatus();
    const int64_t length = lengths.GetOr({set}, total);
    if (length < 0 || length > total - first) {
      return InvalidError("set ", set, " has a length of ", length, ", but ", total - first,
                          " points are left");
    }
    TENON_RETURN_IF_ERROR(visit(set, Hull(std::span(points + first, length), points + total)));
    first += length;
  }
  if (first == total) return absl::OkStatus();
  return InvalidError("the lengths must add up to the ", total, " points, got ", first);
}

absl::Status RunConvexHull(const KernelArgs& args) {
  auto* const corners = args.outputs[0].as<float>();
  int64_t count = 0;
  TENON_RETURN_IF_ERROR(ForEachHull(args, [&](int64_t set, std::span<const Point> hull) {
    for (const Point corner : hull) {
      corners[2 * count] = static_cast<float>(corner.x);
      corners[2 * count++ + 1] = static_cast<float>(corner.y);
    }
    if (args.outputs.size() > 1)
      args.outputs[1].as<int32_t>()[set] = static_cast<int32_t>(hull.size());
    return absl::OkStatus();
  }));
  args.outputs[0].shape[0] = count;
  return absl::OkStatus();
}

// The centre's x and y, the width, the height and the angle. One side lies along one of the hull's.
std::array<double, 5> LeastRectangle(std::span<const Point> hull) {
  const size_t count = hull.size();
  const auto after = [&](size_t corner) { return corner + 1 == count ? 0 : corner + 1; };
  Point centre = hull[0];
  Point direction = {1, 0};
  Point size = {0, 0};
  double least = std::numeric_limits<double>::infinity();
  std::array<size_t, 3> calipers{};  // The farthest corners ahead, across and behind.
  for (size_t i = 0; i < count && count > 1 && !ShouldStop(); ++i) {
    const Point side = hull[after(i)] - hull[i];
    std::array<double, 3> reach{};
    Point toward = side;
    for (size_t k = 0; k < 3; ++k, toward = toward.Turned()) {
      size_t& corner = calipers[k];
      if (i == 0 && k > 0) corner = calipers[k - 1];
      for (size_t steps = 0; steps < count && toward.Dot(hull[after(corner)] - hull[corner]) >= 0;
           ++steps)
        corner = after(corner);
      reach[k] = toward.Dot(hull[corner] - hull[i]) / side.Dot(side);
    }
    const auto [ahead, across, behind] = reach;
    const double area = (ahead + behind) * across * side.Dot(side);
    if (!(area < least)) continue;
    least = area;
    direction = side;
    const double length = std::sqrt(side.Dot(side));
    size = {(ahead + behind) * length, across * length};
    centre = {hull[i].x + (side.x * (ahead - behind) - side.y * across) / 2,
              hull[i].y + (side.y * (ahead - behind) + side.x * across) / 2};
  }
  // The width is the side that is nearer to level.
  while (direction.y > direction.x || direction.y <= -direction.x) {
    direction = direction.Turned();
    std::swap(size.x, size.y);
  }
  const double degrees = std::atan2(direction.y, direction.x) * 180 / std::numbers::pi;
  return {centre.x, centre.y, std::abs(size.x), std::abs(size.y), degrees + 0.0};
}

absl::Status RunMinAreaRect(const KernelArgs& args) {
  const Reals rectangles(args.outputs[0]);
  const Dims& strides = rectangles.view().strides;
  return ForEachHull(args, [&](int64_t set, std::span<const Point> hull) {
    if (hull.empty()) return InvalidError("set ", set, " has no points, and so no rectangle");
    const std::array<double, 5> numbers = LeastRectangle(hull);
    for (int64_t i = 0; i < 5; ++i) rectangles.Store(set * strides[0] + i * strides[1], numbers[i]);
    return absl::OkStatus();
  });
}

constexpr Algorithm kHullAlgorithms[] = {
    {.name = kName,
     .operators = {"ConvexHull"},
     .attributes = kAttributes,
     .create = WithScratch<HullBytes, RunConvexHull>},
    {.name = kName,
     .operators = {"MinAreaRect"},
     .attributes = kAttributes,
     .create = WithScratch<HullBytes, RunMinAreaRect>},
};

}  // namespace

std::span<const Algorithm> HullAlgorithms() { return kHullAlgorithms; }

}  // namespace tenon::naive
