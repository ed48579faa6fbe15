#include "core/ops/detection.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/elements.h"
#include "core/kernels/naive/families.h"
#include "core/kernels/naive/indices.h"

namespace tenon::naive {
namespace {

struct Box {
  std::array<double, 2> low;
  std::array<double, 2> high;
  double Area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
};

Box ReadBox(const Reals& boxes, int64_t batch, int64_t index, bool centred) {
  Box box{};
  for (int axis = 0; axis < 2; ++axis) {
    const double a = boxes.Get({batch, index, axis});
    const double b = boxes.Get({batch, index, axis + 2});
    box.low[axis] = centred ? a - b / 2 : std::min(a, b);
    box.high[axis] = centred ? a + b / 2 : std::max(a, b);
  }
  return box;
}

// Rounded to f32, so that a threshold that is meant to equal it does.
float IntersectionOverUnion(const Box& a, const Box& b) {
  double shared = 1;
  for (int axis = 0; axis < 2; ++axis) {
    shared *=
        std::max(std::min(a.high[axis], b.high[axis]) - std::max(a.low[axis], b.low[axis]), 0.0);
  }
  return shared > 0 ? static_cast<float>(shared / (a.Area() + b.Area() - shared)) : 0;
}

size_t CandidateBytes(const Problem& problem) {
  return problem.inputs[1].shape[2] * sizeof(int64_t);
}

absl::Status RunSuppression(const KernelArgs& args) {
  const int64_t most = args.problem.params<SuppressionParams>().most_per_class;
  const bool centred = args.problem.op->Flag("center_point_box");
  const Reals boxes(args.inputs[0]);
  const Reals scores(args.inputs[1]);
  const double most_overlap = args.inputs[3].present() ? Reals(args.inputs[3]).Load(0) : 0;
  const double least_score = args.inputs[4].present() ? Reals(args.inputs[4]).Load(0)
                                                      : -std::numeric_limits<double>::infinity();
  auto* const candidates = reinterpret_cast<int64_t*>(args.workspace);
  auto* const selected = args.outputs[0].as<int64_t>();
  if (most == 0) return absl::OkStatus();
  int64_t rows = 0;
  ForEachIndex(scores.view().shape.slice(0, 2), [&](const Dims& group) {
    const auto score = [&](int64_t box) { return scores.Get({group[0], group[1], box}); };
    int64_t* end = candidates;
    for (int64_t box = 0; box < scores.view().shape[2]; ++box) {
      if (score(box) > least_score) *end++ = box;
    }
    std::sort(candidates, end, [&](int64_t a, int64_t b) {
      return score(a) != score(b) ? score(a) > score(b) : a < b;
    });
    const int64_t first_row = rows;
    for (const int64_t* next = candidates; next != end && rows - first_row < most; ++next) {
      const Box box = ReadBox(boxes, group[0], *next, centred);
      bool suppressed = false;
      for (int64_t row = first_row; row < rows && !suppressed; ++row) {
        suppressed = IntersectionOverUnion(box, ReadBox(boxes, group[0], selected[3 * row + 2],
                                                        centred)) > most_overlap;
      }
      if (!suppressed) std::ranges::copy(Dims{group[0], group[1], *next}, selected + 3 * rows++);
    }
  });
  args.outputs[0].shape[0] = rows;
  return absl::OkStatus();
}

// The samples of one output pixel along one axis.
class Bin {
 public:
  Bin(const Operator& op, double from, double to, int64_t bins, int64_t bin, int64_t length)
      : length_(length) {
    const bool half_pixel = op.String("coordinate_transformation_mode") == "half_pixel";
    const double scale = op.Float("spatial_scale");
    const double extent = (to - from) * scale;
    const double size = (half_pixel ? extent : std::max(extent, 1.0)) / static_cast<double>(bins);
    const int64_t ratio = op.Int("sampling_ratio");
    count = ratio > 0 ? static_cast<double>(ratio)
                      : std::max(std::ceil(static_cast<float>(size)), 0.0F);
    step_ = size / count;
    start_ = from * scale - (half_pixel ? 0.5 : 0) + static_cast<double>(bin) * size + step_ / 2;
    end = std::isfinite(count) ? ConvertElement<int64_t>(count) : 0;
    // However wild a region is, only the samples near the source are visited.
    if (step_ > 0) {
      begin = std::clamp<int64_t>(ConvertElement<int64_t>((-1 - start_) / step_), 0, end);
      end = std::clamp<int64_t>(
          ConvertElement<int64_t>((static_cast<double>(length) - start_) / step_ + 2), begin, end);
    }
  }

  struct Taps {
    std::array<int64_t, 2> index;
    std::array<double, 2> weight;  // Zeros for a sample more than a pixel outside.
  };

  Taps At(int64_t sample) const {
    const double position = start_ + static_cast<double>(sample) * step_;
    if (!(position >= -1 && position <= static_cast<double>(length_))) return {};
    const double inside = std::clamp(position, 0.0, static_cast<double>(length_ - 1));
    const auto low = static_cast<int64_t>(inside);
    const double fraction = inside - static_cast<double>(low);
    return {{low, std::min(low + 1, length_ - 1)}, {1 - fraction, fraction}};
  }

  double count;
  int64_t begin = 0;
  int64_t end;

 private:
  int64_t length_;
  double start_;
  double step_;
};

absl::Status RunRoiAlign(const KernelArgs& args) {
  const Operator& op = *args.problem.op;
  const Reals x(args.inputs[0]);
  const Reals regions(args.inputs[1]);
  const Integers images(args.inputs[2]);
  const Reals y(args.outputs[0]);
  const Dims& shape = x.view().shape;
  const bool maximum = op.String("mode") == "max";
  TENON_RETURN_IF_ERROR(CheckIndices(images.view(), shape, 0));
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const auto corner = [&](int64_t which) { return regions.Get({index[0], which}); };
    const Bin rows(op, corner(1), corner(3), y.view().shape[2], index[2], shape[2]);
    const Bin columns(op, corner(0), corner(2), y.view().shape[3], index[3], shape[3]);
    const int64_t image = FromStart(images.Get({index[0]}), shape[0]);
    const double samples = rows.count * columns.count;
    const double visited = static_cast<double>(rows.end - rows.begin) *
                           static_cast<double>(columns.end - columns.begin);
    double sum = 0;
    double largest =
        visited > 0 && visited == samples ? -std::numeric_limits<double>::infinity() : 0;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = columns.begin; column < columns.end; ++column) {
        const Bin::Taps down = rows.At(row);
        const Bin::Taps across = columns.At(column);
        for (int tap = 0; tap < 4; ++tap) {
          const double term = down.weight[tap / 2] * across.weight[tap % 2] *
                              x.Get({image, index[1], down.index[tap / 2], across.index[tap % 2]});
          sum += term;
          largest = std::max(largest, term);  // ONNX takes the largest weighted tap.
        }
      }
    }
    y.Set(index, maximum ? largest : sum / std::max(samples, 1.0));
  });
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName,
     .operators = {"NonMaxSuppression"},
     .attributes = kAttributes,
     .create = WithScratch<CandidateBytes, RunSuppression>},
    {.name = kName, .operators = {"RoiAlign"}, .attributes = kAttributes, .run = RunRoiAlign},
};

}  // namespace

std::span<const Algorithm> DetectionAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
