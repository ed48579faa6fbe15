// Lengths that are not known until a run. While a graph is typed, they stand in shapes and in
// shaping inputs as numbers from a reserved range, so that `infer` serves for them too. Each helper
// here is the plain operation on numbers, and says only what holds for every value of a symbol.
#ifndef TENON_CORE_OPS_SCHEMA_SYMBOLS_H_
#define TENON_CORE_OPS_SCHEMA_SYMBOLS_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/schema/problem.h"

namespace tenon {

// Any integer at all, and another wherever it appears. No input's shape holds it.
inline constexpr int64_t kUnknown = -(int64_t{1} << 50);

// A length, so not negative, that is the same wherever it appears.
constexpr int64_t Symbol(uint32_t number) { return kUnknown - 1 - number; }

// True of kUnknown too.
constexpr bool IsSymbol(int64_t value) { return value <= kUnknown && value >= Symbol(UINT32_MAX); }

inline bool HasSymbols(std::span<const int64_t> values) {
  return std::ranges::any_of(values, IsSymbol);
}

// For a value of a shaping input, which in a run may be any number.
inline bool HoldsSymbol(const Problem& problem, int64_t value) {
  return problem.symbolic && IsSymbol(value);
}

inline bool MayBeEqual(int64_t a, int64_t b) { return a == b || IsSymbol(a) || IsSymbol(b); }

int64_t SumOfLengths(int64_t a, int64_t b);
int64_t ProductOfLengths(const Dims& lengths);
// Of the two products, rounded down. The divisor must not be 0.
int64_t QuotientOfLengths(const Dims& dividend, const Dims& divisor);

// BroadcastShapes and CheckShape, for a problem that may be symbolic.
absl::StatusOr<Dims> Broadcast(const Problem& problem, const Dims& a, const Dims& b);
absl::Status CheckLengths(const Problem& problem, const Dims& shape);

// For a family whose operators share a rule.
template <size_t kCount>
constexpr std::array<OpDef, kCount> WithTraits(const OpDef (&defs)[kCount], uint32_t traits) {
  std::array<OpDef, kCount> result = std::to_array(defs);
  for (OpDef& def : result) def.traits |= traits;
  return result;
}

}  // namespace tenon

#endif  // TENON_CORE_OPS_SCHEMA_SYMBOLS_H_
