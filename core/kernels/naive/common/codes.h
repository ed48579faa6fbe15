// The rounding of a real number to a quantised code.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_CODES_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_CODES_H_

#include <cmath>

namespace tenon::naive {

// Storing it saturates, unless the dtype is packed.
inline double Code(double quotient, double zero_point) {
  return std::isnan(quotient) ? zero_point : std::nearbyint(quotient) + zero_point;
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_CODES_H_
