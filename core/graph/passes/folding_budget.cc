#include "core/graph/passes/folding_budget.h"

#include <algorithm>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/graph/ir/narrow_constants.h"
#include "core/graph/passes/rewriter.h"

namespace tenon {
namespace {

// Folding may add as many bytes as the constants had, and this many more.
constexpr int64_t kSpareBytesToAdd = 16 << 20;

// Most operators take a step for each element; for the rest there is only a bound. The naive
// kernels take about a second for either spare amount.
constexpr int64_t kSpareElements = int64_t{1} << 26;
constexpr int64_t kPassesOverConstants = 16;
constexpr int64_t kSpareProductSteps = int64_t{1} << 26;
// So many steps of a fast product count as one.
constexpr int64_t kFastProductSteps = 16;

// What is as small as a node's own bookkeeping is folded whatever is left.
constexpr int64_t kNegligible = 256;

int64_t ConstantBytes(const Graph& graph) {
  int64_t bytes = 0;
  for (const Value& value : graph.values) {
    // One that is still narrow counts as what it may become.
    const View& constant = value.constant.view();
    bytes += static_cast<int64_t>(constant.bytes()) * (IsLargeHalfConstant(constant) ? 2 : 1);
  }
  for (const Node& node : graph.nodes) {
    for (const Graph& body : node.bodies) bytes += ConstantBytes(body);
  }
  return bytes;
}

// Quantised weights that no fusion takes must become float constants, or they cannot be packed.
int64_t DequantizedBytes(const Graph& graph) {
  int64_t bytes = 0;
  std::vector<bool> counted(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (const Graph& body : node.bodies) bytes += DequantizedBytes(body);
    if (!Is(node, "DequantizeLinear") || InputOf(node, 0) == kNoValue) continue;
    if (counted[node.inputs[0]]) continue;
    counted[node.inputs[0]] = true;
    const View& codes = graph.values[node.inputs[0]].constant.view();
    if (codes.present()) bytes += codes.count() * int64_t{sizeof(float)};
  }
  return bytes;
}

bool MayOutgrowItsOperands(const Operator& op) {
  const std::string_view name = op.name();
  if (name == "ReduceSum" || name == "NonZero" || name == "Compress") return false;
  return op.def().Is(kSumsProducts) || op.def().Is(kDataDependentShape) || op.Has("kernel_shape") ||
         name == "LRN";
}

struct Counts {
  int64_t outputs = 0;
  int64_t inputs = 0;
  int64_t largest_input = 0;
  int64_t combinations = 1;  // Of one element from each input.
};

Counts CountElements(const Problem& problem) {
  Counts counts;
  for (const Layout& output : problem.outputs) {
    counts.outputs = SaturatingAdd(counts.outputs, output.count());
  }
  for (size_t i = 0; i < problem.inputs.size(); ++i) {
    const View& input = problem.inputs[i];
    if (!input.present() || problem.op->def().input(i).Is(kLayoutOnly)) continue;
    counts.largest_input = std::max(counts.largest_input, input.count());
    counts.inputs = SaturatingAdd(counts.inputs, input.count());
    counts.combinations = SaturatingMul(counts.combinations, input.count());
  }
  return counts;
}

// Closer for the operators that exporters do leave between constants.
int64_t ProductSteps(const Problem& problem, const Counts& counts) {
  const Operator& op = *problem.op;
  const Dims& first = problem.inputs[0].shape;
  if (op.name() == "MatMul" || op.name() == "Gemm") {
    const int64_t depth = op.Flag("transA") ? first[0] : first.back();
    return SaturatingMul(counts.outputs, depth + 1);
  }
  if (op.name() == "Resize" && !op.Flag("antialias")) {
    const int64_t taps = int64_t{1} << (op.String("mode") == "cubic" ? 2 : 1) * first.size();
    return SaturatingMul(counts.outputs, taps);
  }
  if (op.name() == "RoiAlign") return INT64_MAX;  // The boxes' values decide.
  if (op.name() == "Det") return SaturatingMul(counts.inputs, first.back());
  return std::max(counts.combinations, SaturatingMul(counts.outputs, counts.largest_input));
}

}  // namespace

FoldingBudget::FoldingBudget(const Graph& graph, bool has_fast_products)
    : has_fast_products_(has_fast_products) {
  const int64_t constants = ConstantBytes(graph);
  // What a subgraph folds may stay alive around it, so each result there counts in full.
  const bool has_subgraphs =
      std::ranges::any_of(graph.nodes, [](const Node& node) { return !node.bodies.empty(); });
  bytes_ = kSpareBytesToAdd + (has_subgraphs ? 2 : 1) * constants + DequantizedBytes(graph);
  elements_ = kSpareElements + kPassesOverConstants * constants;
  product_steps_ = kSpareProductSteps + constants;
}

bool FoldingBudget::Spend(const Problem& problem, int64_t growth) {
  const Operator& op = *problem.op;
  const Counts counts = CountElements(problem);
  const bool outgrows = MayOutgrowItsOperands(op);
  const bool reads_what_it_writes = op.name() == "Gather" || op.def().alias != nullptr;
  const bool is_fast = has_fast_products_ && IsFastProduct(op, problem.outputs[0].dtype);
  const int64_t work = outgrows ? ProductSteps(problem, counts) / (is_fast ? kFastProductSteps : 1)
                       : reads_what_it_writes ? counts.outputs
                                              : SaturatingAdd(counts.inputs, counts.outputs);
  int64_t& left = outgrows ? product_steps_ : elements_;
  if (growth > std::max(bytes_, kNegligible) || work > std::max(left, kNegligible)) return false;
  bytes_ -= growth;
  left -= work;
  return true;
}

}  // namespace tenon
