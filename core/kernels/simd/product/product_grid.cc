#include "core/kernels/simd/product/product_grid.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/base/arithmetic.h"

namespace tenon::simd {
namespace {

// Multiplications that are worth waking a thread for.
constexpr int64_t kLeastWork = 1 << 16;
// Fetching an element of either operand counts as this many.
constexpr int64_t kCostOfFetching = 8;
// A multiple of every tile's height.
constexpr int64_t kRowUnit = 12;

// Where a part begins, if `total` is cut into parts that differ by at most one.
int64_t PartBegin(int64_t total, int64_t parts, int64_t part) {
  return part * (total / parts) + std::min(part, total % parts);
}

double CellCost(int64_t rows, int64_t columns) {
  return static_cast<double>(SaturatingMul(rows, columns)) +
         static_cast<double>(kCostOfFetching * (rows + columns));
}

// For tasks of two costs, the larger ones first. An idle thread takes the next.
double LongestQueue(int64_t large_count, double large, int64_t small_count, double small,
                    int64_t threads) {
  const auto rounds = [](int64_t tasks, int64_t takers) {
    return static_cast<double>(CeilDiv(std::max<int64_t>(tasks, 0), takers));
  };
  const double end = rounds(large_count, threads) * large;
  // The threads that are idle in the last round take small tasks: some, or all.
  const int64_t idle = RoundUp(large_count, threads) - large_count;
  const double some =
      end + rounds(small_count - idle * static_cast<int64_t>(large / small), threads) * small;
  if (idle == 0) return some;
  return std::min(some, std::max(end, end - large + rounds(small_count, idle) * small));
}

}  // namespace

ProductGrid::ProductGrid(int64_t matrices, int64_t rows, const Panels& panels, int64_t most_rows,
                         int threads)
    : matrices_(matrices),
      rows_(rows),
      columns_(panels.columns()),
      panel_width_(panels.microkernel().panel_width) {
  const int64_t work = SaturatingMul(SaturatingMul(matrices, rows + kCostOfFetching),
                                     SaturatingMul(panels.depth(), columns_));
  const int64_t shares = std::clamp<int64_t>(work / kLeastWork, 1, threads);
  const int64_t panel_count = CeilDiv(columns_, panel_width_);
  const int64_t least_blocks = std::max<int64_t>(CeilDiv(rows, most_rows), 1);
  double best = std::numeric_limits<double>::infinity();
  for (int64_t ranges = 1; ranges <= std::min(shares, panel_count); ++ranges) {
    const int64_t width = std::min(CeilDiv(panel_count, ranges) * panel_width_, columns_);
    const int64_t last_width = columns_ - PartBegin(panel_count, ranges, ranges - 1) * panel_width_;
    const int64_t others = std::max<int64_t>(matrices * ranges, 1);
    // The fewest blocks; as many as fit the same rounds; as many as leave no thread idle; and as
    // many as make the widest cell one thread's share.
    for (int64_t blocks :
         {least_blocks, RoundUp(least_blocks * others, shares) / others,
          RoundUp(least_blocks, shares / std::gcd(shares, others)), width * shares / columns_}) {
      blocks = std::clamp<int64_t>(blocks, least_blocks, std::max<int64_t>(rows, 1));
      const int64_t height = CeilDiv(rows, blocks);
      const double cost = LongestQueue(blocks * (others - matrices), CellCost(height, width),
                                       blocks * matrices, CellCost(height, last_width), shares);
      if (cost > best) continue;
      best = cost;
      blocks_ = blocks;
      ranges_ = ranges;
    }
  }
  if (blocks_ > 2 * shares && rows >= 2 * kRowUnit * (blocks_ - shares)) row_unit_ = kRowUnit;
  block_rows_ = std::max<int64_t>(CeilDiv(CeilDiv(rows, row_unit_), blocks_) * row_unit_, 1);
}

ProductGrid::Cell ProductGrid::CellAt(int64_t index) const {
  const int64_t block = index % blocks_;
  const int64_t range = index / blocks_ % ranges_;
  const auto row_of = [&](int64_t part) {
    return std::min(PartBegin(CeilDiv(rows_, row_unit_), blocks_, part) * row_unit_, rows_);
  };
  const auto column_of = [&](int64_t part) {
    return std::min(PartBegin(CeilDiv(columns_, panel_width_), ranges_, part) * panel_width_,
                    columns_);
  };
  const int64_t row = row_of(block);
  return {index / (blocks_ * ranges_), row, row_of(block + 1) - row, column_of(range),
          column_of(range + 1),        0};
}

void ProductGrid::ForEach(const Threads& threads, absl::FunctionRef<void(const Cell&)> run) const {
  threads.ParallelFor(rows_ == 0 ? 0 : cell_count(), [&](int64_t index, int thread) {
    Cell cell = CellAt(index);
    cell.thread = thread;
    run(cell);
  });
}

}  // namespace tenon::simd
