// Stable sorting by key: by insertion where a list is short, and otherwise by radix.
#ifndef TENON_CORE_KERNELS_SIMD_ORDERING_SORT_H_
#define TENON_CORE_KERNELS_SIMD_ORDERING_SORT_H_

#include <cstdint>
#include <span>

#include "core/kernels/simd/ordering/keys.h"

namespace tenon::simd {

inline constexpr int64_t kMostInserted = 32;

// Puts an item after all of its equals in a sorted list, which grows to `count` + 1 items.
inline void Insert(Ranked item, Ranked* sorted, int64_t count) {
  for (; count > 0 && item.key < sorted[count - 1].key; --count) sorted[count] = sorted[count - 1];
  sorted[count] = item;
}

// `spare` has room for as many items. On an interrupt the list keeps its items, in no order.
void SortByKey(std::span<Ranked> items, Ranked* spare);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ORDERING_SORT_H_
