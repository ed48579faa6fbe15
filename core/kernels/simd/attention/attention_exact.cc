#include "core/kernels/simd/attention/attention_exact.h"

#include <algorithm>
#include <cmath>

#include "core/base/interrupt.h"

namespace tenon::simd {
namespace {

constexpr double kHidden = AttentionPanel::kHidden;

double Score(const AttentionPanel& panel, int64_t query, int64_t key) {
  if (panel.visible.data != nullptr && panel.visible(query, key) == 0) return kHidden;
  const double added = panel.added.data != nullptr ? panel.added(query, key) : 0;
  if (panel.hides_fully && added == kHidden) return kHidden;
  double score = 0;
  for (int64_t i = 0; i < panel.key_size; ++i) score += double{panel.q(query, i)} * panel.k(key, i);
  score *= panel.scale;
  if (panel.softcap > 0) score = panel.softcap * std::tanh(score / panel.softcap);
  // A mask of the lowest float swallows the product, here as in the panels.
  return static_cast<float>(score + added);
}

}  // namespace

void AttendExactly(const AttentionPanel& panel, int64_t query) {
  const int64_t begin = panel.BeginOf(query);
  const int64_t end = panel.EndOf(query);
  InterruptPoller poller;
  const double sink = panel.SinkOf(query);
  double peak = sink;
  for (int64_t key = begin; key < end && !poller.Interrupted(panel.key_size); ++key)
    peak = std::max(peak, Score(panel, query, key));
  auto* sums = reinterpret_cast<double*>(panel.scratch);
  std::fill_n(sums, panel.value_size, 0.0);
  double total = sink == kHidden ? 0 : std::exp(sink - peak);
  for (int64_t key = begin; key < end && !poller.Interrupted(panel.key_size); ++key) {
    const double weight = std::exp(Score(panel, query, key) - peak);
    if (panel.hides_fully && weight == 0) continue;
    total += weight;
    for (int64_t i = 0; i < panel.value_size; ++i) sums[i] += weight * panel.v(key, i);
  }
  const bool zeros = total == 0 && panel.zero_if_hidden;
  for (int64_t i = 0; i < panel.value_size; ++i)
    panel.result(query, i) = zeros ? 0 : static_cast<float>(sums[i] / total);
}

}  // namespace tenon::simd
