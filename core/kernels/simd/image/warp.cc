#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/point_rows.h"
#include "core/kernels/simd/image/sampler.h"
#include "core/ops/image/grid_sample.h"
#include "core/ops/image/warp.h"

namespace tenon::simd {
namespace {

// The fewest output elements that are worth a thread.
constexpr int64_t kGrainElements = 1 << 14;

// The classes below give the points of one image of the output, and the source that they lie in.

class MapPoints {
 public:
  static const SamplingParams& Sampling(const Problem& problem) {
    return problem.params<SamplingParams>();
  }
  static absl::Status Check(const KernelArgs& /*args*/) { return absl::OkStatus(); }

  MapPoints(const KernelArgs& args, int64_t output) : map_(args.inputs[1]), source_(output) {}

  int64_t source() const { return source_; }
  void Get(int64_t column, int64_t row, int count, Points& points) const {
    const Dims& strides = map_.strides;
    const int64_t image = map_.shape[0] == 1 ? 0 : source_;
    ReadPoints(map_.as<float>() + image * strides[0] + row * strides[1] + column * strides[2],
               strides[2], strides[3], count, points);
  }

 private:
  const View& map_;
  int64_t source_;
};

class GridPoints {
 public:
  static const SamplingParams& Sampling(const Problem& problem) {
    return problem.params<GridSampleParams>().sampling;
  }
  static absl::Status Check(const KernelArgs& /*args*/) { return absl::OkStatus(); }

  GridPoints(const KernelArgs& args, int64_t output)
      : grid_(args, output),
        shape_(args.inputs[0].shape),
        align_corners_(args.problem.params<GridSampleParams>().align_corners) {}

  int64_t source() const { return grid_.source(); }
  void Get(int64_t column, int64_t row, int count, Points& points) const {
    grid_.Get(column, row, count, points);
    DenormalizePoints(shape_[3], shape_[2], align_corners_, count, points);
  }

 private:
  MapPoints grid_;
  const Dims& shape_;
  bool align_corners_;
};

template <auto kTransform>
class MatrixPoints {
 public:
  static const SamplingParams& Sampling(const Problem& problem) {
    return problem.params<SamplingParams>();
  }
  static absl::Status Check(const KernelArgs& args) {
    return CheckWarps(*args.problem.op, args.inputs);
  }

  MatrixPoints(const KernelArgs& args, int64_t output)
      : warp_(WarpOf(*args.problem.op, args.inputs, output)) {}

  int64_t source() const { return warp_.source; }
  void Get(int64_t column, int64_t row, int count, Points& points) const {
    kTransform(warp_.matrix, column, row, count, points);
  }

 private:
  Warp warp_;
};

template <typename PointSource>
class SamplingKernel final : public Kernel {
 public:
  explicit SamplingKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const SamplingParams& params = PointSource::Sampling(problem);
    source_ = ImageLayout::Of(problem.inputs[0], params.format);
    target_ = ImageLayout::Of(problem.outputs[0], params.format);
    sampler_ = Sampler(problem.inputs[0].dtype, source_, target_, params);
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    TENON_RETURN_IF_ERROR(PointSource::Check(args));
    const int64_t height = target_.height;
    const int64_t grain = CeilDiv(kGrainElements, target_.width * target_.channels);
    args.threads.ParallelRanges(
        target_.batch * height, grain, [&](int64_t begin, int64_t end, int) {
          for (int64_t image = begin / height; image * height < end; ++image) {
            const int64_t top = image * height;
            SampleRows(args, image, std::max<int64_t>(begin - top, 0), std::min(end - top, height));
          }
        });
    return absl::OkStatus();
  }

 private:
  // In the middle of the output.
  RowStep StepAt(const PointSource& source, Points& points) const {
    if (target_.height < 2) return {};
    source.Get(target_.width / 2, target_.height / 2 - 1, 1, points);
    const RowStep above = {points.x[0], points.y[0]};
    source.Get(target_.width / 2, target_.height / 2, 1, points);
    return {points.x[0] - above.x, points.y[0] - above.y};
  }

  void SampleRows(const KernelArgs& args, int64_t image, int64_t begin, int64_t end) const {
    const PointSource source(args, image);
    const auto size = static_cast<int64_t>(SizeOf(args.inputs[0].dtype));
    const auto* pixels =
        args.inputs[0].as<std::byte>() + source.source() * source_.batch_stride * size;
    auto* target = args.outputs[0].as<std::byte>() + image * target_.batch_stride * size;
    Points points;
    const RowStep step = StepAt(source, points);
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t column = 0; column < target_.width; column += kSpanPoints) {
        const auto count = static_cast<int>(std::min<int64_t>(kSpanPoints, target_.width - column));
        source.Get(column, row, count, points);
        sampler_.Sample(pixels, points, count,
                        target + (row * target_.row_stride + column * target_.column_stride) * size,
                        step);
      }
    }
  }

  ImageLayout source_;
  ImageLayout target_;
  Sampler sampler_;
};

void ArrangeImages(Problem& problem) {
  const ImageFormat format = problem.params<SamplingParams>().format;
  for (Layout* image : {static_cast<Layout*>(problem.inputs.data()), problem.outputs.data()}) {
    if (!CanSample(ImageLayout::Of(*image, format)))
      *image = Layout::Dense(image->dtype, image->shape);
  }
}

// GridSample truncates integer results, which the sampler would round.
bool SamplesFloatImages(const Problem& problem) {
  const View& x = problem.inputs[0];
  return x.rank() == 4 && (kHalfFloats | DTypeSet{DType::kF32}).contains(x.dtype) &&
         problem.inputs[1].dtype == DType::kF32;
}

}  // namespace

constexpr Algorithm kRemap = {.name = "simd.remap",
                              .operators = {"Remap"},
                              .attributes = kReproducible,
                              .arrange = ArrangeImages,
                              .create = Create<SamplingKernel<MapPoints>>};

constexpr Algorithm kWarpAffine = {.name = "simd.warp_affine",
                                   .operators = {"WarpAffine"},
                                   .attributes = kReproducible,
                                   .arrange = ArrangeImages,
                                   .create = Create<SamplingKernel<MatrixPoints<AffinePoints>>>};

constexpr Algorithm kWarpPerspective = {
    .name = "simd.warp_perspective",
    .operators = {"WarpPerspective"},
    .attributes = kReproducible,
    .arrange = ArrangeImages,
    .create = Create<SamplingKernel<MatrixPoints<PerspectivePoints>>>};

constexpr Algorithm kGridSample = {.name = "simd.grid_sample",
                                   .operators = {"GridSample"},
                                   .attributes = kReproducible | kUsableDependOnShape,
                                   .applies = SamplesFloatImages,
                                   .create = Create<SamplingKernel<GridPoints>>};

}  // namespace tenon::simd
