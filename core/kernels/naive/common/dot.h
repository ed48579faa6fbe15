// The inner loop of convolution and matmul. It alone is compiled for each dtype, since a call for
// every element would make checking a whole model take minutes.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_DOT_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_DOT_H_

#include <cstdint>

#include "core/tensor/dtype.h"

namespace tenon::naive {

// Evenly spaced elements. Both numbers count elements.
struct Line {
  const void* data;
  int64_t offset;
  int64_t stride;
};

template <typename Sum>
using DotFunction = Sum (*)(const Line& a, const Line& b, int64_t length);

// Sums in f64, for a float dtype.
DotFunction<double> RealDotFor(DType dtype);
// Sums modulo 2^64, for an integer dtype.
DotFunction<uint64_t> IntegerDotFor(DType dtype);

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_DOT_H_
