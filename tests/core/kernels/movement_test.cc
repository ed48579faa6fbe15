// The paths of the copies and of the mover that random cases seldom reach.
#include "core/select/single_op.h"
#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon {
namespace {

CheckInput Indices(const Dims& shape, double length, DType dtype = DType::kI64) {
  return {Layout::Dense(dtype, shape), Generator::Uniform(-length, length - 1)};
}

TEST(SimdCopyTest, TransposesRaggedTilesOfEverySize) {
  for (const DType dtype : {DType::kU8, DType::kF16, DType::kF32, DType::kI64}) {
    for (const int64_t channels : {2, 3, 4, 33, 70}) {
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

TEST(SimdCopyTest, TilesShortRunsOfEverySize) {
  for (int64_t bytes = 1; bytes <= 66; ++bytes) {
    ExpectMatchesNaive("simd.copy",
                       {.op = Op("Tile"),
                        .inputs = {{Layout::Dense(DType::kU8, {17, bytes})},
                                   Holding({2, bytes % 2 == 0 ? 3.0 : 37.0}, DType::kI64)}});
  }
}

TEST(SimdCopyTest, TilesMoreAxesThanOneCopyHolds) {
  ExpectMatchesNaive(
      "simd.copy",
      {.op = Op("Tile"), .inputs = {F32({2, 3, 2, 2, 3}), Holding({2, 2, 2, 3, 2}, DType::kI64)}});
}

TEST(SimdMoverTest, GathersShortAndLongRunsByMoreIndicesThanAChunk) {
  for (const DType dtype : kIndices.members()) {
    for (const Dims& shape : {Dims{3, 50}, Dims{2, 50, 5}, Dims{1, 50, 300}}) {
      const int64_t count = shape.back() == 300 ? 90 : 2500;
      ExpectMatchesNaive("simd.gather", {.op = Op("Gather", {{"axis", 1}}),
                                         .inputs = {F32(shape), Indices({count}, 50, dtype)}});
    }
    ExpectMatchesNaive("simd.gather", {.op = Op("GatherND"),
                                       .inputs = {F32({9, 11}), Indices({2500, 2}, 9, dtype)}});
  }
}

// Sums of floats, and the last of several plain updates, both show the order.
TEST(SimdMoverTest, ThreadsKeepTheOrderOfUpdatesForOnePlace) {
  for (const char* reduction : {"none", "add", "max"}) {
    const std::vector<Attribute> attributes = {{"reduction", std::string(reduction)}};
    CheckInput updates = ChannelsLast({6, 20, 400});
    ExpectMatchesNaive("simd.scatter",
                       {.op = Op("ScatterND", attributes),
                        .inputs = {F32({7, 400}), Indices({6, 20, 1}, 7), updates}});
    updates.layout = Layout::InOrder(DType::kF32, updates.layout.shape, {1, 0, 2});
    ExpectMatchesNaive("simd.scatter",
                       {.op = Op("ScatterND", attributes),
                        .inputs = {F32({7, 400}), Indices({6, 20, 1}, 7), updates}});
    ExpectMatchesNaive("simd.scatter",
                       {.op = Op("ScatterElements", attributes),
                        .inputs = {F32({7, 400}), Indices({120, 400}, 7), F32({120, 400})}});
  }
}

TEST(SimdMoverTest, ReportsTheIndexThatNaiveDoes) {
  const ContextPtr context = Context::Create({.threads = 2}).value();
  const Tensor data = Filled({4, 4}, 1);
  const Tensor elements = Filled({40'000, 2}, 2);
  const Tensor picks = Filled({40'000}, 2);
  for (const int64_t bad : Ints{4, -5, INT64_MAX, INT64_MIN, int64_t{1} << 62}) {
    Ints values(80'000, -4);
    values[50'001] = values[79'998] = bad;
    const View indices = {Layout::Dense(DType::kI64, {40'000, 2}), values.data()};
    const std::pair<const char*, std::vector<View>> cases[] = {
        {"Gather", {data.view(), indices}},
        {"GatherElements", {data.view(), indices}},
        {"GatherND", {data.view(), indices}},
        {"ScatterElements", {data.view(), indices, elements.view()}},
        {"ScatterND", {data.view(), indices, picks.view()}}};
    for (const auto& [name, inputs] : cases) {
      const char* fast = inputs.size() == 2 ? "simd.gather" : "simd.scatter";
      const absl::Status expected =
          Evaluate(context, Op(name), inputs, 1, {.algorithm = "naive"}).status();
      EXPECT_TRUE(absl::IsInvalidArgument(expected)) << name;
      EXPECT_EQ(Evaluate(context, Op(name), inputs, 1, {.algorithm = fast}).status(), expected);
    }
  }
}

TEST(SimdNonZeroTest, ListsSparseAndDenseInputsInParts) {
  std::vector<double> sparse(997);
  sparse[500] = -1;
  for (const Generator& generator : {Generator::Values(sparse), Generator::Values({1, 0, 2})}) {
    for (const Dims& shape : {Dims{70'000}, Dims{50, 470, 3}}) {
      ExpectMatchesNaive(
          "simd.nonzero",
          {.op = Op("NonZero"), .inputs = {{Layout::Dense(DType::kI8, shape), generator}}});
    }
  }
}

}  // namespace
}  // namespace tenon
