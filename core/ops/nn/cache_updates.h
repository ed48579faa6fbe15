// The outputs that are an input with some rows added or replaced. Every algorithm gives the right
// result when the two have the same address and strides, and the fast ones then copy nothing.
#ifndef TENON_CORE_OPS_NN_CACHE_UPDATES_H_
#define TENON_CORE_OPS_NN_CACHE_UPDATES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/ops/schema/problem.h"

namespace tenon {

struct CacheUpdate {
  size_t input = 0;
  int64_t axis = 0;  // Of the rows. It may count from the end.
  bool grows = false;
  bool overwrites = false;
  // A past that lacks room for the new rows loses its oldest, and does not grow unless it is empty.
  bool slides = false;
};

std::optional<CacheUpdate> CacheUpdateOf(const Operator& op, size_t output);

// For an update that overwrites. The numbers come from data, and have not been checked.
struct WrittenRows {
  int64_t first = 0;  // Rows past the end wrap around.
  int64_t count = 0;
};

WrittenRows RowsWrittenFor(const Problem& problem, std::span<const View> inputs, int64_t sample);

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_CACHE_UPDATES_H_
