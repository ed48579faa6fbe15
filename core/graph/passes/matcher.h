// Finds a pattern throughout a graph, and puts one fused node in the place of each match.
#ifndef TENON_CORE_GRAPH_PASSES_MATCHER_H_
#define TENON_CORE_GRAPH_PASSES_MATCHER_H_

#include <array>
#include <optional>
#include <span>

#include "core/graph/passes/pattern.h"
#include "core/graph/passes/rewriter.h"

namespace tenon::pattern {

struct Match {
  static constexpr size_t kMostSlots = 16;

  // A slot is empty if it lies in a part of the pattern that was not taken.
  bool Has(int slot) const { return values[slot] != kNoValue; }
  ValueId operator[](int slot) const { return values[slot]; }
  // The node that makes the value of a slot that names an Op.
  const Node& node(int slot) const { return *rewriter.Producer(values[slot]); }
  // Not present() unless it is one.
  View constant(int slot) const { return rewriter.Constant(values[slot]).view(); }

  Rewriter& rewriter;
  std::array<ValueId, kMostSlots> values;
};

// The node that a match becomes. With none, the search goes on to the next way to match.
using Result = absl::StatusOr<std::optional<Fusion>>;
using ResultFunction = Result (*)(const Match& match);

// Tries the pattern with each node in turn as its last, so in linear time. A match never holds an
// inner value that is read elsewhere.
absl::Status FuseAll(Rewriter& rewriter, std::span<const Term> terms, ResultFunction result);

template <size_t kSize>
absl::Status FuseAll(Rewriter& rewriter, const Pattern<kSize>& pattern, ResultFunction result) {
  return FuseAll(rewriter, pattern.terms, result);
}

}  // namespace tenon::pattern

#endif  // TENON_CORE_GRAPH_PASSES_MATCHER_H_
