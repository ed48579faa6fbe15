// A step is timed alone, with its weights in the cache, which a whole model seldom leaves them in.
// So the winners must also win together.
#ifndef TENON_CORE_SELECT_WHOLE_MODEL_TUNING_H_
#define TENON_CORE_SELECT_WHOLE_MODEL_TUNING_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "core/select/tuning_cache.h"

namespace tenon {

// A problem for which tuning replaced the heuristic's choice.
struct Replacement {
  std::string key;
  std::string_view heuristic;
  std::string_view winner;
};

// Runs the model as the cache now has it, and gives the nanoseconds.
using TimedRun = absl::FunctionRef<absl::StatusOr<uint64_t>()>;

// Leaves all the winners in the cache if they make the model 1% faster, and else all the
// heuristic's choices. Returns whether the winners stay.
absl::StatusOr<bool> KeepIfFaster(std::span<const Replacement> replacements, TuningCache& cache,
                                  TimedRun run);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_WHOLE_MODEL_TUNING_H_
