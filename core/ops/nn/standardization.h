// The normalisations that take their statistics from the input alone and return none of them. The
// output keeps the input's stride order.
//
// ONNX defines most as functions, but those subtract the squared mean from the mean square and
// lose all precision on data with a large mean. So they have kernels.
#ifndef TENON_CORE_OPS_NN_STANDARDIZATION_H_
#define TENON_CORE_OPS_NN_STANDARDIZATION_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// GroupNormalization, and InstanceNormalization with a group for each channel. X is
// (N, C, spatial...); the scale and bias are (C).
struct GroupNormParams {
  int64_t group_channels = 1;
  float epsilon = 0;
};

// RMSNormalization (X, scale): the scale broadcasts to X, and Y has its dtype.
struct RmsNormParams {
  int axis = 0;  // The first of the normalised axes, which run to the last.
  float epsilon = 0;
};

struct LpNormParams {
  int axis = 0;
  int p = 2;  // 1 or 2.
};

struct MeanVarianceNormParams {
  Dims axes;
  float epsilon = 0;  // Added to the standard deviation, not the variance.
};

// LRN: x / (bias + scale * the sum of squares over channels [c - before, c + after]) ^ beta.
struct LrnParams {
  int64_t before = 0;
  int64_t after = 0;
  double scale = 0;
  float bias = 0;
  float beta = 0;
};

// For an input of rank 2 or more, whose scale and bias must have the shape `weights`.
absl::Status ResolveGroupNorm(Problem& problem, const Dims& weights);

std::span<const OpDef> StandardizationOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_NN_STANDARDIZATION_H_
