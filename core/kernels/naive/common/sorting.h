// Sorting that can stop half-way, which the standard algorithms cannot. The list then holds the
// same items in no order.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_SORTING_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_SORTING_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "core/kernels/naive/common/stopping.h"

namespace tenon::naive {

// Puts the first `count` items in their places. `compare` gives a negative, zero or positive
// number, and of equals the lower item comes first.
template <typename Comparer>
void SortFirst(std::span<int64_t> list, int64_t count, const Comparer& compare) {
  if (count == 0) return;
  const auto precedes = [&](int64_t a, int64_t b) {
    const int order = compare(a, b);
    return order != 0 ? order < 0 : a < b;
  };
  // A heap holds the best so far, with the worst of them on top.
  const auto heap = list.begin();
  for (int64_t i = 0; i < std::ssize(list) && !ShouldStop(); ++i) {
    if (i >= count) {
      if (!precedes(list[i], list[0])) continue;
      std::pop_heap(heap, heap + count, precedes);
      std::swap(list[count - 1], list[i]);
    }
    std::push_heap(heap, heap + std::min(i + 1, count), precedes);
  }
  for (int64_t size = count; size > 1 && !ShouldStop(); --size)
    std::pop_heap(heap, heap + size, precedes);
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_SORTING_H_
