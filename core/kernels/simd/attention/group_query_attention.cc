// GroupQueryAttention. The new keys and values go into the cache, and attention reads them there.
#include "core/ops/nn/group_query_attention.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/arithmetic.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/attention/algorithms.h"
#include "core/kernels/simd/attention/attention_driver.h"
#include "core/kernels/simd/movement/rotary_rows.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

using enum GroupQueryParams::Input;
using enum GroupQueryParams::Output;
using Chunk = GroupQueryParams::Chunk;

constexpr float kZero = 0;

void ArrangeDenseRows(Problem& problem) {
  for (const size_t input : {kQuery, kKey, kValue, kCosines, kSines})
    MakeRowsDense(problem.inputs[input]);
  for (size_t output = kPresentKey; output < problem.outputs.size(); ++output)
    MakeRowsDense(problem.outputs[output]);
}

// Some rows of all the heads of one sample.
View RowsOfSample(const View& cache, int64_t sample, int64_t first, int64_t count) {
  return SliceOf(SliceOf(cache, 0, sample, 1), 2, first, count);
}

void Zero(const View& rows, const Threads& threads) {
  const Layout zeros = {DType::kF32, rows.shape, Dims::Filled(4, 0)};
  StridedCopy(zeros, rows).Run(&kZero, rows.data, threads);
}

class GroupQueryKernel : public Kernel {
 public:
  explicit GroupQueryKernel(const KernelResources& resources)
      : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<GroupQueryParams>();
    const auto& [query, key, value] = params.shapes;
    size_t bytes = 0;
    const auto in_workspace = [&](const Dims& shape) {
      const Place place = {Layout::Dense(DType::kF32, shape), bytes};
      bytes += RoundUp(place.layout.bytes(), kAlignment);
      return place;
    };
    queries_ = in_workspace(query.InRank(4));
    // Queries may need rows that the window evicts in the same run.
    const int64_t rows = params.evicts ? params.past_rows + query.sequence : params.present_rows;
    TENON_RETURN_IF_ERROR(CheckShape({key.batch, key.heads, rows, key.size}));
    for (const size_t i : {0, 1}) {
      const bool is_output = !params.evicts && kPresentKey + i < problem.outputs.size();
      caches_[i] = is_output ? Place{problem.outputs[kPresentKey + i]}
                             : in_workspace({key.batch, key.heads, rows, key.size});
    }
    seen_rows_ = std::min(rows, params.total_length);
    driver_offset_ = bytes;
    return bytes + driver_.Prepare(queries_.layout, SliceOf({caches_[0].layout}, 2, 0, seen_rows_),
                                   SliceOf({caches_[1].layout}, 2, 0, seen_rows_), threads_);
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<GroupQueryParams>();
    TENON_RETURN_IF_ERROR(params.CheckLengths(args.inputs));
    std::array<View, 3> targets = {View{queries_.layout, args.workspace + *queries_.offset}};
    for (const size_t i : {0, 1}) {
      const Place& cache = caches_[i];
      targets[1 + i] = cache.offset ? View{cache.layout, args.workspace + *cache.offset}
                                    : args.outputs[kPresentKey + i];
      Start(args, args.inputs[kPastKey + i], targets[1 + i]);
    }
    WriteTokens(args, targets);
    for (size_t output = kPresentKey; params.evicts && output < args.outputs.size(); ++output)
      Evict(args, targets[output], args.outputs[output]);
    Attend(args, targets);
    return absl::OkStatus();
  }

 private:
  struct Place {
    Layout layout;
    std::optional<size_t> offset;  // In the workspace, unless it is an output.
  };

  // Copies the past, unless it is in place, and zeroes the rows that no token will fill.
  static void Start(const KernelArgs& args, const View& past, const View& cache) {
    const auto& params = args.problem.params<GroupQueryParams>();
    if (params.past_rows != 0) CopyView(past, SliceOf(cache, 2, 0, params.past_rows), args.threads);
    for (int64_t sample = 0; !params.evicts && sample < cache.shape[0]; ++sample) {
      const int64_t used = std::max(params.ChunkOf(args.inputs, sample).end(), params.past_rows);
      if (used != cache.shape[2])
        Zero(RowsOfSample(cache, sample, used, cache.shape[2] - used), args.threads);
    }
  }

  // `targets` are the rotated queries, and the two caches.
  static void WriteTokens(const KernelArgs& args, const std::array<View, 3>& targets) {
    const auto& params = args.problem.params<GroupQueryParams>();
    const HeadShape& query = params.shapes.query;
    const std::array<View, 3> sources = params.Split(args.inputs);
    const Rotation rotate = BestRotation(params.interleaved);
    const auto write = [&](int64_t sample, int64_t token) {
      const Chunk chunk = params.ChunkOf(args.inputs, sample);
      if (token >= chunk.count) return;
      const auto angles = [&](const View& cache) {
        return cache.as<float>() + params.AngleOf(args.inputs, sample, token) * cache.strides[0];
      };
      const Angles turn = params.pairs == 0
                              ? Angles()
                              : Angles{angles(args.inputs[kCosines]), angles(args.inputs[kSines])};
      const int64_t row = chunk.written - params.OldestKept(chunk.written) + token;
      for (int part = 0; part < (params.shapes.key.sequence == 0 ? 1 : 3); ++part) {
        const View& source = sources[part];
        const View& target = targets[part];
        const float* from = source.as<float>() + source.OffsetOf({sample, 0, token, 0});
        float* to = target.as<float>() + target.OffsetOf({sample, 0, part == 0 ? token : row, 0});
        const int64_t pairs = part == 2 ? 0 : params.pairs;
        for (int64_t head = 0; head < source.shape[1];
             ++head, from += source.strides[1], to += target.strides[1]) {
          if (pairs != 0) rotate(from, turn, pairs, to);
          std::copy(from + 2 * pairs, from + query.size, to + 2 * pairs);
        }
      }
    };
    args.threads.ParallelRanges(query.batch * query.sequence,
                                (1 << 14) / (query.heads * query.size),
                                [&](int64_t i, int64_t end, int /*thread*/) {
                                  for (; i < end; ++i)
                                    write(i / query.sequence, i % query.sequence);
                                });
  }

  static void Evict(const KernelArgs& args, const View& cache, const View& present) {
    const auto& params = args.problem.params<GroupQueryParams>();
    for (int64_t sample = 0; sample < cache.shape[0]; ++sample) {
      const Chunk chunk = params.ChunkOf(args.inputs, sample);
      const int64_t oldest = params.OldestKept(chunk.end());
      const int64_t kept = chunk.end() - oldest;
      CopyView(RowsOfSample(cache, sample, oldest - params.OldestKept(chunk.written), kept),
               RowsOfSample(present, sample, 0, kept), args.threads);
      Zero(RowsOfSample(present, sample, kept, params.present_rows - kept), args.threads);
    }
  }

  void Attend(const KernelArgs& args, const std::array<View, 3>& operands) const {
    const auto& params = args.problem.params<GroupQueryParams>();
    const HeadShape& query = params.shapes.query;
    const auto sample_at = [&](int64_t sample) {
      const Chunk chunk = params.ChunkOf(args.inputs, sample);
      const int64_t oldest = params.OldestKept(chunk.written);
      return AttentionOperands::Sample{chunk.count, chunk.end() - oldest, chunk.position - oldest,
                                       oldest};
    };
    const View& bias = args.inputs[kBias];
    const View& sinks = args.inputs[kSinks];
    driver_.Run(
        {.q = operands[0],
         .k = SliceOf(operands[1], 2, 0, seen_rows_),
         .v = SliceOf(operands[2], 2, 0, seen_rows_),
         .mask = {bias.BroadcastTo({query.batch, query.heads, query.sequence, params.total_length}),
                  bias.data},
         .result = SplitHeads(args.outputs[kResult], query.heads),
         .sinks = sinks.present() ? Strided<const float>{sinks.as<float>(), sinks.strides[0]}
                                  : Strided<const float>{params.smooths ? &kZero : nullptr},
         .settings = {.scale = static_cast<float>(params.scale),
                      .softcap = params.softcap,
                      .hides_fully = true,
                      .zero_if_hidden = true},
         .keys_before = params.keys_before,
         .keys_after = params.keys_after,
         .sample = sample_at},
        args.workspace + driver_offset_, args.threads);
  }

  int threads_;
  Place queries_;
  std::array<Place, 2> caches_;
  int64_t seen_rows_ = 0;
  size_t driver_offset_ = 0;
  AttentionDriver driver_;
};

}  // namespace

constexpr Algorithm kGroupQueryAttention = {
    .name = "simd.group_query_attention",
    .operators = {"com.microsoft.GroupQueryAttention"},
    .attributes = kReproducible,
    .applies =
        [](const Problem& problem) { return IsF32(problem) && problem.outputs.size() <= kScores; },
    .arrange = ArrangeDenseRows,
    .create = Create<GroupQueryKernel>,
};

}  // namespace tenon::simd
