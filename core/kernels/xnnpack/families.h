// This backend's algorithms, each defined in the file of its family.
#ifndef TENON_CORE_KERNELS_XNNPACK_FAMILIES_H_
#define TENON_CORE_KERNELS_XNNPACK_FAMILIES_H_

#include "core/kernels/algorithm.h"

namespace tenon::xnnpack {

extern const Algorithm kConv;
extern const Algorithm kConvTransient;
extern const Algorithm kConvUnfolded;
extern const Algorithm kDeconv;
extern const Algorithm kFullyConnected;
extern const Algorithm kBatchMatMul;
extern const Algorithm kMaxPool;
extern const Algorithm kAveragePool;
extern const Algorithm kSoftmax;
extern const Algorithm kBinary;

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_FAMILIES_H_
