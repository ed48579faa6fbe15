#include "core/ops/image/preprocess.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

// In the order of the attribute's choices.
enum class Fit { kStretch, kLetterbox, kCrop };

// Beyond this, f32 cannot tell one pixel from the next.
constexpr double kMaxCoordinate = 0x1p24;
constexpr int64_t kMaxSamples = int64_t{1} << 16;
constexpr DTypeSet kOutputDTypes = {DType::kF32, DType::kF16, DType::kU8, DType::kI8};

struct Interval {
  Interval Centre(double new_length) const {
    return {start + (length - new_length) / 2, new_length};
  }

  double start = 0;
  double length = 0;
};

struct Region {
  Interval y;
  Interval x;
};

// Spreads the interval over `count` outputs in the middle of an axis of `output_length`.
PlacedAxis Place(const Operator& op, Interval interval, int64_t source_length, int64_t count,
                 int64_t output_length) {
  const auto outputs = static_cast<double>(count);
  const double spacing = interval.length / outputs;
  // The first output whose centre is not before an edge of the frame.
  const auto first_from = [&](int64_t edge) {
    const double output = (static_cast<double>(edge) - interval.start) * outputs / interval.length;
    return static_cast<int64_t>(std::clamp(std::ceil(output - 0.5), 0.0, outputs));
  };
  const int64_t first = first_from(0);
  const int64_t margin = (output_length - count) / 2;
  const AxisFilter filter = {.source_length = source_length,
                             .length = first_from(source_length) - first,
                             .step = interval.length,
                             .start = (static_cast<double>(first) + 0.5) * interval.length +
                                      (interval.start - 0.5) * outputs,
                             .divisor = outputs,
                             .spacing = spacing,
                             .kind = op.Choice<FilterKind>("interpolation"),
                             .cubic_a = op.Float("cubic_coeff_a"),
                             .antialias = op.Flag("antialias"),
                             .exclude_outside = op.Flag("antialias")};
  return {filter, margin + first, spacing, interval.start - static_cast<double>(margin) * spacing};
}

Placement Place(const Operator& op, Region region, ImageSize source, ImageSize output) {
  const double y_zoom = static_cast<double>(output.height) / region.y.length;
  const double x_zoom = static_cast<double>(output.width) / region.x.length;
  ImageSize content = output;
  if (op.Choice<Fit>("fit") == Fit::kLetterbox) {
    const double zoom = std::min(y_zoom, x_zoom);
    content = {std::max<int64_t>(std::llround(region.y.length * zoom), 1),
               std::max<int64_t>(std::llround(region.x.length * zoom), 1)};
  } else if (op.Choice<Fit>("fit") == Fit::kCrop) {
    const double zoom = std::max(y_zoom, x_zoom) / op.Float("crop_fraction");
    region = {region.y.Centre(static_cast<double>(output.height) / zoom),
              region.x.Centre(static_cast<double>(output.width) / zoom)};
  }
  return {.y = Place(op, region.y, source.height, content.height, output.height),
          .x = Place(op, region.x, source.width, content.width, output.width)};
}

absl::StatusOr<Region> ReadRegion(const View& regions, int64_t index) {
  std::array<double, 4> box{};
  for (int64_t i = 0; i < 4; ++i) box[i] = regions.as<float>()[regions.OffsetOf({index, i})];
  const auto [x0, y0, x1, y1] = box;
  const bool bounded =
      std::ranges::all_of(box, [](double v) { return std::abs(v) <= kMaxCoordinate; });
  if (bounded && x0 < x1 && y0 < y1) return Region{{y0, y1 - y0}, {x0, x1 - x0}};
  return InvalidError("region ", index, " must be x0, y0, x1, y1 with x0 < x1 and y0 < y1, each ",
                      "within 2^24 of 0, got ", x0, ", ", y0, ", ", x1, ", ", y1);
}

absl::Status PlaceAll(const Problem& problem, ImageSize source, ImageSize output,
                      PreprocessParams& params) {
  const View& regions = problem.inputs[PreprocessParams::kRegions];
  if (regions.present() && (regions.rank() != 2 || regions.shape[1] != 4)) {
    return InvalidError("input 'regions' must be (N, 4), got ", regions.shape);
  }
  if (regions.present() && params.color.batch != 1) {
    return InvalidError("regions need a single frame, got a batch of ", params.color.batch);
  }
  const int64_t count = regions.present() ? regions.shape[0] : params.color.batch;
  if (count > kMaxSamples)
    return LimitError("expected at most ", kMaxSamples, " samples, got ", count);
  Region region = {{0, static_cast<double>(source.height)}, {0, static_cast<double>(source.width)}};
  for (int64_t i = 0; i < count; ++i) {
    if (regions.present()) {
      TENON_ASSIGN_OR_RETURN(region, ReadRegion(regions, i));
    }
    params.placements.push_back(Place(*problem.op, region, source, output));
    Placement& placed = params.placements.back();
    placed.frame = regions.present() ? 0 : i;
    for (const AxisFilter* filter : {&placed.x.filter, &placed.y.filter}) {
      if (filter->length != 0) TENON_RETURN_IF_ERROR(filter->CheckReach());
    }
  }
  return absl::OkStatus();
}

// The size of the image that regions are cut from.
absl::StatusOr<ImageSize> SourceSize(const View& map, const ColorParams& color) {
  if (!map.present()) return ImageSize{color.height, color.width};
  if (map.rank() != 4 || map.shape[0] != 1 || map.shape[3] != 2 || map.empty()) {
    return InvalidError("input 'map' must be (1, height, width, 2) and not empty, got ", map.shape);
  }
  return ImageSize{map.shape[1], map.shape[2]};
}

absl::StatusOr<std::array<float, 3>> PerChannel(const Operator& op, std::string_view name,
                                                size_t channels) {
  const std::span<const float> given = op.Floats(name);
  if (given.size() != 1 && given.size() != channels) {
    return InvalidError(name, " must have one value, or one for each of ", channels,
                        " channel(s), got ", given.size());
  }
  std::array<float, 3> values{};
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = given[i % given.size()];
    if (!std::isfinite(values[i])) return InvalidError(name, " must be finite, got ", values[i]);
  }
  return values;
}

absl::Status CheckAttributes(const Operator& op) {
  const Dims size(op.Ints("size"));
  if (size.size() != 2 || size[0] <= 0 || size[1] <= 0) {
    return InvalidError("size must be a positive height and width, got ", size);
  }
  TENON_RETURN_IF_ERROR(CheckShape(size));
  const float fraction = op.Float("crop_fraction");
  if (!(fraction > 0 && fraction <= 1)) {
    return InvalidError("crop_fraction must be above 0 and at most 1, got ", fraction);
  }
  if (fraction != 1 && op.Choice<Fit>("fit") != Fit::kCrop) {
    return InvalidError("crop_fraction needs the fit crop, got ", op.String("fit"));
  }
  if (!std::isfinite(op.Float("cubic_coeff_a"))) {
    return InvalidError("cubic_coeff_a must be finite, got ", op.Float("cubic_coeff_a"));
  }
  if (kOutputDTypes.contains(op.Type("dtype"))) return absl::OkStatus();
  return UnsupportedError("dtype must be one of ", kOutputDTypes.ToString(), ", got ",
                          op.Type("dtype"));
}

absl::Status InferPreprocess(Problem& problem) {
  const Operator& op = *problem.op;
  TENON_RETURN_IF_ERROR(CheckAttributes(op));
  PreprocessParams params;
  TENON_ASSIGN_OR_RETURN(params.color, ResolveColor(problem));
  const int channels = params.color.channels();
  TENON_ASSIGN_OR_RETURN(params.mean, PerChannel(op, "mean", channels));
  TENON_ASSIGN_OR_RETURN(params.scale, PerChannel(op, "scale", channels));
  TENON_ASSIGN_OR_RETURN(params.pad_value, PerChannel(op, "pad_value", channels));
  for (const float value : params.pad_value) {
    if (value < 0 || value > 255) return InvalidError("pad_value must be 0 to 255, got ", value);
  }
  params.format = op.Choice<ImageFormat>("format");
  TENON_ASSIGN_OR_RETURN(const ImageSize source,
                         SourceSize(problem.inputs[PreprocessParams::kMap], params.color));
  const ImageSize output = {op.Ints("size")[0], op.Ints("size")[1]};
  TENON_RETURN_IF_ERROR(PlaceAll(problem, source, output, params));

  const int64_t count = std::ssize(params.placements);
  problem.SetOutput(0, op.Type("dtype"),
                    params.format == ImageFormat::kNchw
                        ? Dims{count, channels, output.height, output.width}
                        : Dims{count, output.height, output.width, channels});
  problem.SetOutput(1, DType::kF32, {count, 2, 3});
  SetParams(problem, std::move(params));
  return absl::OkStatus();
}

constexpr OpDef kPreprocessOps[] = {
    {.name = "Preprocess",
     .summary = "Turns regions of a frame into a model's input batch, in one pass.",
     .inputs = {{"src", {DType::kU8}},
                {"plane1", {DType::kU8}, kOptional},
                {"plane2", {DType::kU8}, kOptional},
                {"regions", {DType::kF32}, kOptional | kShaping},
                {"map", {DType::kF32}, kOptional}},
     .outputs = {{"batch"}, {"transforms", kPlainDTypes, kOptional}},
     .attributes = {kFromAttribute,
                    {"to", AttributeType::kString, "rgb", "rgb,bgr,gray"},
                    kYuvMatrixAttribute,
                    kYuvRangeAttribute,
                    kOddWidthAttribute,
                    {"size", AttributeType::kInts, kRequired},
                    {"fit", AttributeType::kString, "stretch", "stretch,letterbox,crop"},
                    {"crop_fraction", AttributeType::kFloat, "1"},
                    {"interpolation", AttributeType::kString, "linear",
                     "nearest,linear,cubic,area"},
                    {"antialias", AttributeType::kInt, "0"},
                    {"cubic_coeff_a", AttributeType::kFloat, "-0.75"},
                    {"pad_value", AttributeType::kFloats, "0"},
                    {"mean", AttributeType::kFloats, "0"},
                    {"scale", AttributeType::kFloats, "1"},
                    {"format", AttributeType::kString, "nchw", "nhwc,nchw"},
                    {"dtype", AttributeType::kDType, "f32"}},
     .infer = InferPreprocess,
     .traits = kSumsProducts | kRoundsToCodes},
};

}  // namespace

void PreprocessParams::WriteTransforms(const View& transforms) const {
  for (int64_t n = 0; n < std::ssize(placements); ++n) {
    const PlacedAxis& x = placements[n].x;
    const PlacedAxis& y = placements[n].y;
    const std::array<double, 6> matrix = {x.scale, 0, x.offset, 0, y.scale, y.offset};
    for (int64_t i = 0; i < std::ssize(matrix); ++i) {
      transforms.as<float>()[transforms.OffsetOf({n, i / 3, i % 3})] =
          static_cast<float>(matrix[i]);
    }
  }
}

std::span<const OpDef> PreprocessOps() { return kPreprocessOps; }

}  // namespace tenon
