// The corners of our vector kernels that random cases seldom reach.
#include <cmath>
#include <limits>
#include <numeric>

#include "core/check/compare.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::vector<double> SpecialFloats() {
  std::vector<double> values = {std::nan("")};
  for (const double size : {0.0, 1e-20, 2.0, 87.5, 88.7, 88.8, 200.0, 5e29, 3e38, kInfinity}) {
    values.insert(values.end(), {size, -size});
  }
  return values;
}

TEST(SimdElementwiseTest, PairsEverySpecialValueWithEveryOther) {
  CheckInput column = Holding(SpecialFloats());
  column.layout = Layout::Dense(DType::kF32, {column.layout.count(), 1});
  for (const char* name : {"Add", "Sub", "Mul", "Div", "Min", "Max", "Pow"}) {
    ExpectMatchesNaive("simd.binary",
                       {.op = Op(name), .inputs = {column, Holding(SpecialFloats())}});
  }
}

TEST(SimdElementwiseTest, TakesLongRowsOfAnyStrides) {
  const CheckInput backwards = {Layout{DType::kF32, {31, 601}, {-1, 40}}};
  const CheckInput flags = {Layout::Dense(DType::kBool, {601})};
  const Layout gapped = {DType::kF32, {31, 601}, {1300, -2}};
  ExpectMatchesNaive(
      "simd.where",
      {.op = Op("Where"), .inputs = {flags, backwards, F32({31, 1})}, .outputs = {gapped}});
}

void ExpectSameBitsAsNaive(const View& input, DType to) {
  const Operator cast = Op("Cast", {{"to", static_cast<int64_t>(to)}});
  EXPECT_EQ(FindDifferentBits(RunForced("naive", cast, {input}).view(),
                              RunForced("simd.cast", cast, {input}).view()),
            "")
      << DTypeName(input.dtype) << " to " << DTypeName(to);
}

TEST(SimdCastTest, WidensEveryHalfFloat) {
  std::vector<uint16_t> codes(1 << 16);
  std::iota(codes.begin(), codes.end(), 0);
  for (const DType from : kHalfFloats.members()) {
    ExpectSameBitsAsNaive({Layout::Dense(from, {1 << 16}), codes.data()}, DType::kF32);
  }
}

TEST(SimdCastTest, KeepsF32AsItIs) {
  CheckInput input = F32({3, 37});
  input.specials = Specials::kDefined;
  ExpectMatchesNaive("simd.cast", {.op = Op("Cast", {{"to", static_cast<int64_t>(DType::kF32)}}),
                                   .inputs = {input}});
}

TEST(SimdCastTest, NarrowsAtAndBesideEveryTie) {
  std::vector<uint32_t> codes;
  for (uint32_t high = 0; high < 1U << 20; ++high) {
    codes.insert(codes.end(), {(high << 12) - 1, high << 12, (high << 12) + 1});
  }
  const View input = {F32({static_cast<int64_t>(codes.size()) - 1}).layout, codes.data()};
  for (const DType to : {DType::kF16, DType::kBF16, DType::kU8, DType::kI32, DType::kBool}) {
    ExpectSameBitsAsNaive(input, to);
  }
}

TEST(SimdCopyTest, TransposesRaggedTilesOfEverySize) {
  for (const DType dtype : {DType::kU8, DType::kF16, DType::kF32, DType::kI64}) {
    for (const int64_t channels : {3, 4, 33, 70}) {
      const Layout planar = Layout::Dense(dtype, {2, channels, 19, 23});
      const Layout packed = Layout::ChannelsLast(dtype, planar.shape);
      ExpectMatchesNaive("simd.copy",
                         {.op = Op("Identity"), .inputs = {{planar}}, .outputs = {packed}});
      ExpectMatchesNaive("simd.copy",
                         {.op = Op("Identity"), .inputs = {{packed}}, .outputs = {planar}});
    }
  }
}

TEST(SimdCopyTest, RelaysOutBetweenShapesThatShareNoView) {
  ExpectMatchesNaive("simd.copy", {.op = Op("Relayout"),
                                   .inputs = {{Layout::InOrder(DType::kF32, {4, 9}, {1, 0})}},
                                   .outputs = {Layout::InOrder(DType::kF32, {6, 6}, {1, 0})}});
}

TEST(SimdReduceTest, DoesNotDriftOnALongAxis) {
  for (const Dims& shape : {Dims{1, 4'000'000}, Dims{1, 1'000'000, 3}}) {
    const Tensor axes =
        Tensor::FromIntegers(std::make_shared<Allocator>(), DType::kI64, {1}, Ints{1}).value();
    const Tensor mean =
        RunForced("simd.reduce", Op("ReduceMean"), {Filled(shape, 0.1).view(), axes.view()});
    EXPECT_THAT(ToDoubles(mean.view()), testing::Each(double{0.1F}));
  }
}

TEST(SimdReduceTest, TakesEverySetOfAxes) {
  for (int set = 1; set < 16; ++set) {
    std::vector<double> axes;
    for (int axis = 0; axis < 4; ++axis) {
      if ((set >> axis) % 2 == 1) axes.push_back(axis);
    }
    for (const char* name : {"ReduceSum", "ReduceMax"}) {
      ExpectMatchesNaive("simd.reduce",
                         {.op = Op(name, {{"keepdims", set % 2}}),
                          .inputs = {ChannelsLast({3, 259, 1, 5}), Holding(axes, DType::kI64)}});
    }
  }
}

TEST(SimdRowsTest, ShortOperandsMayEndAtAGuardPage) {
  const CheckInput codes = {Layout::Dense(DType::kI8, {9})};
  const auto scalar = [](DType dtype, double value) {
    return CheckInput{Layout::Dense(dtype, {}), Generator::Constant(value)};
  };
  const CheckInput scale = scalar(DType::kF32, 0.5);
  const CheckInput zero = scalar(DType::kI8, 3);
  ExpectMatchesNaive("simd.softmax", {.op = Op("Softmax"), .inputs = {F32({5, 3})}});
  ExpectMatchesNaive("simd.quantized_binary",
                     {.op = Op("com.microsoft.QLinearAdd"),
                      .inputs = {codes, scale, zero, codes, scale, zero, scale, zero}});
}

TEST(SimdRowsTest, NormalizesUnderALargeMeanAndHonoursMasks) {
  for (const int64_t length : {1, 3, 8, 17, 389}) {
    CheckInput rows = F32({9, length});
    rows.generator = Generator::Normal(1e6, 1);
    ExpectMatchesNaive("simd.layer_norm", {.op = Op("LayerNormalization"),
                                           .inputs = {rows, F32({length}), F32({length})},
                                           .outputs = std::vector<Layout>(3)});
    rows.generator = Generator::Values({1, -kInfinity, -3.4e38, 2, -1e9});
    ExpectMatchesNaive("simd.softmax", {.op = Op("Softmax"), .inputs = {rows}});
    ExpectMatchesNaive("simd.softmax", {.op = Op("LogSoftmax"), .inputs = {rows}});
  }
}

}  // namespace
}  // namespace tenon
