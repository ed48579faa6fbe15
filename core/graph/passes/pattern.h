// A piece of graph, written as the expression that it computes:
//
//   enum Slot { kX };
//   constexpr Pattern kSwish = Op("Mul", Any(kX), Op("Sigmoid", Any(kX)));
//
// A slot names a value, and stands for the same one wherever it appears. A pattern is a constant:
// its terms in one array, each followed by those of its operands.
#ifndef TENON_CORE_GRAPH_PASSES_PATTERN_H_
#define TENON_CORE_GRAPH_PASSES_PATTERN_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "core/graph/passes/rewriter.h"

namespace tenon::pattern {

using NodeTest = bool (*)(const Rewriter& rewriter, const Node& node);
using ValueTest = bool (*)(const Rewriter& rewriter, ValueId value);

inline constexpr int kNoSlot = -1;
inline constexpr size_t kMostOperands = 3;

struct Term {
  enum class Kind { kValue, kNumber, kNode, kAnyOf };

  Kind kind = Kind::kValue;
  int slot = kNoSlot;
  size_t operands = 0;
  size_t size = 1;  // With all the terms of its operands.
  ValueTest value_test = nullptr;

  double number = 0;
  int max_rank = 0;

  const char* op_name = nullptr;
  NodeTest node_test = nullptr;
  bool optional = false;
  bool shared = false;
  bool in_order = false;
};

template <size_t kSize>
struct Pattern {
  // Names the value that it matches.
  constexpr Pattern As(int slot) const { return With(&Term::slot, slot); }

  // These three are for an Op.
  constexpr Pattern If(NodeTest test) const { return With(&Term::node_test, test); }
  // Others may read its result too, and it then stays for them.
  constexpr Pattern Shared() const { return With(&Term::shared, true); }
  // Otherwise the operands of Add and Mul match either way round.
  constexpr Pattern InOrder() const { return With(&Term::in_order, true); }

  template <typename T>
  constexpr Pattern With(T Term::* field, T value) const {
    Pattern changed = *this;
    changed.terms[0].*field = value;
    return changed;
  }

  std::array<Term, kSize> terms;
};

template <size_t... kSizes>
constexpr auto Join(Term head, const Pattern<kSizes>&... operands) {
  static_assert(sizeof...(operands) <= kMostOperands);
  Pattern<(1 + ... + kSizes)> joined;
  head.operands = sizeof...(operands);
  head.size = joined.terms.size();
  joined.terms[0] = head;
  [[maybe_unused]] auto next = joined.terms.begin() + 1;
  ((next = std::copy(operands.terms.begin(), operands.terms.end(), next)), ...);
  return joined;
}

constexpr Pattern<1> Any(int slot = kNoSlot, ValueTest test = nullptr) {
  return Join({.slot = slot, .value_test = test});
}

// A constant of one element: that number, or within a few last places if f32 cannot hold it. A rank
// above 0 could add axes to a result.
constexpr Pattern<1> Number(double number, int max_rank = 0) {
  return Join({.kind = Term::Kind::kNumber, .number = number, .max_rank = max_rank});
}

// A result of a node, whose first inputs match the operands. Any others are not looked at.
template <size_t... kSizes>
constexpr auto Op(const char* op_name, const Pattern<kSizes>&... operands) {
  return Join({.kind = Term::Kind::kNode, .op_name = op_name}, operands...);
}

template <size_t... kSizes>
constexpr auto Op(NodeTest test, const Pattern<kSizes>&... operands) {
  return Join({.kind = Term::Kind::kNode, .node_test = test}, operands...);
}

// The Op if it can be had, or else its first operand alone. Its slot then stays empty.
template <size_t kSize>
constexpr Pattern<kSize> Maybe(const Pattern<kSize>& op) {
  return op.With(&Term::optional, true);
}

template <size_t... kSizes>
constexpr auto AnyOf(const Pattern<kSizes>&... choices) {
  return Join({.kind = Term::Kind::kAnyOf}, choices...);
}

}  // namespace tenon::pattern

#endif  // TENON_CORE_GRAPH_PASSES_PATTERN_H_
