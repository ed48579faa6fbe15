// How a result is measured against its reference, and how far from it it may be.
#ifndef TENON_CORE_CHECK_LIMITS_H_
#define TENON_CORE_CHECK_LIMITS_H_

#include <cstddef>
#include <string>

#include "core/ops/schema/operator.h"
#include "core/tensor/dtype.h"

namespace tenon {

struct Errors {
  double largest = 0;
  double mean = 0;  // Of the absolute errors.
  double bias = 0;  // The mean of the signed errors.
};

struct Limits : Errors {
  std::string reason;  // For being wider than those of a sum.
};

// What an operator's arithmetic promises. The default is that of a sum.
struct Accuracy {
  enum class Kind {
    kCopy,         // The same bits.
    kRounded,      // One operation that IEEE 754 rounds correctly, or a choice among the inputs.
    kLastPlaces,   // A function of single elements.
    kExponential,  // That too, but a small result is the exponential of a rounded argument.
    kShares,       // Positive terms over their sum, so that nothing cancels.
    kSum,
  };

  static Accuracy Of(const Operator& op, size_t input_count);

  Kind kind = Kind::kSum;
  bool rounds_to_codes = false;
  // Whether a result may be judged against its terms where they cancel.
  bool may_cancel = false;
  // The size of the terms, where attributes fix that.
  double least_scale = 0;
  bool rounds_operands = false;  // To bf16, as the caller has allowed.
};

Limits DefaultLimits(DType dtype, const Accuracy& accuracy);

// Refuses a negative limit, and one that is wider than those of a sum without a reason.
absl::Status CheckLimits(const Limits& limits, DType dtype, const Accuracy& accuracy);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_LIMITS_H_
