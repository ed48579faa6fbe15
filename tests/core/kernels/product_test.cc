// The products at sizes that cross their blocks, which the property test's small cases do not.
#include <string_view>
#include <utility>
#include <vector>

#include "core/tensor/element.h"
#include "gtest/gtest.h"
#include "tests/core/check/cases/programs.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon::test {
namespace {

using enum Primitive;

Attribute Activated(Primitive curve) { return {"program", test::ActivationProgram(curve)}; }

const Attribute kPadded = {"pads", Ints{1, 1, 1, 1}};

CheckInput Codes(DType dtype, const Dims& shape, const Generator& generator, bool constant) {
  return {.layout = Layout::Dense(dtype, shape), .generator = generator, .constant = constant};
}

TEST(GemmTest, CrossesBlocksOfRowsAndDepth) {
  for (const Dims& size :
       {Dims{1, 600, 203}, Dims{2, 257, 72}, Dims{281, 530, 41}, Dims{19, 512, 152}}) {
    ExpectMatchesNaive("simd.gemm",
                       {.op = Op("FusedMatMul", {Activated(kGelu)}),
                        .inputs = {F32({size[0], size[1]}), Weights({size[1], size[2]}),
                                   Weights({size[2]}), F32({size[0], size[2]})}});
  }
}

TEST(GemmTest, PacksARunTimeOperandOfEitherOrder) {
  for (const Dims& order : {Dims{0, 1, 2}, Dims{0, 2, 1}}) {
    const CheckInput b = {Layout::InOrder(DType::kF32, {3, 530, 75}, order)};
    ExpectMatchesNaive("simd.batch_matmul",
                       {.op = Op("MatMul"), .inputs = {F32({2, 1, 13, 530}), b}});
  }
  ExpectMatchesNaive(
      "simd.batch_matmul",
      {.op = Op("Gemm"), .inputs = {F32({401, 300}), F32({300, 70}), F32({401, 70})}});
}

TEST(GemmTest, ReadsTheMatrixOfOneRowInEitherOrder) {
  for (const Dims& order : {Dims{0, 1, 2}, Dims{0, 2, 1}}) {
    const CheckInput b = {Layout::InOrder(DType::kF32, {2, 203, 1061}, order)};
    ExpectMatchesNaive("simd.batch_matmul", {.op = Op("MatMul"), .inputs = {F32({2, 1, 203}), b}});
  }
}

TEST(ConvKernelTest, UnfoldsBlocksThatStartInsideATap) {
  for (const int64_t dilation : {1, 2}) {
    ExpectMatchesNaive("simd.conv",
                       {.op = Op("Conv", {{"pads", Ints{3, 2, 1, 4}},
                                          {"strides", Ints{1, 2}},
                                          {"dilations", Ints{1, dilation}}}),
                        .inputs = {ChannelsLast({2, 45, 11, 13}), Weights({20, 45, 3, 5})}});
  }
}

TEST(ConvKernelTest, GatesEachSampleOfABlock) {
  ExpectMatchesNaive(
      "simd.conv",
      {.op = Op("FusedConv"),
       .inputs = {
           ChannelsLast({5, 300, 3, 3}), Weights({24, 300, 1, 1}), {}, {}, F32({5, 300, 1, 1})}});
}

TEST(WinogradTest, CrossesBlocksOfTilesAndSlabs) {
  for (const std::string_view algorithm :
       {"simd.winograd_4x3", "simd.winograd_4x3_lazy", "simd.winograd_2x3"}) {
    for (const Dims& image : {Dims{1, 70, 7, 6}, Dims{2, 9, 37, 30}, Dims{1, 256, 5, 5}}) {
      ExpectMatchesNaive(
          algorithm,
          {.op = Op("FusedConv", {kPadded, Activated(kHardSwish)}),
           .inputs = {ChannelsLast(image), Weights({139, image[1], 3, 3}), Weights({139}),
                      ChannelsLast({image[0], 139, image[2], image[3]})}});
    }
  }
}

Tensor Drawn(const Dims& shape, uint64_t seed) {
  Tensor tensor = Filled(shape, 0);
  Random random(seed);
  EXPECT_TRUE(Generator().Fill(tensor.view(), random).ok());
  return tensor;
}

TEST(WinogradTest, LazyFiltersGiveTheSameBits) {
  const Tensor image = Drawn({1, 70, 9, 11}, 1);
  const Tensor weights = Drawn({37, 70, 3, 3}, 2);
  const auto result_of = [&](std::string_view algorithm) {
    return ToDoubles(RunPacked(algorithm, Op("Conv", {kPadded}), image.view(), weights).view());
  };
  EXPECT_EQ(result_of("simd.winograd_4x3_lazy"), result_of("simd.winograd_4x3"));
}

// With more threads than blocks of tiles, they share the strips of each block.
TEST(WinogradTest, ManyThreadsGiveTheSameBits) {
  for (const Dims& shape : {Dims{1, 24, 7, 7}, Dims{1, 24, 14, 14}, Dims{2, 24, 30, 28}}) {
    const Tensor image = Drawn(shape, 1);
    const Tensor weights = Drawn({139, 24, 3, 3}, 2);
    const auto result_on = [&](int threads) {
      const Operator conv = Op("Conv", {kPadded});
      return ToDoubles(RunPacked("simd.winograd_4x3", conv, image.view(), weights, threads).view());
    };
    for (const int threads : {12, 16, 33}) EXPECT_EQ(result_on(threads), result_on(1)) << threads;
  }
}

// Each count of threads and each batch cuts the tiles into other blocks.
TEST(WinogradTest, SumsDirectlyBesideOutliersWithTheSameBits) {
  for (const std::string_view algorithm :
       {"simd.winograd_4x3", "simd.winograd_4x3_lazy", "simd.winograd_2x3"}) {
    for (const Dims& shape : {Dims{3, 19, 7, 6}, Dims{2, 9, 37, 30}}) {
      CheckInput image = ChannelsLast(shape);
      CheckInput residual = ChannelsLast({shape[0], 70, shape[2], shape[3]});
      image.batched = residual.batched = true;
      const auto add_outliers = [](std::span<const View> inputs) {
        float size = 10;
        for (int64_t i = 100; i < inputs[0].count(); i += 701, size *= -2)
          inputs[0].as<float>()[i] = size;
      };
      ExpectMatchesNaive(algorithm,
                         {.op = Op("FusedConv", {kPadded, Activated(kLeakyRelu)}),
                          .inputs = {image, Weights({70, shape[1], 3, 3}), Weights({70}), residual},
                          .constrain = add_outliers});
    }
  }
}

TEST(DepthwiseTest, CarriesItsRingsFromBlockToBlock) {
  for (const int64_t stride : {1, 2}) {
    const std::vector<Attribute> window = {
        {"pads", Ints{2, 2, 2, 2}}, {"strides", Ints{stride, stride}}, {"group", int64_t{70}}};
    ExpectMatchesNaive("simd.depthwise",
                       {.op = Op("Conv", window),
                        .inputs = {ChannelsLast({1, 70, 37, 150}), Weights({70, 1, 5, 5})}});
    ExpectMatchesNaive("simd.bottleneck", {.op = Op("FusedBottleneck", window),
                                           .inputs = {ChannelsLast({1, 5, 37, 150}),
                                                      Weights({70, 1, 5, 5}),
                                                      {},
                                                      {},
                                                      Weights({70, 5, 1, 1}),
                                                      Weights({70}),
                                                      Weights({9, 70, 1, 1})}});
  }
}

TEST(ConvTransposeKernelTest, CrossesBlocksOfALine) {
  for (const int64_t kernel : {4, 11}) {
    ExpectMatchesNaive(
        "simd.conv_transpose",
        {.op = Op("ConvTranspose", {{"strides", Ints{4}}}),
         .inputs = {ChannelsLast({1, 3, 700}), Weights({3, 40, kernel}), Weights({40})}});
  }
}

TEST(ConvTransposeKernelTest, AddsOverlappingLinesOfManyChannels) {
  ExpectMatchesNaive("simd.conv_transpose", {.op = Op("ConvTranspose"),
                                             .inputs = {ChannelsLast({1, 272, 4, 4}),
                                                        Weights({272, 8, 3, 1}), Weights({8})}});
}

TEST(GemmTest, AnActivationOfAHugeNegativeSumIsZero) {
  CheckInput mask = F32({3, 9});
  mask.generator = Generator::Values({-3e38, 0});
  for (const Primitive curve : {kSwish, kGelu, kGeluTanh, kSigmoid}) {
    ExpectMatchesNaive("simd.gemm", {.op = Op("FusedMatMul", {Activated(curve)}),
                                     .inputs = {F32({3, 4}), Weights({4, 9}), {}, mask}});
  }
}

TEST(IntegerProductTest, SumsAreExactAtTheExtremes) {
  for (const DType left : {DType::kU8, DType::kI8}) {
    for (const Generator& weights : {Generator::Values({127}), Generator::Values({-128}),
                                     Generator::Values({64, 64, 65, -64, -65}), Generator()}) {
      const Generator codes = Generator::Values({left == DType::kU8 ? 255.0 : 127.0});
      ExpectMatchesNaive("simd.integer_matmul",
                         {.op = Op("MatMulInteger"),
                          .inputs = {Codes(left, {7, 2501}, codes, false),
                                     Codes(DType::kI8, {2501, 37}, weights, true)}});
    }
  }
}

TEST(IntegerProductTest, ABiasAtTheLimitOfI32DoesNotWrap) {
  const auto scale = [](double value) {
    return Codes(DType::kF32, {}, Generator::Values({value}), true);
  };
  const CheckInput zero = Codes(DType::kI8, {}, Generator::Values({0}), true);
  ExpectMatchesNaive(
      "simd.integer_conv",
      {.op = Op("QLinearConv", {kPadded}),
       .inputs = {Codes(DType::kI8, {1, 8, 5, 5}, {}, false), scale(1e-4), zero,
                  Codes(DType::kI8, {6, 8, 3, 3}, {}, true), scale(1e-4), zero, scale(1), zero,
                  Codes(DType::kI32, {6}, Generator::Values({2147483647, -2147483648}), true)}});
}

TEST(RepackingTest, TakesRunTimeWeightsInAnyStrides) {
  const CheckInput codes = {Layout::Dense(DType::kU8, {2, 24, 7, 9})};
  const CheckInput zero = {Layout::Dense(DType::kU8, {})};
  for (const auto& [algorithm, groups] : {std::pair("simd.repacked_integer_depthwise", int64_t{24}),
                                          std::pair("simd.repacked_integer_conv", int64_t{2})}) {
    const CheckInput filters = {Layout::ChannelsLast(DType::kU8, {24, 24 / groups, 3, 3})};
    ExpectMatchesNaive(algorithm, {.op = Op("ConvInteger", {kPadded, {"group", groups}}),
                                   .inputs = {codes, filters, zero, zero}});
  }
  ExpectMatchesNaive("simd.repacked_deform_conv",
                     {.op = Op("DeformConv", {kPadded}),
                      .inputs = {F32({2, 5, 7, 9}), ChannelsLast({19, 5, 3, 3}), F32({2, 18, 7, 9}),
                                 Weights({19})}});
}

TEST(RepackingTest, TakesTheRunTimeMatricesOfQuantisedProducts) {
  const CheckInput left = {Layout::Dense(DType::kU8, {13, 300})};
  const CheckInput right = {Layout::InOrder(DType::kI8, {300, 70}, {1, 0})};
  const CheckInput scale = Codes(DType::kF32, {}, Generator::Values({0.01}), false);
  ExpectMatchesNaive("simd.repacked_integer_matmul",
                     {.op = Op("MatMulInteger"), .inputs = {left, right}});
  ExpectMatchesNaive("simd.repacked_integer_matmul",
                     {.op = Op("com.microsoft.QGemm"),
                      .inputs = {left, scale, Codes(DType::kU8, {}, {}, false), right, scale,
                                 Codes(DType::kI8, {}, {}, false)}});
  ExpectMatchesNaive(
      "simd.repacked_matmul_nbits",
      {.op = Op("com.microsoft.MatMulNBits",
                {{"K", int64_t{96}}, {"N", int64_t{70}}, {"block_size", int64_t{32}}}),
       .inputs = {F32({13, 96}), Codes(DType::kU8, {70, 3, 16}, {}, false), F32({70, 3})}});
}

// Around each vector of a panel, for vectors of up to 16 lanes.
TEST(PanelTest, EndsAnywhere) {
  const CheckInput scale = Codes(DType::kF32, {}, Generator::Values({0.01}), true);
  const CheckInput zero = Codes(DType::kI8, {}, Generator::Values({3}), true);
  for (const int64_t width : {1, 15, 16, 17, 31, 32, 33, 48, 49}) {
    SCOPED_TRACE(width);
    ExpectMatchesNaive("simd.gemm", {.op = Op("FusedMatMul", {Activated(kGelu)}),
                                     .inputs = {F32({7, 5}), Weights({5, width}), Weights({width}),
                                                F32({7, width})}});
    ExpectMatchesNaive("simd.attention",
                       {.op = Op("Attention", {{"is_causal", int64_t{1}}}),
                        .inputs = {F32({1, 1, width, 3}), F32({1, 1, 50, 3}), F32({1, 1, 50, 2})}});
    for (const auto& [algorithm, groups] :
         {std::pair("simd.depthwise", width), std::pair("simd.winograd_4x3", int64_t{1})}) {
      ExpectMatchesNaive(algorithm, {.op = Op("Conv", {kPadded, {"group", groups}}),
                                     .inputs = {ChannelsLast({1, width, 2, 8}),
                                                Weights({width, width / groups, 3, 3})}});
    }
    const CheckInput image = {Layout::ChannelsLast(DType::kI8, {1, width, 2, 8})};
    for (const auto& [algorithm, groups] :
         {std::pair("simd.integer_depthwise", width), std::pair("simd.integer_conv", int64_t{1})}) {
      ExpectMatchesNaive(
          algorithm, {.op = Op("QLinearConv", {kPadded, {"group", groups}}),
                      .inputs = {image, scale, zero,
                                 Codes(DType::kI8, {width, width / groups, 3, 3}, {}, true), scale,
                                 zero, scale, zero}});
    }
  }
}

TEST(BlockProductTest, CrossesPiecesOfDepth) {
  // Few rows widen in registers, and more through memory.
  for (const auto& [rows, block] :
       {std::pair<int64_t, int64_t>(1, 16), {3, 32}, {4, 512}, {9, 32}, {9, 256}}) {
    for (const int64_t bits : {2, 4, 8}) {
      const int64_t blocks = (531 + block - 1) / block;
      ExpectMatchesNaive(
          "simd.matmul_nbits",
          {.op = Op(
               "com.microsoft.MatMulNBits",
               {{"K", int64_t{531}}, {"N", int64_t{150}}, {"bits", bits}, {"block_size", block}}),
           .inputs = {F32({rows, 531}),
                      Codes(DType::kU8, {150, blocks, block * bits / 8}, {}, true),
                      Weights({150, blocks})}});
    }
  }
}

TEST(AttentionKernelTest, CarriesItsMaximumOverBlocksOfKeys) {
  for (const int64_t causal : {0, 1}) {
    ExpectMatchesNaive("simd.attention",
                       {.op = Op("Attention", {{"is_causal", causal}, {"scale", 2.0F}}),
                        .inputs = {F32({1, 2, 141, 9}), F32({1, 1, 230, 9}), F32({1, 1, 230, 13}),
                                   F32({141, 230})}});
  }
}

}  // namespace
}  // namespace tenon::test
