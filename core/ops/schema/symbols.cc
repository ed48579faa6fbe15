#include "core/ops/schema/symbols.h"

#include <utility>

#include "core/base/arithmetic.h"

namespace tenon {

int64_t SumOfLengths(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return a + b;
  return IsSymbol(a) || IsSymbol(b) ? kUnknown : SaturatingAdd(a, b);
}

int64_t ProductOfLengths(const Dims& lengths) {
  return HasSymbols(lengths) ? QuotientOfLengths(lengths, {}) : lengths.product();
}

int64_t QuotientOfLengths(const Dims& dividend, const Dims& divisor) {
  if (dividend.contains(0)) return 0;
  Dims above = dividend;
  int64_t below = 1;
  for (const int64_t length : divisor) {
    if (!IsSymbol(length)) {
      below = SaturatingMul(below, length);
      continue;
    }
    int64_t* same = std::ranges::find(above, length);
    if (length == kUnknown || same == above.end()) return kUnknown;
    *same = 1;
  }
  int64_t* symbol = std::ranges::find_if(above, IsSymbol);
  if (symbol == above.end()) return above.product() / below;
  const int64_t factor = std::exchange(*symbol, 1);
  return !HasSymbols(above) && above.product() == below ? factor : kUnknown;
}

absl::StatusOr<Dims> Broadcast(const Problem& problem, const Dims& a, const Dims& b) {
  if (!problem.symbolic) return BroadcastShapes(a, b);
  Dims left = a;
  Dims right = b;
  for (int i = 1; i <= std::min(a.size(), b.size()); ++i) {
    int64_t& one = left[a.size() - i];
    int64_t& other = right[b.size() - i];
    if (one == other || one == 1 || other == 1) continue;
    // A symbol may be 1, so it gives way to a number, and two of them say nothing.
    if (IsSymbol(one)) one = IsSymbol(other) ? kUnknown : other;
    if (IsSymbol(other)) other = one;
  }
  return BroadcastShapes(left, right);
}

absl::Status CheckLengths(const Problem& problem, const Dims& shape) {
  if (!problem.symbolic) return CheckShape(shape);
  Dims least = shape;
  std::ranges::replace_if(least, IsSymbol, 0);
  return CheckShape(least);
}

}  // namespace tenon
