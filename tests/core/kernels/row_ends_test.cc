// The image kernels at every width up to two vectors of bytes, beside a guard page. Each size of
// pixel has its own margins at the ends of a row, and random cases meet few of them.
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon::test {
namespace {

constexpr int64_t kWidest = 131;

CheckInput Pixels(int64_t height, int64_t width, int64_t channels, DType dtype = DType::kU8) {
  return {Layout::Dense(dtype, {1, height, width, channels})};
}

std::vector<CheckInput> Frame(const std::string& format, int64_t width) {
  const int64_t half = (width + 1) / 2;
  const DType dtype = format == "p010" ? DType::kU16 : DType::kU8;
  const CheckInput luma = Pixels(2, width, 1, dtype);
  if (format == "gray") return {luma};
  if (format == "i420") return {luma, Pixels(1, half, 1), Pixels(1, half, 1)};
  if (format == "nv12" || format == "p010") return {luma, Pixels(1, half, 2, dtype)};
  if (format == "yuyv" || format == "uyvy") return {Pixels(2, 2 * half, 2)};
  return {Pixels(2, width, std::ssize(format))};
}

void ExpectStaysInside(std::string_view algorithm, CheckCase spec) {
  SCOPED_TRACE(spec.op.ToString() + " on " + spec.inputs[0].layout.ToString());
  for (const GuardPage side : {GuardPage::kAfter, GuardPage::kBefore}) {
    spec.fence.guard_page = side;
    ExpectMatchesNaive(algorithm, spec);
  }
}

class RowEndsTest : public testing::TestWithParam<int64_t> {};

TEST_P(RowEndsTest, OfFrames) {
  for (const std::string from : {"gray", "bgr", "bgra", "nv12", "i420", "yuyv", "uyvy", "p010"}) {
    const std::vector<CheckInput> frame = Frame(from, GetParam());
    for (const std::string to : {"gray", "rgb", "rgba"}) {
      ExpectStaysInside(from == "p010" ? "simd.recolor" : "simd.convert_color",
                        {.op = Op("ConvertColor", {{"from", from}, {"to", to}}), .inputs = frame});
    }
    CheckCase to_planes = {.op = Op("ConvertColor", {{"from", from}, {"to", "nv12"}}),
                           .inputs = frame};
    to_planes.outputs.resize(2);
    ExpectStaysInside("simd.recolor", to_planes);
    for (const Ints& size : {Ints{2, 17}, Ints{1, 5}}) {
      ExpectStaysInside(
          "simd.preprocess",
          {.op = Op("Preprocess", {{"from", from}, {"size", size}}), .inputs = frame});
    }
  }
}

TEST_P(RowEndsTest, OfTurnsAndFilters) {
  for (const int64_t channels : {1, 2, 3, 4, 12}) {
    const std::vector<CheckInput> image = {Pixels(6, GetParam(), channels)};
    const Attribute window = {"kernel_shape", Ints{3, 3}};
    const std::vector<float> taps = {0.25F, 0.125F, 0.5F};
    if (GetParam() > 1) {
      ExpectStaysInside("simd.orientation", {.op = Op("Flip"), .inputs = image});
      ExpectStaysInside("simd.orientation", {.op = Op("QuarterTurn"), .inputs = image});
    }
    ExpectStaysInside("simd.gaussian_blur", {.op = Op("GaussianBlur", {window}), .inputs = image});
    ExpectStaysInside(
        "simd.separable_filter",
        {.op = Op("SeparableFilter", {{"x_weights", taps}, {"y_weights", taps}}), .inputs = image});
    ExpectStaysInside("simd.morphology", {.op = Op("Dilate", {window}), .inputs = image});
    ExpectStaysInside("simd.morphology", {.op = Op("Erode", {window}), .inputs = image});
    ExpectStaysInside("simd.threshold",
                      {.op = Op("Threshold", {{"threshold", 100.0F}}), .inputs = image});
  }
}

TEST_P(RowEndsTest, OfResizing) {
  for (const DType dtype : {DType::kU8, DType::kF32}) {
    for (const int64_t channels : {1, 3, 4}) {
      for (const double width : {3, 8, 40}) {
        for (const std::string mode : {"nearest", "linear"}) {
          ExpectStaysInside(mode == "nearest" ? "simd.resize_nearest" : "simd.resize",
                            {.op = Op("Resize", {{"mode", mode}, {"axes", Ints{1, 2}}}),
                             .inputs = {Pixels(3, GetParam(), channels, dtype),
                                        {},
                                        {},
                                        Holding({2, width}, DType::kI64)}});
        }
      }
    }
  }
}

// Its first pixels, which go a vector at a time, are the source's last.
TEST_P(RowEndsTest, OfACropThatMirrors) {
  const Operator crop = Op("Resize", {{"mode", "linear"},
                                      {"coordinate_transformation_mode", "tf_crop_and_resize"},
                                      {"axes", Ints{1, 2}}});
  for (const DType dtype : {DType::kU8, DType::kF32}) {
    for (const int64_t channels : {3, 4}) {
      ExpectStaysInside("simd.resize", {.op = crop,
                                        .inputs = {Pixels(4, GetParam(), channels, dtype),
                                                   Holding({0.1, 0.97, 0.9, 0}),
                                                   {},
                                                   Holding({2, 4}, DType::kI64)}});
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Widths, RowEndsTest, testing::Range<int64_t>(1, kWidest + 1));

}  // namespace
}  // namespace tenon::test
