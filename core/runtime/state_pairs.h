// Which outputs of a model are inputs of its next run.
#ifndef TENON_CORE_RUNTIME_STATE_PAIRS_H_
#define TENON_CORE_RUNTIME_STATE_PAIRS_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/graph/ir/graph.h"

namespace tenon {

struct StateNames {
  std::string input;
  std::string output;
};

// Indices of ports.
struct StatePair {
  size_t input = 0;
  size_t output = 0;
};

// Without any that are given, it goes by the names that exporters use.
absl::StatusOr<std::vector<StatePair>> FindStatePairs(const Graph& graph,
                                                      std::span<const StateNames> given);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_STATE_PAIRS_H_
