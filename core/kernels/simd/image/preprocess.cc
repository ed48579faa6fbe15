// Preprocess, one line at a time: read the region, finish it within a line of padding, and convert
// that to the output's dtype. Lines are the output's rows, unless a filter must follow the rows of
// a turned frame. They are then its columns, and a band of them is transposed into place.
#include "core/ops/image/preprocess.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/base/counted.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/plane_stack.h"
#include "core/kernels/simd/image/point_rows.h"
#include "core/kernels/simd/image/region_reader.h"
#include "core/kernels/simd/image/shuffle_rows.h"

namespace tenon::simd {
namespace {

static_assert(kRowSlack <= Resampler::kSlackPixels);

// f32 holds a half pixel beyond it exactly.
constexpr int64_t kMaxLensSide = int64_t{1} << 22;

constexpr int64_t kBandLines = 32;

bool HasMatrices(const Problem& problem) {
  return problem.inputs[PreprocessParams::kMatrices].present();
}

bool SamplesPoints(const Problem& problem) {
  return HasMatrices(problem) || problem.inputs[PreprocessParams::kMap].present();
}

bool Applies(const Problem& problem) {
  const ColorParams& color = problem.params<PreprocessParams>().color;
  const View& map = problem.inputs[PreprocessParams::kMap];
  const auto fits = [](const Layout& image) { return image.shape.slice(1).product() < kMaxSample; };
  if (!fits(problem.inputs[0]) || !fits(problem.outputs[0])) return false;
  if (SamplesPoints(problem) &&
      (color.width < kMinLensWidth || std::max(color.height, color.width) > kMaxLensSide))
    return false;
  if (map.present() && !fits(map)) return false;
  if (HasMatrices(problem))
    return std::ranges::max(problem.outputs[0].shape.slice(1)) <= kMaxLensSide;
  // Each sample has tables as long as its sides.
  int64_t entries = 0;
  for (const Placement& placement : problem.params<PreprocessParams>().placements) {
    for (const AxisFilter* filter : {&placement.x.filter, &placement.y.filter})
      entries +=
          filter->length +
          std::min(filter->source_length,
                   static_cast<int64_t>(filter->spacing * static_cast<double>(filter->length)));
  }
  return entries <= kMaxTableLength;
}

// Either format may lie in memory as the other does.
bool IsInterleaved(const ImageLayout& image) {
  return image.channels == 3 && image.channel_stride == 1 &&
         (image.column_stride == 3 || image.width == 1);
}

void Arrange(Problem& problem) {
  Layout& batch = problem.outputs[0];
  const ImageLayout image = ImageLayout::Of(batch, problem.params<PreprocessParams>().format);
  if (!IsInterleaved(image) && image.column_stride != 1 && image.width != 1) {
    batch = Layout::Dense(batch.dtype, batch.shape);
  }
  PackPlanes(problem);
  PackRows(problem.inputs[PreprocessParams::kMap]);
  // Sampling at points addresses a whole plane with 32 bits.
  for (int i = 0; i < kMaxPlanes && SamplesPoints(problem); ++i) {
    Layout& plane = problem.inputs[i];
    if (plane.present() && std::abs(plane.strides[1] * (plane.shape[1] - 1)) >= kMaxSample) {
      plane = Layout::Dense(plane.dtype, plane.shape);
    }
  }
}

class PreprocessKernel : public Kernel {
 public:
  explicit PreprocessKernel(const KernelResources& resources)
      : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<PreprocessParams>();
    warps_ = HasMatrices(problem);
    turn_ = warps_ ? Orientation() : params.orientation;
    image_ = ImageLayout::Of(problem.outputs[0], params.format);
    lines_ = turn_.ResultSize({image_.height, image_.width});
    store_ = BlendFromFloats(problem.outputs[0].dtype);
    lens_ = {FrameFormat::Of(params.color), static_cast<int32_t>(params.color.height),
             static_cast<int32_t>(params.color.width), params.pad_value};
    finish_ = {lens_.format.matrix,     params.mean,           params.scale,
               params.color.channels(), IsInterleaved(image_), turn_.reverse_columns};
    if (SamplesPoints(problem)) finish_.matrix = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    for (size_t c = 0; c < padding_.size(); ++c) {
      padding_[c] = (params.pad_value[c] - params.mean[c]) * params.scale[c];
    }
    planes_ = finish_.interleaved ? 1 : image_.channels;
    element_ = static_cast<int64_t>(SizeOf(problem.outputs[0].dtype));
    pixel_bytes_ = element_ * image_.channels / planes_;

    pitch_ = RoundUp(lines_.width, kRowSlack) + kRowSlack;
    ScratchLayout shared;
    line_ = shared.Add<float>(3 * pitch_);
    band_ =
        shared.Add<uint8_t>(turn_.swap ? planes_ * kBandLines * lines_.width * pixel_bytes_ : 0);
    scratch_bytes_ = shared.bytes();
    readers_.clear();
    for (const Placement& placement : params.placements) {
      std::optional<RegionReader>& reader = readers_.emplace_back();
      if (warps_ || placement.y.filter.length == 0 || placement.x.filter.length == 0) continue;
      ScratchLayout scratch = shared;
      reader.emplace(params, placement, SamplesPoints(problem) ? &lens_ : nullptr, scratch);
      scratch_bytes_ = std::max(scratch_bytes_, scratch.bytes());
    }
    return scratch_bytes_ * threads_;
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<PreprocessParams>();
    TENON_RETURN_IF_ERROR(params.CheckMatrices(args.inputs));
    const int64_t height = lines_.height;
    const auto write = [&](int64_t begin, int64_t end, int thread) {
      for (int64_t n = begin / height; n * height < end; ++n) {
        WriteLines(args, n, std::max<int64_t>(begin - n * height, 0),
                   std::min(end - n * height, height), args.workspace + thread * scratch_bytes_);
      }
    };
    const int64_t grain = RoundUp(RowGrain(24 * lines_.width), turn_.swap ? kBandLines : 1);
    args.threads.ParallelRanges(image_.batch * height, grain, write);
    if (args.outputs.size() > 1) params.WriteTransforms(args.inputs, args.outputs[1]);
    return absl::OkStatus();
  }

 private:
  void Pad(float* line, int64_t begin, int64_t end) const {
    for (int64_t c = 0; c < image_.channels; ++c) {
      if (!finish_.interleaved)
        std::fill(line + c * pitch_ + begin, line + c * pitch_ + end, padding_[c]);
      for (int64_t x = begin; finish_.interleaved && x < end; ++x) line[3 * x + c] = padding_[c];
    }
  }

  float* PixelOf(float* line, int64_t x) const { return line + x * (finish_.interleaved ? 3 : 1); }

  void WriteLines(const KernelArgs& args, int64_t n, int64_t begin, int64_t end,
                  std::byte* scratch) const {
    const auto& params = args.problem.params<PreprocessParams>();
    const Placement& placement = params.placements[n];
    const PlacedAxis& down = turn_.swap ? placement.x : placement.y;
    const PlacedAxis& along = turn_.swap ? placement.y : placement.x;
    const std::optional<RegionReader>& reader = readers_[n];
    const Frame frame = Frame::Of(args.inputs, placement.frame);
    const std::array<float, 9> warp = params.WarpOf(args.inputs, n);
    float* line = line_.In(scratch);
    if (reader) reader->Start(scratch);
    bool blank = false;
    for (int64_t y = begin; y < end; ++y) {
      const bool covered = (warps_ || reader) && down.Covers(y);
      if (!blank && (y == begin || !covered)) Pad(line, 0, lines_.width);
      blank = !covered;
      if (covered && reader) {
        const int64_t row = turn_.reverse_rows ? down.end() - 1 - y : y - down.begin;
        PreprocessRows::Get().finish(
            finish_, reader->Row(frame, args.inputs[PreprocessParams::kMap], row, scratch),
            along.filter.length, PixelOf(line, along.begin), pitch_);
      } else if (covered) {
        WarpLine(args, frame, warp, y, along, line);
      }
      if (covered) Pad(line, along.end(), std::min(along.end() + kRowSlack, lines_.width));
      Store(args.outputs[0], n, y, y + 1 == end, (y - begin) % kBandLines, scratch);
    }
  }

  void WarpLine(const KernelArgs& args, const Frame& frame, const std::array<float, 9>& warp,
                int64_t y, const PlacedAxis& along, float* line) const {
    const auto& params = args.problem.params<PreprocessParams>();
    const View& map = args.inputs[PreprocessParams::kMap];
    const bool is_affine = args.inputs[PreprocessParams::kMatrices].shape[1] == 2;
    const bool moves_points = map.present() || params.interpolation == FilterKind::kNearest;
    Points points;
    alignas(kAlignment) float colors[3][kSpanPoints];
    for (int64_t x = along.begin; x < along.end(); x += kSpanPoints) {
      const auto count = static_cast<int>(std::min<int64_t>(kSpanPoints, along.end() - x));
      (is_affine ? AffinePoints : PerspectivePoints)(warp, x, y, count, points);
      for (int i = 0; moves_points && i < count; ++i) {
        const std::array<float, 2> moved = params.PointInFrame(map, points.x[i], points.y[i]);
        points.x[i] = moved[0];
        points.y[i] = moved[1];
      }
      PreprocessRows::Get().sample(lens_, frame, points.x, points.y, count, &colors[0][0],
                                   kSpanPoints);
      PreprocessRows::Get().finish(finish_, {colors[0], colors[1], colors[2]}, count,
                                   PixelOf(line, x), pitch_);
    }
  }

  // `place` is the line's in its band.
  void Store(const View& batch, int64_t n, int64_t y, bool is_last, int64_t place,
             std::byte* scratch) const {
    const int64_t line_bytes = lines_.width * pixel_bytes_;
    const int64_t row_bytes = image_.row_stride * element_;
    for (int64_t c = 0; c < planes_; ++c) {
      uint8_t* plane =
          batch.as<uint8_t>() + (n * image_.batch_stride + c * image_.channel_stride) * element_;
      uint8_t* band = turn_.swap ? band_.In(scratch) + c * kBandLines * line_bytes : nullptr;
      ConvertRow(store_, line_.In(scratch) + c * pitch_, line_bytes / element_,
                 turn_.swap ? band + place * line_bytes : plane + y * row_bytes);
      if (!turn_.swap || (!is_last && place + 1 < kBandLines)) continue;
      TransposeFor(pixel_bytes_)({{band, line_bytes, plane + (y - place) * pixel_bytes_, row_bytes,
                                   lines_.width, place + 1},
                                  pixel_bytes_});
    }
  }

  size_t threads_;
  bool warps_ = false;
  Orientation turn_;  // A warp's matrix has its own.
  ImageLayout image_;
  ImageSize lines_;
  int64_t planes_ = 0;
  int64_t element_ = 0;  // In bytes.
  int64_t pixel_bytes_ = 0;
  BlendRows store_ = nullptr;
  Lens lens_;
  Finish finish_;
  std::array<float, 3> padding_{};
  int64_t pitch_ = 0;
  ScratchSlot<float> line_;
  ScratchSlot<uint8_t> band_;
  ByteCount scratch_bytes_ = 0;
  // Empty for a matrix, and for a region outside the frame.
  CountedVector<std::optional<RegionReader>> readers_;
};

}  // namespace

constexpr Algorithm kPreprocess = {.name = "simd.preprocess",
                                   .operators = {"Preprocess"},
                                   .attributes = kReproducible | kUsableDependOnShape,
                                   .applies = Applies,
                                   .arrange = Arrange,
                                   .create = Create<PreprocessKernel>};

}  // namespace tenon::simd
