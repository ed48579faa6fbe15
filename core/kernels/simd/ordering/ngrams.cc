// TfIdfVectorizer, by a trie of the pool whose edges are in one hash table.
#include "core/ops/nn/ngrams.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/ordering/algorithms.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

class NgramKernel : public Kernel {
 public:
  explicit NgramKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& pool = problem.params<NgramParams>().pool;
    edges_.clear();
    for (const NgramParams::Ngram& ngram : pool) {
      Node* node = nullptr;
      for (const int64_t token : ngram.tokens) {
        const std::pair<int64_t, int64_t> edge = {node == nullptr ? 0 : node->number, token};
        node = &edges_.try_emplace(edge, Node{std::ssize(edges_) + 1}).first->second;
      }
      if (node != nullptr && node->ngram == Node::kNone) node->ngram = &ngram - pool.data();
    }
    return threads_ * problem.outputs[0].shape.back() * sizeof(double);
  }

  absl::Status Run(const KernelArgs& args) override {
    const View& y = args.outputs[0];
    const int64_t columns = y.shape.back();
    const int64_t rows = y.count() / columns;
    args.threads.ParallelFor(rows, [&](int64_t row, int thread) {
      double* counts = reinterpret_cast<double*>(args.workspace) + thread * columns;
      std::fill_n(counts, columns, 0.0);
      Count(args, row, args.inputs[0].count() / rows, counts);
      std::transform(counts, counts + columns, y.as<float>() + row * columns,
                     ConvertElement<float, double>);
    });
    return absl::OkStatus();
  }

 private:
  struct Node {
    static constexpr int64_t kNone = -1;

    int64_t number;         // The root's is 0.
    int64_t ngram = kNone;  // The one in the pool that ends here.
  };

  void Count(const KernelArgs& args, int64_t row, int64_t length, double* counts) const {
    const auto& params = args.problem.params<NgramParams>();
    const ElementLoader<int64_t> load = LoaderFor<int64_t>(args.inputs[0].dtype);
    InterruptPoller poller;
    for (int64_t skips = 0; skips <= std::min(params.max_skips, length); ++skips) {
      for (int64_t start = 0; start < length; ++start) {
        for (int64_t i = start, node = 0; i < length; i += skips + 1) {
          if (poller.Interrupted()) return;
          const auto edge =
              edges_.find(std::pair(node, load(args.inputs[0].data, row * length + i)));
          if (edge == edges_.end()) break;
          node = edge->second.number;
          // A single token has nothing to skip, so only the search without skips counts it.
          if (edge->second.ngram == Node::kNone || (i == start && skips != 0)) continue;
          const NgramParams::Ngram& found = params.pool[edge->second.ngram];
          counts[found.column] = found.weight + (params.counts_once ? 0 : counts[found.column]);
        }
      }
    }
  }

  size_t threads_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, Node> edges_;  // By node and token.
};

}  // namespace

constexpr Algorithm kNgrams = {.name = "simd.ngrams",
                               .operators = {"TfIdfVectorizer"},
                               .attributes = kReproducible,
                               .arrange = ArrangeDense,
                               .create = Create<NgramKernel>};

}  // namespace tenon::simd
