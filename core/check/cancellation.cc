#include "core/check/cancellation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/check/values.h"
#include "core/tensor/element.h"

namespace tenon {
namespace {

// Relative to each value: far above its rounding, and small enough for a linear response.
constexpr double kStep = 0x1p-12;
// The terms may cancel in the response too, but hardly in so many.
constexpr int kRounds = 4;
// Of the terms' root sum of squares. A sum that is smaller counts as that large.
constexpr double kShareOfTerms = 1.0 / 8;

// Raises each size to what two opposite runs show.
void RaiseTermSizes(const View& up, const View& down, std::vector<double>& sizes) {
  const std::vector<double> above = ToDoubles(up);
  const std::vector<double> below = ToDoubles(down);
  sizes.resize(above.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    const double size = std::abs(above[i] - below[i]) / (2 * kStep) * kShareOfTerms;
    if (std::isfinite(size)) sizes[i] = std::max(sizes[i], size);
  }
}

}  // namespace

absl::StatusOr<Tensor> Nudge::Apply(const OpDef& def, size_t index, const View& input,
                                    const AllocatorPtr& allocator) {
  const OperandSpec& spec = def.input(index);
  if (!kFloats.contains(input.dtype) || spec.Is(kLayoutOnly)) return Tensor();
  std::vector<double> values = ToDoubles(input);
  // A lone value after the data is a setting, such as an exponent that must stay whole.
  if (!spec.Is(kShaping) && (index == 0 || values.size() > 1)) {
    for (double& value : values) value *= 1 + (random_.OneIn(2) ? kStep : -kStep) * direction_;
  }
  return Tensor::FromDoubles(allocator, WidenedDType(input.dtype), input.shape, values);
}

absl::StatusOr<Comparison> CompareOutputs(std::span<const Expectation> expected,
                                          std::span<const View> got, const Accuracy& accuracy,
                                          NudgedRun run) {
  std::vector<std::vector<double>> term_sizes(got.size());
  for (int round = 0;; ++round) {
    Comparison worst;
    bool explicable = false;
    for (size_t i = 0; i < got.size() && worst.passed(); ++i) {
      Comparison each = Compare(expected[i].reference.view(), got[i], accuracy, expected[i].limits,
                                term_sizes[i]);
      explicable = kFloats.contains(got[i].dtype) && std::isfinite(each.errors.largest);
      if (!each.passed()) each.failure = absl::StrCat("output ", i, ": ", each.failure);
      worst.KeepWorse(std::move(each));
    }
    worst.terms_cancel = worst.passed() && round != 0;
    if (worst.passed() || !explicable || !accuracy.may_cancel || round == kRounds) return worst;

    Nudge forwards(round, 1);
    Nudge backwards(round, -1);
    const absl::StatusOr<std::vector<Tensor>> up = run(forwards);
    const absl::StatusOr<std::vector<Tensor>> down = up.ok() ? run(backwards) : up;
    // Nudged values may be ones that the operator refuses.
    if (absl::IsInvalidArgument(down.status())) return worst;
    TENON_RETURN_IF_ERROR(down.status());
    for (size_t i = 0; i < got.size(); ++i) {
      const View& above = (*up)[i].view();
      const View& below = (*down)[i].view();
      if (above.shape == got[i].shape && below.shape == got[i].shape)
        RaiseTermSizes(above, below, term_sizes[i]);
    }
  }
}

}  // namespace tenon
