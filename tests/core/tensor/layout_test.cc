#include "core/tensor/layout.h"

#include <algorithm>
#include <vector>

#include "core/tensor/tensor.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

constexpr DType kF32 = DType::kF32;

std::vector<int64_t> Offsets(const Layout& layout) {
  std::vector<int64_t> offsets;
  for (int64_t i = 0; i < layout.count(); ++i) {
    offsets.push_back(layout.OffsetOf(IndexAt(layout.shape, i)));
  }
  return offsets;
}

TEST(Shape, HasLimits) {
  EXPECT_TRUE(CheckShape({}).ok());
  EXPECT_TRUE(CheckShape({1, 2, 0, 1, 1, 1, 1, 3}).ok());
  EXPECT_TRUE(absl::IsInvalidArgument(CheckShape({2, -1})));
  EXPECT_TRUE(absl::IsOutOfRange(CheckShape({INT64_MAX, 0, INT64_MAX})));
  Dims long_shape;
  for (int i = 0; i < 100; ++i) long_shape.insert(0, 1);
  EXPECT_TRUE(absl::IsOutOfRange(CheckShape(long_shape)));
}

TEST(Shape, Broadcasts) {
  EXPECT_EQ(*BroadcastShapes({3, 1, 5}, {4, 1}), Dims({3, 4, 5}));
  EXPECT_EQ(*BroadcastShapes({1}, {0}), Dims({0}));
  EXPECT_EQ(BroadcastShapes({2}, {3}).status().message(), "shapes [2] and [3] do not broadcast");
  EXPECT_TRUE(BroadcastsTo({1, 5}, {2, 4, 5}));
  EXPECT_FALSE(BroadcastsTo({4, 5}, {1, 5}));
}

TEST(Layout, ChannelsLastIsAnOrderOfStrides) {
  const Layout layout = Layout::ChannelsLast(kF32, {2, 3, 4, 5});
  EXPECT_EQ(layout.strides, Dims({60, 1, 15, 3}));
  EXPECT_EQ(layout.StrideOrder(), Dims({0, 2, 3, 1}));
  EXPECT_TRUE(layout.IsCompact());
  EXPECT_FALSE(layout.IsDense());
  EXPECT_TRUE(layout.Permuted({0, 2, 3, 1}).IsDense());
}

TEST(Layout, IgnoresStridesThatMeanNothing) {
  const Layout pooled{kF32, {1, 8, 1, 1}, {-7, 1, 99, 0}};
  EXPECT_TRUE(pooled.IsDense());
  EXPECT_EQ(pooled, Layout::ChannelsLast(pooled.dtype, pooled.shape));
  EXPECT_TRUE(Layout({kF32, {0, 3}, {5, 7}}).IsDense());
}

TEST(Layout, KnowsItsExtentAndOverlap) {
  const Layout flipped{kF32, {3, 2}, {-4, 1}};
  EXPECT_EQ(flipped.extent().begin, -32);
  EXPECT_EQ(flipped.extent().end, 8);
  EXPECT_FALSE(flipped.MayOverlapItself());
  EXPECT_TRUE(Layout({kF32, {3, 2}, {0, 1}}).MayOverlapItself());
  EXPECT_TRUE(Layout({kF32, {3, 3}, {2, 1}}).MayOverlapItself());
  EXPECT_EQ(Layout({kF32, {3}, {INT64_MAX}}).extent().end, INT64_MAX);
}

TEST(Layout, ReshapesExactlyWhenSomeStridesCan) {
  const std::vector<Dims> targets = {{24},       {6, 4},    {4, 6},      {2, 12},
                                     {12, 1, 2}, {3, 2, 4}, {2, 3, 2, 2}};
  int views = 0;
  for (const Dims& strides : {Dims{12, 4, 1}, Dims{15, 5, 1}, Dims{20, 4, 1}, Dims{1, 2, 6},
                              Dims{3, 1, 6}, Dims{0, 0, 1}, Dims{-12, -4, -1}}) {
    const Layout source{kF32, {2, 3, 4}, strides};
    const std::vector<int64_t> offsets = Offsets(source);
    for (const Dims& target : targets) {
      // The only strides that could work are the distances of the first step along each axis.
      Layout only = Layout::Dense(kF32, target);
      for (int axis = 0; axis < target.size(); ++axis) {
        if (target[axis] > 1) only.strides[axis] = offsets[only.strides[axis]];
      }
      const std::optional<Layout> reshaped = source.Reshaped(target);
      ASSERT_EQ(reshaped.has_value(), Offsets(only) == offsets)
          << source.ToString() << target.ToString();
      if (!reshaped) continue;
      EXPECT_EQ(*reshaped, only);
      ++views;
    }
  }
  EXPECT_GT(views, 14);
}

TEST(Tensor, HoldsEveryDTypeAtEveryRank) {
  const auto heap = std::make_shared<Allocator>();
  for (const DType dtype : kPlainDTypes.members()) {
    for (int rank = 0; rank <= kMaxRank; ++rank) {
      const Dims shape = Dims::Filled(rank, 2);
      std::vector<double> values(shape.product());
      values.back() = 1;
      const absl::StatusOr<Tensor> tensor = Tensor::FromDoubles(heap, dtype, shape, values);
      ASSERT_TRUE(tensor.ok());
      EXPECT_EQ(ToDoubles(tensor->view()), values);
    }
    EXPECT_EQ(Tensor::Allocate(heap, Layout::Dense(dtype, {3, 0}))->view().bytes(), 0);
  }
  EXPECT_EQ(kPlainDTypes.members().size(), 13);
  EXPECT_EQ(heap->bytes_in_use(), 0);
}

TEST(Tensor, CopiesInLogicalOrder) {
  float data[] = {0, 1, 2, 3, 4, 5};
  const View turned{{kF32, {3, 2}, {-1, 3}}, &data[2]};
  EXPECT_EQ(ToDoubles(Tensor::CopyOf(std::make_shared<Allocator>(), turned)->view()),
            std::vector<double>({2, 5, 1, 4, 0, 3}));
}

}  // namespace
}  // namespace tenon
