// Preprocess, one output row at a time: read the region, finish it within a row of padding, and
// convert that to the output's dtype.
#include "core/ops/image/preprocess.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/base/counted.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/plane_stack.h"
#include "core/kernels/simd/image/region_reader.h"

namespace tenon::simd {
namespace {

static_assert(kRowSlack <= Resampler::kSlackPixels);

// f32 holds a half pixel beyond it exactly.
constexpr int64_t kMaxLensSide = int64_t{1} << 22;

bool Applies(const Problem& problem) {
  const ColorParams& color = problem.params<PreprocessParams>().color;
  const View& map = problem.inputs[PreprocessParams::kMap];
  const auto fits = [](const Layout& image) { return image.shape.slice(1).product() < kMaxSample; };
  if (!fits(problem.inputs[0]) || !fits(problem.outputs[0])) return false;
  // Each sample has tables as long as its sides.
  int64_t entries = 0;
  for (const Placement& placement : problem.params<PreprocessParams>().placements) {
    for (const AxisFilter* filter : {&placement.x.filter, &placement.y.filter})
      entries +=
          filter->length +
          std::min(filter->source_length,
                   static_cast<int64_t>(filter->spacing * static_cast<double>(filter->length)));
  }
  if (entries > kMaxTableLength) return false;
  return !map.present() || (fits(map) && color.width >= kMinLensWidth &&
                            std::max(color.height, color.width) <= kMaxLensSide);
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
  // Sampling through a map addresses a whole plane with 32 bits.
  for (int i = 0; i < kMaxPlanes && problem.inputs[PreprocessParams::kMap].present(); ++i) {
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
    const bool has_map = problem.inputs[PreprocessParams::kMap].present();
    image_ = ImageLayout::Of(problem.outputs[0], params.format);
    store_ = BlendFromFloats(problem.outputs[0].dtype);
    lens_ = {FrameFormat::Of(params.color), static_cast<int32_t>(params.color.height),
             static_cast<int32_t>(params.color.width), params.pad_value};
    finish_ = {lens_.format.matrix, params.mean, params.scale, params.color.channels(),
               IsInterleaved(image_)};
    if (has_map) finish_.matrix = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    for (size_t c = 0; c < padding_.size(); ++c) {
      padding_[c] = (params.pad_value[c] - params.mean[c]) * params.scale[c];
    }

    pitch_ = RoundUp(image_.width, kRowSlack) + kRowSlack;
    ScratchLayout shared;
    row_ = shared.Add<float>(3 * pitch_);
    scratch_bytes_ = shared.bytes();
    readers_.clear();
    for (const Placement& placement : params.placements) {
      std::optional<RegionReader>& reader = readers_.emplace_back();
      if (placement.y.filter.length == 0 || placement.x.filter.length == 0) continue;
      ScratchLayout scratch = shared;
      reader.emplace(params.color, placement, has_map ? &lens_ : nullptr, scratch);
      scratch_bytes_ = std::max(scratch_bytes_, scratch.bytes());
    }
    return scratch_bytes_ * threads_;
  }

  absl::Status Run(const KernelArgs& args) override {
    const int64_t height = image_.height;
    const auto write = [&](int64_t begin, int64_t end, int thread) {
      for (int64_t n = begin / height; n * height < end; ++n) {
        WriteRows(args, n, std::max<int64_t>(begin - n * height, 0),
                  std::min(end - n * height, height), args.workspace + thread * scratch_bytes_);
      }
    };
    args.threads.ParallelRanges(image_.batch * height, RowGrain(24 * image_.width), write);
    if (args.outputs.size() > 1) {
      args.problem.params<PreprocessParams>().WriteTransforms(args.outputs[1]);
    }
    return absl::OkStatus();
  }

 private:
  void Pad(float* row, int64_t begin, int64_t end) const {
    for (int64_t c = 0; c < image_.channels; ++c) {
      if (!finish_.interleaved)
        std::fill(row + c * pitch_ + begin, row + c * pitch_ + end, padding_[c]);
      for (int64_t x = begin; finish_.interleaved && x < end; ++x) row[3 * x + c] = padding_[c];
    }
  }

  void WriteRows(const KernelArgs& args, int64_t n, int64_t begin, int64_t end,
                 std::byte* scratch) const {
    const Placement& placement = args.problem.params<PreprocessParams>().placements[n];
    const PlacedAxis& x = placement.x;
    const std::optional<RegionReader>& reader = readers_[n];
    const Frame frame = Frame::Of(args.inputs, placement.frame);
    const View& map = args.inputs[PreprocessParams::kMap];
    float* row = row_.In(scratch);
    if (reader) reader->Start(scratch);
    bool blank = false;
    for (int64_t y = begin; y < end; ++y) {
      const bool covered = reader && placement.y.Covers(y);
      if (!blank && (y == begin || !covered)) Pad(row, 0, image_.width);
      blank = !covered;
      if (covered) {
        PreprocessRows::Get().finish(
            finish_, reader->Row(frame, map, y - placement.y.begin, scratch), x.filter.length,
            row + x.begin * (finish_.interleaved ? 3 : 1), pitch_);
        Pad(row, x.end(), std::min(x.end() + kRowSlack, image_.width));
      }
      Store(row, args.outputs[0], n * image_.batch_stride + y * image_.row_stride);
    }
  }

  void Store(const float* row, const View& batch, int64_t offset) const {
    const auto size = static_cast<int64_t>(SizeOf(batch.dtype));
    const int64_t planes = finish_.interleaved ? 1 : image_.channels;
    for (int64_t c = 0; c < planes; ++c) {
      ConvertRow(store_, row + c * pitch_, image_.width * image_.channels / planes,
                 batch.as<std::byte>() + (offset + c * image_.channel_stride) * size);
    }
  }

  size_t threads_;
  ImageLayout image_;
  BlendRows store_ = nullptr;
  Lens lens_;
  Finish finish_;
  std::array<float, 3> padding_{};
  int64_t pitch_ = 0;
  ScratchSlot<float> row_;
  ByteCount scratch_bytes_ = 0;
  CountedVector<std::optional<RegionReader>> readers_;  // Empty for a region outside the frame.
};

}  // namespace

constexpr Algorithm kPreprocess = {.name = "simd.preprocess",
                                   .operators = {"Preprocess"},
                                   .attributes = kReproducible | kUsableDependOnShape,
                                   .applies = Applies,
                                   .arrange = Arrange,
                                   .create = Create<PreprocessKernel>};

}  // namespace tenon::simd
