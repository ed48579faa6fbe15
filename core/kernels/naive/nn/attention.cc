#include "core/ops/nn/attention.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "core/kernels/bounds.h"
#include "core/kernels/naive/common/dot.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/task_kernel.h"

namespace tenon::naive {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

// The past keys or values followed by the new ones, indexed (batch, head, position, element).
struct History {
  // The part that holds `index`, which is made relative to it.
  const Reals& Locate(Dims& index) const {
    if (index[2] < past_length) return past;
    index[2] -= past_length;
    return recent;
  }

  void CopyTo(const View& present) const {
    if (!present.present()) return;
    ForEachIndex(present.shape, [&](const Dims& index) {
      Dims source = index;
      CopyElement(Locate(source).view(), source, present, index);
    });
  }

  Reals past;
  Reals recent;
  int64_t past_length;
};

// A task is one query, (batch, head, position). Its scratch holds a score for each key.
class AttentionTask {
 public:
  using enum AttentionParams::Input;
  using enum AttentionParams::Output;

  explicit AttentionTask(const KernelArgs& args)
      : args_(args),
        params_(args.problem.params<AttentionParams>()),
        queries_(SplitHeads(args.inputs[kQuery], params_.shapes.query.heads)),
        keys_(HistoryOf(kPastKey, kKey)),
        values_(HistoryOf(kPastValue, kValue)),
        mask_(Broadcast(args.inputs[kMask], {queries_.shape[0], queries_.shape[1],
                                             queries_.shape[2], params_.mask_keys})),
        key_counts_(args.inputs[kKeyCounts]),
        result_(SplitHeads(args.outputs[kResult], params_.shapes.query.heads)),
        shown_(OptionalOutput(args, kScores)),
        dot_(RealDotFor(queries_.dtype)) {}

  static int64_t ScratchSize(const Problem& problem) {
    return problem.params<AttentionParams>().total_keys();
  }

  absl::Status Begin() const {
    TENON_RETURN_IF_ERROR(CheckValues(args_, kKeyCounts, 0, params_.total_keys()));
    keys_.CopyTo(OptionalOutput(args_, kPresentKey));
    values_.CopyTo(OptionalOutput(args_, kPresentValue));
    return absl::OkStatus();
  }

  Dims shape() const { return queries_.shape.slice(0, 3); }

  void Run(const Dims& query, std::span<double> scores) const {
    double largest = kHidden;
    for (int64_t key = 0; key < std::ssize(scores); ++key) {
      if (ShouldStop()) return;
      scores[key] = Score({query[0], query[1], query[2], key});
      largest = std::max(largest, scores[key]);
    }
    double total = 0;
    for (double& score : scores) total += score = score == kHidden ? 0 : std::exp(score - largest);
    for (int64_t key = 0; key < std::ssize(scores); ++key) {
      if (total != 0) scores[key] /= total;
      Show(ScoreStage::kSoftmax, {query[0], query[1], query[2], key}, scores[key]);
    }
    for (int64_t element = 0; element < params_.shapes.value.size; ++element) {
      if (ShouldStop(std::ssize(scores))) return;
      result_.Set({query[0], query[1], query[2], element}, Blend(query, scores, element));
    }
  }

 private:
  History HistoryOf(size_t past, size_t recent) const {
    return {Reals(args_.inputs[past]),
            Reals(SplitHeads(args_.inputs[recent], params_.shapes.key.heads)), params_.past_keys};
  }

  // `pair` is (batch, head, query, key), here and below.
  void Show(ScoreStage stage, const Dims& pair, double score) const {
    if (stage == params_.shown && shown_.view().present()) shown_.Set(pair, score);
  }

  double Bias(const Dims& pair) const {
    const int64_t key = pair[3];
    if (key >= params_.mask_keys || key >= key_counts_.GetOr({pair[0]}, key + 1)) return kHidden;
    const int64_t ahead = key - params_.FirstPosition(key_counts_.view(), pair[0]) - pair[2];
    if (ahead < -params_.keys_before || ahead > params_.keys_after) return kHidden;
    if (mask_.view().dtype == DType::kBool) return mask_.Get(pair) != 0 ? 0 : kHidden;
    return mask_.GetOr(pair, 0);
  }

  double Score(const Dims& pair) const {
    Dims row = {pair[0], pair[1] / params_.shapes.group(), pair[3], 0};
    const View& keys = keys_.Locate(row).view();
    const int64_t origin = queries_.OffsetOf({pair[0], pair[1], pair[2], 0});
    double score = params_.scale * dot_({queries_.data, origin, queries_.strides[3]},
                                        {keys.data, keys.OffsetOf(row), keys.strides[3]},
                                        params_.shapes.key.size);
    Show(ScoreStage::kScaled, pair, score);
    if (params_.softcap > 0) score = params_.softcap * std::tanh(score / params_.softcap);
    Show(ScoreStage::kCapped, pair, score);
    const double bias = Bias(pair);
    score = bias == kHidden ? kHidden : score + bias;
    Show(ScoreStage::kMasked, pair, score);
    return score;
  }

  double Blend(const Dims& query, std::span<const double> weights, int64_t element) const {
    Dims index = {query[0], query[1] / params_.shapes.group(), 0, element};
    double sum = 0;
    for (int64_t key = 0; key < std::ssize(weights); ++key) {
      if (weights[key] == 0) continue;  // A hidden value may be NaN.
      index[2] = key;
      sum += weights[key] * values_.Locate(index).Get(index);
    }
    return sum;
  }

  const KernelArgs& args_;
  const AttentionParams& params_;
  View queries_;
  History keys_;
  History values_;
  Reals mask_;
  Integers key_counts_;
  Reals result_;
  Reals shown_;
  DotFunction<double> dot_;
};

// A task is one query. Its scratch holds a score for each key.
class FusedAttentionTask {
 public:
  using enum FusedAttentionParams::Input;

  explicit FusedAttentionTask(const KernelArgs& args)
      : args_(args), params_(args.problem.params<FusedAttentionParams>()) {}

  static int64_t ScratchSize(const Problem& problem) {
    return problem.params<FusedAttentionParams>().scores.back();
  }
  static absl::Status Begin() { return absl::OkStatus(); }
  Dims shape() const { return Collapsed(params_.scores, {params_.scores.size() - 1}); }

  void Run(const Dims& query, std::span<double> scores) const {
    const View& q = args_.inputs[kQuery];
    const View k = params_.KeyRows(args_.inputs[kKey]);
    const Reals mask(Broadcast(args_.inputs[kMask], params_.scores));
    const int rows = query.size() - 2;
    const Dims origin = Dims::Filled(kMaxRank, 0);
    const double scale = params_.scale * Reals(args_.inputs[kQueryFactor]).GetOr(origin, 1) *
                         Reals(args_.inputs[kKeyFactor]).GetOr(origin, 1);
    // Where the keys and values of this query's head start.
    Dims first = query;
    first[rows - 1] /= q.shape[rows - 1] / k.shape[rows - 1];
    first[rows] = 0;
    double largest = kHidden;
    for (Dims pair = query; pair.back() < std::ssize(scores); ++pair.back()) {
      if (ShouldStop()) return;
      const double product = RealDotFor(q.dtype)(
          {q.data, q.OffsetOf(query), q.strides.back()},
          {k.data, k.OffsetOf(first) + pair.back() * k.strides[rows], k.strides.back()},
          q.shape.back());
      // Rounded as the Add would: a mask of the lowest float swallows the product.
      scores[pair.back()] = static_cast<float>(scale * product + mask.GetOr(pair, 0));
      largest = std::max(largest, scores[pair.back()]);
    }
    double total = 0;
    for (double& score : scores) total += score = std::exp(score - largest);
    const bool zeros = scores.empty() || (params_.zero_if_hidden && std::isnan(total));
    const Reals v(args_.inputs[kValue]);
    const Reals y(args_.outputs[0]);
    for (Dims index = query; index.back() < y.view().shape.back(); ++index.back()) {
      if (ShouldStop(std::ssize(scores))) return;
      double sum = 0;
      Dims value = first;
      value.back() = index.back();
      for (value[rows] = 0; value[rows] < std::ssize(scores); ++value[rows])
        sum += scores[value[rows]] * v.Get(value);
      y.Set(index, zeros ? 0 : sum / total);
    }
  }

 private:
  const KernelArgs& args_;
  const FusedAttentionParams& params_;
};

constexpr Algorithm kAlgorithms[] = {
    {.name = kName,
     .operators = {"Attention"},
     .attributes = kAttributes,
     .create = Create<TaskKernel<AttentionTask>>},
    {.name = kName,
     .operators = {"FusedAttention"},
     .attributes = kAttributes,
     .create = Create<TaskKernel<FusedAttentionTask>>},
};

}  // namespace

std::span<const Algorithm> AttentionAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
