#include "core/ops/nn/group_query_attention.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/task_kernel.h"

namespace tenon::naive {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

// A task is one query, (batch, head, token). Its scratch holds that query, and then a score for
// each position.
class GroupQueryTask {
 public:
  using enum GroupQueryParams::Input;
  using enum GroupQueryParams::Output;
  using Chunk = GroupQueryParams::Chunk;

  explicit GroupQueryTask(const KernelArgs& args)
      : GroupQueryTask(args, args.problem.params<GroupQueryParams>().Split(args.inputs)) {}

  static int64_t ScratchSize(const Problem& problem) {
    const auto& params = problem.params<GroupQueryParams>();
    return params.shapes.query.size + params.total_length;
  }

  absl::Status Begin() const {
    TENON_RETURN_IF_ERROR(params_.CheckLengths(args_.inputs));
    Fill(Reals(OptionalOutput(args_, kPresentKey)), keys_);
    Fill(Reals(OptionalOutput(args_, kPresentValue)), values_);
    return absl::OkStatus();
  }

  Dims shape() const { return queries_.view().shape.slice(0, 3); }

  void Run(const Dims& task, std::span<double> scratch) const {
    const std::span<double> query = scratch.first(params_.shapes.query.size);
    const std::span<double> scores = scratch.subspan(query.size());
    const Chunk chunk = params_.ChunkOf(args_.inputs, task[0]);
    const int64_t head = task[1] / params_.shapes.group();
    const int64_t own = chunk.position + task[2];
    const int64_t begin = std::max(own - params_.keys_before, params_.OldestKept(chunk.written));
    const int64_t end =
        task[2] < chunk.count ? std::min(own + params_.keys_after + 1, chunk.end()) : 0;
    for (int64_t i = 0; i < std::ssize(query) && begin < end; ++i)
      query[i] = Rotated(queries_, {task[0], task[1], task[2], i});

    const double sink = params_.smooths ? Reals(args_.inputs[kSinks]).GetOr({task[1]}, 0) : kHidden;
    double largest = sink;
    std::ranges::fill(scores, kHidden);
    for (int64_t key = begin; key < end && !ShouldStop(std::ssize(query)); ++key) {
      const double bias = bias_.GetOr({task[0], task[1], task[2], key}, 0);
      if (bias == kHidden) continue;
      double score = 0;
      for (int64_t i = 0; i < std::ssize(query); ++i)
        score += query[i] * At(keys_, chunk, {task[0], head, key, i});
      score *= params_.scale;
      if (params_.softcap > 0) score = params_.softcap * std::tanh(score / params_.softcap);
      scores[key] = score + bias;
      largest = std::max(largest, scores[key]);
    }
    Show(ScoreStage::kMasked, task, scores);
    double total = sink == kHidden ? 0 : std::exp(sink - largest);
    for (double& score : scores) total += score = score == kHidden ? 0 : std::exp(score - largest);
    for (double& weight : scores) weight /= total != 0 ? total : 1;
    Show(ScoreStage::kSoftmax, task, scores);

    for (int64_t i = 0; i < std::ssize(query) && !ShouldStop(std::ssize(scores)); ++i) {
      double sum = 0;
      for (int64_t key = begin; key < end; ++key) {
        // A hidden value may be NaN.
        if (scores[key] != 0) sum += scores[key] * At(values_, chunk, {task[0], head, key, i});
      }
      result_.Set({task[0], task[1], task[2], i}, sum);
    }
  }

 private:
  struct History {
    Reals past;
    Reals recent;
    bool rotates;
  };

  GroupQueryTask(const KernelArgs& args, const std::array<View, 3>& split)
      : args_(args),
        params_(args.problem.params<GroupQueryParams>()),
        queries_(split[0]),
        keys_{Reals(args.inputs[kPastKey]), Reals(split[1]), true},
        values_{Reals(args.inputs[kPastValue]), Reals(split[2]), false},
        cosines_(args.inputs[kCosines]),
        sines_(args.inputs[kSines]),
        bias_(Broadcast(args.inputs[kBias], {split[0].shape[0], split[0].shape[1],
                                             split[0].shape[2], params_.total_length})),
        result_(SplitHeads(args.outputs[kResult], params_.shapes.query.heads)),
        shown_(OptionalOutput(args, kScores)) {}

  // `index` is (batch, head, token, element).
  double Rotated(const Reals& x, const Dims& index) const {
    const int64_t element = index[3];
    if (element >= 2 * params_.pairs) return x.Get(index);
    const int64_t gap = params_.interleaved ? 1 : params_.pairs;
    const bool is_second = element / gap % 2 == 1;
    const Dims angle = {params_.AngleOf(args_.inputs, index[0], index[2]),
                        params_.interleaved ? element / 2 : element % params_.pairs};
    const double partner =
        x.Get({index[0], index[1], index[2], element + (is_second ? -gap : gap)});
    return cosines_.Get(angle) * x.Get(index) +
           sines_.Get(angle) * (is_second ? partner : -partner);
  }

  // `index` is (batch, head, position, element).
  double At(const History& history, const Chunk& chunk, Dims index) const {
    if (index[2] < chunk.written) {
      index[2] -= params_.OldestKept(chunk.written);
      return history.past.Get(index);
    }
    index[2] -= chunk.written;
    return history.rotates ? Rotated(history.recent, index) : history.recent.Get(index);
  }

  void Fill(const Reals& present, const History& history) const {
    if (!present.view().present()) return;
    ForEachIndex(present.view().shape, [&](const Dims& index) {
      const Chunk chunk = params_.ChunkOf(args_.inputs, index[0]);
      const int64_t position = index[2] + params_.OldestKept(chunk.end());
      if (position < chunk.end())
        return present.Set(index, At(history, chunk, {index[0], index[1], position, index[3]}));
      const bool stays = !params_.evicts && index[2] < params_.past_rows;
      present.Set(index, stays ? history.past.Get(index) : 0);
    });
  }

  // Hidden positions show 0.
  void Show(ScoreStage stage, const Dims& task, std::span<const double> scores) const {
    if (stage != params_.shown || !shown_.view().present()) return;
    for (int64_t key = 0; key < std::ssize(scores); ++key)
      shown_.Set({task[0], task[1], task[2], key}, scores[key] == kHidden ? 0 : scores[key]);
  }

  const KernelArgs& args_;
  const GroupQueryParams& params_;
  Reals queries_;
  History keys_;
  History values_;
  Reals cosines_;
  Reals sines_;
  Reals bias_;
  Reals result_;
  Reals shown_;
};

constexpr Algorithm kGroupQueryAttentionAlgorithms[] = {
    {.name = kName,
     .operators = {"com.microsoft.GroupQueryAttention"},
     .attributes = kAttributes,
     .create = Create<TaskKernel<GroupQueryTask>>},
};

}  // namespace

std::span<const Algorithm> GroupQueryAttentionAlgorithms() {
  return kGroupQueryAttentionAlgorithms;
}

}  // namespace tenon::naive
