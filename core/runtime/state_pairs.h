// Which outputs of a model are inputs of its next run.
#ifndef TENON_CORE_RUNTIME_STATE_PAIRS_H_
#define TENON_CORE_RUNTIME_STATE_PAIRS_H_

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/runtime/model.h"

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

// Those that every Runner of the model carries.
std::vector<StatePair> VariablePairs(const Model& model);

// The variables are among them. Without any that are given, it goes by the names that exporters
// use.
absl::StatusOr<std::vector<StatePair>> FindStatePairs(const Model& model,
                                                      std::span<const StateNames> given);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_STATE_PAIRS_H_
