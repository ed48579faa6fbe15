// Observers that change values while a naive reference runs, to learn what its outputs depend on.
#ifndef TENON_CORE_CHECK_INTERVENTIONS_H_
#define TENON_CORE_CHECK_INTERVENTIONS_H_

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/random.h"
#include "core/runtime/runner.h"

namespace tenon {

// What each random node gave, by its name and in the order of its runs.
using Draws = std::unordered_map<std::string, std::vector<Tensor>>;

absl::Status RecordDraws(const PlannedStep& step, const AllocatorPtr& allocator, Draws& draws);

// Puts 0 in the place of each NaN, and the largest finite number in that of each infinity.
void MakeFinite(const View& view);

// Gives random nodes the recorded draws, and notices where a NaN or an infinity arises.
class Intervention : public StepObserver {
 public:
  enum class Kind {
    kNone,
    // Moves each computed float by some last places, and a few rounded codes by one. What that does
    // to an output shows how far another order of arithmetic may move it.
    kJitter,
    // That, with each sum of products moved by as much as rounding its operands to bf16 would.
    kJitterAsBf16,
    // MakeFinite, on each NaN and infinity where it arises.
    kMakeFinite,
  };

  Intervention(Kind kind, const Draws& draws) : kind_(kind), draws_(draws) {}

  absl::Status Before(const PlannedStep& step) override;
  absl::Status After(const PlannedStep& step) override;

  struct Origin {
    std::string node;
    std::string text;  // Such as "an infinity from node 'square' (Pow)".
  };
  const std::optional<Origin>& first_nan() const { return first_nan_; }
  const std::optional<Origin>& first_infinity() const { return first_infinity_; }

 private:
  void Replay(const PlannedStep& step);
  void Jitter(const View& view, uint32_t traits);

  Kind kind_;
  const Draws& draws_;
  std::unordered_map<std::string, size_t> replayed_;
  Random random_{0};
  std::optional<Origin> first_nan_;
  std::optional<Origin> first_infinity_;

  // Of the step that is running.
  bool reads_nan_ = false;
  bool reads_infinity_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_CHECK_INTERVENTIONS_H_
