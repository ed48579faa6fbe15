#include "core/ops/nn/ngrams.h"

#include <algorithm>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/task_kernel.h"

namespace tenon::naive {
namespace {

// As a matrix, if it is a row or a scalar.
View AsRows(const View& view) {
  return view.rank() == 2 ? view : Broadcast(view, {1, view.count()});
}

// A task is one row. Its scratch holds a weighted count for each column.
class NgramTask {
 public:
  explicit NgramTask(const KernelArgs& args)
      : params_(args.problem.params<NgramParams>()),
        tokens_(AsRows(args.inputs[0])),
        result_(AsRows(args.outputs[0])) {}

  static int64_t ScratchSize(const Problem& problem) { return problem.outputs[0].shape.back(); }
  static absl::Status Begin() { return absl::OkStatus(); }
  Dims shape() const { return {tokens_.view().shape[0]}; }

  void Run(const Dims& row, std::span<double> counts) const {
    std::ranges::fill(counts, 0);
    const int64_t length = tokens_.view().shape[1];
    ForEachIndex({std::min(params_.max_skips, length) + 1, length},
                 [&](const Dims& search) { CountFrom({row[0], search[1]}, search[0], counts); });
    ForEachIndex({std::ssize(counts)},
                 [&](const Dims& column) { result_.Set({row[0], column[0]}, counts[column[0]]); });
  }

 private:
  // Counts the n-grams that start at `index`. Each token narrows the candidates to those that it
  // continues, and the shortest of them sorts first.
  void CountFrom(Dims index, int64_t skips, std::span<double> counts) const {
    std::span<const NgramParams::Ngram> candidates = params_.pool;
    for (size_t depth = 0; !candidates.empty() && index[1] < tokens_.view().shape[1];
         ++depth, index[1] += skips + 1) {
      const auto token = [&](const NgramParams::Ngram& ngram) { return ngram.tokens[depth]; };
      candidates = std::ranges::equal_range(candidates, tokens_.Get(index), {}, token);
      if (candidates.empty() || candidates.front().tokens.size() > depth + 1) continue;
      const NgramParams::Ngram& found = candidates.front();
      // A single token has nothing to skip, so only the search without skips counts it.
      if (depth > 0 || skips == 0) {
        counts[found.column] = found.weight + (params_.counts_once ? 0 : counts[found.column]);
      }
      candidates = candidates.subspan(1);
    }
  }

  const NgramParams& params_;
  Integers tokens_;
  Reals result_;
};

constexpr Algorithm kNgramAlgorithms[] = {
    {.name = kName,
     .operators = {"TfIdfVectorizer"},
     .attributes = kAttributes,
     .create = Create<TaskKernel<NgramTask>>},
};

}  // namespace

std::span<const Algorithm> NgramAlgorithms() { return kNgramAlgorithms; }

}  // namespace tenon::naive
