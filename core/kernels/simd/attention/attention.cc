// Attention and FusedAttention in f32, on any strides.
#include "core/ops/nn/attention.h"

#include <algorithm>
#include <array>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/attention/algorithms.h"
#include "core/kernels/simd/attention/attention_rows.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

// Every view is (batch, heads, rows, columns). Keys and values may have fewer heads.
struct Operands {
  View q;
  std::array<View, 2> k;  // The past, which may be absent, and the new ones.
  std::array<View, 2> v;
  View mask;
  View key_counts;
  View result;
  AttentionPanel settings;
  const AttentionParams* window = nullptr;  // Null if every query sees every key.
};

template <typename T>
Strided<T> HeadOf(const View& view, int64_t sample, int64_t head, int64_t row = 0) {
  if (view.empty()) return {view.as<T>()};
  return {view.as<T>() + view.OffsetOf({sample, head, row, 0}), view.strides[2], view.strides[3]};
}

class AttentionKernel : public Kernel {
 public:
  explicit AttentionKernel(const KernelResources& resources)
      : threads_(resources.threads.count()), width_(AttentionPanelWidth()) {}

 protected:
  // `keys` counts the past ones too.
  size_t Plan(int64_t heads, int64_t queries, int64_t keys, int64_t sizes, bool has_past) {
    const int64_t panels = CeilDiv(queries, width_);
    // Each task copies its keys and values together, if that serves enough panels.
    copies_ = has_past || panels > 2;
    const int64_t cuts =
        threads_ == 1
            ? 1
            : std::clamp<int64_t>(
                  std::min(CeilDiv(8 * threads_, std::max<int64_t>(heads, 1)), panels / 8),
                  CeilDiv(threads_, std::max<int64_t>(heads, 1)), kMaxElements);
    task_queries_ = std::max<int64_t>(CeilDiv(panels, cuts), 1) * width_;
    panel_floats_ = (sizes + AttentionPanel::kKeyBlock) * width_;
    thread_floats_ = RoundUp<int64_t>(panel_floats_ + (copies_ ? keys * sizes : 0), 16);
    return threads_ * thread_floats_ * sizeof(float);
  }

  void RunHeads(const Operands& all, const KernelArgs& args) const {
    const Dims tasks = {all.q.shape[0], all.q.shape[1], CeilDiv(all.q.shape[2], task_queries_)};
    if (all.result.empty()) return;
    args.threads.ParallelFor(tasks.product(), [&](int64_t task, int thread) {
      RunTask(all, IndexAt(tasks, task),
              reinterpret_cast<float*>(args.workspace) + thread * thread_floats_);
    });
  }

 private:
  Strided<const float> Gather(const std::array<View, 2>& parts, int64_t sample, int64_t head,
                              float*& to) const {
    if (!copies_) return HeadOf<const float>(parts[1], sample, head);
    const int64_t size = parts[1].shape[3];
    const Strided<const float> gathered = {to, size, 1};
    for (const View& part : parts) {
      if (!part.present() || part.empty()) continue;
      const Strided<const float> from = HeadOf<const float>(part, sample, head);
      for (int64_t row = 0; row < part.shape[2]; ++row, to += size) {
        if (from.column_stride == 1) {
          std::copy_n(&from(row, 0), size, to);
        } else {
          for (int64_t i = 0; i < size; ++i) to[i] = from(row, i);
        }
      }
    }
    return gathered;
  }

  void RunTask(const Operands& all, const Dims& task, float* scratch) const {
    const int64_t sample = task[0];
    const int64_t head = task[1];
    const int64_t shared_head = head / (all.q.shape[1] / all.k[1].shape[1]);
    AttentionPanel panel = all.settings;
    panel.scratch = scratch;
    panel.key_size = all.q.shape[3];
    panel.value_size = all.result.shape[3];
    if (all.key_counts.present())
      panel.keys =
          std::min(panel.keys, all.key_counts.as<int64_t>()[sample * all.key_counts.strides[0]]);
    float* copies = scratch + panel_floats_;
    panel.k = Gather(all.k, sample, shared_head, copies);
    panel.v = Gather(all.v, sample, shared_head, copies);
    const int64_t end = std::min((task[2] + 1) * task_queries_, all.q.shape[2]);
    for (int64_t query = task[2] * task_queries_; query < end && !Interrupted(); query += width_) {
      panel.queries = std::min(width_, end - query);
      if (all.window != nullptr) {
        const int64_t position = all.window->FirstPosition(all.key_counts, sample) + query;
        panel.first_key = position - all.window->keys_before;
        panel.first_sees = position + all.window->keys_after + 1;
      }
      panel.q = HeadOf<const float>(all.q, sample, head, query);
      panel.result = HeadOf<float>(all.result, sample, head, query);
      if (all.mask.dtype == DType::kF32)
        panel.added = HeadOf<const float>(all.mask, sample, head, query);
      if (all.mask.dtype == DType::kBool)
        panel.visible = HeadOf<const uint8_t>(all.mask, sample, head, query);
      Attend(panel);
    }
  }

  int64_t threads_;
  int64_t width_;
  bool copies_ = false;
  int64_t task_queries_ = 0;
  int64_t panel_floats_ = 0;
  int64_t thread_floats_ = 0;
};

class FusedKernel : public AttentionKernel {
 public:
  using AttentionKernel::AttentionKernel;
  using enum FusedAttentionParams::Input;

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
    const Dims& scores = problem.params<FusedAttentionParams>().scores;
    const int rows = scores.size() - 2;
    return Plan(scores.slice(0, rows).product(), scores[rows], scores.back(),
                problem.inputs[kQuery].shape.back() + problem.inputs[kValue].shape.back(), false);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<FusedAttentionParams>();
    const auto heads = [](const View& view, const Dims& shape) {
      Dims full = shape;
      if (full.size() == 3) full.insert(0, 1);
      return View{view.BroadcastTo(full), view.data};
    };
    const auto whole = [&](const View& view) { return heads(view, view.shape); };
    const auto factor = [&](size_t input) {
      return args.inputs[input].present() ? *args.inputs[input].as<float>() : 1;
    };
    const View keys = whole(args.inputs[kKey]);
    RunHeads({.q = whole(args.inputs[kQuery]),
              .k = {View(), {keys.Permuted({0, 1, 3, 2}), keys.data}},
              .v = {View(), whole(args.inputs[kValue])},
              .mask = heads(args.inputs[kMask], params.scores),
              .result = whole(args.outputs[0]),
              .settings = {.keys = params.scores.back(),
                           .scale = params.scale * factor(kQueryFactor) * factor(kKeyFactor),
                           .zero_if_hidden = params.zero_if_hidden}},
             args);
    return absl::OkStatus();
  }
};

class StandardKernel : public AttentionKernel {
 public:
  using AttentionKernel::AttentionKernel;
  using enum AttentionParams::Input;
  using enum AttentionParams::Output;

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
    const auto& params = problem.params<AttentionParams>();
    const auto& [query, key, value] = params.shapes;
    return Plan(query.batch * query.heads, query.sequence, params.total_keys(),
                key.size + value.size, params.past_keys != 0);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<AttentionParams>();
    const auto& [query, key, value] = params.shapes;
    TENON_RETURN_IF_ERROR(CheckValues(args, kKeyCounts, 0, params.total_keys()));
    const View& mask = args.inputs[kMask];
    const Operands all = {
        .q = SplitHeads(args.inputs[kQuery], query.heads),
        .k = {args.inputs[kPastKey], SplitHeads(args.inputs[kKey], key.heads)},
        .v = {args.inputs[kPastValue], SplitHeads(args.inputs[kValue], key.heads)},
        .mask = {mask.BroadcastTo({query.batch, query.heads, query.sequence, params.mask_keys}),
                 mask.data},
        .key_counts = args.inputs[kKeyCounts],
        .result = SplitHeads(args.outputs[kResult], query.heads),
        .settings = {.keys = params.mask_keys,
                     .scale = static_cast<float>(params.scale),
                     .softcap = params.softcap,
                     .hides_fully = true,
                     .zero_if_hidden = true},
        .window = &params};
    if (args.outputs.size() > kPresentKey) Join(all.k, args.outputs[kPresentKey], args.threads);
    if (args.outputs.size() > kPresentValue) Join(all.v, args.outputs[kPresentValue], args.threads);
    RunHeads(all, args);
    return absl::OkStatus();
  }

 private:
  static void Join(const std::array<View, 2>& parts, const View& present, const Threads& threads) {
    int64_t start = 0;
    for (const View& part : parts) {
      if (!part.present() || part.empty()) continue;
      StridedCopy(part, {part.dtype, part.shape, present.strides}, 0, start * present.strides[2])
          .Run(part.data, present.data, threads);
      start += part.shape[2];
    }
  }
};

bool AppliesToStandard(const Problem& problem) {
  const View& mask = problem.inputs[AttentionParams::kMask];
  return IsF32(problem) && problem.inputs[AttentionParams::kValue].dtype == DType::kF32 &&
         (!mask.present() || mask.dtype == DType::kF32 || mask.dtype == DType::kBool) &&
         problem.outputs.size() <= AttentionParams::kScores;
}

}  // namespace

constexpr Algorithm kFusedAttention = {
    .name = "simd.fused_attention",
    .operators = {"FusedAttention"},
    .attributes = kReproducible,
    .create = Create<FusedKernel>,
};

constexpr Algorithm kAttention = {
    .name = "simd.attention",
    .operators = {"Attention"},
    .attributes = kReproducible,
    .applies = AppliesToStandard,
    .create = Create<StandardKernel>,
};

}  // namespace tenon::simd
