#include "core/graph/passes/matcher.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace tenon::pattern {
namespace {

bool IsNumber(const Rewriter& rewriter, ValueId value, const Term& term) {
  constexpr double kFewLastPlaces = 2e-7;
  const double tolerance = static_cast<float>(term.number) == term.number ? 0 : kFewLastPlaces;
  const std::optional<double> scalar = rewriter.Scalar(value, term.max_rank);
  return scalar && std::abs(*scalar - term.number) <= tolerance * std::abs(term.number);
}

// Most nodes fail this, which looks at nothing but their operator.
bool MayEndIn(const Term& term, const Node& node) {
  if (term.kind != Term::Kind::kAnyOf)
    return term.optional || term.op_name == nullptr || Is(node, term.op_name);
  for (const Term* choice = &term + 1; choice != &term + term.size; choice += choice->size) {
    if (MayEndIn(*choice, node)) return true;
  }
  return false;
}

// They lie in one list, so their addresses give an order in which they can run.
template <typename NodePointer>
void SortOnce(std::vector<NodePointer>& nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

// A backtracking search. Each function says whether it is over, and otherwise undoes its choices.
class Search {
 public:
  Search(Rewriter& rewriter, ResultFunction result) : match_{rewriter}, result_(result) {
    match_.values.fill(kNoValue);
  }

  absl::Status FuseAt(const Term& root, ValueId value) {
    const Goal goal{&root, value, nullptr};
    Solve(&goal);
    return status_;
  }

 private:
  // What is left to match, as a list on the stack.
  struct Goal {
    const Term* term;
    ValueId value;
    const Goal* rest;
  };

  bool Solve(const Goal* goal) {
    if (goal == nullptr) return Fuse();
    if (goal->value == kNoValue) return false;
    if (Bind(*goal)) return true;
    const Goal first_operand{goal->term + 1, goal->value, goal->rest};
    return goal->term->optional && Solve(&first_operand);
  }

  bool Bind(const Goal& goal) {
    if (goal.term->slot == kNoSlot) return Take(goal);
    ValueId& bound = match_.values[goal.term->slot];
    if (bound != kNoValue && bound != goal.value) return false;
    const ValueId before = std::exchange(bound, goal.value);
    const bool over = Take(goal);
    bound = before;
    return over;
  }

  bool Take(const Goal& goal) {
    const Term& term = *goal.term;
    switch (term.kind) {
      case Term::Kind::kValue:
        return (term.value_test == nullptr || term.value_test(match_.rewriter, goal.value)) &&
               Solve(goal.rest);
      case Term::Kind::kNumber:
        return IsNumber(match_.rewriter, goal.value, term) && Solve(goal.rest);
      case Term::Kind::kNode:
        return TakeNode(goal);
      case Term::Kind::kAnyOf:
        for (const Term* choice = &term + 1; choice != &term + term.size; choice += choice->size) {
          const Goal chosen{choice, goal.value, goal.rest};
          if (Solve(&chosen)) return true;
        }
    }
    return false;
  }

  bool TakeNode(const Goal& goal) {
    const Term& term = *goal.term;
    Node* node = match_.rewriter.Producer(goal.value);
    if (node == nullptr || (term.op_name != nullptr && !Is(*node, term.op_name)) ||
        (term.node_test != nullptr && !term.node_test(match_.rewriter, *node)))
      return false;
    const bool commutes = !term.in_order && (Is(*node, "Add") || Is(*node, "Mul"));
    std::vector<Node*>& taken = term.shared ? shared_ : parts_;
    taken.push_back(node);
    const bool over = TakeOperands(goal, *node, 0) ||
                      (commutes && term.operands != 0 && TakeOperands(goal, *node, 1));
    taken.pop_back();
    return over;
  }

  bool TakeOperands(const Goal& goal, const Node& node, size_t swap) {
    const size_t count = goal.term->operands;
    std::array<Goal, kMostOperands> operands{};
    const Term* term = goal.term + 1;
    for (size_t i = 0; i < count; ++i, term += term->size) {
      operands[i] = {term, InputOf(node, i ^ swap), i + 1 < count ? &operands[i + 1] : goal.rest};
    }
    return Solve(count == 0 ? goal.rest : operands.data());
  }

  bool Fuse() {
    std::vector<Node*> parts = parts_;
    SortOnce(parts);
    // First, as a result may be costly to make.
    if (!match_.rewriter.IsSelfContained(parts)) return false;
    Result result = result_(match_);
    if (!result.ok()) return Fail(result.status());
    std::optional<Fusion>& fusion = *result;
    if (!fusion) return false;
    fusion->shared.insert(fusion->shared.end(), shared_.begin(), shared_.end());
    SortOnce(fusion->shared);
    const absl::StatusOr<bool> fused = match_.rewriter.Fuse(parts, *std::move(fusion));
    return fused.ok() ? *fused : Fail(fused.status());
  }

  bool Fail(absl::Status status) {
    status_ = std::move(status);
    return true;
  }

  Match match_;
  ResultFunction result_;
  std::vector<Node*> parts_;
  std::vector<Node*> shared_;
  absl::Status status_;
};

}  // namespace

absl::Status FuseAll(Rewriter& rewriter, std::span<const Term> terms, ResultFunction result) {
  Search search(rewriter, result);
  for (const Node& node : rewriter.nodes()) {
    if (!node.op.valid() || !MayEndIn(terms.front(), node)) continue;
    TENON_RETURN_IF_ERROR(search.FuseAt(terms.front(), node.outputs[0]));
  }
  return absl::OkStatus();
}

}  // namespace tenon::pattern
