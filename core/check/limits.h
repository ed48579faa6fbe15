// How far a result may be from the reference.
#ifndef TENON_CORE_CHECK_LIMITS_H_
#define TENON_CORE_CHECK_LIMITS_H_

#include <cstdint>
#include <string>

#include "core/tensor/dtype.h"

namespace tenon {

struct Errors {
  double largest = 0;
  double mean = 0;  // Of the absolute errors.
  double bias = 0;  // The mean of the signed errors.
};

struct Limits : Errors {
  std::string reason;  // For being wider than the dtype's own.
};

// For an output of an operator with these OpTraits.
Limits DefaultLimits(DType dtype, uint32_t traits);

// Refuses a negative limit, and one that is wider than the default without a reason.
absl::Status CheckLimits(const Limits& limits, const Limits& defaults);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_LIMITS_H_
