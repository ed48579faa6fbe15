#include "core/kernels/simd/product/einsum_plan.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>

#include "core/base/allocator.h"
#include "core/base/arithmetic.h"
#include "core/ops/nn/einsum.h"

namespace tenon::simd {
namespace {

using enum EinsumStep::Kind;
using enum EinsumTerm::Place;

// The first axis of the result may be a batch, whose length must not change the order of a sum.
constexpr double kAssumedBatch = 32;

Dims AxesOf(std::initializer_list<Loops> groups) {
  Dims axes;
  for (Loops group : groups) {
    for (; group != 0; group &= group - 1) axes.push_back(std::countr_zero(group));
  }
  return axes;
}

class Planner {
 public:
  explicit Planner(const Problem& problem)
      : lengths_(std::span(problem.params<EinsumParams>().lengths)),
        all_((Loops{1} << lengths_.size()) - 1),
        output_(Spread(problem.outputs[0], AllAxes(problem.outputs[0].rank()), kOutput, 0)) {
    for (size_t i = 0; i < problem.inputs.size(); ++i)
      terms_.push_back(
          Spread(problem.inputs[i], problem.params<EinsumParams>().input_loops[i], kInput, i));
  }

  absl::StatusOr<EinsumPlan> Plan() && {
    for (size_t i = 0; i < terms_.size(); ++i) terms_[i] = Sum(terms_[i], NeededBeside(i, i));
    while (terms_.size() > 1) {
      const auto [i, j] = CheapestPair();
      terms_[i] = Contract(terms_[i], terms_[j], NeededBeside(i, j));
      terms_.erase(terms_.begin() + static_cast<int64_t>(j));
    }
    if (too_large_)
      return LimitError("a partial result has more than the limit of ", kMaxElementsText,
                        " elements");
    Deliver(terms_[0]);
    return std::move(plan_);
  }

 private:
  Dims ShapeOf(Loops loops) const {
    Dims shape = Dims::Filled(lengths_.size(), 1);
    for (const int64_t loop : AxesOf({loops})) shape[loop] = lengths_[loop];
    return shape;
  }

  // A loop that indexes two axes walks their diagonal.
  EinsumTerm Spread(const Layout& layout, const Dims& loops, EinsumTerm::Place place,
                    size_t position) const {
    EinsumTerm term = {{layout.dtype, {}, Dims::Filled(lengths_.size(), 0)}, 0, place, position};
    for (int axis = 0; axis < layout.rank(); ++axis) {
      term.loops |= Loops{1} << loops[axis];
      if (layout.shape[axis] != 1) term.layout.strides[loops[axis]] += layout.strides[axis];
    }
    term.layout.shape = ShapeOf(term.loops);
    return term;
  }

  // Compact, with the groups of loops from outermost to innermost.
  EinsumTerm Temporary(Loops outer, Loops middle = 0, Loops inner = 0) {
    const Loops loops = outer | middle | inner;
    too_large_ |= !CheckShape(ShapeOf(loops)).ok();
    const EinsumTerm term = {Layout::InOrder(output_.layout.dtype, ShapeOf(too_large_ ? 0 : loops),
                                             AxesOf({all_ & ~loops, outer, middle, inner})),
                             loops, kWorkspace, plan_.term_bytes};
    plan_.term_bytes += RoundUp(term.layout.bytes(), kAlignment);
    return term;
  }

  Loops NeededBeside(size_t i, size_t j) const {
    Loops needed = output_.loops;
    for (size_t other = 0; other < terms_.size(); ++other) {
      if (other != i && other != j) needed |= terms_[other].loops;
    }
    return needed;
  }

  double CountOf(Loops loops) const {
    double count = 1;
    for (const int64_t loop : AxesOf({loops}))
      count *=
          loop == 0 && output_.loops != 0 ? kAssumedBatch : static_cast<double>(lengths_[loop]);
    return count;
  }

  std::pair<size_t, size_t> CheapestPair() const {
    // Storing an element takes about as long as so many multiplications.
    constexpr double kCostOfStoring = 16;
    // Only a few terms are looked at, or a long equation would take cubic time.
    const size_t count = std::min<size_t>(terms_.size(), 2 * kMaxRank);
    std::tuple<double, size_t, size_t> best = {std::numeric_limits<double>::infinity(), 0, 1};
    for (size_t j = 1; j < count; ++j) {
      for (size_t i = 0; i < j; ++i) {
        const Loops both = terms_[i].loops | terms_[j].loops;
        best = std::min(
            best, {CountOf(both) + kCostOfStoring * CountOf(both & NeededBeside(i, j)), i, j});
      }
    }
    return {std::get<1>(best), std::get<2>(best)};
  }

  EinsumTerm Add(const EinsumStep& step) { return plan_.steps.emplace_back(step).result; }

  EinsumTerm Sum(const EinsumTerm& term, Loops needed) {
    return (term.loops & ~needed) == 0 ? term : Add({kSum, Temporary(term.loops & needed), term});
  }

  std::optional<Layout> AsStack(const Layout& layout, Loops batch, Loops rows,
                                Loops columns) const {
    Dims shape;
    for (const int64_t loop : AxesOf({batch})) shape.push_back(lengths_[loop]);
    shape.append(Dims{ShapeOf(rows).product(), ShapeOf(columns).product()});
    return layout.Permuted(AxesOf({all_ & ~(batch | rows | columns), batch, rows, columns}))
        .Reshaped(shape);
  }

  // Copies the term if its strides do not make it one.
  EinsumTerm Stacked(EinsumTerm term, Loops batch, Loops rows, Loops columns, bool dense_rows) {
    std::optional<Layout> stack = AsStack(term.layout, batch, rows, columns);
    if (!stack || (dense_rows && stack->shape.back() != 1 && stack->strides.back() != 1)) {
      term = Add({kCopy, Temporary(batch, rows, columns), term});
      stack = AsStack(term.layout, batch, rows, columns);
    }
    term.layout = stack.value_or(term.layout);
    return term;
  }

  EinsumTerm Contract(const EinsumTerm& a, const EinsumTerm& b, Loops needed) {
    const Loops rows = a.loops & ~b.loops;
    const Loops columns = b.loops & ~a.loops;
    const Loops batch = a.loops & b.loops & needed;
    const Loops depth = a.loops & b.loops & ~needed;
    if (too_large_) return a;
    // Unless each element meets several others, packing costs more than the products.
    if (rows == 0 || columns == 0 || depth == 0)
      return Sum(Add({kMultiply, Temporary(batch | rows | columns, depth), a, b}), needed);
    if (rows > columns) return Contract(b, a, needed);
    return Add({kProduct, Temporary(batch, rows, columns), Stacked(a, batch, rows, depth, true),
                Stacked(b, batch, depth, columns, false)});
  }

  // The last step writes the output itself, if it can.
  void Deliver(const EinsumTerm& term) {
    if (term.place == kWorkspace &&
        (plan_.steps.back().kind != kProduct || term.layout == output_.layout)) {
      if (term.position + RoundUp(term.layout.bytes(), kAlignment) == plan_.term_bytes)
        plan_.term_bytes = term.position;
      plan_.steps.back().result = output_;
    } else {
      Add({kCopy, output_, term});
    }
  }

  Dims lengths_;
  Loops all_;
  EinsumTerm output_;
  std::vector<EinsumTerm> terms_;
  EinsumPlan plan_;
  bool too_large_ = false;
};

}  // namespace

absl::StatusOr<EinsumPlan> EinsumPlan::Of(const Problem& problem) {
  return Planner(problem).Plan();
}

}  // namespace tenon::simd
