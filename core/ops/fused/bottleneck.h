// The private FusedBottleneck, on images of two axes: a pointwise convolution that expands, a
// depthwise one, and a pointwise one that projects. Either pointwise one may be left out. A
// residual needs a projection.
#ifndef TENON_CORE_OPS_FUSED_BOTTLENECK_H_
#define TENON_CORE_OPS_FUSED_BOTTLENECK_H_

#include <span>

#include "core/ops/nn/conv.h"

namespace tenon {

struct BottleneckParams {
  // The first four are FusedConv's. Each bias follows its weights.
  enum Input : size_t { kExpandWeights = 4, kProjectWeights = 6, kOperands = 8 };

  ConvParams depthwise;  // With the activation that comes last of all.
  Activation expand_activation;
  Activation filter_activation;  // Before a projection.
  Dims product;                  // The result's shape, before a residual broadcasts it.
};

std::span<const OpDef> BottleneckOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_FUSED_BOTTLENECK_H_
