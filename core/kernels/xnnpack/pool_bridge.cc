#include "core/kernels/xnnpack/pool_bridge.h"

#include <cpuinfo.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/float_mode.h"
#include "core/base/os/cpu.h"

namespace tenon::xnnpack {
namespace {

constexpr int kMaxAxes = 6;

struct Axis {
  size_t range;
  size_t tile = 1;
};

struct Tile {
  std::array<size_t, kMaxAxes> start{};
  std::array<size_t, kMaxAxes> size{};
  size_t thread = 0;
};

using TileTask = absl::FunctionRef<void(const Tile& tile)>;

struct Grid {
  // Visits the tiles numbered [begin, end), with a division only for the first.
  void Visit(size_t begin, size_t end, int thread, TileTask task) const {
    Tile tile{.thread = static_cast<size_t>(thread)};
    const auto move_to = [&](int axis, size_t start) {
      tile.start[axis] = start;
      tile.size[axis] = std::min(axes[axis].tile, axes[axis].range - start);
    };
    size_t rest = begin;
    for (int i = rank - 1; i >= 0; --i) {
      const Axis& axis = axes[order[i]];
      const size_t tiles = CeilDiv(axis.range, axis.tile);
      move_to(order[i], rest % tiles * axis.tile);
      rest /= tiles;
    }
    for (size_t number = begin; number < end; ++number) {
      task(tile);
      for (int i = rank - 1; i >= 0; --i) {
        const size_t next = tile.start[order[i]] + axes[order[i]].tile;
        const bool wraps = next >= axes[order[i]].range;
        move_to(order[i], wraps ? 0 : next);
        if (!wraps) break;
      }
    }
  }

  int rank = 0;
  std::array<Axis, kMaxAxes> axes{};
  std::array<int, kMaxAxes> order = {0, 1, 2, 3, 4, 5};  // Outermost first.
};

// In a product, the last two axes are rows and columns.
enum class Loop { kPlain, kMaybeProduct };

void ForEachTile(const pthreadpool* pool, uint32_t flags, std::initializer_list<Axis> axes,
                 TileTask task, Loop loop = Loop::kPlain) {
  Grid grid{.rank = static_cast<int>(axes.size())};
  std::ranges::copy(axes, grid.axes.begin());
  if (loop == Loop::kMaybeProduct && pool != nullptr && pool->column_block != 0) {
    Axis& columns = grid.axes[grid.rank - 1];
    columns.tile = std::min(columns.tile, pool->column_block);
    std::swap(grid.order[grid.rank - 2], grid.order[grid.rank - 1]);
  }
  size_t count = 1;
  for (int i = 0; i < grid.rank; ++i) count *= CeilDiv(grid.axes[i].range, grid.axes[i].tile);

  const bool flush = (flags & PTHREADPOOL_FLAG_DISABLE_DENORMALS) != 0 &&
                     (pool == nullptr || !pool->keeps_denormals);
  const ScopedFloatMode mode(flush ? FloatMode::FlushDenormals() : FloatMode::Current());
  const Threads threads = pool != nullptr ? pool->threads : Threads();
  threads.ParallelRanges(static_cast<int64_t>(count), 1, [&](int64_t begin, int64_t end, int id) {
    grid.Visit(begin, end, id, task);
  });
}

}  // namespace
}  // namespace tenon::xnnpack

void pthreadpool::BlockColumns(int64_t depth) {
  // A block must start at one of the panels that weights are packed in.
  static const int64_t panel = xnn_host_has_feature("avx512f") ? 32 : 16;
  static const int64_t budget = std::max<int64_t>(tenon::Level2CacheSize(), 256 << 10) / 2;
  const int64_t panel_bytes = panel * std::max<int64_t>(depth, 1) * int64_t{sizeof(float)};
  column_block = panel * std::max<int64_t>(budget / panel_bytes, 1);
}

using tenon::xnnpack::ForEachTile;
using tenon::xnnpack::Loop;
using tenon::xnnpack::Tile;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
size_t pthreadpool_get_threads_count(pthreadpool_t pool) {
  return pool != nullptr ? pool->threads.count() : 1;
}

void pthreadpool_parallelize_1d(pthreadpool_t pool, pthreadpool_task_1d_t task, void* context,
                                size_t i, uint32_t flags) {
  ForEachTile(pool, flags, {{i}}, [&](const Tile& t) { task(context, t.start[0]); });
}

void pthreadpool_parallelize_1d_with_thread(pthreadpool_t pool,
                                            pthreadpool_task_1d_with_thread_t task, void* context,
                                            size_t i, uint32_t flags) {
  ForEachTile(pool, flags, {{i}}, [&](const Tile& t) { task(context, t.thread, t.start[0]); });
}

void pthreadpool_parallelize_1d_tile_1d(pthreadpool_t pool, pthreadpool_task_1d_tile_1d_t task,
                                        void* context, size_t i, size_t tile_i, uint32_t flags) {
  ForEachTile(pool, flags, {{i, tile_i}},
              [&](const Tile& t) { task(context, t.start[0], t.size[0]); });
}

void pthreadpool_parallelize_2d(pthreadpool_t pool, pthreadpool_task_2d_t task, void* context,
                                size_t i, size_t j, uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}},
              [&](const Tile& t) { task(context, t.start[0], t.start[1]); });
}

void pthreadpool_parallelize_2d_with_thread(pthreadpool_t pool,
                                            pthreadpool_task_2d_with_thread_t task, void* context,
                                            size_t i, size_t j, uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}},
              [&](const Tile& t) { task(context, t.thread, t.start[0], t.start[1]); });
}

void pthreadpool_parallelize_2d_tile_1d(pthreadpool_t pool, pthreadpool_task_2d_tile_1d_t task,
                                        void* context, size_t i, size_t j, size_t tile_j,
                                        uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j, tile_j}},
              [&](const Tile& t) { task(context, t.start[0], t.start[1], t.size[1]); });
}

void pthreadpool_parallelize_2d_tile_2d(pthreadpool_t pool, pthreadpool_task_2d_tile_2d_t task,
                                        void* context, size_t i, size_t j, size_t tile_i,
                                        size_t tile_j, uint32_t flags) {
  ForEachTile(
      pool, flags, {{i, tile_i}, {j, tile_j}},
      [&](const Tile& t) { task(context, t.start[0], t.start[1], t.size[0], t.size[1]); },
      Loop::kMaybeProduct);
}

void pthreadpool_parallelize_3d(pthreadpool_t pool, pthreadpool_task_3d_t task, void* context,
                                size_t i, size_t j, size_t k, uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}, {k}},
              [&](const Tile& t) { task(context, t.start[0], t.start[1], t.start[2]); });
}

void pthreadpool_parallelize_3d_tile_1d(pthreadpool_t pool, pthreadpool_task_3d_tile_1d_t task,
                                        void* context, size_t i, size_t j, size_t k, size_t tile_k,
                                        uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}, {k, tile_k}},
              [&](const Tile& t) { task(context, t.start[0], t.start[1], t.start[2], t.size[2]); });
}

void pthreadpool_parallelize_3d_tile_1d_with_thread(pthreadpool_t pool,
                                                    pthreadpool_task_3d_tile_1d_with_thread_t task,
                                                    void* context, size_t i, size_t j, size_t k,
                                                    size_t tile_k, uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}, {k, tile_k}}, [&](const Tile& t) {
    task(context, t.thread, t.start[0], t.start[1], t.start[2], t.size[2]);
  });
}

void pthreadpool_parallelize_3d_tile_2d(pthreadpool_t pool, pthreadpool_task_3d_tile_2d_t task,
                                        void* context, size_t i, size_t j, size_t k, size_t tile_j,
                                        size_t tile_k, uint32_t flags) {
  ForEachTile(
      pool, flags, {{i}, {j, tile_j}, {k, tile_k}},
      [&](const Tile& t) {
        task(context, t.start[0], t.start[1], t.start[2], t.size[1], t.size[2]);
      },
      Loop::kMaybeProduct);
}

void pthreadpool_parallelize_4d(pthreadpool_t pool, pthreadpool_task_4d_t task, void* context,
                                size_t i, size_t j, size_t k, size_t l, uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}, {k}, {l}}, [&](const Tile& t) {
    task(context, t.start[0], t.start[1], t.start[2], t.start[3]);
  });
}

void pthreadpool_parallelize_4d_tile_2d(pthreadpool_t pool, pthreadpool_task_4d_tile_2d_t task,
                                        void* context, size_t i, size_t j, size_t k, size_t l,
                                        size_t tile_k, size_t tile_l, uint32_t flags) {
  ForEachTile(
      pool, flags, {{i}, {j}, {k, tile_k}, {l, tile_l}},
      [&](const Tile& t) {
        task(context, t.start[0], t.start[1], t.start[2], t.start[3], t.size[2], t.size[3]);
      },
      Loop::kMaybeProduct);
}

void pthreadpool_parallelize_5d(pthreadpool_t pool, pthreadpool_task_5d_t task, void* context,
                                size_t i, size_t j, size_t k, size_t l, size_t m, uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}, {k}, {l}, {m}}, [&](const Tile& t) {
    task(context, t.start[0], t.start[1], t.start[2], t.start[3], t.start[4]);
  });
}

void pthreadpool_parallelize_5d_tile_2d(pthreadpool_t pool, pthreadpool_task_5d_tile_2d_t task,
                                        void* context, size_t i, size_t j, size_t k, size_t l,
                                        size_t m, size_t tile_l, size_t tile_m, uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}, {k}, {l, tile_l}, {m, tile_m}}, [&](const Tile& t) {
    task(context, t.start[0], t.start[1], t.start[2], t.start[3], t.start[4], t.size[3], t.size[4]);
  });
}

void pthreadpool_parallelize_6d_tile_2d(pthreadpool_t pool, pthreadpool_task_6d_tile_2d_t task,
                                        void* context, size_t i, size_t j, size_t k, size_t l,
                                        size_t m, size_t n, size_t tile_m, size_t tile_n,
                                        uint32_t flags) {
  ForEachTile(pool, flags, {{i}, {j}, {k}, {l}, {m, tile_m}, {n, tile_n}}, [&](const Tile& t) {
    task(context, t.start[0], t.start[1], t.start[2], t.start[3], t.start[4], t.start[5], t.size[4],
         t.size[5]);
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
