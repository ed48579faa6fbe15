#include "core/ops/image/preprocess.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/stopping.h"
#include "core/kernels/naive/image/frame.h"

namespace tenon::naive {
namespace {

void AddTo(Color& sum, double weight, const Color& color) {
  for (size_t c = 0; c < sum.size(); ++c) sum[c] += weight * color[c];
}

// One frame, as it looks through the map if there is one, and upright.
struct Source {
  Color Padding() const { return {params.pad_value[0], params.pad_value[1], params.pad_value[2]}; }

  Color At(int64_t y, int64_t x) const {
    if (params.orientation.swap) std::swap(y, x);
    if (params.orientation.reverse_rows) y = params.source.height - 1 - y;
    if (params.orientation.reverse_columns) x = params.source.width - 1 - x;
    const View& map = inputs[PreprocessParams::kMap];
    if (!map.present()) return ColorAt(params.color, inputs, frame, y, x);
    return Between(map.as<float>()[map.OffsetOf({0, y, x, 1})],
                   map.as<float>()[map.OffsetOf({0, y, x, 0})]);
  }

  Color Between(double y, double x) const {
    const auto last_y = static_cast<double>(params.color.height - 1);
    const auto last_x = static_cast<double>(params.color.width - 1);
    if (!(y >= -0.5 && y <= last_y + 0.5 && x >= -0.5 && x <= last_x + 0.5)) return Padding();
    Color sum = {};
    for (const double row : {std::floor(y), std::floor(y) + 1}) {
      for (const double column : {std::floor(x), std::floor(x) + 1}) {
        AddTo(sum, (1 - std::abs(y - row)) * (1 - std::abs(x - column)),
              ColorAt(params.color, inputs, frame, std::llround(std::clamp(row, 0.0, last_y)),
                      std::llround(std::clamp(column, 0.0, last_x))));
      }
    }
    return sum;
  }

  // In f32, because the warps' definition says where each rounding happens.
  Color Warped(int64_t y, int64_t x) const {
    const auto row_sum = [&](size_t row) {
      const float* m = &warp[3 * row];
      return (m[0] * static_cast<float>(x) + m[1] * static_cast<float>(y)) + m[2];
    };
    const auto [frame_x, frame_y] = params.PointInFrame(
        inputs[PreprocessParams::kMap], row_sum(0) / row_sum(2), row_sum(1) / row_sum(2));
    return Between(frame_y, frame_x);
  }

  Color Resampled(const Placement& placement, int64_t y, int64_t x) {
    if (!placement.y.Covers(y) || !placement.x.Covers(x)) return Padding();
    if (inputs[PreprocessParams::kMatrices].present()) return Warped(y, x);
    placement.y.filter.TapsOf(y - placement.y.begin, rows);
    placement.x.filter.TapsOf(x - placement.x.begin, columns);
    Color sum = {};
    for (int64_t i = 0; i < std::ssize(rows.weights); ++i) {
      if (ShouldStop(std::ssize(columns.weights))) break;
      for (int64_t j = 0; j < std::ssize(columns.weights); ++j) {
        AddTo(sum, rows.weights[i] * columns.weights[j], At(rows.first + i, columns.first + j));
      }
    }
    return sum;
  }

  const PreprocessParams& params;
  std::span<const View> inputs;
  int64_t frame;
  std::array<float, 9> warp;
  FilterTaps rows{};
  FilterTaps columns{};
};

absl::Status RunPreprocess(const KernelArgs& args) {
  const auto& params = args.problem.params<PreprocessParams>();
  TENON_RETURN_IF_ERROR(params.CheckMatrices(args.inputs));
  const View& batch = args.outputs[0];
  const ImageLayout image = ImageLayout::Of(batch, params.format);
  for (int64_t n = 0; n < image.batch; ++n) {
    const Placement& placement = params.placements[n];
    Source source{params, args.inputs, placement.frame, params.WarpOf(args.inputs, n)};
    for (int64_t y = 0; y < image.height; ++y) {
      for (int64_t x = 0; x < image.width; ++x) {
        if (ShouldStop()) return absl::OkStatus();
        const Color color = source.Resampled(placement, y, x);
        const int64_t pixel =
            n * image.batch_stride + y * image.row_stride + x * image.column_stride;
        for (int64_t c = 0; c < image.channels; ++c) {
          const double value =
              (std::clamp(color[c], 0.0, 255.0) - params.mean[c]) * params.scale[c];
          StorePixel(batch, pixel + image.ChannelOffset(c), value);
        }
      }
    }
  }
  if (args.outputs.size() > 1) params.WriteTransforms(args.inputs, args.outputs[1]);
  return absl::OkStatus();
}

constexpr Algorithm kPreprocessAlgorithms[] = {
    {.name = kName, .operators = {"Preprocess"}, .attributes = kAttributes, .run = RunPreprocess},
};

}  // namespace

std::span<const Algorithm> PreprocessAlgorithms() { return kPreprocessAlgorithms; }

}  // namespace tenon::naive
