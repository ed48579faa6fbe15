// The error of each float: (reference - got) over a scale, which is at least the larger of their
// magnitudes. A NaN must meet a NaN, and an infinity the same infinity.
#ifndef TENON_CORE_CHECK_FLOAT_ERRORS_H_
#define TENON_CORE_CHECK_FLOAT_ERRORS_H_

#include <span>
#include <vector>

#include "core/check/limits.h"
#include "core/tensor/view.h"

namespace tenon {

// In row-major order. `term_sizes` is empty, or has one more least scale for each element.
std::vector<double> FloatErrors(const View& reference, const View& got, const Accuracy& accuracy,
                                std::span<const double> term_sizes);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_FLOAT_ERRORS_H_
