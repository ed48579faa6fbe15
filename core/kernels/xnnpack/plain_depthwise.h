// XNNPACK's depthwise kernels take a fixed number of taps. It fills a smaller window up with other
// pixels and weights of 0, so a NaN or an infinity would spoil outputs whose window lacks it.
// Samples that hold one are computed again, by plain loops.
#ifndef TENON_CORE_KERNELS_XNNPACK_PLAIN_DEPTHWISE_H_
#define TENON_CORE_KERNELS_XNNPACK_PLAIN_DEPTHWISE_H_

#include <span>

#include "core/kernels/algorithm.h"
#include "core/kernels/xnnpack/convolution.h"

namespace tenon::xnnpack {

bool SpreadsNonFinite(const Filter& filter);

// For channels-last operands. The weights are (channels, taps).
void RedoNonFiniteSamples(const KernelArgs& args, std::span<const float> weights,
                          std::span<const float> bias);

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_PLAIN_DEPTHWISE_H_
