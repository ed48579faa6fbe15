#include "core/ops/image/preprocess.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/ops/image/maps.h"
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

// Spreads the interval over `count` outputs in the middle of an axis of `output_length`. What a
// matrix shows has no edges, and so no `source_length`.
PlacedAxis Place(const Operator& op, Interval interval, std::optional<int64_t> source_length,
                 int64_t count, int64_t output_length) {
  const auto outputs = static_cast<double>(count);
  const double spacing = interval.length / outputs;
  // The first output whose centre is not before an edge of the frame.
  const auto first_from = [&](int64_t edge) {
    const double output = (static_cast<double>(edge) - interval.start) * outputs / interval.length;
    return static_cast<int64_t>(std::clamp(std::ceil(output - 0.5), 0.0, outputs));
  };
  const int64_t first = source_length ? first_from(0) : 0;
  const int64_t margin = (output_length - count) / 2;
  const AxisFilter filter = {.source_length = source_length.value_or(0),
                             .length = source_length ? first_from(*source_length) - first : count,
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

Placement Place(const Operator& op, Region region, std::optional<ImageSize> source,
                ImageSize output) {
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
  return {.y = Place(op, region.y, source ? std::optional(source->height) : std::nullopt,
                     content.height, output.height),
          .x = Place(op, region.x, source ? std::optional(source->width) : std::nullopt,
                     content.width, output.width)};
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

absl::Status CheckUseOfMatrices(const Problem& problem) {
  const Operator& op = *problem.op;
  const Dims& shape = problem.inputs[PreprocessParams::kMatrices].shape;
  if (shape.size() != 3 || (shape[1] != 2 && shape[1] != 3) || shape[2] != 3) {
    return InvalidError("input 'matrices' must be (N, 2, 3) or (N, 3, 3), got ", shape);
  }
  if (!op.Has("origin")) {
    return InvalidError("matrices need the attribute 'origin': edges if they count as regions do, ",
                        "or centres if as the warps and OpenCV do");
  }
  if (op.Choice<FilterKind>("interpolation") > FilterKind::kLinear || op.Flag("antialias")) {
    return UnsupportedError("matrices are sampled nearest or linear, without antialias");
  }
  return CheckInputShape(problem, PreprocessParams::kRegions, {shape[0], 4});
}

absl::Status PlaceAll(const Problem& problem, ImageSize output, PreprocessParams& params) {
  const View& regions = problem.inputs[PreprocessParams::kRegions];
  const View& matrices = problem.inputs[PreprocessParams::kMatrices];
  if (regions.present() && (regions.rank() != 2 || regions.shape[1] != 4)) {
    return InvalidError("input 'regions' must be (N, 4), got ", regions.shape);
  }
  if (matrices.present()) TENON_RETURN_IF_ERROR(CheckUseOfMatrices(problem));
  const View& listed = regions.present() ? regions : matrices;
  if (listed.present() && params.color.batch != 1) {
    return InvalidError("regions need a single frame, got a batch of ", params.color.batch);
  }
  const int64_t count = listed.present() ? listed.shape[0] : params.color.batch;
  if (count > kMaxSamples)
    return LimitError("expected at most ", kMaxSamples, " samples, got ", count);
  std::optional<ImageSize> source;
  if (!matrices.present()) source = params.orientation.ResultSize(params.source);
  const ImageSize whole = source.value_or(output);
  Region region = {{0, static_cast<double>(whole.height)}, {0, static_cast<double>(whole.width)}};
  for (int64_t i = 0; i < count; ++i) {
    if (regions.present()) {
      TENON_ASSIGN_OR_RETURN(region, ReadRegion(regions, i));
    }
    params.placements.push_back(Place(*problem.op, region, source, output));
    Placement& placed = params.placements.back();
    placed.frame = listed.present() ? 0 : i;
    for (const AxisFilter* filter : {&placed.x.filter, &placed.y.filter}) {
      if (filter->length != 0) TENON_RETURN_IF_ERROR(filter->CheckReach());
    }
  }
  return absl::OkStatus();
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
  params.interpolation = op.Choice<FilterKind>("interpolation");
  params.orientation = Orientation::OfSensor(op);
  if (op.Has("origin")) params.origin = op.Choice<Origin>("origin");
  params.source = {params.color.height, params.color.width};
  if (const View& map = problem.inputs[PreprocessParams::kMap]; map.present()) {
    TENON_ASSIGN_OR_RETURN(params.source, ResolveLensMap(map));
  }
  const ImageSize output = {op.Ints("size")[0], op.Ints("size")[1]};
  TENON_RETURN_IF_ERROR(PlaceAll(problem, output, params));

  const int64_t count = std::ssize(params.placements);
  problem.SetOutput(0, op.Type("dtype"),
                    params.format == ImageFormat::kNchw
                        ? Dims{count, channels, output.height, output.width}
                        : Dims{count, output.height, output.width, channels});
  const View& matrices = problem.inputs[PreprocessParams::kMatrices];
  problem.SetOutput(1, DType::kF32, matrices.present() ? matrices.shape : Dims{count, 2, 3});
  SetParams(problem, std::move(params));
  return absl::OkStatus();
}

constexpr OpDef kPreprocessOps[] = {
    {.name = "Preprocess",
     .summary = "Turns regions of a frame into a model's input batch, in one pass.",
     .inputs = {{"src", kFrameSamples},
                {"plane1", kFrameSamples, kOptional | kLikeFirst},
                {"plane2", kFrameSamples, kOptional | kLikeFirst},
                {"regions", {DType::kF32}, kOptional | kShaping},
                {"map", {DType::kF32}, kOptional},
                {"matrices", {DType::kF32}, kOptional}},
     .outputs = {{"batch"}, {"transforms", kPlainDTypes, kOptional}},
     .attributes = {kFromAttribute,
                    {"to", AttributeType::kString, "rgb", "rgb,bgr,gray"},
                    kYuvMatrixAttribute,
                    kYuvRangeAttribute,
                    kOddWidthAttribute,
                    kBitsAttribute,
                    kTurnsAttribute,
                    kMirrorAttribute,
                    {"origin", AttributeType::kString, "", "centres,edges"},
                    {"size", AttributeType::kInts, kRequired},
                    {"fit", AttributeType::kString, "stretch", "stretch,letterbox,crop"},
                    {"crop_fraction", AttributeType::kFloat, "1"},
                    {"interpolation", AttributeType::kString, "linear",
                     "nearest,linear,cubic,area,lanczos3,lanczos4"},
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

absl::Status PreprocessParams::CheckMatrices(std::span<const View> inputs) const {
  const View& matrices = inputs[kMatrices];
  for (int64_t n = 0; matrices.present() && n < std::ssize(placements); ++n) {
    const Matrix3 matrix = Matrix3::Read(matrices, n * matrices.strides[0]);
    if (matrix.IsFinite()) continue;
    return InvalidError("matrix ", n, " must be finite, got ",
                        absl::StrJoin(std::span(matrix.m).first(3 * matrices.shape[1]), ", "));
  }
  return absl::OkStatus();
}

Matrix3 PreprocessParams::TransformOf(std::span<const View> inputs, int64_t sample) const {
  const auto& [frame, y, x] = placements[sample];
  const Matrix3 placed = {{x.scale, 0, x.offset, 0, y.scale, y.offset, 0, 0, 1}};
  const View& matrices = inputs[kMatrices];
  if (!matrices.present()) return placed;
  const Matrix3 given = Matrix3::Read(matrices, sample * matrices.strides[0]);
  return given.Recounted(origin, Origin::kEdges) * placed;
}

std::array<float, 9> PreprocessParams::WarpOf(std::span<const View> inputs, int64_t sample) const {
  const Matrix3 whole = orientation.ToSource(source) * TransformOf(inputs, sample);
  return whole.Recounted(Origin::kEdges, Origin::kCentres).ToFloats();
}

std::array<float, 2> PreprocessParams::PointInFrame(const View& map, float x, float y) const {
  const auto is_within = [](float position, int64_t length) {
    return position >= -0.5F && position <= static_cast<float>(length) - 0.5F;
  };
  if (interpolation == FilterKind::kNearest) {
    x = std::floor(x + 0.5F);
    y = std::floor(y + 0.5F);
  }
  if (!is_within(x, source.width) || !is_within(y, source.height))
    return {std::numeric_limits<float>::quiet_NaN(), 0};
  if (!map.present()) return {x, y};
  return MapAt(map, std::clamp(x, 0.0F, static_cast<float>(source.width - 1)),
               std::clamp(y, 0.0F, static_cast<float>(source.height - 1)));
}

void PreprocessParams::WriteTransforms(std::span<const View> inputs, const View& transforms) const {
  for (int64_t n = 0; n < std::ssize(placements); ++n) {
    const std::array matrix = TransformOf(inputs, n).Recounted(Origin::kEdges, origin).ToFloats();
    for (int64_t i = 0; i < 3 * transforms.shape[1]; ++i)
      transforms.as<float>()[transforms.OffsetOf({n, i / 3, i % 3})] = matrix[i];
  }
}

std::span<const OpDef> PreprocessOps() { return kPreprocessOps; }

}  // namespace tenon
