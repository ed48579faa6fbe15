#include "core/ops/image/maps.h"

#include <array>
#include <cmath>
#include <limits>

#include "core/base/os/trigonometry.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/image/matrix3.h"

namespace tenon::naive {
namespace {

// In OpenCV's order. Those that are not given are 0.
using Coefficients = std::array<double, 14>;
using Ray = std::array<double, 3>;

// On the plane at distance 1 from the lens.
struct Point {
  double x = 0;
  double y = 0;
};

// Projects onto a sensor that is tilted about the x axis and then the y axis.
Matrix3 SensorTilt(double about_x, double about_y) {
  const double cx = os::Cos(about_x);
  const double sx = os::Sin(about_x);
  const double cy = os::Cos(about_y);
  const double sy = os::Sin(about_y);
  const Matrix3 turn =
      Matrix3{{cy, 0, -sy, 0, 1, 0, sy, 0, cy}} * Matrix3{{1, 0, 0, 0, cx, sx, 0, -sx, cx}};
  return Matrix3{{turn.m[8], 0, -turn.m[2], 0, turn.m[8], -turn.m[5], 0, 0, 1}} * turn;
}

Point ThroughPinhole(const Ray& ray, const Coefficients& coefficients, const Matrix3& tilt) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tilt_x, tilt_y] = coefficients;
  const double x = ray[0] / ray[2];
  const double y = ray[1] / ray[2];
  const double r2 = x * x + y * y;
  const double radial =
      (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  const Ray tilted =
      tilt.Apply(x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
                 y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + r2 * s4));
  return {tilted[0] / tilted[2], tilted[1] / tilted[2]};
}

Point ThroughFisheye(const Ray& ray, const Coefficients& k) {
  // Remap gives the border value for what lies behind the camera.
  constexpr double kNowhere = -std::numeric_limits<double>::infinity();
  if (ray[2] <= 0) return {kNowhere, kNowhere};
  const double off_axis = std::hypot(ray[0], ray[1]);
  if (off_axis == 0) return {};
  const double angle = std::atan2(off_axis, ray[2]);
  const double a2 = angle * angle;
  const double radius = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
  return {ray[0] * radius / off_axis, ray[1] * radius / off_axis};
}

absl::Status CheckFinite(const KernelArgs& args, size_t input) {
  const Reals values(args.inputs[input]);
  bool finite = true;
  if (values.view().present()) {
    ForEachIndex(values.view().shape,
                 [&](const Dims& i) { finite &= std::isfinite(values.Get(i)); });
  }
  if (finite) return absl::OkStatus();
  return InvalidError("input '", args.problem.op->def().input(input).name,
                      "' must be finite, but holds a NaN or an infinity");
}

absl::Status RunUndistortMap(const KernelArgs& args) {
  for (size_t i = 0; i < args.inputs.size(); ++i) TENON_RETURN_IF_ERROR(CheckFinite(args, i));
  const Matrix3 camera = Matrix3::Read(args.inputs[0]);
  const Matrix3 ideal = args.inputs[2].present() ? Matrix3::Read(args.inputs[2]) : camera;
  const Matrix3 rotation = args.inputs[3].present() ? Matrix3::Read(args.inputs[3]) : Matrix3();
  const std::optional<Matrix3> to_ray = (ideal * rotation).Inverse();
  if (!to_ray || !camera.Inverse()) {
    return InvalidError(
        "the camera matrices and the rotation must be invertible, but one is singular");
  }
  Coefficients coefficients{};
  const Reals given(args.inputs[1]);
  size_t count = 0;
  ForEachIndex(given.view().shape, [&](const Dims& i) { coefficients[count++] = given.Get(i); });
  const Matrix3 tilt = SensorTilt(coefficients[12], coefficients[13]);
  const bool fisheye = args.problem.op->Choice<LensModel>("model") == LensModel::kFisheye;

  const Reals map(args.outputs[0]);
  ForEachIndex(args.threads, map.view().shape.slice(1, 3), [&](const Dims& pixel) {
    const Ray ray = to_ray->Apply(static_cast<double>(pixel[1]), static_cast<double>(pixel[0]));
    const Point seen =
        fisheye ? ThroughFisheye(ray, coefficients) : ThroughPinhole(ray, coefficients, tilt);
    map.Set({0, pixel[0], pixel[1], 0}, camera.m[0] * seen.x + camera.m[2]);
    map.Set({0, pixel[0], pixel[1], 1}, camera.m[4] * seen.y + camera.m[5]);
  });
  return absl::OkStatus();
}

absl::Status RunJoinMap(const KernelArgs& args) {
  const View& map = args.outputs[0];
  const Dims points = map.shape.slice(0, 3);
  const std::array planes = {Broadcast(args.inputs[0], points), Broadcast(args.inputs[1], points)};
  ForEachIndex(args.threads, map.shape, [&](const Dims& index) {
    CopyElement(planes[index[3]], index.slice(0, 3), map, index);
  });
  return absl::OkStatus();
}

absl::Status RunToRawFrame(const KernelArgs& args) {
  const Reals points(args.inputs[0]);
  const Reals raw(args.outputs[0]);
  const View& map = args.inputs[1];
  ForEachIndex(points.view().shape.slice(0, 1), [&](const Dims& i) {
    auto [x, y, one] =
        args.problem.params<Matrix3>().Apply(points.Get({i[0], 0}), points.Get({i[0], 1}));
    if (map.present()) {
      // A map counts from the pixels' centres.
      const std::array seen =
          MapAt(map, ConvertElement<float>(x - 0.5), ConvertElement<float>(y - 0.5));
      x = seen[0] + 0.5;
      y = seen[1] + 0.5;
    }
    raw.Set({i[0], 0}, x);
    raw.Set({i[0], 1}, y);
  });
  return absl::OkStatus();
}

constexpr Algorithm kMapAlgorithms[] = {
    {.name = kName, .operators = {"ToRawFrame"}, .attributes = kAttributes, .run = RunToRawFrame},
    {.name = kName, .operators = {"JoinMap"}, .attributes = kAttributes, .run = RunJoinMap},
    {.name = kName,
     .operators = {"UndistortMap"},
     .attributes = kAttributes,
     .run = RunUndistortMap},
};

}  // namespace

std::span<const Algorithm> MapAlgorithms() { return kMapAlgorithms; }

}  // namespace tenon::naive
