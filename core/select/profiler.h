// Chooses among an operation's algorithms by timing them on its real inputs.
#ifndef TENON_CORE_SELECT_PROFILER_H_
#define TENON_CORE_SELECT_PROFILER_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "core/select/operation.h"

namespace tenon {

struct TuneOutcome {
  std::string_view heuristic;
  std::string_view winner;
  size_t candidate_count = 1;
  // Medians; 0 if nothing was measured.
  uint64_t heuristic_nanoseconds = 0;
  uint64_t winner_nanoseconds = 0;
};

struct TuneProgress {
  size_t index = 0;
  size_t count = 1;
  std::string_view node;
  std::string_view op;
  TuneOutcome outcome;
};

// False cancels.
using TuneCallback = absl::FunctionRef<bool(const TuneProgress& progress)>;

// Refuses reproducible mode, and a cache file that could not take the results.
absl::Status CheckCanTune(Context& context, const Policy& policy);

// Puts the winner in the context's cache, unless that has one. Writes only to scratch memory. The
// operation must have been selected, and must be again to use the winner.
absl::StatusOr<TuneOutcome> Tune(const Operation& operation, std::span<const View> inputs);

// The first is the heuristic's choice. Another must be 3% faster, or noise would decide.
size_t PickWinner(std::span<const uint64_t> medians);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_PROFILER_H_
