#include "core/ops/image/components.h"

#include <algorithm>

#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/ops/image/contour_writer.h"

namespace tenon::naive {
namespace {

// Numbers the regions of the mask and of its background by flooding each in turn. A ring of
// background lies around the mask, so region 1 is the outside.
class Regions {
 public:
  static ByteCount Bytes(const Problem& problem) {
    const ImageLayout image =
        ImageLayout::Of(problem.inputs[0], problem.params<ComponentParams>().format);
    return 2 * (image.height + 2) * (image.width + 2) * sizeof(int32_t);
  }

  explicit Regions(const KernelArgs& args)
      : params_(args.problem.params<ComponentParams>()),
        mask_(args.inputs[0]),
        image_(ImageLayout::Of(mask_, params_.format)),
        pitch_(image_.width + 2),
        size_((image_.height + 2) * pitch_),
        numbers_(reinterpret_cast<int32_t*>(args.workspace)) {}

  // Calls `meet(x, y)` at each region's first pixel, and then `visit(x, y)` at each of its pixels.
  void Scan(absl::FunctionRef<void(int64_t x, int64_t y)> meet,
            absl::FunctionRef<void(int64_t x, int64_t y)> visit) {
    for (int64_t i = 0; i < size_ && !ShouldStop(); ++i) numbers_[i] = 0;
    int32_t* const waiting = numbers_ + size_;
    int32_t number = 0;
    for (int64_t first = 0; first < size_ && !ShouldStop(); ++first) {
      if (numbers_[first] != 0) continue;
      meet(first % pitch_ - 1, first / pitch_ - 1);
      numbers_[first] = ++number;
      waiting[0] = static_cast<int32_t>(first);
      for (int64_t count = 1; count > 0 && !ShouldStop();) {
        const int64_t x = waiting[--count] % pitch_ - 1;
        const int64_t y = waiting[count] / pitch_ - 1;
        visit(x, y);
        for (int64_t i = 0; i < 9; ++i) {
          const int64_t next_x = x + i % 3 - 1;
          const int64_t next_y = y + i / 3 - 1;
          if (!Joins(x, y, next_x, next_y) || numbers_[Place(next_x, next_y)] != 0) continue;
          numbers_[Place(next_x, next_y)] = number;
          waiting[count++] = static_cast<int32_t>(Place(next_x, next_y));
        }
      }
    }
  }

  bool IsSet(int64_t x, int64_t y) const {
    return IsInside(x, y, 0) && mask_.as<uint8_t>()[mask_.OffsetOf(Index(x, y))] != 0;
  }
  bool IsOutside(int64_t x, int64_t y) const { return numbers_[Place(x, y)] == 1; }
  Dims Index(int64_t x, int64_t y) const { return WithSize({0, 0, 0, 0}, params_.format, {y, x}); }

 private:
  int64_t Place(int64_t x, int64_t y) const { return (y + 1) * pitch_ + x + 1; }
  bool IsInside(int64_t x, int64_t y, int64_t margin) const {
    return x >= -margin && x < image_.width + margin && y >= -margin && y < image_.height + margin;
  }
  bool Joins(int64_t x, int64_t y, int64_t next_x, int64_t next_y) const {
    if (!IsInside(next_x, next_y, 1) || IsSet(next_x, next_y) != IsSet(x, y)) return false;
    return next_x == x || next_y == y || (params_.joins_corners && IsSet(x, y));
  }

  const ComponentParams& params_;
  const View& mask_;
  ImageLayout image_;
  int64_t pitch_;
  int64_t size_;
  int32_t* numbers_;
};

absl::Status RunComponents(const KernelArgs& args) {
  Regions regions(args);
  const Reals values(args.inputs[1]);
  const Integers labels(OptionalOutput(args, 1));
  if (labels.view().present()) Fill(labels.view(), {});
  const int64_t columns = args.outputs[0].shape[1];
  auto* const table = args.outputs[0].as<double>();
  int64_t count = 0;
  const auto meet = [&](int64_t x, int64_t y) {
    if (!regions.IsSet(x, y)) return;
    double* row = table + count++ * columns;
    std::fill_n(row, columns, 0);
    row[kLeftEdge] = static_cast<double>(x);
    row[kTopEdge] = static_cast<double>(y);
  };
  regions.Scan(meet, [&](int64_t x, int64_t y) {
    if (!regions.IsSet(x, y)) return;
    double* row = table + (count - 1) * columns;
    row[kLeftEdge] = std::min(row[kLeftEdge], static_cast<double>(x));
    row[kRightEdge] = std::max(row[kRightEdge], static_cast<double>(x + 1));
    row[kBottomEdge] = std::max(row[kBottomEdge], static_cast<double>(y + 1));
    row[kArea] += 1;
    row[kCentroidX] += static_cast<double>(x) + 0.5;
    row[kCentroidY] += static_cast<double>(y) + 0.5;
    if (values.view().present()) row[kMeanValue] += values.Get(regions.Index(x, y));
    if (labels.view().present()) labels.Set(regions.Index(x, y), count);
  });
  for (double* row = table; row < table + count * columns && !ShouldStop(); row += columns) {
    for (int64_t i = kCentroidX; i < columns; ++i) row[i] /= row[kArea];
  }
  args.outputs[0].shape[0] = count;
  return absl::OkStatus();
}

absl::Status RunContours(const KernelArgs& args) {
  Regions regions(args);
  ContourWriter writer(args.problem, args.inputs[0], args.outputs);
  const auto meet = [&](int64_t x, int64_t y) {
    if (regions.IsSet(x, y)) {
      writer.AddComponent(x, y, regions.IsOutside(x - 1, y));
    } else if (y >= 0) {
      writer.AddHole(x, y);
    }
  };
  regions.Scan(meet, [](int64_t /*x*/, int64_t /*y*/) {});
  writer.Finish();
  return absl::OkStatus();
}

constexpr Algorithm kComponentAlgorithms[] = {
    {.name = kName,
     .operators = {"ConnectedComponents"},
     .attributes = kAttributes,
     .create = WithScratch<Regions::Bytes, RunComponents>},
    {.name = kName,
     .operators = {"FindContours"},
     .attributes = kAttributes,
     .create = WithScratch<Regions::Bytes, RunContours>},
};

}  // namespace

std::span<const Algorithm> ComponentAlgorithms() { return kComponentAlgorithms; }

}  // namespace tenon::naive
