#include "core/select/profiler.h"

#include <algorithm>
#include <chrono>
#include <vector>

namespace tenon {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kLeastRounds = 7;
constexpr int kMostRounds = 41;
constexpr std::chrono::milliseconds kBudget(60);
// A sample shorter than this would mostly measure the clock.
constexpr uint64_t kLeastSampleNanoseconds = 50'000;

// One contender with its own outputs and workspace.
class Trial {
 public:
  absl::Status SetUp(Launch& launch, size_t output_count, const AllocatorPtr& allocator) {
    launch_ = &launch;
    for (size_t i = 0; i < output_count; ++i) {
      TENON_ASSIGN_OR_RETURN(const Tensor output, Tensor::Allocate(allocator, launch.output(i)));
      const Layout::Extent extent = output.view().extent();
      TENON_RETURN_IF_ERROR(
          ZeroBytes(output.view().as<std::byte>() + extent.begin, extent.end - extent.begin));
      owners_.push_back(output);
      outputs_.push_back(output.view());
    }
    return workspace_.Reserve(allocator, launch.workspace_bytes());
  }

  absl::Status Sample(std::span<const View> inputs) {
    const Clock::time_point start = Clock::now();
    for (uint64_t i = 0; i < repeats_; ++i) {
      TENON_RETURN_IF_ERROR(launch_->Run(inputs, outputs_, workspace_.data()));
    }
    const uint64_t each = std::chrono::nanoseconds(Clock::now() - start).count() / repeats_ + 1;
    samples_.push_back(each);
    repeats_ = kLeastSampleNanoseconds / each + 1;
    return absl::OkStatus();
  }

  // The first sample paid for cold caches and page faults.
  uint64_t Median() {
    std::sort(samples_.begin() + 1, samples_.end());
    return samples_[(samples_.size() + 1) / 2];
  }

 private:
  Launch* launch_ = nullptr;
  std::vector<Tensor> owners_;
  std::vector<View> outputs_;
  Buffer workspace_;
  uint64_t repeats_ = 1;
  std::vector<uint64_t> samples_;
};

// Takes turns, so that a change in the machine's speed falls on all alike.
absl::StatusOr<std::vector<uint64_t>> MedianTimes(std::span<Trial> trials,
                                                  std::span<const View> inputs) {
  const Clock::time_point deadline = Clock::now() + kBudget;
  for (int round = 0; round <= kMostRounds; ++round) {
    if (round > kLeastRounds && Clock::now() > deadline) break;
    for (Trial& trial : trials) TENON_RETURN_IF_ERROR(trial.Sample(inputs));
  }
  std::vector<uint64_t> medians;
  for (Trial& trial : trials) medians.push_back(trial.Median());
  return medians;
}

}  // namespace

size_t PickWinner(std::span<const uint64_t> medians) {
  const auto fastest = std::ranges::min_element(medians);
  return *fastest * 100 <= medians[0] * 97 ? fastest - medians.begin() : 0;
}

absl::Status CheckCanTune(Context& context, const Policy& policy) {
  if (policy.reproducible) {
    return InvalidError("reproducible mode ignores timing, so there is nothing to tune");
  }
  return context.tuning_cache().CheckSavable();
}

absl::StatusOr<TuneOutcome> Tune(const Operation& operation, std::span<const View> inputs) {
  if (operation.op().dropped_weights()) {
    return InvalidError("tuning needs the weights, which were dropped; set keep_weights");
  }
  Context& context = operation.op().context();
  const std::string_view current = operation.launch().algorithm().name;
  TuneOutcome outcome{current, current};
  TENON_ASSIGN_OR_RETURN(const auto contenders, operation.Contenders());
  if (contenders.empty()) return outcome;
  outcome.heuristic = contenders[0]->algorithm().name;
  outcome.candidate_count = contenders.size();

  const std::string key = operation.CacheKey();
  const std::string cached = context.tuning_cache().Find(key).value_or("");
  for (const auto& contender : contenders) {
    outcome.winner = contender->algorithm().name;
    if (outcome.winner == cached) return outcome;
  }

  std::vector<Trial> trials(contenders.size());
  for (size_t i = 0; i < trials.size(); ++i) {
    TENON_RETURN_IF_ERROR(
        trials[i].SetUp(*contenders[i], operation.problem().outputs.size(), context.allocator()));
  }
  TENON_ASSIGN_OR_RETURN(const std::vector<uint64_t> medians, MedianTimes(trials, inputs));
  const size_t winner = PickWinner(medians);
  outcome.winner = contenders[winner]->algorithm().name;
  outcome.heuristic_nanoseconds = medians[0];
  outcome.winner_nanoseconds = medians[winner];
  context.tuning_cache().Insert(key, outcome.winner);
  return outcome;
}

}  // namespace tenon
