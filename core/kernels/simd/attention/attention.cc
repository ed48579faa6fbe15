// Attention and FusedAttention in f32, on any strides.
#include "core/ops/nn/attention.h"

#include <algorithm>
#include <array>

#include "core/base/arithmetic.h"
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/attention/algorithms.h"
#include "core/kernels/simd/attention/attention_driver.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

using Sample = AttentionOperands::Sample;

// A view of rank 3 has the heads of one sample.
View AsHeads(const View& view, Dims shape) {
  if (shape.size() == 3) shape.insert(0, 1);
  return {view.BroadcastTo(shape), view.data};
}

View AsHeads(const View& view) { return AsHeads(view, view.shape); }

class FusedKernel : public Kernel {
 public:
  using enum FusedAttentionParams::Input;

  explicit FusedKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const View keys = problem.params<FusedAttentionParams>().KeyRows(problem.inputs[kKey]);
    return driver_.Prepare(AsHeads(problem.inputs[kQuery]), AsHeads(keys),
                           AsHeads(problem.inputs[kValue]), threads_);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<FusedAttentionParams>();
    const auto factor = [&](size_t input) {
      return args.inputs[input].present() ? *args.inputs[input].as<float>() : 1;
    };
    const Sample whole = {params.scores[params.scores.size() - 2], params.scores.back()};
    driver_.Run({.q = AsHeads(args.inputs[kQuery]),
                 .k = AsHeads(params.KeyRows(args.inputs[kKey])),
                 .v = AsHeads(args.inputs[kValue]),
                 .mask = AsHeads(args.inputs[kMask], params.scores),
                 .result = AsHeads(args.outputs[0]),
                 .settings = {.scale = params.scale * factor(kQueryFactor) * factor(kKeyFactor),
                              .zero_if_hidden = params.zero_if_hidden},
                 .sample = [&](int64_t /*sample*/) { return whole; }},
                args.workspace, args.threads);
    return absl::OkStatus();
  }

 private:
  int threads_;
  AttentionDriver driver_;
};

class StandardKernel : public Kernel {
 public:
  using enum AttentionParams::Input;
  using enum AttentionParams::Output;

  explicit StandardKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<AttentionParams>();
    size_t bytes = 0;
    for (const size_t i : {0, 1}) {
      Layout& layout = histories_[i].layout;
      layout = SplitHeads(problem.inputs[kKey + i], params.shapes.key.heads);
      histories_[i].offset = bytes;
      if (params.past_keys == 0) continue;
      layout.shape[2] = params.total_keys();
      const bool is_output = kPresentKey + i < problem.outputs.size();
      layout =
          is_output ? problem.outputs[kPresentKey + i] : Layout::Dense(layout.dtype, layout.shape);
      if (!is_output) bytes += RoundUp(layout.bytes(), kAlignment);
    }
    driver_offset_ = bytes;
    return bytes + driver_.Prepare(SplitHeads(problem.inputs[kQuery], params.shapes.query.heads),
                                   histories_[0].layout, histories_[1].layout, threads_);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<AttentionParams>();
    const HeadShape& query = params.shapes.query;
    TENON_RETURN_IF_ERROR(CheckValues(args, kKeyCounts, 0, params.total_keys()));
    const View& mask = args.inputs[kMask];
    const View& counts = args.inputs[kKeyCounts];
    const auto sample_at = [&](int64_t sample) {
      const int64_t keys = counts.present() ? IndexIn(counts, sample) : params.mask_keys;
      return Sample{query.sequence, std::min(keys, params.mask_keys),
                    params.FirstPosition(counts, sample)};
    };
    driver_.Run(
        {.q = SplitHeads(args.inputs[kQuery], query.heads),
         .k = Joined(args, 0),
         .v = Joined(args, 1),
         .mask = AsHeads(mask, {query.batch, query.heads, query.sequence, params.mask_keys}),
         .result = SplitHeads(args.outputs[kResult], query.heads),
         .settings = {.scale = static_cast<float>(params.scale),
                      .softcap = params.softcap,
                      .hides_fully = true,
                      .zero_if_hidden = true},
         .keys_before = params.keys_before,
         .keys_after = params.keys_after,
         .sample = sample_at},
        args.workspace + driver_offset_, args.threads);
    return absl::OkStatus();
  }

 private:
  // All the keys or values. With a past they are joined in the output, or else in the workspace.
  struct History {
    Layout layout;
    size_t offset = 0;
  };

  // `which` is 0 for the keys, and 1 for the values.
  View Joined(const KernelArgs& args, size_t which) const {
    const auto& params = args.problem.params<AttentionParams>();
    const View recent = SplitHeads(args.inputs[kKey + which], params.shapes.key.heads);
    const bool is_output = kPresentKey + which < args.outputs.size();
    if (params.past_keys == 0 && !is_output) return recent;
    const View joined =
        is_output ? args.outputs[kPresentKey + which]
                  : View{histories_[which].layout, args.workspace + histories_[which].offset};
    CopyView(recent, SliceOf(joined, 2, params.past_keys, recent.shape[2]), args.threads);
    if (params.past_keys == 0) return recent;
    CopyView(args.inputs[kPastKey + which], SliceOf(joined, 2, 0, params.past_keys), args.threads);
    return joined;
  }

  int threads_;
  std::array<History, 2> histories_;
  size_t driver_offset_ = 0;
  AttentionDriver driver_;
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
