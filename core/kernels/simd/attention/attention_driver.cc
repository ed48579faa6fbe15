#include "core/kernels/simd/attention/attention_driver.h"

#include <algorithm>
#include <numeric>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/attention/attention_rows.h"
#include "core/kernels/simd/attention/stream_rows.h"
#include "core/kernels/simd/movement/plane_copy.h"

namespace tenon::simd {
namespace {

using Sample = AttentionOperands::Sample;

constexpr int64_t kKeyBlock = AttentionPanel::kKeyBlock;
// More queries than this fill enough of a panel's lanes to go by panels.
constexpr int64_t kMostStreamedQueries = 4;
// The fewest floats of keys and values that are worth a thread.
constexpr int64_t kLeastStreamedFloats = 8 << 10;

bool HasDenseRows(const Layout& layout) { return layout.shape[3] == 1 || layout.strides[3] == 1; }

bool IsDenseMatrix(const Layout& layout) {
  return HasDenseRows(layout) && layout.strides[2] == layout.shape[3];
}

// The rows run along `axis`, from this index on.
template <typename T>
Strided<T> MatrixAt(const View& view, const Dims& index, int axis = 2) {
  if (view.empty()) return {view.as<T>()};
  return {view.as<T>() + view.OffsetOf(index), view.strides[axis], view.strides[3]};
}

// Gives the panel so many queries along an axis, from `index` on.
void AimAt(const AttentionOperands& all, const Sample& sample, const Dims& index, int axis,
           int64_t queries, AttentionPanel& panel) {
  panel.queries = queries;
  panel.step = axis == 2 ? 1 : 0;
  panel.first_key = sample.position + index[2] - all.keys_before;
  panel.first_sees = sample.position + index[2] + all.keys_after + 1;
  panel.q = MatrixAt<const float>(all.q, index, axis);
  panel.result = MatrixAt<float>(all.result, index, axis);
  const Dims masked = {index[0], index[1], index[2], sample.mask_start};
  if (all.mask.dtype == DType::kF32) panel.added = MatrixAt<const float>(all.mask, masked, axis);
  if (all.mask.dtype == DType::kBool)
    panel.visible = MatrixAt<const uint8_t>(all.mask, masked, axis);
  if (all.sinks.data != nullptr)
    panel.sinks = {&all.sinks(index[1], 0), axis == 1 ? all.sinks.row_stride : 0};
}

AttentionPanel PanelFor(const AttentionOperands& all, const Sample& sample, int64_t index,
                        int64_t key_head, float* scratch) {
  AttentionPanel panel = all.settings;
  panel.keys = sample.keys;
  panel.key_size = all.q.shape[3];
  panel.value_size = all.result.shape[3];
  panel.k = MatrixAt<const float>(all.k, {index, key_head, 0, 0});
  panel.v = MatrixAt<const float>(all.v, {index, key_head, 0, 0});
  panel.scratch = scratch;
  return panel;
}

void ZeroRows(const Strided<float>& rows, int64_t count, int64_t size) {
  for (int64_t row = 0; row < count; ++row) {
    for (int64_t i = 0; i < size; ++i) rows(row, i) = 0;
  }
}

Strided<const float> Gathered(const Strided<const float>& from, int64_t rows, int64_t size,
                              float* to) {
  CopyMatrix({from.data, from.row_stride}, from.column_stride, {to, size}, rows, size);
  return {to, size, 1};
}

}  // namespace

ByteCount AttentionDriver::Prepare(const Layout& q, const Layout& k, const Layout& v, int threads) {
  const int64_t heads = std::max<int64_t>(q.shape[0] * q.shape[1], 1);
  const int64_t queries = q.shape[2];
  const int64_t keys = k.shape[2];
  const int64_t sizes = k.shape[3] + v.shape[3];
  streams_ = queries <= kMostStreamedQueries && !k.empty() && k.shape[3] % 4 == 0 &&
             HasDenseRows(k) && HasDenseRows(v);
  shared_floats_ = 0;
  if (streams_) {
    thread_floats_ = std::max(q.shape[1] / k.shape[1] * k.shape[3], 2 * v.shape[3]);
    shared_floats_ = std::min(
        SaturatingMul(heads * queries, CeilDiv(keys, kKeyBlock) * PartialFloats(v.shape[3])),
        kMaxElements);
  } else {
    width_ = AttentionPanelWidth();
    const int64_t panels = CeilDiv(queries, width_);
    // Each task copies its keys and values together, if that serves enough panels.
    copies_ = panels > 2 && !(IsDenseMatrix(k) && IsDenseMatrix(v));
    const int64_t most =
        std::min(CeilDiv<int64_t>(8 * threads, heads), copies_ ? panels / 8 : panels);
    // Few tasks must come out even, or the last round leaves threads idle.
    const int64_t even = heads < 4 * threads ? threads / std::gcd<int64_t>(threads, heads) : 1;
    const int64_t cuts = threads == 1 ? 1 : std::max(most, even);
    task_queries_ = std::max<int64_t>(CeilDiv(panels, cuts), 1) * width_;
    panel_floats_ = (sizes + kKeyBlock) * width_;
    thread_floats_ = panel_floats_ + (copies_ ? keys * sizes : 0);
  }
  thread_floats_ = RoundUp<int64_t>(thread_floats_, 16);
  shared_floats_ = RoundUp<int64_t>(shared_floats_, 16);
  return (shared_floats_ + threads * thread_floats_) * sizeof(float);
}

void AttentionDriver::Run(const AttentionOperands& all, std::byte* workspace,
                          const Threads& threads) const {
  if (all.result.empty()) return;
  auto* floats = reinterpret_cast<float*>(workspace);
  if (streams_) return Stream(all, floats, threads);
  const Dims tasks = {all.q.shape[0], all.q.shape[1], CeilDiv(all.q.shape[2], task_queries_)};
  threads.ParallelFor(tasks.product(), [&](int64_t number, int thread) {
    Dims task = IndexAt(tasks, number);
    // Causal attention's later queries take longer, so they go first.
    task[2] = tasks[2] - 1 - task[2];
    RunPanels(all, task, floats + thread * thread_floats_);
  });
}

void AttentionDriver::RunPanels(const AttentionOperands& all, const Dims& task,
                                float* scratch) const {
  const Sample sample = all.sample(task[0]);
  AttentionPanel panel =
      PanelFor(all, sample, task[0], task[1] / (all.q.shape[1] / all.k.shape[1]), scratch);
  if (copies_) {
    float* copies = scratch + panel_floats_;
    panel.k = Gathered(panel.k, panel.keys, panel.key_size, copies);
    panel.v = Gathered(panel.v, panel.keys, panel.value_size, copies + panel.keys * panel.key_size);
  }
  const int64_t begin = task[2] * task_queries_;
  const int64_t end = std::min(begin + task_queries_, all.q.shape[2]);
  const int64_t padding = std::clamp(sample.queries, begin, end);
  for (int64_t query = begin; query < padding && !Interrupted(); query += width_) {
    AimAt(all, sample, {task[0], task[1], query, 0}, 2, std::min(width_, padding - query), panel);
    Attend(panel);
  }
  if (padding == end) return;
  ZeroRows(MatrixAt<float>(all.result, {task[0], task[1], padding, 0}), end - padding,
           panel.value_size);
}

// A unit is the heads of one token that share their keys. Its blocks may go to several threads.
void AttentionDriver::Stream(const AttentionOperands& all, float* workspace,
                             const Threads& threads) const {
  const int64_t group = all.q.shape[1] / all.k.shape[1];
  const Dims units = {all.q.shape[0], all.k.shape[1], all.q.shape[2]};
  const int64_t blocks = CeilDiv(all.k.shape[2], kKeyBlock);
  const int64_t unit_floats = blocks * group * PartialFloats(all.result.shape[3]);
  // Padding sees no key.
  const auto panel_of = [&](int64_t unit, int thread) {
    const Dims at = IndexAt(units, unit);
    Sample sample = all.sample(at[0]);
    if (at[2] >= sample.queries) sample.keys = 0;
    AttentionPanel panel =
        PanelFor(all, sample, at[0], at[1], workspace + shared_floats_ + thread * thread_floats_);
    AimAt(all, sample, {at[0], at[1] * group, at[2], 0}, 1, group, panel);
    return panel;
  };
  const int64_t block_floats =
      std::min(all.k.shape[2], kKeyBlock) * (all.k.shape[3] + all.v.shape[3]);
  threads.ParallelRanges(
      units.product() * blocks, CeilDiv(kLeastStreamedFloats, block_floats),
      [&](int64_t begin, int64_t end, int thread) {
        for (int64_t unit = begin / blocks; unit * blocks < end; ++unit) {
          AttendToBlocks(panel_of(unit, thread), std::max<int64_t>(begin - unit * blocks, 0),
                         std::min(end - unit * blocks, blocks), workspace + unit * unit_floats);
        }
      });
  if (Interrupted()) return;
  threads.ParallelRanges(units.product(), CeilDiv(4 * kLeastStreamedFloats, unit_floats),
                         [&](int64_t unit, int64_t end, int thread) {
                           for (; unit < end; ++unit)
                             MergeBlocks(panel_of(unit, thread), workspace + unit * unit_floats);
                         });
}

}  // namespace tenon::simd
