// The Reduce operators, ArgMax and ArgMin.
#ifndef TENON_CORE_OPS_TENSOR_REDUCE_H_
#define TENON_CORE_OPS_TENSOR_REDUCE_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

enum class ReduceKind {
  kSum,
  kMean,
  kProd,
  kMin,
  kMax,
  kL1,
  kL2,
  kSumSquare,
  kLogSum,
  kLogSumExp,
  kArgMin,
  kArgMax,
};

struct ReduceParams {
  // The output's layout at the input's rank, as if keepdims were set.
  Layout Kept(const Layout& output) const;

  ReduceKind kind = ReduceKind::kSum;
  // Ascending. With noop_with_empty_axes there may be none: each element is then reduced alone.
  Dims axes;
  int64_t length = 1;  // How many elements make one result.
  bool keep_dims = true;
  bool select_last_index = false;
};

// Sets the parameters and the output, for axes as a caller gives them.
absl::Status ResolveReduction(Problem& problem, ReduceKind kind, const Layout& data,
                              const Dims& given);

std::span<const OpDef> ReduceOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_TENSOR_REDUCE_H_
