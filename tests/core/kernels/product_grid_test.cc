#include "core/kernels/simd/product/product_grid.h"

#include <algorithm>
#include <map>
#include <vector>

#include "gtest/gtest.h"

namespace tenon::simd {
namespace {

Panels PanelsOf(int64_t depth, int64_t columns) {
  return {FindMicrokernel(WeightFormat::kF32), depth, columns, Panels::BlockDepthFor(depth)};
}

TEST(ProductGridTest, CoversEachResultOnce) {
  for (const int threads : {1, 2, 3, 16}) {
    for (const int64_t rows : {1, 13, 49, 97, 500}) {
      for (const int64_t columns : {1, 65, 200}) {
        const ProductGrid grid(3, rows, PanelsOf(300, columns), 48, threads);
        std::vector<int> visits(3 * rows * columns);
        for (int64_t index = 0; index < grid.cell_count(); ++index) {
          const ProductGrid::Cell cell = grid.CellAt(index);
          ASSERT_GT(cell.rows, 0);
          ASSERT_LE(cell.rows, grid.block_rows());
          for (int64_t row = cell.row; row < cell.row + cell.rows; ++row) {
            for (int64_t column = cell.begin; column < cell.end; ++column)
              ++visits.at((cell.matrix * rows + row) * columns + column);
          }
        }
        ASSERT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
      }
    }
  }
}

// Those of ResNet-50, MobileNetV2 and MiniLM. An idle thread takes the next task.
TEST(ProductGridTest, NoThreadOfSixteenGetsAQuarterMoreThanItsShare) {
  constexpr int kThreads = 16;
  const std::map<int64_t, std::vector<int64_t>> columns_by_rows = {
      {1, {1000}},
      {49, {160, 320, 512, 960, 1280, 2048}},
      {128, {384, 1536}},
      {196, {64, 96, 256, 384, 512, 576, 1024}},
      {784, {128, 256, 512}},
      {3136, {64, 128, 256}},
      {12544, {32, 64}}};
  for (const auto& [rows, widths] : columns_by_rows) {
    for (const int64_t columns : widths) {
      for (const int64_t most_rows : {48, 264}) {
        const ProductGrid grid(1, rows, PanelsOf(1024, columns), most_rows, kThreads);
        std::vector<int64_t> work(kThreads);
        for (int64_t index = 0; index < grid.cell_count(); ++index) {
          const ProductGrid::Cell cell = grid.CellAt(index);
          *std::ranges::min_element(work) += cell.rows * (cell.end - cell.begin);
        }
        EXPECT_LE(std::ranges::max(work) * kThreads * 4, rows * columns * 5)
            << rows << " x " << columns << " in blocks of " << most_rows;
      }
    }
  }
}

}  // namespace
}  // namespace tenon::simd
