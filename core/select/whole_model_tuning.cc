#include "core/select/whole_model_tuning.h"

#include <algorithm>
#include <array>
#include <vector>

namespace tenon {
namespace {

// The two sides take turns, so that a change in the machine's speed falls on both alike.
constexpr int kRounds = 3;
constexpr int kMostRunsOfTurn = 7;
constexpr uint64_t kTurnNanoseconds = 50'000'000;

absl::Status TakeTurn(TimedRun run, std::vector<uint64_t>& times) {
  // This one plans, and packs the weights.
  TENON_RETURN_IF_ERROR(run().status());
  uint64_t total = 0;
  for (int i = 0; i < kMostRunsOfTurn && total < kTurnNanoseconds; ++i) {
    TENON_ASSIGN_OR_RETURN(const uint64_t time, run());
    times.push_back(time);
    total += time;
  }
  return absl::OkStatus();
}

uint64_t Median(std::vector<uint64_t>& times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

absl::StatusOr<bool> KeepIfFaster(std::span<const Replacement> replacements, TuningCache& cache,
                                  TimedRun run) {
  const auto choose = [&](bool winners) {
    for (const Replacement& each : replacements)
      cache.Insert(each.key, winners ? each.winner : each.heuristic);
  };
  std::array<std::vector<uint64_t>, 2> times;
  for (int turn = 0; turn < 2 * kRounds; ++turn) {
    choose(turn % 2 == 1);
    if (absl::Status status = TakeTurn(run, times[turn % 2]); !status.ok()) {
      choose(false);
      return status;
    }
  }
  const bool faster = Median(times[1]) * 100 <= Median(times[0]) * 99;
  if (!faster) choose(false);
  return faster;
}

}  // namespace tenon
