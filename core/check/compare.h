// Measures a tensor against its reference. An integer's error is in codes, and float_errors.h has
// a float's.
#ifndef TENON_CORE_CHECK_COMPARE_H_
#define TENON_CORE_CHECK_COMPARE_H_

#include <span>
#include <string>

#include "core/check/limits.h"
#include "core/tensor/view.h"

namespace tenon {

struct Comparison {
  bool passed() const { return failure.empty(); }

  // Becomes `other` if that is the first to fail, or is closer to its limit.
  void KeepWorse(Comparison other);

  Errors errors;
  Errors limits;
  std::string failure;  // With the index and both values.
  // It passed only by the size of its terms, and not by that of its result.
  bool terms_cancel = false;
};

// `term_sizes` is for FloatErrors.
Comparison Compare(const View& reference, const View& got, const Accuracy& accuracy,
                   const Errors& limits, std::span<const double> term_sizes = {});

// For equal dtypes: where the bits first differ, with both values; or "".
std::string FindDifferentBits(const View& expected, const View& got);
// The same, but all NaNs are alike: their sign and payload follow the order of operands, which is
// the compiler's choice.
std::string FindDifferentResult(const View& expected, const View& got);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_COMPARE_H_
