// Measures a tensor against its reference. A float's error is (reference - got) divided by
// max(|reference|, |got|, 1), where the reference's RMS joins that maximum for kSumsProducts. An
// integer's error is in codes. A NaN must meet a NaN, and an infinity the same infinity.
#ifndef TENON_CORE_CHECK_COMPARE_H_
#define TENON_CORE_CHECK_COMPARE_H_

#include <cstdint>
#include <string>
#include <vector>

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
};

// `traits` are OpTraits. `ignored` is empty, or has a flag for each of the equal parts that the
// elements fall into in row-major order, such as the samples.
Comparison Compare(const View& reference, const View& got, uint32_t traits, const Errors& limits,
                   const std::vector<bool>& ignored = {});

// For equal dtypes: where the bits first differ, with both values; or "".
std::string FindDifferentBits(const View& expected, const View& got);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_COMPARE_H_
