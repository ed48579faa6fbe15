// The two forms in which attention operators take a tensor: split, (batch, heads, sequence, size),
// and packed, (batch, sequence, heads * size). Kernels see only the first, through a view.
#ifndef TENON_CORE_OPS_NN_HEADS_H_
#define TENON_CORE_OPS_NN_HEADS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/ops/schema/problem.h"

namespace tenon {

struct HeadShape {
  // In the split form for rank 4, in the packed one for rank 3.
  Dims InRank(int rank) const;
  // One over the square root of the size.
  double DefaultScale() const;

  int64_t batch = 0;
  int64_t heads = 0;
  int64_t sequence = 0;
  int64_t size = 0;
};

// The attribute gives the number of heads, which a packed input needs and a split one must match.
absl::StatusOr<HeadShape> ReadHeadShape(const Problem& problem, size_t input,
                                        std::string_view attribute);

// The shapes of inputs 0, 1 and 2, by the attributes q_num_heads and kv_num_heads. Values have as
// many heads as keys, unless v_num_heads says otherwise.
struct QueryKeyValue {
  static absl::StatusOr<QueryKeyValue> Of(const Problem& problem);

  // How many neighbouring query heads share one key and value head.
  int64_t group() const { return query.heads / key.heads; }

  HeadShape query;
  HeadShape key;
  HeadShape value;
};

// A view of either form as a split one.
View SplitHeads(const View& view, int64_t heads);

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_HEADS_H_
